import contextlib
import re
import signal
import threading

import psutil
import pytest
from django.core.management import CommandError, call_command

from django_browser_ops import Budget
from tests.support.operations import leased, reserved, stored
from tests.support.site import Reply
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("loopback")

PAGE = "<body><script>document.title = 'Rendered'; document.body.append('Some text.')</script>"


def browsers_of(worker):
    """A browser is many processes, but has one profile."""
    profiles = set()
    for child in psutil.Process(worker.pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            profiles.update(re.findall(r"--user-data-dir=(\S+)", " ".join(child.cmdline())))
    return profiles


def held_page(site, release):
    return site.serve("/", lambda handler: release.wait(60) and Reply(PAGE))


@pytest.mark.browser
def test_a_burst_runs_several_at_once_in_one_browser_with_a_log_line_each(manage, site):
    url = held_page(site, release := threading.Event())
    operations = [reserved(url=url) for _ in range(5)]
    worker = manage("runbrowserworker", "--concurrency", "3", "--burst")
    until(lambda: site.hits("/") == 3, timeout=90)
    assert [stored(each).state for each in operations].count("reserved") == 2
    assert len(browsers_of(worker)) == 1
    release.set()
    assert worker.wait(90) == 0
    assert site.hits("/") == 5
    for operation in operations:
        assert stored(operation).result.data["title"] == "Rendered"
        [line] = [line for line in worker.output.splitlines() if str(operation.pk) in line]
        assert "ok, closed" in line


@pytest.mark.browser
def test_a_burst_outlasts_failures_and_its_own_slots_but_not_those_of_others(manage, site):
    one_slot = {"url": site.serve("/", PAGE), "budget": Budget(max_concurrent=1)}
    leased(actor_id="busy")
    blocked = reserved(actor_id="busy", **one_slot)
    operations = [reserved(**one_slot | {"url": site.url("/absent")}), reserved(**one_slot)]
    assert manage("runbrowserworker", "--concurrency", "2", "--burst").wait(90) == 0
    assert [stored(each).error_code for each in operations] == ["HTTP_ERROR", ""]
    assert [stored(each).state for each in (*operations, blocked)] == ["closed"] * 2 + ["reserved"]


@pytest.mark.browser
def test_a_worker_takes_new_work_and_finishes_it_when_told_to_stop(manage, site):
    url = held_page(site, release := threading.Event())
    worker = manage("runbrowserworker", "--concurrency", "1").until_it_prints("is ready")
    in_hand, waiting = reserved(url=url), reserved(url=url)
    until(lambda: site.hits("/"), timeout=60)
    worker.send_signal(signal.SIGTERM)
    worker.until_it_prints("Finishing")
    release.set()
    assert in_hand.wait(timeout=60).data["title"] == "Rendered"
    assert worker.wait(60) == 0
    assert stored(waiting).state == "reserved"


@pytest.mark.browser
def test_a_worker_without_a_browser_says_so_and_takes_nothing(manage, configure, tmp_path):
    configure(BROWSER_EXECUTABLE=str(tmp_path / "absent"))
    operation = reserved()
    worker = manage("runbrowserworker", "--burst")
    assert worker.wait(60) == 1
    assert "BROWSER_EXECUTABLE" in worker.output
    assert "Traceback" not in worker.output
    assert stored(operation).state == "reserved"


@pytest.mark.slow
def test_a_worker_without_a_browser_warns_and_fetches_without_loading_playwright(
    manage, configure, site, tmp_path, monkeypatch
):
    configure(BROWSER_EXECUTABLE=str(tmp_path / "absent"))
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    url = site.serve("/", "<p>Some text.</p>")
    operations = [reserved(url=url, render=render) for render in ("never", "auto")]
    worker = manage("runbrowserworker", "--burst")
    assert worker.wait(60) == 0
    assert "need a browser will fail" in worker.output
    assert [stored(each).outcome for each in operations] == ["ok", "ok"]
    imported = re.findall(r"^import time:.*\| +(\S+)$", worker.output, re.MULTILINE)
    assert "lxml" in imported
    assert "playwright" not in imported


@pytest.mark.browser
def test_a_browser_starts_with_the_first_operation_that_needs_one(manage, site):
    url = site.serve("/", PAGE)
    worker = manage("runbrowserworker").until_it_prints("is ready")
    assert reserved(url=url, render="never").wait(timeout=60).status == "ok"
    assert not psutil.Process(worker.pid).children()
    assert reserved(url=url).wait(timeout=60).data["title"] == "Rendered"
    assert len(browsers_of(worker)) == 1


@pytest.mark.parametrize("value", ["0", "-1", "257", "many"])
def test_concurrency_has_a_stated_range(value):
    with pytest.raises(CommandError, match="from 1 to 256"):
        call_command("runbrowserworker", f"--concurrency={value}")
