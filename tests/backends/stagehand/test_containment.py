import contextlib
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import AsyncMock

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from django_browser_ops import SourcePolicy
from django_browser_ops.backends import StagehandBackend
from django_browser_ops.backends.stagehand import extensions
from django_browser_ops.backends.stagehand.debugging_ports import debugging_ports
from django_browser_ops.models import Operation
from tests.backends.playwright import test_ways_out
from tests.backends.stagehand.scripted import Script
from tests.support.browser_processes import NETWORK_SERVICE, kill_part
from tests.support.processes import environment
from tests.support.site import Reply
from tests.support.waiting import until

pytestmark = pytest.mark.browser

WORKER = """
import sys, django
django.setup()
from django_browser_ops import SourcePolicy, run
from django_browser_ops.backends import StagehandBackend
from tests.support import contexts
policy = SourcePolicy(allowed_networks=["127.0.0.1"], ports=None)
contexts.arguments = {"backend": StagehandBackend(), "source_policy": policy}
run(actor_id="a", run_id="r", kind="inspect", url=sys.argv[1], wait_for="#never")
"""


def living(processes):
    alive = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


def profile_of(processes):
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if found := re.search(r"--user-data-dir=(\S+)", " ".join(process.cmdline())):
                return Path(found[1])
    raise AssertionError("No browser is running.")


def test_no_way_out_of_a_page_reaches_a_forbidden_port(site, monkeypatch):
    monkeypatch.setattr(test_ways_out, "PlaywrightBackend", StagehandBackend)
    # Left on, so that the page can also try to get out by prefetching.
    monkeypatch.setattr(extensions, "stop_preconnects", AsyncMock())
    monkeypatch.setattr("django_browser_ops.backends.playwright.timings.SETTLE", 0)
    ways = test_ways_out.ways_taken(site, "127.0.0.1", networks=["127.0.0.1"], list_ports=[])
    assert ways == (set(), test_ways_out.WAYS)


def test_only_the_extension_gets_into_the_debugging_port(stagehand, browse, site, names):
    seen = {}

    def page(handler):
        (seen["port"],) = debugging_ports
        hosts = ("127.0.0.1", "localhost")
        return Reply("".join(f"<script src=//{h}:{seen['port']}/json></script>" for h in hosts))

    def while_attached(prompt):
        (opened,) = backend._sessions.values()
        seen["processes"] = opened.browser.processes()
        seen["profile"] = profile_of(seen["processes"])
        seen["refused"] = opened.tab.gate.refused
        with pytest.raises(InvalidStatus, match="403"):
            connect(opened.browser.debugger_url, origin=site.url(""), proxy=None)
        return {"elements": []}

    policy = SourcePolicy(allowed_networks=["127.0.0.0/8"], ports=None)
    backend = stagehand(Script(while_attached).callback, consent=True, source_policy=policy)

    assert browse(site.serve("/", page), instruction="Look").error is None
    assert sorted(seen["refused"]) == [f"127.0.0.1:{seen['port']}", f"localhost:{seen['port']}"]
    assert names.asked == [], "The browser or the SDK made requests of its own."
    assert Operation.objects.get().state == "closed"
    assert (living(seen["processes"]), seen["profile"].exists()) == ([], False)


def test_a_page_stays_out_of_the_debugging_port_after_the_network_service_restarts(
    stagehand, browse, site
):
    def page(handler):
        (port,) = debugging_ports
        return Reply(f"""<script>(async () => {{
            await fetch("/kill").catch(() => {{}});
            let outcome = "Refused";
            for (let i = 0; i < 20; i++) {{
                await fetch("//127.0.0.1:{port}/json/version", {{ mode: "no-cors" }})
                    .then(() => outcome = "Reached", () => {{}});
                await new Promise((resolve) => setTimeout(resolve, 100));
            }}
            document.body.innerHTML = `<h1>${{outcome}}</h1>`;
        }})()</script>""")

    def kill(handler):
        (opened,) = backend._sessions.values()
        kill_part(opened.browser, NETWORK_SERVICE)

    backend = stagehand()
    site.serve("/kill", kill)
    assert browse(site.serve("/", page), wait_for="h1").data["markdown"] == "# Refused"


def test_a_killed_worker_leaves_no_browser_and_no_profile(stagehand, site):
    stagehand()
    command = [sys.executable, "-c", WORKER, site.serve("/", "Waiting")]
    with subprocess.Popen(command, env=environment()) as worker:
        try:
            until(lambda: site.hits("/"), timeout=120)
            processes = psutil.Process(worker.pid).children(recursive=True)
            profile = profile_of(processes)
        finally:
            worker.kill()
    until(lambda: not living(processes) and not profile.exists(), timeout=50)


def test_a_hosted_browser_is_refused(browse, use_context, site):
    use_context(backend=StagehandBackend(hosted=True))
    assert browse(site.serve("/", "Hi")).error.code == "UNSUPPORTED_SECURITY_CAPABILITY"
    assert site.connections == 0


@pytest.mark.parametrize("executable", ["/nowhere/chromium", "chromium-headless-shell"])
def test_the_need_for_a_full_chromium_is_named(browse, use_context, site, executable):
    use_context(backend=StagehandBackend(executable=executable))
    error = browse(site.serve("/", "Hi")).error
    assert (error.code, "full Chromium" in error.message) == ("PROVIDER_ERROR", True)
