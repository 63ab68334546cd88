import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from django_browser_ops.admin import changelist
from django_browser_ops.db.transactions import from_now
from django_browser_ops.models import Presence
from tests.admin.pages import finished, listed, text, unknown, url
from tests.support.operations import reserved
from tests.support.rows import copy_operation

pytestmark = pytest.mark.usefixtures("fake")


def test_a_row_shows_state_outcome_url_and_actor(admin_client):
    finished(url="https://shop.test/kettle")
    shown = text(admin_client.get(url("changelist")))
    assert "shop.test/kettleclosedokuser:1" in shown


def test_each_filter_narrows_the_list(admin_client):
    done, lost, waiting = finished(), unknown(), reserved(actor_id="a&b c")
    assert listed(admin_client) == {done, lost, waiting}
    assert listed(admin_client, attention="needed") == {lost}
    assert listed(admin_client, state__exact="reserved") == {waiting}
    assert listed(admin_client, outcome="ok") == {done}
    assert listed(admin_client, outcome="\0") == set()
    assert listed(admin_client, actor_id="a&b c") == {waiting}
    assert listed(admin_client, actor_id="A&B C") == set()
    assert listed(admin_client, finished="day", outcome="ok") == {done}
    assert listed(admin_client, created_at__lt="2001-01-01 00:00:00+00:00") == set()


@pytest.mark.parametrize("term", ["KETTLE", "team:9", "import", "sku-1", " {id} ", "100%"])
def test_search_finds_by_url_actor_run_key_and_id(admin_client, term):
    reserved()
    names = {"actor_id": "team:9", "run_id": "import 100%", "idempotency_key": "sku-1"}
    wanted = reserved(url="https://shop.test/kettle", **names)
    assert listed(admin_client, q=term.format(id=wanted.pk)) == {wanted}


@pytest.mark.parametrize("term", ["session_unknown", "unknown", " Unknown "])
def test_search_finds_by_error_state_and_outcome(admin_client, term):
    finished()
    lost = unknown()
    assert listed(admin_client, q=term) == {lost}


def test_only_an_id_is_searched_for_beyond_the_newest(admin_client, monkeypatch):
    monkeypatch.setattr(changelist, "MAX_SEARCHED", 2)
    oldest, *newest = reserved(), reserved(), reserved()
    assert listed(admin_client, q="shop") == set(newest)
    assert listed(admin_client, q=oldest.pk) == {oldest}


@pytest.mark.parametrize("page", ["changelist", "overview"])
def test_the_number_of_queries_does_not_grow_with_the_rows(admin_client, page):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert admin_client.get(url(page)).status_code == 200
        return len(captured)

    operations = [finished(), unknown(), reserved()]
    few = queries()
    for operation in operations:
        copy_operation(operation, 40)
    assert queries() == few


def test_counting_stops_at_the_limit_and_says_so(admin_client, monkeypatch):
    monkeypatch.setattr(changelist, "MAX_COUNTED", 150)
    copy_operation(reserved(), 300)
    response = admin_client.get(url("changelist"))
    assert "150 operations" in text(response)
    assert "Counting stops here" in text(response)


@pytest.mark.parametrize("page", ["changelist", "overview"])
def test_waiting_work_without_a_worker_is_said_plainly(admin_client, page):
    def warns():
        return "Work is waiting and no worker is alive" in text(admin_client.get(url(page)))

    assert not warns()
    reserved()
    assert warns()
    Presence.objects.create(name="host:1", concurrency=4, expires_at=from_now(600))
    assert not warns()


def test_the_overview_shows_workers_backlog_and_outcomes(staff):
    finished(), reserved()
    Presence.objects.create(name="host:1", concurrency=4, expires_at=from_now(600))
    shown = text(staff("view").get(url("overview")))
    for words in ("1 live worker", "1 waiting", "1 ok", "host:1 0 of 4"):
        assert words in shown
