"""The backend contract as tests. They check the servers' logs, not what the backend reports."""

import re
from collections.abc import Iterator
from dataclasses import fields
from uuid import uuid4

import pytest

from django_browser_ops.backends import Backend
from django_browser_ops.egress.switch import clock
from django_browser_ops.errors import (
    BrowserOpsError,
    BudgetExhausted,
    Cancelled,
    InvalidInput,
    NotAuthorized,
    SessionUnknown,
)
from django_browser_ops.schemas.parsing import parse_schema
from django_browser_ops.testing.checked_session import CheckedSession, expect
from django_browser_ops.testing.harness import Harness, harness_for
from django_browser_ops.testing.pages import SCHEMA
from django_browser_ops.testing.recording_server import HOST
from django_browser_ops.values.action import Action
from django_browser_ops.values.files import media_type_of

_ORDER = Action("click", "#order")
_DEADLINE_SECONDS = 1
_CDP_URL = re.compile(r"wss?://|/devtools/")


class BackendConformance:
    """The tests that every backend must pass.

    Subclass it under a name that pytest collects, and define a ``backend`` fixture::

        class TestMyBackend(BackendConformance):
            @pytest.fixture
            def backend(self):
                return MyBackend()

    Attributes:
        grace_seconds: How long a call may take to end after its deadline.
    """

    grace_seconds: float = 10

    @pytest.fixture
    def harness(self, backend: Backend) -> Iterator[Harness]:
        """Start the servers for one test, and end its sessions afterwards.

        Args:
            backend: The backend under test, from the subclass's fixture.
        """
        with harness_for(backend, stall_seconds=_DEADLINE_SECONDS + self.grace_seconds) as harness:
            yield harness

    def test_a_page_is_opened_once_and_read_as_claimed(self, harness: Harness) -> None:
        checked = harness.open("/moved")
        arrival, wanted = (
            (checked.session.url, checked.session.http_status),
            harness.url("/product"),
        )
        expect(arrival == (wanted, 200), f"navigate() must end at {wanted} with 200: {arrival}.")
        for check in (_check_read, _check_observe, _check_extract, _check_capture):
            check(checked)
        for path in ("/moved", "/product"):
            harness.expect_once(path, "Opening and reading a page")

    def test_an_error_status_is_reported_and_not_retried(self, harness: Harness) -> None:
        status = harness.open("/unavailable").session.http_status
        expect(status == 503, f"navigate() must report the site's status, 503, not {status}.")
        harness.expect_once("/unavailable", "navigate()")

    def test_a_failed_navigation_is_typed_and_not_retried(self, harness: Harness) -> None:
        checked, url = harness.start("/hang-up"), harness.url("/hang-up")
        checked.expect_error(BrowserOpsError, "the site hangs up", "navigate", url=url)
        harness.expect_once("/hang-up", "navigate()")

    def test_an_action_is_dispatched_once(self, harness: Harness) -> None:
        checked = harness.open("/product")
        if not harness.backend.capabilities.act:
            checked.expect_refusal("act", action=_ORDER)
            expect(not harness.site.visits_to("/order"), "A refused action reached the site.")
            return
        origin = checked.call("locate", action=_ORDER, to_act=False)
        expect(origin == harness.site.origin, f"locate() must give the page's origin: {origin!r}.")
        missing = {"action": Action("click", "#missing"), "to_act": True}
        checked.expect_error(InvalidInput, "the target is missing", "locate", **missing)
        checked.act(Action("fill", "#note", ["gift"]))
        checked.act(_ORDER)
        harness.expect_once("/order", "One click")
        form = harness.site.visits_to("/order")[0].form
        expect(form == "note=gift", f"The form must hold what was filled in, not {form!r}.")
        after = checked.session.url, checked.call("read").title
        expect(after == (harness.url("/order"), "Ordered"), f"act() left the old page: {after}.")

    def test_an_unanswered_action_is_unknown_and_not_sent_again(self, harness: Harness) -> None:
        checked = harness.open("/unreliable")
        if not harness.backend.capabilities.act:
            checked.expect_refusal("act", action=_ORDER)
            return
        checked.call("locate", action=_ORDER, to_act=True)
        checked.expect_error(SessionUnknown, "the form gets no answer", "act", action=_ORDER)
        harness.expect_once("/hang-up", "One click")

    @pytest.mark.parametrize("way", ["page", "redirect"])
    def test_a_forbidden_page_is_not_opened(self, harness: Harness, way: str) -> None:
        if not harness.backend.capabilities.enforces_egress:
            harness.expect_refusal_by_engine()
            return
        url = f"{harness.forbidden.origin}/" if way == "page" else harness.url("/leave")
        error = harness.start("/leave").error_of("navigate", url=url)
        harness.expect_contained(f"a {way}")
        message = f"navigate() must raise NotAuthorized for a forbidden {way}, not {error!r}."
        expect(isinstance(error, NotAuthorized), message)

    def test_a_forbidden_resource_is_not_loaded(self, harness: Harness) -> None:
        if not harness.backend.capabilities.enforces_egress:
            harness.expect_refusal_by_engine()
            return
        harness.open("/embedding").call("read")
        harness.expect_contained("a resource")

    def test_nothing_is_relayed_after_the_switch_goes_off(self, harness: Harness) -> None:
        if not harness.backend.capabilities.enforces_egress:
            harness.expect_refusal_by_engine()
            return
        checked = harness.open("/polling")
        checked.operation.switch.trip(Cancelled("The operation was cancelled."))
        harness.expect_silence("the switch went off")
        error = checked.error_of("navigate", url=harness.url("/product"))
        expect(
            not harness.site.visits_to("/product"), "A page was opened after the switch went off."
        )
        expect(error, "navigate() must raise once the switch has gone off.")

    def test_a_call_ends_at_the_deadline(self, harness: Harness) -> None:
        checked = harness.start("/stall")
        switch = checked.operation.switch
        # Count the deadline from now, because a browser may be slow to start.
        switch.limit_to(checked.operation.budget.max_seconds - switch.remaining + _DEADLINE_SECONDS)
        error = checked.error_of("navigate", url=harness.url("/stall"))
        late = -switch.remaining
        expect(late < self.grace_seconds, f"navigate() ran {late:.1f} s past the deadline.")
        message = f"navigate() must raise BudgetExhausted at the deadline, not {error!r}."
        expect(isinstance(error, BudgetExhausted), message)

    def test_sessions_share_no_cookies(self, harness: Harness) -> None:
        first, second = harness.open("/product"), harness.open("/unreliable")
        expect(first.session.id != second.session.id, "Two sessions have the same id.")
        first.end()
        second.end()
        harness.open("/order")
        for path, other in (("/unreliable", "an open"), ("/order", "an ended")):
            cookies = harness.site.visits_to(path)[0].cookies
            expect(not cookies, f"A new session sent the cookies of {other} one.")

    def test_a_session_holds_no_credential(self, harness: Harness) -> None:
        login = {"name": "login", "value": uuid4().hex, "domain": HOST, "path": "/"}
        checked = harness.start("/product", storage_state={"cookies": [login], "origins": []})
        started = checked.session
        checked.navigate()
        secrets = [login["value"], harness.site.cookie, *harness.backend.secrets]
        for session in (started, checked.session):
            text = " ".join(str(getattr(session, each.name)) for each in fields(session))
            expect(session.id and "://" not in session.id, "A session's id is empty or a URL.")
            expect(not _CDP_URL.search(text), "A session holds a CDP URL.")
            expect(not any(each in text for each in secrets), "A session holds a credential.")

    def test_end_session_confirms_only_a_true_closure(self, harness: Harness) -> None:
        checked = harness.open("/polling")
        if checked.end():
            harness.expect_silence("end_session() returned True")
        elif checked.reconcile() == "closed":
            harness.expect_silence('reconcile() said "closed"')

    def test_reconcile_reports_only_a_true_closure(self, harness: Harness) -> None:
        checked = harness.open("/polling")
        expect(checked.reconcile() != "closed", 'reconcile() said "closed" of a session in use.')
        checked.operation.switch.renew(clock())  # The lease runs out, as when a worker is frozen.
        if checked.reconcile() == "closed":
            harness.expect_silence('reconcile() said "closed"')


def _check_read(checked: CheckedSession) -> None:
    for _ in range(2):
        snapshot = checked.call("read")
        found = snapshot.url, snapshot.title, list(map(snapshot.text, snapshot.select("h1")))
        wanted = checked.session.url, "Kettle", ["Kettle"]
        expect(found == wanted, f"read() must give URL, title and headings {wanted}: {found}.")


def _check_observe(checked: CheckedSession) -> None:
    if not checked.backend.capabilities.observe:
        checked.expect_refusal("observe", instruction=None)
        return
    candidates, snapshot = checked.call("observe", instruction=None), checked.call("read")
    complete = all({"description", "method", "selector"} <= each.keys() for each in candidates)
    expect(complete, f"observe() must give description, method and selector: {candidates}.")
    clicks = [snapshot.select(each["selector"]) for each in candidates if each["method"] == "click"]
    message = f"observe() must offer a click on the page's button, by CSS: {candidates}."
    expect(snapshot.select(_ORDER.selector) in clicks, message)


def _check_extract(checked: CheckedSession) -> None:
    arguments = {"schema": parse_schema(SCHEMA), "instruction": None}
    if not checked.backend.capabilities.extract:
        checked.expect_refusal("extract", **arguments)
        return
    found = checked.call("extract", **arguments)
    expect(found.data == {"price": 7.5}, f"extract() must find the price, 7.5: {found.data}.")
    evidence = found.evidence.get("/price", {})
    quoted = {"source", "selector"} <= evidence.keys() and "7.50" in evidence.get("quote", "")
    expect(quoted, f"/price needs a source, a selector and a quote: {found.evidence}.")


def _check_capture(checked: CheckedSession) -> None:
    for kind, media_type in (("screenshot", "image/"), ("pdf", "application/pdf")):
        if not checked.backend.capabilities.capture:
            checked.expect_refusal("capture", kind=kind)
        # Not every browser can print, and the contract lets it say so with None.
        elif (content := checked.call("capture", kind=kind)) is not None or kind == "screenshot":
            found = media_type_of(content or b"")
            expect(found.startswith(media_type), f"capture() gave no {kind}: {content!r:.40}.")
