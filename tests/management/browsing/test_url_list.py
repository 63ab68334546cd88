import contextlib
import json
import os
import pty
import re
import signal
import threading

import pytest

from django_browser_ops import Budget, cancel_crawl, run
from django_browser_ops.backends import FakeBackend, FakePage
from django_browser_ops.management.browsing import list_reader
from django_browser_ops.models import Crawl, Operation
from tests.support.operations import run_out
from tests.support.site import Reply
from tests.support.waiting import until

PATHS = [f"/{number}" for number in range(6)]


@pytest.fixture
def pages(site, loopback):
    return [site.serve(path, f"<h1>Page {path}</h1>") for path in PATHS]


@pytest.fixture
def release(site, pages):
    """The third page is held back until this is set."""
    release = threading.Event()
    site.serve("/2", lambda _: release.wait(120) and Reply("<h1>Late</h1>"))
    yield release
    release.set()


def statuses(ending):
    return [record["status"] for record in ending.records]


def hits(site):
    return [site.hits(path) for path in PATHS]


class Terminal:
    def __init__(self):
        self._screen, self.device = pty.openpty()
        os.set_blocking(self._screen, False)
        self._shown = b""

    def text(self):
        with contextlib.suppress(BlockingIOError):
            while True:
                self._shown += os.read(self._screen, 65_536)
        return self._shown.decode(errors="replace")

    def close(self):
        os.close(self._screen)
        os.close(self.device)


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    with contextlib.closing(Terminal()) as terminal:
        yield terminal


def test_records_come_in_the_order_of_the_list(call, fake, file_of, monkeypatch):
    monkeypatch.setattr(list_reader, "LOOK_AHEAD", 3)
    urls = [f"https://example.com/{number}" for number in range(12)]
    ending = call("browse", "--urls", file_of(*urls))
    assert (ending.status, ending.err.splitlines()[-1]) == (0, "Done: 12 ok.")
    assert [(record["line"], record["url"]) for record in ending.records] == [*enumerate(urls, 1)]


def test_pages_are_read_at_once(call, fake, file_of):
    fake.before["navigate"] = threading.Barrier(6, timeout=60).wait
    urls = file_of(*(f"shop{number}.example.com" for number in range(6)))
    assert statuses(call("browse", "--urls", urls, "--concurrency", 6)) == ["ok"] * 6


def test_one_bad_line_costs_only_that_line(call, fake, file_of):
    bad = ["not a URL", "http://me:hunter2@example.com", "example.com/\0", "a" * 10_000]
    ending = call("browse", "--urls", file_of("example.com", *bad, "example.org"))
    assert (ending.status, statuses(ending)) == (1, ["ok", *["error"] * 4, "ok"])
    assert ending.records[1]["error"]["message"].startswith("line 2 ")
    assert len({tuple(record) for record in ending.records}) == 1
    assert "hunter2" not in ending.out + ending.err


@pytest.mark.browser
def test_duplicates_share_one_visit(call, site, pages, file_of):
    ending = call("browse", "--urls", file_of(pages[0], pages[0], pages[0].removeprefix("http://")))
    assert statuses(ending) == ["ok"] * 3
    assert len({record["operation_id"] for record in ending.records}) == site.hits("/0") == 1


def test_lines_that_a_crawl_takes_for_one_page_each_get_their_own_record(
    call, use_context, file_of
):
    asked = []

    def web(url, form):
        asked.append(url)
        if "/old" in url:
            return FakePage(redirect="https://example.com/new")
        return FakePage(f"<title>{url}</title><p>Tea</p>")

    use_context(backend=FakeBackend(web=web))
    alike = ["a#/one", "a#/two", "a?utm_source=x", "a?x=1&y=2", "a?y=2&x=1", "sitemap.xml"]
    urls = [f"https://example.com/{path}" for path in ("old1", "old2", *alike, "new")]
    urls += ["http://example.com/a", urls[2]]
    records = call("browse", "--urls", file_of(*urls), "--concurrency", 1).records
    assert [each["url"] for each in records] == urls
    assert [each["data"]["title"] for each in records] == [urls[-3], urls[-3], *urls[2:]]
    assert sorted(asked) == sorted([*urls[:-1], urls[-3], urls[-3]])  # Nor any robots.txt.


def test_a_run_goes_on_with_another_list_and_visits_nothing_twice(call, use_context, file_of):
    backend = FakeBackend(web=lambda url, form: FakePage("<p>Tea</p>", 500 if "/b" in url else 200))
    use_context(backend=backend)
    a, b, c, d = (f"https://example.com/{name}" for name in "abcd")
    # As the release left it, whose lists were no crawls.
    arguments = {"actor_id": "terminal", "run_id": "r", "budget": Budget(max_concurrent=256)}
    released = run(**arguments, kind="inspect", url=d)
    first = call("browse", "--urls", file_of(a, b), "--run", "r").records
    second = call("browse", "--urls", file_of(c, b, a, d), "--run", "r").records
    assert [each["operation_id"] for each in second[1:]] == [
        *(each["operation_id"] for each in reversed(first)),
        str(released.operation_id),
    ]
    assert (first[1]["status"], backend.calls.count("navigate")) == ("error", 4)


def test_cancelling_its_crawl_stops_a_list(call, fake, file_of):
    fake.before["navigate"] = lambda: cancel_crawl(Crawl.objects.get().pk, actor_id="terminal")
    urls = file_of(*(f"example.com{path}" for path in PATHS))
    arguments = ["browse", "--urls", urls, "--run", "a", "--concurrency", 1]
    ending = call(*arguments)
    assert (ending.status, statuses(ending), "cancelled" in ending.err) == (1, ["error"], True)
    fake.before.clear()
    assert statuses(call(*arguments)) == ["error", *["ok"] * 5]


def test_a_url_that_no_crawl_takes_gets_an_error(call, fake, file_of):
    impossible = f"https://{'a' * 60}{('.' + 'a' * 60) * 5}.com/"
    assert statuses(call("browse", "--urls", file_of(impossible, "example.com"))) == ["error", "ok"]


def test_only_the_same_run_reuses_results(call, fake, file_of):
    arguments = ["browse", "--urls", file_of("example.com"), "--run"]
    first = call(*arguments, "a")
    assert call(*arguments, "a", "--concurrency", 9).out == first.out
    assert call(*arguments, "b").out != first.out
    assert fake.calls.count("navigate") == 2


@pytest.mark.browser
@pytest.mark.parametrize("arguments", [[], ["--urls", "-"]])
def test_a_list_comes_from_standard_input(shell, pages, arguments):
    ending = shell("browse", *arguments).finish("\r\n\r\n".join(pages[:2]))
    assert [record["data"]["markdown"] for record in ending.records] == ["# Page /0", "# Page /1"]
    assert ending.status == 0
    assert "\x1b" not in ending.err


@pytest.mark.browser
def test_ctrl_c_finishes_the_page_in_hand_and_the_run_goes_on_later(
    shell, call, site, pages, release, file_of, terminal
):
    arguments = ["browse", "--urls", file_of(*pages), "--run", "my list", "--concurrency", 1]
    process = shell(*arguments, stderr=terminal.device)
    until(lambda: terminal.text() and site.hits("/2"), timeout=60)
    os.killpg(process.pid, signal.SIGINT)
    until(lambda: "Stopping" in terminal.text())
    release.set()
    until(lambda: "--run 'my list'" in terminal.text().partition("Interrupted after 3 of 6")[2])
    first = process.finish()
    assert (first.status, statuses(first)) == (130, ["ok"] * 3)
    second = call(*arguments)
    assert (second.status, second.records[:3], hits(site)) == (0, first.records, [1] * 6)


@pytest.mark.browser
def test_a_second_ctrl_c_aborts(shell, site, pages, release, file_of, terminal):
    process = shell("browse", "--urls", file_of(*pages), "--concurrency", 1, stderr=terminal.device)
    until(lambda: terminal.text() and site.hits("/2"), timeout=60)
    os.killpg(process.pid, signal.SIGINT)
    until(lambda: "Stopping" in terminal.text())
    os.killpg(process.pid, signal.SIGINT)
    until(lambda: "Interrupted" in terminal.text())
    ending = process.finish()
    assert (ending.status, statuses(ending)) == (130, ["ok", "ok", "unknown"])


@pytest.mark.browser
def test_after_a_kill_nothing_is_visited_twice(shell, site, pages, release, file_of):
    arguments = ["browse", "--urls", file_of(*pages), "--run", "a", "--concurrency", 1]
    process = shell(*arguments)
    until(lambda: site.hits("/2"), timeout=60)
    process.kill()
    process.wait()
    run_out(Operation.objects.get(url=pages[2]))
    ending = shell(*arguments).finish()
    assert (ending.status, statuses(ending)) == (1, ["ok", "ok", "unknown", "ok", "ok", "ok"])
    assert hits(site) == [1] * 6


@pytest.mark.browser
def test_a_closed_pipe_ends_the_run_quietly(shell, site, pages, release, file_of):
    more = [f"{pages[0]}?{number}" for number in range(200)]
    process = shell("browse", "--urls", file_of(*pages[1:], *more), "--concurrency", 1, "-v", 0)
    assert json.loads(process.stdout.readline())["line"] == 1
    process.stdout.close()
    release.set()
    assert (process.wait(120), process.stderr.read()) == (141, "")
    assert Operation.objects.count() < 100
    assert {operation.state for operation in Operation.objects.all()} <= {"closed", "cancelled"}
    assert Crawl.objects.get().state == "cancelled"


@pytest.mark.browser
def test_the_bar_moves_below_whole_records_on_one_terminal(
    shell, pages, release, file_of, terminal
):
    streams = {"stdout": terminal.device, "stderr": terminal.device}
    process = shell("browse", "--urls", file_of(*pages), **streams)
    until(lambda: "5/6" in terminal.text(), timeout=60)
    release.set()
    until(lambda: "Done: 6 ok." in terminal.text())
    # What follows the last "erase line" is what stays on the screen.
    rows = [row.rpartition("\x1b[2K")[2] for row in terminal.text().split("\r\n")]
    assert [json.loads(row)["url"] for row in rows if "{" in row] == pages
    assert re.search("━.*6/6", rows[7])
    assert process.wait(60) == 0


@pytest.mark.slow
def test_no_arguments_on_a_terminal_asks_for_a_url(shell, terminal):
    ending = shell("browse", stdin=terminal.device).finish()
    assert (ending.status, "Give a URL" in ending.err) == (2, True)
