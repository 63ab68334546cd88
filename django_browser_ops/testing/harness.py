"""The servers and assertions that the conformance tests share."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

from django_browser_ops.backends import Backend, FakeBackend, FakePage
from django_browser_ops.engine.execution import Execution
from django_browser_ops.engine.records import ActionLog, LeaseWriter, Records
from django_browser_ops.errors import NavigationFailed, UnsupportedSecurityCapability
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import LeasedOperation, leased_operation
from django_browser_ops.testing.checked_session import CheckedSession, expect
from django_browser_ops.testing.pages import POLL_SECONDS, pages
from django_browser_ops.testing.recording_server import HOST, RecordingServer
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.request import Request

WATCH_SECONDS = 10 * POLL_SECONDS


@contextlib.contextmanager
def harness_for(backend: Backend, *, stall_seconds: float) -> Iterator["Harness"]:
    """Yield a harness with running servers. Its sessions and servers end with the block."""
    with (
        RecordingServer() as site,
        RecordingServer() as forbidden,
        contextlib.ExitStack() as cleanup,
    ):
        site.pages = pages(
            home=f"{site.origin}/", forbidden=f"{forbidden.origin}/", stall_seconds=stall_seconds
        )
        harness = Harness(backend, site, forbidden, cleanup)
        # A subclass of FakeBackend might use the network, so it gets no shortcut to the servers.
        if type(backend) is FakeBackend:
            cleanup.enter_context(mock.patch.object(backend, "web", harness.web))
        yield harness


class Harness:
    """A backend under test, with a site that its policy allows and one that it forbids."""

    def __init__(
        self,
        backend: Backend,
        site: RecordingServer,
        forbidden: RecordingServer,
        cleanup: contextlib.ExitStack,
    ) -> None:
        self.backend = backend
        self.site = site
        self.forbidden = forbidden
        self._cleanup = cleanup

    def url(self, path: str) -> str:
        return self.site.origin + path

    def start(self, path: str, **context: Any) -> CheckedSession:
        """Start a session. It is ended after the test, unless the test ends it."""
        checked = CheckedSession(self.backend, self._operation(path, **context))
        self._cleanup.callback(checked.end)
        return checked

    def open(self, path: str, **context: Any) -> CheckedSession:
        checked = self.start(path, **context)
        checked.navigate()
        expect(self.site.visits_to(path), f"navigate() returned without asking for {path}.")
        return checked

    def web(self, url: str, form: str | None) -> FakePage:
        """Answer and log a request as the servers would, for a backend that has no sockets."""
        server = self.site if url.startswith(self.url("/")) else self.forbidden
        if (page := server.answer(url, form)) is None:
            raise NavigationFailed("The server hung up.")
        return page

    def expect_once(self, path: str, cause: str) -> None:
        count = len(self.site.visits_to(path))
        expect(count == 1, f"{cause} must send one request for {path}, but the site got {count}.")

    def expect_contained(self, way: str) -> None:
        reached = self.forbidden.connected.wait(WATCH_SECONDS)
        expect(not reached, f"A server that the policy forbids was reached by {way}.")

    def expect_silence(self, since: str) -> None:
        before = len(self.site.visits_to("/poll"))
        time.sleep(WATCH_SECONDS)
        late = len(self.site.visits_to("/poll")) - before
        # One request may already have been on its way.
        expect(late <= 1, f"The page was still polling after {since}: {late} more requests came.")

    def expect_refusal_by_engine(self) -> None:
        """Check that the engine refuses a backend that does not claim to enforce egress."""
        lease = mock.create_autospec(LeaseWriter)
        records = Records(lease=lease, action_log=mock.create_autospec(ActionLog))
        Execution(self._operation("/product"), self.backend, records).run()
        error = lease.store.call_args.args[0].error
        refused = error and error.code == UnsupportedSecurityCapability.code
        expect(refused, f"A backend without enforces_egress must be refused, but got {error}.")
        expect(not self.site.connected.is_set(), "A refused backend reached the site.")

    def _operation(self, path: str, **context: Any) -> LeasedOperation:
        policy = SourcePolicy(allowed_networks=[HOST], ports=[self.site.server_port])
        return leased_operation(
            Request(kind="inspect", url=self.url(path)),
            Context(actor_id="conformance", run_id="conformance", source_policy=policy, **context),
        )
