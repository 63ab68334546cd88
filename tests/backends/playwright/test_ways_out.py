"""One page tries every way out at once, each towards a server of its own.

A way counts as closed only once the gate has refused it by name, so no test passes by looking
too early, or because the page never tried.
"""

import contextlib
import json
import select
import shutil
import socket
import uuid
from pathlib import Path

import pytest

from django_browser_ops import Budget, Context, SourcePolicy
from django_browser_ops.backends import LeasedOperation, PlaywrightBackend
from django_browser_ops.egress.switch import DeadMansSwitch, clock
from django_browser_ops.values.request import Request
from tests.support.site import Reply, Site
from tests.support.waiting import until

pytestmark = pytest.mark.browser

PAGE = Path(__file__).with_name("ways_out.html").read_text()
WAYS = {
    *("image", "script", "stylesheet", "frame", "video", "redirect", "prefetch", "speculation"),
    *("form", "fetch", "events", "websocket", "beacon", "popup", "turn"),
    *("worker", "shared_worker", "service_worker"),
}
needs_full_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")


@contextlib.contextmanager
def visiting(url, policy):
    """Keep a page open, and give a function that lists what its gate has refused."""
    backend = PlaywrightBackend()
    context = Context(actor_id="a", run_id="r", source_policy=policy)
    operation = LeasedOperation(
        id=uuid.uuid4(),
        request=Request.parse(kind="inspect", url=url),
        context=context,
        budget=Budget(),
        switch=DeadMansSwitch(lease_until=clock() + 120),
    )
    session = backend.start(context=context, operation=operation)
    try:
        backend.navigate(session=session, url=url, operation=operation)
        yield lambda: backend.refused(session=session)
    finally:
        assert backend.end_session(session=session, operation=operation)


def serve_page(site, targets, udp):
    def worker(handler):
        script = f"fetch('{handler.visit.query}', {{mode: 'no-cors'}})"
        return Reply(script, content_type="text/javascript")

    urls = {way: target.url() for way, target in targets.items()}
    site.serve("/targets", json.dumps({"to": urls, "udp": "{}:{}".format(*udp.getsockname())}))
    site.serve("/redirect", status=302, headers={"Location": urls["redirect"]})
    site.serve("/worker.js", worker)
    return site.serve("/", PAGE)


def ways_taken(site, host, *, networks, list_ports):
    """Return the ways that reached their server, and those that the gate refused."""
    site.visits.clear()
    site.routes.clear()
    with contextlib.ExitStack() as stack:
        hosts = dict.fromkeys((*WAYS, "cross_site_speculation"), host) | {"speculation": site.host}
        targets = {way: stack.enter_context(Site(hosts[way])) for way in hosts}
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind((host, 0))
        ports = [site.port, *(targets[way].port for way in list_ports)]
        policy = SourcePolicy(allowed_networks=networks, ports=ports)

        def reached():
            return {way for way, target in targets.items() if target.connections}

        def refused():
            return {way for way, to in targets.items() if f"{to.host}:{to.port}" in log()}

        with visiting(serve_page(site, targets, udp), policy) as log:
            # The caller's assertion names the ways that are missing.
            with contextlib.suppress(AssertionError):
                until(lambda: "speculation" in reached() | refused())
                site.serve("/speculated")
                until(lambda: reached() | refused() >= WAYS)
            until(lambda: site.hits("/gave-up-on-udp"))
            turned_away = refused() & WAYS
        assert select.select([udp], [], [], 0)[0] == [], "UDP got out."
        return reached(), turned_away


@pytest.mark.parametrize("executable", [None, pytest.param("chromium", marks=needs_full_chromium)])
def test_no_way_reaches_a_forbidden_address_until_it_is_allowed(site, configure, names, executable):
    configure(BROWSER_EXECUTABLE=executable)
    # Speculation works only within the page's own site, so it is forbidden by its port.
    ways = ways_taken(site, "127.0.0.2", networks=["127.0.0.1"], list_ports=WAYS - {"speculation"})
    assert ways == (set(), WAYS)
    assert ways_taken(site, "127.0.0.2", networks=["127.0.0.0/8"], list_ports=WAYS) == (WAYS, set())
    assert names.asked == [], "The browser made requests of its own."


def test_no_way_reaches_a_forbidden_port_at_the_gates_own_address(site):
    assert ways_taken(site, "127.0.0.1", networks=["127.0.0.1"], list_ports=[]) == (set(), WAYS)
