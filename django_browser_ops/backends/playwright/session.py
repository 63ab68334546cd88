"""What ``PlaywrightBackend`` keeps for one session. Its methods run in the operation's thread."""

from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar

from playwright.async_api import ElementHandle

from django_browser_ops.backends.action_verdict import judge
from django_browser_ops.backends.base import Session
from django_browser_ops.backends.playwright import elements, files, masking
from django_browser_ops.backends.playwright.action_requests import ActionRequests
from django_browser_ops.backends.playwright.navigation import PdfServed
from django_browser_ops.backends.playwright.page_loader import PageLoader, RawSnapshot
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import BrowserOpsError, BudgetExhausted, HttpError, ProviderError
from django_browser_ops.reading.metadata import page_metadata
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.from_pdf import read_pdf
from django_browser_ops.reading.snapshot.scrubbing import can_be_printed, holders_of_secrets, scrub
from django_browser_ops.runtime import event_loop
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action
from django_browser_ops.values.redaction import SHORTEST_COOKIE

T = TypeVar("T")

MASKING_TRIES = 3


def call(work: Coroutine[Any, Any, T], operation: LeasedOperation | None = None) -> T:
    """Run work on the browser's loop, and give whatever goes wrong a type."""
    try:
        return event_loop.call(work, operation.switch if operation else None)
    except Exception as error:
        if operation:
            # A shut gate makes the page fail in all sorts of ways. The switch knows the cause.
            operation.switch.check()
        if isinstance(error, BrowserOpsError | PdfServed):
            raise
        # Playwright's further lines are a log that may repeat what was typed.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ProviderError(f"The browser failed: {cause}", retryable=True) from None


class OpenSession:
    def __init__(self, tab: Tab, operation: LeasedOperation) -> None:
        self.tab = tab
        self._operation = operation
        self._loader = PageLoader(tab, operation)
        self._snapshot: Snapshot | None = None
        self._pdf: bytes | None = None
        self._mask = masking.Mask(tab, operation.redactor)
        self._effects: ActionRequests | None = None
        self._aimed_at: ElementHandle

    def navigate(self, session: Session, url: str) -> Session:
        operation = self._operation
        try:
            return self._arrive(session, self._loader.open(url))
        except BudgetExhausted as error:
            if (selector := operation.request.wait_for) and operation.switch.remaining <= 0:
                message = f"{error} It was waiting for the page to show wait_for={selector!r}."
                raise BudgetExhausted(message, retryable=True) from None
            raise

    def read(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = self._scrubbed(self._glance())
        return self._snapshot

    def locate(self, action: Action, *, to_act: bool) -> str:
        self._snapshot = None
        return self._call(self._locate(action, to_act))

    def act(self, session: Session, action: Action) -> Session:
        assert self._effects, "locate() comes first"
        self._snapshot = None
        session = self._arrive(session, self._act(action, self._effects))
        verdict = judge(self._effects.endings, method=action.method)
        verdict.confirm()
        return replace(session, http_status=verdict.rejection or session.http_status)

    def capture(self, kind: str) -> bytes | None:
        if self._pdf:
            # A PDF cannot be masked.
            return self._pdf if kind == "pdf" and not self._operation.redactor else None
        if kind == "image":
            url = page_metadata(self.read()).get("image")
            # A picture that hangs must leave time to store what was read.
            seconds = self._operation.switch.remaining / 2
            return self._call(files.fetch_image(self.tab, url, seconds=seconds)) if url else None
        self._call(files.let_pictures_load(self.tab))
        take = files.screenshot if kind == "screenshot" else files.print_pdf
        if not self._operation.redactor:
            return self._call(take(self.tab))
        return next(filter(None, (self._masked(take) for _ in range(MASKING_TRIES))), None)

    def _arrive(self, session: Session, work: Coroutine[Any, Any, RawSnapshot]) -> Session:
        navigation = self._loader.navigation
        try:
            snapshot = _parse(self._call(work))
        except HttpError:
            return replace(session, url=navigation.url, http_status=navigation.status)
        except PdfServed as served:
            self._pdf = served.content
            snapshot = read_pdf(self._pdf, url=navigation.url, check=self._operation.switch.check)
        url, self._snapshot = snapshot.url, self._scrubbed(snapshot)
        return replace(session, url=url, http_status=navigation.status)

    async def _locate(self, action: Action, to_act: bool) -> str:
        page = self.tab.page
        self._aimed_at = await (
            elements.usable(page, action) if to_act else elements.find(page, action.selector)
        )
        if to_act and not self._effects:
            self._loader.navigation.shows_errors = True
            self._effects = ActionRequests(self.tab, self._loader.navigation)
            await self._effects.watch()
        return await elements.origin_of(self._aimed_at)

    async def _act(self, action: Action, effects: ActionRequests) -> RawSnapshot:
        self._mask.note(self._aimed_at, action)
        effects.begin_action()
        await self._dispatch(self._aimed_at, action)
        return await effects.settle(self._loader.snapshot)

    async def _dispatch(self, element: ElementHandle, action: Action) -> None:
        await elements.dispatch(element, action)

    def _masked(self, take: masking.Take) -> bytes | None:
        snapshot, redactor = self._glance(), self._operation.redactor
        self._learn_cookies()
        if take is files.print_pdf and not can_be_printed(snapshot, redactor):
            return None
        holders = [snapshot.selector(each) for each in holders_of_secrets(snapshot, redactor)]
        areas = [snapshot.selector(each) for each in snapshot.root.iter("textarea")]
        return self._call(self._mask.picture(take, holders=holders, text_areas=areas))

    def _glance(self) -> Snapshot:
        return _parse(self._call(self._loader.snapshot(settle=False)))

    def _scrubbed(self, snapshot: Snapshot) -> Snapshot:
        self._learn_cookies()
        return scrub(snapshot, self._operation.redactor)

    def _learn_cookies(self) -> None:
        """A login's cookies include those that the site sets or renews during the session."""
        operation = self._operation
        if (operation.context.storage_state or operation.context.secrets) and not self._pdf:
            operation.redactor.add(
                cookie["value"]
                for cookie in self._call(self.tab.context.cookies())
                if len(cookie["value"]) >= SHORTEST_COOKIE * (1 if cookie["httpOnly"] else 2)
            )

    def _call(self, work: Coroutine[Any, Any, T]) -> T:
        return call(self._loader.navigation.guard(work), self._operation)


def _parse(raw: RawSnapshot) -> Snapshot:
    # In the operation's thread, to keep the browser's loop free.
    snapshot = Snapshot.from_browser(raw.frame)
    snapshot.truncated |= not raw.complete
    return snapshot
