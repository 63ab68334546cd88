"""What a reader process needs to read a large page in place of the operation's thread.

Reading is Python. In the thread, a long read would slow every other thread of the process,
heartbeats included, and nothing could stop it at the deadline.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from django_browser_ops.backends.base import Backend, Session
from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import ProviderError
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.runtime.reader_processes import reader_pool

LARGE_ELEMENTS = 10_000
"""A page with more elements than this is large."""

T = TypeVar("T")


def is_large(snapshot: Snapshot) -> bool:
    return next(islice(snapshot.root.iter(), LARGE_ELEMENTS, None), None) is not None


def snapshot_of_html(html: str, *, url: str, switch: DeadMansSwitch) -> Snapshot:
    """Return ``Snapshot.from_html``. The HTML of a large page is parsed in a reader process."""
    parse = partial(Snapshot.from_html, html, url=url)
    ends = html.count("</")  # A stray end tag can make an element too.
    is_small = max(html.count("<") - ends, ends) <= LARGE_ELEMENTS
    return parse() if is_small else reader_pool.call(parse, switch)


def apply_to(page: Snapshot, reader: Callable[[Snapshot], T], switch: DeadMansSwitch) -> T:
    """Return ``reader(page)``, which a reader process works out if the page is large."""
    return reader_pool.call(partial(reader, page), switch) if is_large(page) else reader(page)


def for_a_reader(operation: LeasedOperation) -> Callable[[], LeasedOperation]:
    """Return a function that can be pickled, and makes a reader's copy of the operation."""
    whole = operation.context
    context = Context(actor_id=whole.actor_id, run_id=whole.run_id, locale=whole.locale)
    return partial(
        _without_a_deadline,
        id=operation.id,
        request=operation.request,
        context=context,
        budget=operation.budget,
        redactor=operation.redactor,
    )


def _without_a_deadline(**fields: Any) -> LeasedOperation:
    # The real switch stays with the operation's thread, which kills the process if it trips.
    return LeasedOperation(switch=DeadMansSwitch(lease_until=math.inf), **fields)


class StillPage(Backend):
    """Stands in for a backend in a reader process. All that it has is one snapshot."""

    def __init__(self, snapshot: Snapshot, backend: Backend) -> None:
        self.capabilities = backend.capabilities
        self._snapshot = snapshot

    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        raise ProviderError("A reader process starts no session.")

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        raise ProviderError("A reader process opens no page.")

    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        return self._snapshot

    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        return True
