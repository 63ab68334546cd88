"""Opens an operation's page with a login's kept session, and signs in when that has lapsed."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from django_browser_ops.backends import Backend
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.records import KeptSession, LoginStore
from django_browser_ops.engine.sessions import Sessions
from django_browser_ops.engine.unapproved_steps import take_steps
from django_browser_ops.errors import (
    BrowserOpsError,
    BudgetExhausted,
    FencedOut,
    HttpError,
    LoginRequired,
    NotAuthorized,
    ProviderError,
)
from django_browser_ops.reading.actions.complaints import complaints
from django_browser_ops.reading.actions.controls import Absent
from django_browser_ops.reading.obstacles.json_refusals import says_signed_out
from django_browser_ops.reading.sign_in import asks_for_password, is_signed_in
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.context import values_in
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.scrubbing.session_tokens import tokens_in
from django_browser_ops.values.action import MAX_ACTIONS, Action
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.request import Request
from django_browser_ops.values.result_warnings import WarningCode

SIGNED_IN_SECONDS = 10.0
"""The wait for the marker after a login's last step."""
TRUSTED_SECONDS = 300
"""How long after a sign-in that did not help only the site's form leads to another."""
ASK_EVERY_SECONDS = 0.2
CODE_MARGIN_SECONDS = 2
"""A one-time code that expires sooner than this is not typed."""


class SignedInPage:
    """The part that a login plays in one operation.

    Args:
        operation: The operation, whose request names the login.
        store: Where the session is kept.
        sessions: The operation's sessions.
        browser: Returns the backend that signs in. The page itself may need no browser.
    """

    _kept: KeptSession
    """The session with which the page was last opened."""

    def __init__(
        self,
        operation: LeasedOperation,
        store: LoginStore,
        sessions: Sessions,
        browser: Callable[[], Backend],
    ) -> None:
        self._name = operation.request.login
        assert operation.login
        self._login = operation.login
        self._operation = operation
        self._store = store
        self._sessions = sessions
        self._browser = browser
        self._has_sent = False

    def open(self, backend: Backend, open_page: Callable[[BudgetedSession], None]) -> None:
        """Call ``open_page`` with a session, and again with a new one if that was signed out."""
        lapsed = self._store.kept()
        if lapsed and self._opens(lapsed, backend, open_page):
            return
        if not (lapsed and self._is_trusted(lapsed)):
            self._sessions.end()
            self._operation.warnings.clear()
            if self._opens(self._newer_than(lapsed), backend, open_page):
                return
            self._store.renew(replace(self._kept, was_needless=True))
        if self._session.current.http_status == 403:
            self._session.check_status()
        raise LoginRequired(
            f"Signing in as {self._name!r} succeeded, but this page has nothing that matches "
            f"signed_in={self._login.signed_in!r}. Every page must show that while signed in."
        )

    def keep_renewals(self, *, cookies_only: bool = False) -> None:
        """Store the session again if the site has changed it.

        After steps, keep ``cookies_only``: the page's storage may hold a write that it would send
        on its next visit.
        """
        # What was read or done counts, even if the next operation has to sign in again.
        with suppress(Exception):
            if not self._is_signed_in(self._session):
                return
            now = self._session.storage_state()
            state = {**self._kept.state, **({"cookies": now["cookies"]} if cookies_only else now)}
            if _contents(state) != _contents(self._kept.state):
                self._kept = replace(self._kept, state=state)
                self._store.renew(self._kept)

    @property
    def _session(self) -> BudgetedSession:
        assert self._sessions.open
        return self._sessions.open

    def _opens(
        self, kept: KeptSession, backend: Backend, open_page: Callable[[BudgetedSession], None]
    ) -> bool:
        self._kept, operation = kept, self._operation
        operation.redactor.add(tokens_in(kept.state))
        context = replace(operation.context, storage_state=kept.state)
        session = self._sessions.start(backend, replace(operation, context=context))
        try:
            open_page(session)
        except LoginRequired:  # A crawl has not followed the redirect to the form.
            return False
        except HttpError:
            # Many sites hide members' pages behind a 404. A new session is not doubted for one.
            refusals = (401, 403) if _is_new(kept) else (401, 403, 404)
            if session.current.http_status not in refusals or self._has_marker(session):
                raise
            return False
        if operation.request.wait_for and session.current.is_page:
            with suppress(Absent):  # A slow app draws the marker late, too.
                session.wait_until(self._check_drawn, SIGNED_IN_SECONDS)
        if not self._is_signed_in(session):
            session.check_challenge()
            return False
        return True

    def _check_drawn(self, page: Snapshot) -> None:
        is_drawn = is_signed_in(page, self._login.signed_in) or asks_for_password(page)
        if self._session.current.rendered and not is_drawn:
            raise Absent

    def _is_trusted(self, kept: KeptSession) -> bool:
        """Return whether the open page is more likely forbidden than a sign of a lapse."""
        if not (kept.was_needless and _is_new(kept)):
            return False
        if not (url := self._session.current.url) or self._login.is_at(url):
            return False
        with suppress(HttpError):
            return not asks_for_password(self._session.read())
        return True

    def _is_signed_in(self, session: BudgetedSession) -> bool:
        if session.current.is_page:
            return self._has_marker(session)
        return not says_signed_out(session.read())

    def _has_marker(self, session: BudgetedSession) -> bool:
        with suppress(HttpError):  # Not every error page can be read.
            return is_signed_in(session.read(), self._login.signed_in)
        return False

    def _newer_than(self, lapsed: KeptSession | None) -> KeptSession:
        """Sign in, or wait for the operation that does."""
        while (turn := self._store.begin_sign_in(lapsed)) is False:
            self._sleep(ASK_EVERY_SECONDS)
        if isinstance(turn, KeptSession):
            return turn
        try:
            state = self._sign_in(lapsed)
        except FencedOut:
            raise
        except Exception as error:
            raise self._failure(error) from None
        return self._store.signed_in(state)

    def _sign_in(self, lapsed: KeptSession | None) -> Mapping[str, Any]:
        login, operation, backend = self._login, self._operation, self._browser()
        if not (backend.capabilities.act and backend.capabilities.keep_logins):
            raise ProviderError(f"{type(backend).__name__} cannot sign in.")
        operation.context.source_policy.check_page(login.url)
        for name in login.secret_names:
            if name not in operation.context.secrets:
                raise NotAuthorized(f"The context has no secret named {name!r}.")
        own = replace(
            operation,
            context=replace(operation.context, storage_state=None),
            request=Request(
                kind="act", url=login.url, actions=tuple(login.steps), login=self._name
            ),
            budget=Budget(**operation.budget.given() | {"max_steps": MAX_ACTIONS + 1}),
            warnings=[],
            page_checks=[],
            crawl_id=None,
            is_signing_in=True,
        )
        session = self._sessions.start(backend, own)
        session.navigate()
        session.check_challenge()
        take_steps(session, login.steps, before_dispatch=partial(self._before_step, lapsed))
        session.wait_until(self._check_marker, SIGNED_IN_SECONDS)
        operation.redactor.add(tokens_in(state := session.storage_state()))
        return state

    def _before_step(self, lapsed: KeptSession | None, step: Action) -> None:
        secrets = [self._operation.context.secrets[name] for name in step.secret_names]
        for codes in filter(None, (secret.codes for secret in secrets)):
            left = codes.interval - time.time() % codes.interval
            # A site takes each code only once.
            was_used = lapsed and time.time() - lapsed.since.timestamp() < codes.interval - left
            if was_used or left < CODE_MARGIN_SECONDS:
                self._sleep(left + 0.1)
            self._operation.redactor.add([codes.now()])
        self._has_sent |= step.may_submit

    def _check_marker(self, page: Snapshot) -> None:
        if is_signed_in(page, self._login.signed_in):
            return
        missing = f"Nothing matches signed_in={self._login.signed_in!r} afterwards."
        # A form that is back with a complaint is the site's last word.
        raise (LoginRequired if asks_for_password(page) and complaints(page) else Absent)(missing)

    def _failure(self, error: Exception) -> Exception:
        """Record a sign-in that did not succeed, and return the error for the result."""
        cause = error.message if isinstance(error, BrowserOpsError) else type(error).__name__
        message = f"Signing in as {self._name!r} failed. {cause}"
        if self._sessions.open and self._has_sent:
            with suppress(BrowserOpsError):
                said = complaints(self._sessions.open.read())
                message += f' The site said: "{said[0]}"' if said else ""
        for each in self._sessions.open.operation.warnings if self._sessions.open else ():
            message += f" {each.message}" if each.code == WarningCode.RESOURCE_REFUSED else ""
        # Neither the login's page nor its address belongs in this operation's result.
        self._sessions.end()
        if self._has_sent and isinstance(error, BudgetExhausted):
            return BudgetExhausted(message)  # Not the site's verdict, so it counts as a lost try.
        if self._has_sent:
            self._store.failed(self._operation.redactor.text(message))
            return LoginRequired(message)
        self._store.gave_up()
        if not isinstance(error, BrowserOpsError):
            return error
        is_about_the_form = error.code in ("ELEMENT_NOT_FOUND", "INVALID_INPUT")
        kind = LoginRequired if is_about_the_form else type(error)
        return kind(message, retryable=error.retryable)

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._operation.switch.check()
            time.sleep(min(left, ASK_EVERY_SECONDS))


def _is_new(kept: KeptSession) -> bool:
    return time.time() - kept.since.timestamp() <= TRUSTED_SECONDS


def _contents(state: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """Return the parts of a state that are worth storing again when they change."""
    origins = (each for each in state.get("origins", ()) if each.get("indexedDB"))
    return sorted(values_in(state)), {each["origin"]: each["indexedDB"] for each in origins}
