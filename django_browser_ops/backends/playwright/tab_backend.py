"""What the Playwright and Stagehand backends share: each session is a tab behind a gate."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from django_browser_ops.backends.base import (
    Backend,
    Capabilities,
    Closure,
    FetchedPage,
    Session,
    UnsettledOperation,
)
from django_browser_ops.backends.playwright import elements, stored_state
from django_browser_ops.backends.playwright.acting import ActionRunner, Dispatch
from django_browser_ops.backends.playwright.calls import call
from django_browser_ops.backends.playwright.captures import Capturer
from django_browser_ops.backends.playwright.current_page import CurrentPage
from django_browser_ops.backends.playwright.masking import Mask
from django_browser_ops.backends.playwright.response_validators import ResponseValidators
from django_browser_ops.backends.playwright.settling import count_work
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.backends.playwright.windows import Windows
from django_browser_ops.backends.playwright.write_block import prepare_to_block
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action
from django_browser_ops.values.files import Download, FetchedResponse
from django_browser_ops.values.validators import Validator


class TabSession:
    """Holds the parts of one session: its tab, and one object each to read, act and capture."""

    def __init__(
        self, tab: Tab, operation: LeasedOperation, dispatch: Dispatch = elements.dispatch
    ) -> None:
        mask = Mask(tab, operation.redactor)
        self.tab = tab
        self.validators = ResponseValidators(tab) if operation.crawl_id else None
        self._windows = Windows(CurrentPage(tab, operation), operation)
        self.actions = ActionRunner(self._windows, mask, dispatch, operation)
        self.capturer = Capturer(self.page, mask, operation)

    @property
    def page(self) -> CurrentPage:
        return self._windows.current


S = TypeVar("S", bound=TabSession)


class TabBackend(Backend, Generic[S]):
    """Passes each call to the right part of a ``TabSession``. A subclass starts and ends them."""

    capabilities = Capabilities(
        enforces_egress=True,
        act=True,
        capture=True,
        capture_html=True,
        capture_responses=True,
        reconcile=True,
        show=True,
        proxy=True,
        headers=True,
        block_writes=True,
        upload=True,
        capture_downloads=True,
        keep_logins=True,
    )

    def __init__(self) -> None:
        self._sessions: dict[str, S] = {}

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        opened = self._sessions[session.id]
        opened.capturer.prepare()
        if operation.request.actions:  # Not for a read, which the count would only slow.
            call(count_work(opened.tab), operation)
        if operation.request.steps:
            call(prepare_to_block(opened.tab), operation)
        return opened.page.navigate(session, url)

    def finish_loading(self, *, session: Session, operation: LeasedOperation) -> Session:
        return self._sessions[session.id].page.finish_loading(session)

    def refresh(self, *, session: Session, operation: LeasedOperation) -> Session:
        return self._sessions[session.id].actions.refresh(session)

    def settle(self, *, session: Session, operation: LeasedOperation) -> Session:
        return self._sessions[session.id].actions.settle(session)

    def show(self, *, session: Session, page: FetchedPage, operation: LeasedOperation) -> Session:
        opened = self._sessions[session.id]
        if page.cookies:
            call(opened.tab.add_cookies(page.cookies), operation)
        opened.page.loader.navigation.first_answer = page
        return self.navigate(session=session, url=page.url, operation=operation)

    def validators(self, *, session: Session) -> Sequence[Validator]:
        opened = self._sessions[session.id]
        # An embedded PDF is fetched in a page of its own, which is not listened to.
        if opened.validators is None or opened.page.has_embedded_pdfs:
            return ()
        return opened.validators.collect()

    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        return self._sessions[session.id].page.read()

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        return self._sessions[session.id].capturer.capture(kind)

    def capture_html(self, *, session: Session, operation: LeasedOperation) -> str | None:
        return self._sessions[session.id].capturer.html()

    def capture_responses(
        self, *, session: Session, operation: LeasedOperation
    ) -> list[FetchedResponse]:
        return self._sessions[session.id].capturer.responses()

    def open_download(self, *, session: Session, operation: LeasedOperation) -> Session:
        return self._sessions[session.id].page.open_download(session)

    def capture_downloads(self, *, session: Session, operation: LeasedOperation) -> list[Download]:
        opened = self._sessions[session.id]
        return opened.capturer.downloads(expected=opened.actions.downloads_begun)

    def storage_state(self, *, session: Session, operation: LeasedOperation) -> Mapping[str, Any]:
        began_with = operation.context.storage_state or {}
        return call(stored_state.collect(self._sessions[session.id].tab, began_with), operation)

    def block_writes(self, *, session: Session, operation: LeasedOperation) -> None:
        self._sessions[session.id].actions.block_writes()

    def locate(
        self, *, session: Session, action: Action, to_act: bool, operation: LeasedOperation
    ) -> str:
        return self._sessions[session.id].actions.locate(action, to_act=to_act)

    def act(self, *, session: Session, action: Action, operation: LeasedOperation) -> Session:
        return self._sessions[session.id].actions.act(session, action)

    def refused(self, *, session: Session) -> list[str]:
        return self._sessions[session.id].tab.gate.refused

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        # The gate is the session's only way out, and it never outlives the lease. So this holds
        # even when the worker's machine is gone.
        return "closed" if operation.lease_is_over else "unknown"
