"""Finding out from their contexts which actions share a session, so that they take turns."""

import time

from django.utils.crypto import salted_hmac

from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import DATABASE_TROUBLE, drop_connection, short_transaction
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.lifecycle import turns
from django_browser_ops.lifecycle.lease import Lease
from django_browser_ops.models import Operation, Turn
from django_browser_ops.runner.contexts import build_context
from django_browser_ops.runtime.context import Context
from django_browser_ops.values.login import Login

IDENTIFYING_SECONDS = 1
"""How much of its deadline an action may spend on the contexts of the actions before it."""
_MARK_LENGTH = 8
"""So short that a mark fits countless values. Two that collide only make their actions wait."""


def take_turn(lease: Lease, context: Context) -> bool:
    """Return whether a leased action may start now. If not, its lease was given back."""
    action = lease.operation
    marks = marks_of(context, action.request.login)
    if marks and not _identify_earlier(action, marks):
        lease.give_back()
        return False
    return lease.take_turn(marks)


def marks_of(context: Context, login_name: str | None) -> set[str]:
    """Return what identifies the session that an action gets, or nothing if it gets none."""
    if login_name:  # A login's own session takes the place of the storage_state.
        login = context.logins.get(login_name)
        values = [_account(login, context)] if login else []
    elif not (values := context.stored_values()):
        return set()
    digests = (salted_hmac(__name__, ascii(each), algorithm="sha256") for each in values)
    return {turns.actor_mark(context.actor_id), *(d.hexdigest()[:_MARK_LENGTH] for d in digests)}


def _account(login: Login, context: Context) -> str:
    """Return the first text that a login types, which is the account's name on most sites."""
    if (step := next((each for each in login.steps if each.method == "fill"), None)) is None:
        return ""
    secrets = [context.secrets[name].value for name in step.secret_names if name in context.secrets]
    return "".join(secrets or step.arguments).strip().casefold()


@in_shared_thread("operations")
def _identify_earlier(action: Operation, marks: set[str]) -> bool:
    """Identify the sessions of the earlier actions on the site, and return whether it was quick.

    They may wait for a slot for long, and only those that share the session may hold this one up.
    """
    until = time.monotonic() + IDENTIFYING_SECONDS
    own = (action.actor_id, action.run_id, action.request.login or "")
    try:
        while time.monotonic() < until:
            if (turn := turns.unidentified_before(action)) is None:
                return True
            is_alike = (turn.operation.actor_id, turn.operation.run_id, turn.login) == own
            found = marks if is_alike else _marks_for(turn)
            with short_transaction():
                turns.identify(turn, found)
    except DATABASE_TROUBLE:
        drop_connection()
    return False


def _marks_for(turn: Turn) -> set[str]:
    try:
        return marks_of(build_context(turn.operation), turn.login)
    except BrowserOpsError:
        return set(turn.marks)  # If it gets a context after all, it checks for itself.
