"""What a client cannot do, whatever it sends, and what it is never left to guess."""

import json
import logging

import pytest
import requests
from firecrawl import Firecrawl

from django_browser_ops import create_api_key
from django_browser_ops.crawling.robots import delay_of
from django_browser_ops.http_api import rates
from django_browser_ops.http_api.firecrawl import jobs
from django_browser_ops.http_api.firecrawl.actions import take_actions
from django_browser_ops.http_api.firecrawl.options import Options
from django_browser_ops.models import Crawl, CrawlSite
from django_browser_ops.models.crawl_states import Robots
from django_browser_ops.testing import fake_browser, perform_waiting
from tests.http_api.firecrawl.shop import SHOP
from tests.http_api.servers import asgi_server

FIELD = {"type": "click", "selector": "#q"}


def test_the_rate_does_not_cut_a_jobs_pages_short(client, send, shop, configure, monkeypatch):
    configure(API_REQUESTS_PER_MINUTE=2)
    monkeypatch.setattr(jobs, "MAX_DOCUMENTS", 1)
    monkeypatch.setattr(rates, "MAX_OVERDRAFT", 5)
    job_id = client.start_crawl(SHOP).id
    perform_waiting()
    assert len(client.get_crawl_status(job_id).data) == 5
    queries = ["", "?skip=0", "?skip=1", "?skip=1"]
    statuses = [send("GET", f"crawl/{job_id}{query}").status_code for query in queries]
    assert statuses == [429, 429, 200, 429]


def test_a_job_says_that_some_of_its_results_were_deleted(client, shop):
    job_id = client.start_batch_scrape([SHOP, f"{SHOP}/mugs"]).id
    perform_waiting()
    Crawl.objects.get().pages.get(url=f"{SHOP}/mugs").operation.delete()
    job = client.get_crawl_status(job_id)
    assert (len(job.data), "1 of the pages have been deleted" in job.warning) == (1, True)


@pytest.mark.parametrize(
    ("line", "wish", "delay"), [("Crawl-delay: 9", 1, 9), ("Crawl-delay: 2", 5, 5), ("", 0.1, 0.25)]
)
def test_a_clients_delay_only_slows_a_crawl(send, line, wish, delay):
    with fake_browser({}):
        assert send("POST", "crawl", {"url": SHOP, "delay": wish}).ok
    site = CrawlSite(robots=Robots.KNOWN, robots_text=f"User-agent: *\n{line}", robots_agent="a")
    assert delay_of(site, Crawl.objects.get().plan) == delay


def test_actors_share_no_idempotency_key_and_no_earlier_result(send, key, shop):
    keys, headers = [key, create_api_key(actor_id="user:2")], {"x-idempotency-key": "same"}
    for each in keys:
        assert send("POST", "scrape", {"url": SHOP, "maxAge": 60_000}, key=each, headers=headers).ok
    assert shop.requested == [f"{SHOP}/"] * 2
    started = [send("POST", "crawl", {"url": SHOP}, key=each, headers=headers) for each in keys]
    assert len({each.json()["id"] for each in started}) == 2


def test_writes_in_a_row_add_up():
    actions = [FIELD, {"type": "write", "text": "green "}, {"type": "write", "text": "tea"}]
    steps = take_actions(Options({"actions": actions}))["steps"]
    assert list(steps[-1].arguments) == ["green tea"]


def test_what_would_give_another_result_than_was_asked_for_is_refused(send, shop):
    for name, options in {
        "actions[1].text": {"actions": [FIELD, {"type": "write", "text": "{{secret:card}}"}]},
        "fullPage": {"formats": [{"type": "screenshot", "fullPage": False}]},
    }.items():
        answer = send("POST", "scrape", {"url": SHOP} | options)
        assert (answer.status_code, name in answer.json()["error"]) == (400, True)


@pytest.mark.parametrize("number", ["NaN", "1e999"])
def test_a_number_that_json_cannot_hold_is_refused(send, shop, number):
    body = json.dumps({"url": SHOP, "webhook": {"url": SHOP, "metadata": {"n": 7}}})
    answer = send("POST", "crawl", data=body.replace("7", number))
    assert (answer.status_code, number in answer.json()["error"]) == (400, True)


@pytest.mark.slow
def test_the_protocol_works_under_asgi_and_logs_no_secret(key, shop, settings, caplog):
    settings.ALLOWED_HOSTS = ["127.0.0.1"]
    caplog.set_level(logging.DEBUG)
    with asgi_server() as address:
        client = Firecrawl(api_key=key, api_url=address)
        document = client.scrape(f"{SHOP}/tea/black", formats=["markdown", "screenshot"])
        assert "know of Black" in document.markdown
        image = requests.get(
            document.screenshot, headers={"Authorization": f"Bearer {key}"}, timeout=60
        )
        assert image.content.endswith(b"black")
        job_id = client.start_crawl(SHOP).id
        perform_waiting()
        assert len(client.get_crawl_status(job_id).data) == 5
        assert len(client.map(SHOP).links) == 5
    assert key not in caplog.text
    assert "know of" not in caplog.text
