"""A backend with no browser, for tests. Its pages go through the real reading code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from uuid import UUID

from django_browser_ops.backends.base import (
    Backend,
    Capabilities,
    Closure,
    LeasedOperation,
    Session,
    UnsettledOperation,
)
from django_browser_ops.errors import NavigationFailed
from django_browser_ops.reading.scrubbing import scrub
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.action import Action
from django_browser_ops.values.context import Context
from django_browser_ops.values.urls import parse_url

_PLACEHOLDER = "<title>Fake page</title><h1>Fake page</h1><p>No browser was used.</p>"


@dataclass(frozen=True, slots=True)
class FakePage:
    html: str = ""
    status: int = 200
    final_url: str | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    """What ``capture`` gives, by kind."""


class FakeBackend(Backend):
    """Serves ``pages`` by URL, or a placeholder for any URL when none are given.

    ``before`` maps a method's name to an exception for it to raise, or to a function for it to
    call first. ``calls`` lists the names of the methods called, and ``actions`` what
    was dispatched.
    """

    capabilities = Capabilities(enforces_egress=True, act=True, capture=True, reconcile=True)

    def __init__(
        self,
        pages: Mapping[str, str | FakePage] | None = None,
        *,
        before: Mapping[str, BaseException | Callable[[], object]] | None = None,
        confirms_closure: bool = True,
    ) -> None:
        self.pages = {
            parse_url(url).href: FakePage(page) if isinstance(page, str) else page
            for url, page in (pages or {}).items()
        }
        self.before = dict(before or {})
        self.confirms_closure = confirms_closure
        self.calls: list[str] = []
        self.actions: list[Action] = []
        self._closures: dict[UUID, Closure] = {}

    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        self._called("start")
        self._closures[operation.id] = "active"
        return Session(id=f"fake-{operation.id}")

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        self._called("navigate")
        page = self._page(url)
        return replace(session, url=page.final_url or url, http_status=page.status)

    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        self._called("read")
        snapshot = Snapshot.from_html(self._page(operation.request.url).html, url=session.url)
        return scrub(snapshot, operation.redactor)

    def act(self, *, session: Session, action: Action, operation: LeasedOperation) -> Session:
        self.actions.append(action)
        self._called("act")
        return session

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        self._called("capture")
        return self._page(operation.request.url).files.get(kind)

    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        self._closures[operation.id] = "cleanup_pending"
        self._called("end_session")
        return self.confirms_closure

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        self._called("reconcile")
        closure = self._closures.get(operation.id, "unknown")
        return "closed" if closure == "cleanup_pending" and self.confirms_closure else closure

    def _page(self, url: str) -> FakePage:
        if self.pages and url not in self.pages:
            raise NavigationFailed(f"FakeBackend has no page for {url}.")
        return self.pages.get(url, FakePage(_PLACEHOLDER))

    def _called(self, method: str) -> None:
        self.calls.append(method)
        hook = self.before.get(method)
        if isinstance(hook, BaseException):
            raise hook
        if hook:
            hook()
