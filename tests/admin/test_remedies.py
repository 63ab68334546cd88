import pytest
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test import Client

from django_browser_ops.admin import base, remedies
from django_browser_ops.models import Operation
from tests.admin.pages import act, document, finished, silent, text, unknown, url
from tests.support.operations import leased, reserved, stored
from tests.support.rows import copy_operation

pytestmark = pytest.mark.usefixtures("fake")

CONFIRMED = {"post": "yes", "reason": "Seen in the console"}
# For each remedy: an operation that it applies to, and whether it has been applied.
CASES = {
    "cancel": (reserved, lambda operation: operation.state == "cancelled"),
    "reconcile": (silent, lambda operation: operation.state == "closed"),
    "rerun": (finished, lambda operation: operation.reruns.count() == 1),
    "confirm_closed": (unknown, lambda operation: operation.state == "closed"),
}


def press(client, name, operation, **fields):
    return client.post(url(name, operation.pk), fields, follow=True)


def buttons(client, operation):
    page = document(client.get(url("change", operation.pk)))
    return page.xpath("//*[@id='content']//input[@type='submit']/@value")


@pytest.fixture(autouse=True)
def short_margin(monkeypatch):
    monkeypatch.setattr("django_browser_ops.lifecycle.closure.LONGEST_MARGIN_SECONDS", 0)


@pytest.mark.parametrize("route", [act, press])
@pytest.mark.parametrize("name", CASES)
def test_a_remedy_takes_effect_and_is_in_the_history(staff, name, route):
    make, is_done = CASES[name]
    operation, client = make(), staff("view", name)
    assert route(client, name, operation, **CONFIRMED).status_code == 200
    assert is_done(stored(operation))
    assert LogEntry.objects.get().change_message in text(client.get(url("history", operation.pk)))


@pytest.mark.parametrize("name", CASES)
def test_a_remedy_needs_its_own_permission(staff, name):
    make, is_done = CASES[name]
    operation, client = make(), staff("view", "change", "add", "delete", *CASES.keys() - {name})
    assert press(client, name, operation, **CONFIRMED).status_code == 403
    assert name not in document(act(client, name, operation, **CONFIRMED)).xpath("//option/@value")
    assert url(name, operation.pk) not in client.get(url("change", operation.pk)).text
    assert not is_done(stored(operation))


@pytest.mark.parametrize("name", CASES)
def test_a_remedy_needs_a_post_with_its_token(admin_client, admin_user, name):
    make, is_done = CASES[name]
    operation, strict = make(), Client(enforce_csrf_checks=True)
    strict.force_login(admin_user)
    assert admin_client.get(url(name, operation.pk), CONFIRMED).url == url("change", operation.pk)
    assert press(strict, name, operation, **CONFIRMED).status_code == 403
    assert not is_done(stored(operation))


@pytest.mark.parametrize(
    ("make", "labels"),
    [
        (reserved, ["Cancel"]),
        (silent, ["Cancel", "Reconcile"]),
        (unknown, ["Reconcile", "Run again", "Confirm closed"]),
        (finished, ["Run again"]),
    ],
)
def test_only_the_buttons_that_apply_are_shown(admin_client, make, labels):
    assert buttons(admin_client, make()) == labels


def test_cancelling_asks_first_and_spares_what_has_finished(admin_client):
    running, done = leased().operation, finished()
    form = document(act(admin_client, "cancel", running, done, index=0)).forms[-1]
    assert stored(running).state == "starting"
    fields = {name: form.xpath(f"input[@name='{name}']/@value") for name in form.fields}
    admin_client.post(url("changelist"), fields)
    assert (stored(running).state, stored(running).fence) == ("cleanup_pending", 2)
    assert stored(done).state == "closed"


@pytest.mark.parametrize("route", [act, press])
def test_confirming_closure_needs_a_reason_and_leaves_the_result(admin_client, route):
    operation = unknown()
    refused = route(admin_client, "confirm_closed", operation, post="yes", reason=" ")
    assert "This field is required" in text(refused)
    assert stored(operation).state == "unknown"
    route(admin_client, "confirm_closed", operation, **CONFIRMED)
    assert operation.events.last().cause == "Confirmed closed by admin: Seen in the console"
    assert stored(operation).result.status == "unknown"


def test_running_again_leads_to_the_new_operation(admin_client):
    first = finished(idempotency_key="once")
    shown = press(admin_client, "rerun", first).context["operation"]
    assert (shown.rerun_of, shown.state, shown.actor_id) == (first, "reserved", first.actor_id)


def test_an_action_is_never_run_again(admin_client):
    operation = finished()
    Operation.objects.update(kind="act")
    assert "applies to none" in text(act(admin_client, "rerun", operation))
    assert Operation.objects.count() == 1


def test_a_backend_is_asked_outside_the_requests_transaction(admin_client, fake, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "ATOMIC_REQUESTS", True)
    fake.confirms_closure, seen = False, []
    operation = finished()
    fake.before["reconcile"] = lambda: seen.append(connection.in_atomic_block)
    for route in (act, press):
        assert "cannot yet confirm" in text(route(admin_client, "reconcile", operation))
    assert seen == [False, False]


def test_a_large_selection_stops_at_the_limit_and_says_so(admin_client, monkeypatch):
    monkeypatch.setattr(base, "MAX_SELECTED", 3)
    copy_operation(operation := reserved(), 4)
    response = act(admin_client, "cancel", operation, select_across=1, post="yes")
    assert "3 is the most at one time" in text(response)
    assert Operation.objects.filter(state="cancelled").count() == 3


def test_many_failures_are_summed_up(admin_client, configure):
    copy_operation(operation := finished(), 8)
    configure(MAX_BACKLOG=1)
    assert "3 more failed" in text(act(admin_client, "rerun", operation, select_across=1))
    assert LogEntry.objects.count() == 1


def test_no_field_can_be_edited(admin_client):
    operation = reserved()
    assert press(admin_client, "change", operation, state="closed").status_code == 403
    page = document(admin_client.get(url("change", operation.pk)))
    assert set(page.xpath("//*[@id='content']//*/@name")) == {"csrfmiddlewaretoken"}


@pytest.mark.parametrize("make", [reserved, silent, unknown])
def test_an_unsettled_operation_cannot_be_deleted(admin_client, make):
    operation = make()
    assert press(admin_client, "delete", operation, post="yes").status_code == 403
    response = act(admin_client, "delete_selected", operation, finished(), post="yes")
    assert "Nothing was deleted" in text(response)
    assert Operation.objects.count() == 2


def test_a_settled_operation_is_deleted_by_either_route(staff):
    client = staff("view", "delete")
    press(client, "delete", finished(), post="yes")
    other = finished()
    assert "Are you sure" in text(act(client, "delete_selected", other, index=0))
    act(client, "delete_selected", other, post="yes")
    assert not Operation.objects.exists()


def test_deleting_very_many_is_left_to_prune(admin_client):
    copy_operation(operation := finished(), remedies.MAX_DELETED)
    response = act(admin_client, "delete_selected", operation, select_across=1, index=0)
    assert "browserops prune" in text(response)


def test_a_page_of_a_crawl_is_not_deleted_alone(admin_client, crawled, site):
    job = crawled(site.serve("/", "<p>Tea</p>"), render="never", robots=False)
    page = Operation.objects.get()
    assert press(admin_client, "delete", page, post="yes").status_code == 403
    assert "only with its crawl" in text(act(admin_client, "delete_selected", page, post="yes"))
    assert len(list(job.results())) == 1
