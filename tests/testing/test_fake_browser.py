import subprocess
import sys
from datetime import timedelta
from unittest import mock

import pytest
from asgiref.sync import async_to_sync
from django.core.management import call_command
from django.utils import timezone

from django_browser_ops import Action, Budget, approve, crawl, enqueue, propose, run, watch
from django_browser_ops.backends import FakePage
from django_browser_ops.db.clock import database_now
from django_browser_ops.errors import InvalidInput
from django_browser_ops.models import Operation
from django_browser_ops.runtime.worker_pool import own_pool
from django_browser_ops.testing import check_watch, fake_browser, perform_waiting
from tests.support.operations import REQUEST, receiving, stored
from tests.support.processes import environment
from tests.support.proposals import ACTIONS, FORM

pytestmark = pytest.mark.django_db

URL = REQUEST["url"]
WHO = {"actor_id": "user:1", "run_id": "run:1"}
PAGES = {URL: "<title>Shop</title><a href=/tea>Tea</a>", f"{URL}tea": "<title>Tea</title><p>$7</p>"}


@pytest.mark.parametrize("render", ["browser", "auto", "never"])
@fake_browser(PAGES)
def test_every_way_of_reading_gets_the_given_page(render):
    assert run(**REQUEST, render=render).data["title"] == "Shop"
    assert enqueue(**REQUEST, render=render).wait(0).data["title"] == "Shop"
    assert async_to_sync(enqueue(**REQUEST).await_result)().status == "ok"


@fake_browser(PAGES)
class TestAsAClassDecorator:
    def test_a_crawl_runs_when_it_is_waited_for(self):
        job = crawl(**WHO, url=URL).wait()
        assert [each.data["title"] for each in job.results()] == ["Shop", "Tea"]

    def test_a_step_follows_a_link(self):
        assert run(**REQUEST, steps=[Action("click", "a")]).data["title"] == "Tea"

    def test_an_unknown_url_is_named_with_the_nearest_known_one(self):
        error = run(**REQUEST | {"url": f"{URL}teas"}).error
        assert (error.code, error.retryable) == ("NAVIGATION_FAILED", False)
        assert error.message.endswith(f"no page for {URL}teas. The nearest that it has is {URL}tea")

    def test_the_hosts_policy_holds_and_its_queue_is_left_alone(self, configure):
        configure(POLICY={"allowed_hosts": ["other.test"]}, QUEUE="no-such-queue")
        assert enqueue(**REQUEST).wait().error.code == "NOT_AUTHORIZED"

    def test_work_that_a_receiver_asks_for_is_performed_too(self):
        def follow_up(operation, **kwargs):
            if operation.url == URL:
                later.append(enqueue(**REQUEST | {"url": f"{URL}tea"}, budget=Budget(max_steps=2)))

        later = []
        with receiving(follow_up):
            enqueue(**REQUEST)
            perform_waiting()
        assert stored(later[0]).outcome == "ok"


def test_a_watch_sees_the_pages_change():
    with fake_browser(pages := {URL: "<p>Tea costs $7</p>"}):
        job = watch(**WHO, url=URL, every=3600)
        for page in ("<p>Tea costs $7</p>", FakePage(status=500), "<p>Tea costs $8</p>"):
            pages[URL] = page
            check_watch(job)
    assert [(each.before, each.after) for each in job.changes.all()] == [
        ("Tea costs $7", "Tea costs $8")
    ]


def test_an_approved_form_leads_to_its_actions_page(admin_user):
    with fake_browser({URL: FORM, f"{URL}order": "<h1>Thank you</h1>"}) as browser:
        approval = propose(**WHO, url=URL, actions=ACTIONS)
        approval.preview.wait()
        result = approve(approval.pk, by=admin_user).wait()
    assert (result.data["page"]["markdown"], len(browser.actions)) == ("# Thank you", 2)


@pytest.mark.parametrize(("answer", "status"), [(500, "unknown"), (402, "error")])
def test_a_forms_answer_is_judged_as_in_a_browser(admin_user, answer, status):
    with fake_browser({URL: FORM, f"{URL}order": FakePage("<h1>No</h1>", status=answer)}):
        approval = propose(**WHO, url=URL, actions=ACTIONS)
        approval.preview.wait()
        assert approve(approval.pk, by=admin_user).wait().status == status


@pytest.mark.parametrize("last", [Action("press", "[name=q]", ["Enter"]), Action("click", "b")])
def test_a_search_form_leads_to_its_results(last):
    form = """<form action="/s?old=1"><input type=hidden name=in value=all><input name=q>
        <select name=by><option>name<option value=p>Price</select>
        <input type=checkbox name=new><input type=checkbox name=sale><button><b>Go</b></button>"""
    steps = [
        Action("fill", "[name=q]", ["green tea"]),
        Action("select", "select", ["Price"]),
        Action("check", "[name=sale]"),
    ]
    with fake_browser({URL: form, f"{URL}s?in=all&q=green+tea&by=p&sale=on": "<p>Sencha"}):
        assert run(**REQUEST, steps=[*steps, last]).data["markdown"] == "Sencha"


@fake_browser(PAGES)
def test_wait_for_must_match_the_page_that_the_steps_end_on():
    assert run(**REQUEST, wait_for="p").error.code == "BUDGET_EXHAUSTED"
    assert run(**REQUEST, wait_for="p", steps=[Action("click", "a")]).status == "ok"


def test_a_crawl_retries_without_a_pause():
    with fake_browser({URL: FakePage(status=503)}) as browser:
        job = crawl(**WHO, url=URL).wait()
    assert (job.counts["error"], browser.requested) == (1, [URL] * 3)
    assert not job.sites.filter(paused_until__gt=database_now()).exists()


def test_a_watch_is_checked_once_under_a_mocked_clock():
    later = timezone.now() + timedelta(hours=2)
    with fake_browser(PAGES) as browser, mock.patch.object(timezone, "now", return_value=later):
        check_watch(watch(**WHO, url=URL, every=0.1))
    assert browser.requested == [URL]


@fake_browser(PAGES)
def test_the_crawl_command_works_inside_a_tests_transaction(tmp_path):
    call_command("crawl", URL, "--out", str(tmp_path))
    assert len(list(tmp_path.rglob("*.md"))) == 2


@pytest.mark.django_db(transaction=True)
def test_a_worker_in_the_tests_process_needs_no_browser_either(configure):
    configure(BROWSER_EXECUTABLE="/no/such/browser")
    with fake_browser(PAGES):
        operation = enqueue(**REQUEST)
        call_command("runbrowserworker", "--burst")
    assert (stored(operation).outcome, own_pool().name) == ("ok", "")


@pytest.mark.parametrize("pages", [{"shop.test": "<p>"}, {URL: b"<p>"}, [URL]])
def test_wrong_pages_are_refused_at_once(pages):
    with pytest.raises(InvalidInput, match="fake_browser"), fake_browser(pages):
        pass


@pytest.mark.slow
def test_it_loads_neither_pytest_nor_playwright():
    script = """import django, sys
django.setup()
from django_browser_ops.testing import fake_browser
print({"pytest", "playwright"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], env=environment()) == b"set()\n"


@pytest.mark.django_db(transaction=True)
def test_faked_work_is_never_given_to_a_worker(manage):
    with fake_browser(PAGES):
        operation = enqueue(**REQUEST, render="never")
        watch(**WHO, url=URL, every=60, render="never", robots=True)
        assert manage("runbrowserworker", "--burst").wait() == 0
        assert not Operation.objects.exclude(started_at=None).exists()
        assert operation.wait().data["title"] == "Shop"
