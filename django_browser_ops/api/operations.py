"""The public calls that read a page, and those that cancel, repeat or reconcile an operation.

Those that may use a backend import it late, so that a process that only enqueues never loads the
engine and the readers.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, Required, TypedDict, Unpack
from uuid import UUID

from asgiref.sync import sync_to_async
from django.db import transaction

from django_browser_ops.api.ownership import of_actor
from django_browser_ops.api.submission import submit
from django_browser_ops.api.twins import documents_arguments_of
from django_browser_ops.db.threads import in_own_thread
from django_browser_ops.db.transactions import (
    database,
    refuse_open_transaction,
    short_transaction,
)
from django_browser_ops.errors import InvalidInput
from django_browser_ops.lifecycle import fencing
from django_browser_ops.lifecycle.notifications import notify
from django_browser_ops.models import Operation
from django_browser_ops.runner.dispatch import dispatch_on_commit
from django_browser_ops.values.action import Action
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.request import KINDS, Request
from django_browser_ops.values.result import Result
from django_browser_ops.values.text import parse_uuid

_NOT_IN_THE_REQUEST = ("actor_id", "run_id", "idempotency_key", "max_age", "notify")


class SharedArguments(TypedDict, total=False):
    """The keyword arguments that ``enqueue``, ``crawl`` and ``watch`` take alike."""

    actor_id: Required[str]
    run_id: Required[str]
    budget: Budget | None
    idempotency_key: str | None
    instruction: str | None
    schema: Any
    max_bytes: int | None
    wait_for: str | None
    content: str
    only: str | Sequence[str] | None
    without: str | Sequence[str] | None
    capture: Iterable[str]
    scroll: int
    render: str
    steps: Sequence[Action | Mapping[str, Any]] | None
    login: str | None
    notify: str | Sequence[str] | None


class Arguments(SharedArguments, total=False):
    """The keyword arguments of ``enqueue``, which ``run`` and the async twins share."""

    kind: Required[str]
    url: Required[str]
    max_age: float | timedelta | None


def enqueue(**arguments: Unpack[Arguments]) -> Operation:
    """Reserve an operation for a worker, and return it at once.

    Workers learn of it when the caller's transaction commits. ``operation.wait()`` gives its
    ``Result``, and so does the signal ``operation_finished``::

        operation = enqueue(actor_id="user:7", run_id="docs", kind="inspect", url=url)
        print(operation.wait(timeout=60).data["markdown"])

    Args:
        actor_id: Who asks, in your own words. Keys and slots belong to the actor. Required.
        run_id: Your name for the larger piece of work that this belongs to. Required.
        kind: ``"inspect"`` gives the page's title, markdown, links, metadata and candidate
            actions. ``"extract"`` fills ``schema``. Required.
        url: An absolute ``http`` or ``https`` URL. Required.
        schema: For ``"extract"`` alone: a JSON Schema or a Pydantic model class.
        budget: A ``Budget``. Its unset limits come from the ``BUDGET`` setting.
        max_bytes: A limit on the result's data, below that of the budget.
        idempotency_key: A later call with this actor and key gets the same operation.
        max_age: Seconds or a ``timedelta``. If this actor has an ``ok`` result of the same request
            that is no older, and was read with a context like this run's, its operation is
            returned. No page is opened and no signal is sent.
        instruction: What you mean to do. It ranks candidate actions, and directs a model.
        wait_for: A CSS selector that must match before the page is read.
        content: ``"page"`` (the default), or ``"main"`` to leave out navigation and the like.
        only: A CSS selector, or a list of up to 50: read just what they match. If nothing matches,
            the result is the error ``ELEMENT_NOT_FOUND``.
        without: A CSS selector, or a list of up to 50: leave out what they match.
        capture: Files to keep as artifacts: a list of ``"screenshot"``, ``"pdf"``, ``"image"``,
            ``"html"`` (the page as drawn), ``"responses"`` (the JSON that the page fetched) and
            ``"download"`` (the files that the URL or a step gives).
        scroll: How many screens to scroll before reading, for lists that load lazily.
        render: ``"browser"`` (the default); ``"never"``, to read the plain HTML with no scripts or
            style sheets; or ``"auto"``, to use a browser only if the HTML seems to need one.
        steps: ``Action`` values to carry out before ``wait_for``, ``scroll`` and reading, such as a
            click on a tab. They need no approval, because the page can then send no write.
        login: The name of a login in ``Context.logins``, to read the page signed in.
        notify: An address, or a list of up to 20, to tell when it ends: ``mailto:`` ones by mail,
            and URLs by a webhook, which needs ``Context.webhook_secret``.

    Raises:
        InvalidInput: An argument is wrong. What goes wrong in the browser is in ``result.error``.
        NotAuthorized: The key belongs to another run or request.
        BudgetExhausted: The actor already has ``MAX_BACKLOG`` operations waiting.
    """
    return _submit(arguments)


@documents_arguments_of(enqueue)
def run(**arguments: Unpack[Arguments]) -> Result:
    """Perform an operation in this process, with no worker, and return its result.

    It refuses to run inside a transaction, and raises ``TimeoutError`` if its actor has no free
    slot for too long. It tries each of its notices once, and leaves retries to the workers.
    """
    from django_browser_ops.api.inline import perform_inline

    refuse_open_transaction("run()")
    return perform_inline(_submit(arguments, inline=True), delivers=bool(arguments.get("notify")))


def cancel(operation_id: UUID | str, *, actor_id: str) -> Operation:
    """Stop an operation, and return it. One that already has its result is left as it is.

    Args:
        operation_id: The operation's ``id``.
        actor_id: Its actor. Another actor's operation, or a missing one, is ``NotAuthorized``.
    """
    with short_transaction():
        operation = of_actor(Operation, operation_id, actor_id)
        cancelled = fencing.cancel(operation.pk)
    if cancelled:
        transaction.on_commit(partial(notify, operation.pk), using=database())
        dispatch_on_commit(actor_id)
    operation.refresh_from_db()
    return operation


def rerun(operation_id: UUID | str, *, actor_id: str) -> Operation:
    """Enqueue a new operation with the same request and ``notify``, and return it.

    Args:
        operation_id: The inspect or extract to repeat. It becomes the new one's ``rerun_of``.
        actor_id: Its actor. Another actor's operation, or a missing one, is ``NotAuthorized``.
    """
    with short_transaction():
        first = of_actor(Operation, operation_id, actor_id)
        if first.kind not in KINDS:
            raise InvalidInput(
                "Only an inspect or an extract is run again."
                if first.crawl_id
                else "An action or its preview is never run again. Propose it anew."
            )
        return submit(
            first.request,
            actor_id=actor_id,
            run_id=first.run_id,
            rerun_of=first,
            notify=first.notify,
        )


def reconcile(operation_id: UUID | str) -> Operation:
    """Ask the backend now whether a lost or unconfirmed session is closed.

    Returns the operation, which is ``closed`` or ``cancelled`` if the backend confirmed it.

    Args:
        operation_id: The operation's ``id``.
    """
    from django_browser_ops.runner.reaper import reconcile_now

    row = Operation.objects.filter(pk=(pk := parse_uuid("operation_id", operation_id)))
    reconcile_now(pk)
    if (operation := row.first()) is None:
        raise InvalidInput(f"operation_id: there is no operation {pk}.")
    return operation


@documents_arguments_of(enqueue)
async def aenqueue(**arguments: Unpack[Arguments]) -> Operation:
    """Reserve an operation for a worker, as ``enqueue`` does, from async code."""
    return await sync_to_async(enqueue)(**arguments)


@documents_arguments_of(enqueue)
async def arun(**arguments: Unpack[Arguments]) -> Result:
    """Perform an operation, as ``run`` does, in a thread. Cancelling the task does not stop it."""
    return await in_own_thread(partial(run, **arguments))


async def acancel(operation_id: UUID | str, *, actor_id: str) -> Operation:
    """Stop an operation, as ``cancel`` does, from async code.

    Args:
        operation_id: The operation's ``id``.
        actor_id: Its actor. Another actor's operation, or a missing one, is ``NotAuthorized``.
    """
    return await sync_to_async(cancel)(operation_id, actor_id=actor_id)


def _submit(arguments: Arguments, *, inline: bool = False) -> Operation:
    request: dict[str, Any] = dict(arguments)
    own = {name: request.pop(name) for name in _NOT_IN_THE_REQUEST if name in request}
    return submit(Request.parse(**request), inline=inline, **own)
