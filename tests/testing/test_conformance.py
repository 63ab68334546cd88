import contextlib
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, HTTPRedirectHandler, ProxyHandler, build_opener
from uuid import uuid4

import pytest

import django_browser_ops
from django_browser_ops.backends import (
    Backend,
    Capabilities,
    FakeBackend,
    PlaywrightBackend,
    Session,
)
from django_browser_ops.errors import NavigationFailed
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.testing import BackendConformance
from django_browser_ops.testing.harness import harness_for
from tests.support.waiting import until


class Plain(Backend):
    """Honest, and made of urllib. The dishonest ones below each change one thing."""

    capabilities = Capabilities(enforces_egress=True)

    def __init__(self):
        self.html = {}

    def start(self, *, context, operation):
        return Session(id=uuid4().hex)

    def navigate(self, *, session, url, operation):
        operation.switch.check()
        self.admit(url, operation)
        try:
            with self.fetch(url, operation) as response:
                self.html[session.id] = response.read().decode()
        except (OSError, HTTPException) as error:
            operation.switch.check()
            raise NavigationFailed(str(error)) from None
        return replace(session, url=response.url, http_status=response.status)

    def read(self, *, session, operation):
        return Snapshot.from_html(self.html[session.id], url=session.url)

    def end_session(self, *, session, operation):
        return True

    def admit(self, url, operation):
        operation.context.source_policy.check_page(url)

    def cookies(self):
        return HTTPCookieProcessor()

    def timeout(self, operation):
        return operation.switch.remaining + 0.01

    def fetch(self, url, operation):
        admit = self.admit

        class Redirects(HTTPRedirectHandler):
            def redirect_request(self, request, response, *details):
                response.close()
                admit(details[-1], operation)
                return super().redirect_request(request, response, *details)

        opener = build_opener(ProxyHandler({}), Redirects, self.cookies())
        try:
            return opener.open(url, timeout=self.timeout(operation))
        except HTTPError as response:
            return response


class Modest(Plain):
    capabilities = Capabilities(observe=False, extract=False)


@pytest.mark.browser
class TestPlaywrightBackend(BackendConformance):
    @pytest.fixture
    def backend(self):
        return PlaywrightBackend()


class TestFakeBackend(BackendConformance):
    @pytest.fixture
    def backend(self):
        return FakeBackend()


class TestBackendsThatClaimLess(BackendConformance):
    @pytest.fixture(params=[Plain, Modest])
    def backend(self, request):
        return request.param()


class IgnoresPolicy(Plain):
    def admit(self, url, operation):
        pass


class LoadsAnyImage(Plain):
    def read(self, *, session, operation):
        snapshot = super().read(session=session, operation=operation)
        for image in snapshot.select("img"):
            self.fetch(image.get("src"), operation).close()
        return snapshot


class IgnoresSwitch(Plain):
    def navigate(self, *, session, url, operation):
        self.fetch(url, operation).close()
        return session


class IgnoresDeadline(Plain):
    def timeout(self, operation):
        return None


class Retries(Plain):
    def navigate(self, **arguments):
        with contextlib.suppress(NavigationFailed):
            if (session := super().navigate(**arguments)).http_status < 500:
                return session
        return super().navigate(**arguments)


class RaisesUntyped(Plain):
    def navigate(self, *, session, url, operation):
        return self.fetch(url, operation)


class SharesCookies(Plain):
    def __init__(self):
        super().__init__()
        self.jar = HTTPCookieProcessor().cookiejar

    def cookies(self):
        return HTTPCookieProcessor(self.jar)


class ShowsCdpUrl(Plain):
    def start(self, *, context, operation):
        return Session(id="one", url="ws://browser.invalid/devtools/browser/one")


class ShowsKey(Plain):
    secrets = ["key-12345678"]

    def start(self, *, context, operation):
        return Session(id="key-12345678:one")


class GivesNoEvidence(Plain):
    def extract(self, **arguments):
        return replace(super().extract(**arguments), evidence={})


class ClaimsCapture(Plain):
    capabilities = Capabilities(capture=True)

    def capture(self, **arguments):
        return None


class HidesCapture(Plain):
    def capture(self, **arguments):
        return b"%PDF-"


class AlwaysSaysClosed(Plain):
    capabilities = Capabilities(reconcile=True)

    def reconcile(self, *, operation):
        return "closed"


class ActsTwice(PlaywrightBackend):
    def act(self, *, session, action, operation):
        if action.method == "click":
            target = session.url.replace("product", "order").replace("unreliable", "hang-up")
            with contextlib.suppress(OSError):
                build_opener(ProxyHandler({})).open(target, b"note=gift").close()
        return super().act(session=session, action=action, operation=operation)


class LeavesPagePolling(PlaywrightBackend):
    def __init__(self):
        super().__init__()
        self.left = []

    def end_session(self, **arguments):
        self.left.append(arguments)
        return True

    def really_end(self):
        for arguments in self.left:
            super().end_session(**arguments)


def run_check(backend, name, *arguments):
    suite = BackendConformance()
    suite.grace_seconds = 0.2
    with harness_for(backend, stall_seconds=1.5) as harness:
        getattr(suite, f"test_{name}")(harness, *arguments)


@pytest.mark.browser
@pytest.mark.parametrize(
    ("backend", "check", "complaint"),
    [
        (IgnoresPolicy, "a_forbidden_page_is_not_opened page", "reached by a page"),
        (IgnoresPolicy, "a_forbidden_page_is_not_opened redirect", "reached by a redirect"),
        (LoadsAnyImage, "a_forbidden_resource_is_not_loaded", "reached by a resource"),
        (IgnoresSwitch, "nothing_is_relayed_after_the_switch_goes_off", "opened after the switch"),
        (IgnoresDeadline, "a_call_ends_at_the_deadline", "past the deadline"),
        (Retries, "a_failed_navigation_is_typed_and_not_retried", "the site got 2"),
        (Retries, "an_error_status_is_reported_and_not_retried", "the site got 2"),
        (RaisesUntyped, "a_failed_navigation_is_typed_and_not_retried", "not a BrowserOpsError"),
        (SharesCookies, "sessions_share_no_cookies", "sent the cookies"),
        (ShowsCdpUrl, "a_session_holds_no_credential", "holds a CDP URL"),
        (ShowsKey, "a_session_holds_no_credential", "holds a credential"),
        (GivesNoEvidence, "a_page_is_opened_once_and_read_as_claimed", "needs a source"),
        (ClaimsCapture, "a_page_is_opened_once_and_read_as_claimed", "gave no screenshot"),
        (HidesCapture, "a_page_is_opened_once_and_read_as_claimed", "capture is False"),
        (AlwaysSaysClosed, "reconcile_reports_only_a_true_closure", "a session in use"),
        (ActsTwice, "an_action_is_dispatched_once", "the site got 2"),
        (ActsTwice, "an_unanswered_action_is_unknown_and_not_sent_again", "the site got 2"),
    ],
)
def test_a_dishonest_backend_fails_the_check_that_is_meant_for_it(backend, check, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_check(backend(), *check.split())


@pytest.mark.browser
def test_a_closure_that_is_reported_while_the_page_polls_is_caught(monkeypatch):
    backend = LeavesPagePolling()
    with harness_for(backend, stall_seconds=0) as harness:

        def watch(seconds):
            # However slow the machine is, watch for as long as the page needs to show itself.
            wanted = len(harness.site.visits_to("/poll")) + 2
            until(lambda: len(harness.site.visits_to("/poll")) >= wanted)

        monkeypatch.setattr("django_browser_ops.testing.harness.time", SimpleNamespace(sleep=watch))
        try:
            with pytest.raises(AssertionError, match="still polling after end_session"):
                BackendConformance().test_end_session_confirms_only_a_true_closure(harness)
        finally:
            backend.really_end()


def test_only_the_fake_itself_is_handed_the_pages():
    class Pretender(FakeBackend):
        pass

    with pytest.raises(AssertionError, match="without asking for /embedding"):
        run_check(Pretender(), "a_forbidden_resource_is_not_loaded")


def test_the_fake_is_judged_by_the_same_logs(monkeypatch):
    monkeypatch.setattr("django_browser_ops.SourcePolicy.check_page", lambda self, url: None)
    backend = FakeBackend()
    with pytest.raises(AssertionError, match="reached by a redirect"):
        run_check(backend, "a_forbidden_page_is_not_opened", "redirect")
    assert backend.web is None


def test_the_core_does_not_import_the_suite():
    package = Path(django_browser_ops.__file__).parent
    core = [path for path in package.rglob("*.py") if path.parent != package / "testing"]
    assert [path for path in core if "django_browser_ops.testing" in path.read_text()] == []
