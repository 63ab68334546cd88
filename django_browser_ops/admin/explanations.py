"""What an operator is told about an error, and about an operation that is not moving."""

from django_browser_ops.models import Operation
from django_browser_ops.models.backlog import slots_held
from django_browser_ops.models.operation import LEASE_EXPIRED
from django_browser_ops.models.states import UNCONFIRMED, State
from django_browser_ops.monitoring import live_workers

ADVICE = {
    "INVALID_INPUT": "Correct what the message names, in the call or in the context factory.",
    "NOT_AUTHORIZED": "If this page should be reachable, change the policy as the message says, "
    "restart the workers, and run it again. If a stranger chose the URL, the refusal did its job.",
    "UNSUPPORTED_SECURITY_CAPABILITY": "Give the context a backend that enforces egress.",
    "BUDGET_EXHAUSTED": "Run it again if the site was slow. If it keeps happening, raise the limit "
    "that the message names, and check that wait_for matches something.",
    "NAVIGATION_FAILED": "Check the URL, and that workers can reach the site. Then run it again.",
    "HTTP_ERROR": "After 429 or 5xx, run it again later. After 401 or 403 the site wants a login "
    "or refuses robots, and after 404 the URL is wrong.",
    "UNSUPPORTED_CONTENT": "Pages, text and PDFs can be read. Fetch other files some other way.",
    "SCHEMA_MISMATCH": "Try the URL with a screenshot to see what the page shows. Then give the "
    "property an x-selector, make it optional, or add wait_for.",
    "PROVIDER_ERROR": "Look for this operation's id in the worker's log, and run "
    "“manage.py browserops doctor” on its machine. Then run it again.",
    "SESSION_UNKNOWN": "The site may or may not have been visited. A read can be run again. "
    "After an action, look on the site itself before anyone proposes it anew.",
    "CANCELLED": "Run it again if it is still wanted.",
    "APPROVAL_REQUIRED": "The approval was revoked or ran out. The actions must be proposed anew.",
    "APPROVAL_STALE": "The page is no longer what was approved. The actions must be proposed anew.",
}


def why_waiting(operation: Operation) -> str:
    """Return why an operation is not progressing and what to do, or an empty string."""
    if operation.state == State.RESERVED:
        if (held := slots_held(operation.actor_id)) >= operation.max_concurrent:
            return f"It waits for a slot: its actor holds {held} of {operation.max_concurrent}."
        if not live_workers():
            return "It waits, and no worker is alive. Start one: “manage.py runbrowserworker”."
    elif operation.state in UNCONFIRMED:
        return (
            "Its session is not confirmed closed, so it holds one of its actor's slots. Workers "
            "keep asking the backend. Reconcile asks now; if the backend can never tell, see for "
            "yourself and confirm it closed."
        )
    elif Operation.objects.filter(LEASE_EXPIRED, pk=operation.pk).exists():
        return "Its worker has gone silent, and no other has noticed yet. Reconcile it."
    return ""
