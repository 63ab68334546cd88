"""Tabs, browsers and drivers die and wear out. Only the work in their hands may suffer."""

import contextlib

import psutil
import pytest

from django_browser_ops.backends import PlaywrightBackend
from django_browser_ops.models import Operation
from tests.support.browser_processes import NETWORK_SERVICE, kill_part
from tests.support.operations import at_once
from tests.support.site import Reply, Site
from tests.support.waiting import until

pytestmark = pytest.mark.browser


@pytest.fixture(autouse=True)
def fresh_browser():
    PlaywrightBackend().close()
    yield
    PlaywrightBackend().close()


@pytest.fixture
def page(site):
    return site.serve("/", "<p>Fine</p>")


def browser():
    return PlaywrightBackend().warm(spares=0).process


def driver():
    return next(parent for parent in browser().parents() if parent.ppid() == psutil.Process().pid)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def is_renderer(process):
    try:
        return "--type=renderer" in " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return False


def renderers(of):
    return set(filter(is_renderer, of.children(recursive=True)))


@pytest.mark.parametrize("victim", [browser, driver])
def test_a_browser_or_driver_that_died_while_idle_costs_no_operation(browse, page, victim):
    assert [browse(page).status for _ in range(2)] == ["ok", "ok"]
    old = browser()
    victim().kill()
    assert browse(page).data["markdown"] == "Fine"
    until(lambda: is_gone(old))


@pytest.mark.parametrize("victim", [browser, driver])
def test_one_that_dies_mid_page_fails_that_operation_and_is_relaunched(browse, site, page, victim):
    doomed = victim()
    result = browse(site.serve("/fatal", lambda _: doomed.kill() or Reply(delay=3600)))
    assert (result.error.code, result.error.retryable) == ("PROVIDER_ERROR", True)
    assert Operation.objects.get().state == "closed"
    assert browse(page).status == "ok"
    assert site.hits("/fatal") == 1


@pytest.mark.parametrize("part", [NETWORK_SERVICE, "--type=renderer", "--type=gpu-process"])
def test_a_part_that_died_under_spare_tabs_costs_no_operation(browse, site, page, part):
    chromium = PlaywrightBackend().warm(spares=2)
    until(lambda: [len(context.pages) for context in chromium.browser.contexts] == [1, 1])
    assert browse(page).status == "ok"
    kill_part(chromium, part)
    assert [browse(page, capture=["screenshot"]).error for _ in range(3)] == [None] * 3
    assert site.hits("/") == 4
    assert browser() == chromium.process


def test_a_page_whose_network_service_died_is_not_asked_for_again(browse, site, page):
    chromium = PlaywrightBackend().warm(spares=0)
    fatal = site.serve(
        "/fatal", lambda _: kill_part(chromium, NETWORK_SERVICE) or Reply(delay=3600)
    )
    assert browse(fatal).error.retryable
    assert browse(page).status == "ok"
    assert site.hits("/fatal") == 1


def test_pages_stay_contained_after_the_network_service_restarts(browse, site, configure):
    configure(POLICY={"allowed_networks": ["127.0.0.1/32"], "ports": None})
    chromium = PlaywrightBackend().warm(spares=0)
    site.serve("/kill", lambda _: kill_part(chromium, NETWORK_SERVICE))
    with Site("127.0.0.2") as forbidden:
        script = f"""<script>(async () => {{
            await fetch("/kill").catch(() => {{}});
            for (let i = 0; i < 20; i++) {{
                await fetch("{forbidden.url()}").catch(() => {{}});
                await new Promise((resolve) => setTimeout(resolve, 100));
            }}
            document.body.innerHTML = "<h1>Tried</h1>";
        }})()</script>"""
        browse(site.serve("/", script), wait_for="h1")
        assert site.hits("/kill") == 1
        assert browse(site.serve("/next", f"<p>Fine</p><img src={forbidden.url()}>")).error is None
        assert forbidden.connections == 0


def test_a_crashed_tab_fails_only_its_operation(browse, site):
    chromium = browser()
    doomed = site.serve("/doomed", "<script>fetch('/running')</script>")

    def work(index):
        if index == 0:
            return browse(doomed, wait_for="#never")
        until(lambda: site.hits("/running"))
        victims = renderers(chromium)
        return browse(site.serve("/bystander", lambda _: crash(victims)))

    def crash(victims):
        for victim in victims:
            with contextlib.suppress(psutil.NoSuchProcess):
                victim.kill()
        return Reply("<p>Fine</p>")

    failed, fine = at_once(2, work)
    assert "crashed" in failed.error.message
    assert fine.data["markdown"] == "Fine"
    assert browser() == chromium


@pytest.mark.parametrize("limit", [{"RECYCLE_AFTER_OPERATIONS": 4}, {"RECYCLE_ABOVE_MEGABYTES": 1}])
def test_the_browser_is_recycled_without_failing_work(browse, site, configure, limit):
    configure(**limit)
    old, slow = browser(), site.serve("/slow", "<p>Fine</p>", delay=0.2)
    statuses = at_once(3, lambda _: [browse(slow).status for _ in range(4)])
    assert statuses == [["ok"] * 4] * 3
    until(lambda: is_gone(old))
