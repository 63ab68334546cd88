import contextlib

import hypothesis
import pytest

from django_browser_ops import crawl, run
from django_browser_ops.api.inline_crawls import InlineCrawl
from django_browser_ops.backends import FakeBackend, PlaywrightBackend
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import leased_operation
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.request import Request
from tests.support import contexts
from tests.support.processes import Command
from tests.support.site import Site

pytest_plugins = ["tests.support.patience", "tests.support.services", "tests.support.tls"]

LOOPBACK = {"allowed_networks": ["127.0.0.0/8"], "ports": None}

# The same examples on every run, and no verdict that depends on the machine's speed.
hypothesis.settings.register_profile(
    "steady",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("steady")


@pytest.fixture(autouse=True)
def base_dir(settings, tmp_path):
    """Artifacts go under it."""
    settings.BASE_DIR = tmp_path


@pytest.fixture(autouse=True)
def browser_only_if_marked(request, monkeypatch):
    """``make test-fast`` must work on a machine that has no browser."""

    def refuse(*args, **kwargs):
        pytest.fail("A test that starts a browser needs @pytest.mark.browser.")

    if not request.node.get_closest_marker("browser"):
        monkeypatch.setattr(PlaywrightBackend, "start", refuse)


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def configure(settings):
    """Add to ``BROWSER_OPS`` for this test."""

    def configure(**values):
        settings.BROWSER_OPS = getattr(settings, "BROWSER_OPS", {}) | values

    return configure


@pytest.fixture
def loopback(configure):
    configure(POLICY=LOOPBACK)


@pytest.fixture
def use_context(configure, monkeypatch):
    """Set the ``Context`` arguments of operations in this process. Loopback is allowed."""

    def use_context(**arguments):
        configure(CONTEXT_FACTORY="tests.support.contexts.build")
        defaults = {"source_policy": SourcePolicy(**LOOPBACK)}
        monkeypatch.setattr(contexts, "arguments", defaults | arguments)

    return use_context


@pytest.fixture
def fake(use_context):
    use_context(backend=(backend := FakeBackend()))
    return backend


@pytest.fixture
def browse(transactional_db, loopback):
    """Run an operation in this process and return its result."""

    def browse(url, **arguments):
        kind = "extract" if "schema" in arguments else "inspect"
        return run(
            **{"actor_id": "user:1", "run_id": "run:1", "kind": kind, "url": url} | arguments
        )

    return browse


@pytest.fixture
def crawled(transactional_db, loopback):
    """Perform a crawl in this process, and return it. It is quick unless told otherwise."""

    def crawled(url=None, *, concurrency=1, **arguments):
        quick = {"delay": 0, "render": "auto"}
        job = crawl(**{"actor_id": "user:1", "run_id": "run:1", "url": url} | quick | arguments)
        InlineCrawl(job).perform(concurrency=concurrency)
        return job

    return crawled


@pytest.fixture
def manage(transactional_db):
    """Start a management command in its own process, which ends with the test."""
    with contextlib.ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(Command(*arguments))


@pytest.fixture
def snapshot_of():
    """Read a loopback URL in the real browser, with no database."""

    def snapshot_of(url, **options):
        backend = PlaywrightBackend()
        context = Context(actor_id="a", run_id="r", source_policy=SourcePolicy(**LOOPBACK))
        operation = leased_operation(Request.parse(kind="inspect", url=url, **options), context)
        session = backend.start(context=context, operation=operation)
        try:
            session = backend.navigate(session=session, url=url, operation=operation)
            return backend.read(session=session, operation=operation)
        finally:
            backend.end_session(session=session, operation=operation)

    return snapshot_of
