"""A backend with no browser, for tests. Its pages go through the real reading code."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from django_browser_ops.backends import dialogs
from django_browser_ops.backends.action_verdict import Ending, Failed, judge
from django_browser_ops.backends.base import (
    Backend,
    Capabilities,
    Closure,
    Session,
    UnsettledOperation,
)
from django_browser_ops.backends.content_types import file_name_in
from django_browser_ops.backends.fake_forms import Entered, Navigation, navigation_of, question_of
from django_browser_ops.egress.switch import DeadMansSwitch, clock
from django_browser_ops.errors import ApprovalRequired, InvalidInput, NavigationFailed
from django_browser_ops.reading.extraction import Extraction
from django_browser_ops.reading.snapshot import Element, Snapshot
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action
from django_browser_ops.values.files import Download, FetchedResponse
from django_browser_ops.values.urls import parse_url

MAX_REDIRECTS = 20
_PLACEHOLDER = "<title>Fake page</title><h1>Fake page</h1><p>No browser was used.</p>"


@dataclass(frozen=True, slots=True)
class FakePage:
    """What ``FakeBackend`` answers for one URL.

    Args:
        html: The page's markup. Its scripts and style sheets are not run.
        status: The HTTP status.
        final_url: The URL to report instead of the real one, as when a script rewrites the address.
            It is not opened, and only the engine checks it against the policy.
        files: What ``capture`` returns, by kind. The ``"download"`` is named after the URL.
        redirect: An absolute URL that is opened instead, if the policy allows it.
        delay: The seconds until the page answers.
        responses: The JSON values that the page is said to have fetched, by URL.
    """

    html: str = ""
    status: int = 200
    final_url: str | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    redirect: str | None = None
    delay: float = 0
    responses: Mapping[str, Any] = field(default_factory=dict)


Web = Callable[[str, str | None], FakePage]


class FakeBackend(Backend):
    """A backend for tests, which serves given pages with no browser and no network.

    Args:
        pages: HTML or a ``FakePage`` for each URL. Any other URL fails to load. With no pages,
            every URL gives a placeholder.
        web: A function to use instead of ``pages``. It takes a URL and the posted form or ``None``,
            and returns a ``FakePage``. It raises ``NavigationFailed`` to give no answer.
        before: By method name, an exception for the method to raise or a function to call first.
        confirms_closure: Whether ``end_session`` confirms that a session is closed. If not,
            operations stay ``cleanup_pending``.

    Attributes:
        calls: The names of the methods that were called, in order.
        actions: The actions that were dispatched, in order, with their secrets filled in.
    """

    capabilities = Capabilities(
        enforces_egress=True,
        act=True,
        capture=True,
        capture_html=True,
        proxy=True,
        headers=True,
        capture_responses=True,
        reconcile=True,
        renders=False,
        block_writes=True,
        upload=True,
        capture_downloads=True,
        keep_logins=True,
    )

    def __init__(
        self,
        pages: Mapping[str, str | FakePage] | None = None,
        *,
        web: Web | None = None,
        before: Mapping[str, BaseException | Callable[[], object]] | None = None,
        confirms_closure: bool = True,
    ) -> None:
        self.pages = {
            parse_url(url).href: FakePage(page) if isinstance(page, str) else page
            for url, page in (pages or {}).items()
        }
        self.web = web
        self.before = dict(before or {})
        self.confirms_closure = confirms_closure
        self.calls: list[str] = []
        self.actions: list[Action] = []
        self._closures: dict[UUID, Closure] = {}
        self._tabs: dict[str, _Tab] = {}

    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        operation.switch.check()
        self._called("start")
        self._closures[operation.id] = "active"
        return Session(id=f"fake-{operation.id}", rendered=False)

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        operation.switch.check()
        self._called("navigate")
        return self._open(session, url, None, operation)

    def download(
        self, *, session: Session, url: str, max_bytes: int, operation: LeasedOperation
    ) -> tuple[Session, bytes]:
        if not self.web and url not in self.pages:
            return replace(session, url=url, http_status=404), b""
        session = self.navigate(session=session, url=url, operation=operation)
        return session, self._shown(session).html.encode()[:max_bytes]

    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        operation.switch.check()
        self._called("read")
        return scrub(self._snapshot(session), operation.redactor)

    def observe(
        self, *, session: Session, instruction: str | None, operation: LeasedOperation
    ) -> list[dict[str, Any]]:
        self._called("observe")
        return super().observe(session=session, instruction=instruction, operation=operation)

    def extract(
        self,
        *,
        session: Session,
        schema: dict[str, Any],
        instruction: str | None,
        operation: LeasedOperation,
    ) -> Extraction:
        self._called("extract")
        return super().extract(
            session=session, schema=schema, instruction=instruction, operation=operation
        )

    def locate(
        self, *, session: Session, action: Action, to_act: bool, operation: LeasedOperation
    ) -> str:
        operation.switch.check()
        self._called("locate")
        _target(self._snapshot(session), action)
        return super().locate(session=session, action=action, to_act=to_act, operation=operation)

    def act(self, *, session: Session, action: Action, operation: LeasedOperation) -> Session:
        operation.switch.check()
        self.actions.append(action)
        self._called("act")
        tab = self._tabs[session.id]
        page = Snapshot.from_html(tab.page.html, url=session.url)
        target = _target(page, action)
        if question := question_of(target, action):
            advice = operation.objection_to(question) if action.dialog else dialogs.UNASKED
            if advice:
                return replace(session, step_failure=dialogs.cancelled(question, advice))
        if (to := navigation_of(page, target, action, tab.entered)) is None:
            return session
        policy, is_post = operation.context.source_policy, to.posted is not None
        if is_post and operation.request.steps and not policy.only_reads("POST", to.url):
            raise ApprovalRequired(f"A step would submit a form, by POST {to.url}.")
        return self._follow(session, to, action, operation)

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        operation.switch.check()
        self._called("capture")
        return self._shown(session).files.get(kind)

    def capture_html(self, *, session: Session, operation: LeasedOperation) -> str | None:
        operation.switch.check()
        self._called("capture_html")
        return self._shown(session).html

    def capture_responses(
        self, *, session: Session, operation: LeasedOperation
    ) -> list[FetchedResponse]:
        operation.switch.check()
        self._called("capture_responses")
        bodies = self._shown(session).responses.items()
        return [FetchedResponse(url=url, body=json.dumps(body).encode()) for url, body in bodies]

    def capture_downloads(self, *, session: Session, operation: LeasedOperation) -> list[Download]:
        self._called("capture_downloads")
        content = self._shown(session).files.get("download")
        return (
            [] if content is None else [Download(name=file_name_in(session.url), content=content)]
        )

    def storage_state(self, *, session: Session, operation: LeasedOperation) -> Mapping[str, Any]:
        return operation.context.storage_state or {"cookies": [], "origins": []}

    def block_writes(self, *, session: Session, operation: LeasedOperation) -> None:
        self._called("block_writes")

    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        self._closures[operation.id] = "cleanup_pending"
        self._tabs.pop(session.id, None)
        self._called("end_session")
        return self.confirms_closure

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        self._called("reconcile")
        closure = self._closures.get(operation.id, "unknown")
        return "closed" if closure == "cleanup_pending" and self.confirms_closure else closure

    def _follow(
        self, session: Session, to: Navigation, action: Action, operation: LeasedOperation
    ) -> Session:
        """Give a posted form to ``web``. Nothing else that a step leads to changes the page."""
        if not self.web or to.posted is None:
            return session
        # An answer's status is not judged: it reaches the engine as the test scripted it.
        endings: list[Ending] = []
        try:
            session = self._open(session, to.url, to.posted, operation)
        except NavigationFailed as error:
            endings.append(Failed(message=f"The form got no answer. {error.message}", own=True))
        judge(endings, method=action.method).confirm()
        return session

    def _open(
        self, session: Session, url: str, form: str | None, operation: LeasedOperation
    ) -> Session:
        for _ in range(MAX_REDIRECTS + 1):
            operation.context.source_policy.check_page(url)
            operation.check_page(url)
            page = self.web(url, form) if self.web else self._page(url)
            _wait(page.delay, operation.switch)
            if not page.redirect:
                self._tabs[session.id] = _Tab(url, page)
                return replace(session, url=page.final_url or url, http_status=page.status)
            url, form = parse_url(page.redirect, field="redirect").href, None
        raise NavigationFailed(f"The page redirected over {MAX_REDIRECTS} times.", retryable=False)

    def _shown(self, session: Session) -> FakePage:
        tab = self._tabs[session.id]
        # Looked up again, so that a test can change a page while it is open.
        return tab.page if self.web else self._page(tab.url)

    def _snapshot(self, session: Session) -> Snapshot:
        return Snapshot.from_html(self._shown(session).html, url=session.url)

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


@dataclass(slots=True)
class _Tab:
    """The page that a fake session is showing, and what has been typed into its fields."""

    url: str
    page: FakePage
    entered: Entered = field(default_factory=dict)


def _target(snapshot: Snapshot, action: Action) -> Element:
    if len(matches := snapshot.select(action.selector)) != 1:
        raise InvalidInput(f"The target {action.selector!r} is not one element of the page.")
    return matches[0]


def _wait(seconds: float, switch: DeadMansSwitch) -> None:
    until = clock() + seconds
    while clock() < until:
        switch.check()
        time.sleep(0.01)
