import signal
import threading

import psutil
import pytest
from django.db import connection

from django_browser_ops import Budget, cancel
from tests.support.operations import ACTOR, history, reserved, stored
from tests.support.waiting import until
from tests.worker.scenes import PAGE, HeldPage, frozen, is_alive, reaches

# It pauses after two requests, so that the worker is not frozen between checking its lease and
# relaying one. The rest are sent to the frozen worker.
CHATTY = """<p>Waiting</p><script>
    const ping = () => fetch('/ping?' + Math.random());
    ping().then(ping);
    setTimeout(() => setInterval(ping, 100), 4000);
</script>"""


@pytest.fixture
def short_lease(configure):
    """Short enough to wait out, and long enough for a healthy worker on a busy machine."""
    configure(LEASE_SECONDS=8)


@pytest.mark.browser
@pytest.mark.usefixtures("short_lease", "queue")
def test_another_worker_settles_a_killed_workers_operation_and_frees_its_slot(start_worker, site):
    page, one_slot = HeldPage(site), Budget(max_concurrent=1)
    victim = start_worker()
    lost = reserved(url=page.url, budget=one_slot)
    following = reserved(url=site.serve("/", PAGE), budget=one_slot)
    page.until_asked_for()
    start_worker()
    browser = psutil.Process(victim.pid).children(recursive=True)
    victim.kill()
    lost = reaches(lost, "closed")
    assert (lost.result.status, lost.result.error.code) == ("unknown", "SESSION_UNKNOWN")
    assert history(lost)[-2:] == [("unknown", 2), ("closed", 2)]
    assert reaches(following, "closed").outcome == "ok"
    assert page.hits == 1
    until(lambda: not any(map(is_alive, browser)))


@pytest.mark.browser
@pytest.mark.usefixtures("short_lease")
def test_a_worker_frozen_past_its_lease_relays_and_writes_nothing_more(start_worker, site):
    worker = start_worker()
    operation = reserved(url=site.serve("/", CHATTY), wait_for="#never")
    until(lambda: site.hits("/ping") > 1, timeout=60)
    with frozen(worker):
        other = start_worker()
        settled = reaches(operation, "closed")
        events, seen = history(operation), (len(site.visits), site.connections)
    worker.until_it_prints("fenced_out")
    assert (len(site.visits), site.connections) == seen
    assert (stored(operation).result, history(operation)) == (settled.result, events)
    assert settled.outcome == "unknown"
    other.kill()
    assert reserved(url=site.serve("/next", PAGE)).wait(timeout=60).status == "ok"


@pytest.mark.browser
def test_cancelling_hangs_up_on_the_site(start_worker, site):
    hung_up = threading.Event()

    def wait_for_the_hang_up(handler):
        try:
            handler.rfile.read(1)
        finally:
            hung_up.set()

    start_worker()
    operation = reserved(url=site.serve("/", wait_for_the_hang_up))
    until(lambda: site.hits("/"), timeout=60)
    assert cancel(operation.pk, actor_id=ACTOR).result.error.code == "CANCELLED"
    reaches(operation, "cancelled")
    assert operation.events.last().cause == "The fenced worker closed its session"
    assert hung_up.wait(30)
    assert site.hits("/") == 1


@pytest.mark.browser
def test_a_second_signal_aborts_and_records_what_it_aborted(start_worker, site):
    page = HeldPage(site)
    worker = start_worker()
    in_hand, waiting = reserved(url=page.url), reserved(url=page.url)
    page.until_asked_for()
    browser = psutil.Process(worker.pid).children(recursive=True)
    worker.send_signal(signal.SIGTERM)
    worker.until_it_prints("Finishing 1").send_signal(signal.SIGTERM)
    assert worker.wait(60) == 0
    aborted = stored(in_hand)
    assert (aborted.state, aborted.outcome) == ("closed", "unknown")
    assert "second signal" in aborted.result.error.message
    assert f"{aborted.pk} is aborted" in worker.output
    assert stored(waiting).state == "reserved"
    until(lambda: not any(map(is_alive, browser)))


@pytest.mark.postgresql
@pytest.mark.parametrize("source", ["db", "queue"])
def test_lost_database_connections_are_made_again(request, source, start_worker, postgresql, site):
    if source == "queue":
        request.getfixturevalue("queue")
    page = HeldPage(site)
    worker = start_worker(concurrency=2)
    url = site.serve("/", PAGE)
    for operation in [reserved(url=url) for _ in range(4)]:
        reaches(operation, "closed")
    in_hand = reserved(url=page.url)
    page.until_asked_for()
    connection.close()
    postgresql.stop()
    postgresql.start()
    assert reaches(reserved(url=url), "closed").outcome == "ok"
    page.set()
    assert (reaches(in_hand, "closed").outcome, page.hits) == ("ok", 1)
    assert "Traceback" not in worker.output


@pytest.mark.postgresql
@pytest.mark.usefixtures("short_lease")
def test_a_worker_frozen_inside_a_transaction_stalls_nobody(start_worker, site):
    def backends(condition):
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_stat_clear_snapshot()")
            cursor.execute(f"SELECT pid FROM pg_stat_activity WHERE {condition}")
            return cursor.fetchall()

    worker = start_worker()
    process, url = psutil.Process(worker.pid), site.serve("/", PAGE)
    with connection.cursor() as cursor, frozen(worker):
        operation = reserved(url=url)
        # Leasing records an event last, so this holds the worker with both of its rows locked.
        cursor.execute("BEGIN; LOCK django_browser_ops_event")
        process.resume()
        until(lambda: backends("wait_event_type = 'Lock'"))
        process.suspend()
        until(lambda: process.status() == psutil.STATUS_STOPPED)
        cursor.execute("COMMIT")
        until(lambda: backends("state = 'idle in transaction'"))
        other = start_worker()
        assert reaches(operation, "closed").worker.endswith(f":{other.pid}")
    other.kill()
    assert reserved(url=site.serve("/next", PAGE)).wait(timeout=60).status == "ok"
    assert (stored(operation).outcome, site.hits("/")) == ("ok", 1)
    assert "Traceback" not in worker.output
