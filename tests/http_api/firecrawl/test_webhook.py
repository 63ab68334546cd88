import hmac

import pytest
from firecrawl.v2.types import WebhookConfig
from standardwebhooks import Webhook

from django_browser_ops.testing import perform_waiting
from tests.delivery.receivers import SECRET
from tests.http_api.firecrawl.shop import SHOP

HOOK = "https://hooks.example/in"


@pytest.fixture(autouse=True)
def signing(configure):
    configure(WEBHOOK_SECRET=SECRET)


def test_a_webhook_gets_the_start_each_page_and_the_end_signed_both_ways(client, shop):
    webhook = {"url": HOOK, "metadata": {"team": "tea"}}
    job_id = client.start_crawl(SHOP, include_paths=["mugs|gone"], webhook=webhook).id
    perform_waiting()
    events = [Webhook(SECRET).verify(each.body, each.headers) for each in shop.webhooks]
    assert sorted((each["type"], each["success"]) for each in events) == [
        ("crawl.completed", True),
        ("crawl.page", False),
        ("crawl.page", True),
        ("crawl.page", True),
        ("crawl.started", True),
    ]
    assert events[-1]["type"] == "crawl.completed"
    assert any("of Mugs" in page.get("markdown", "") for each in events for page in each["data"])
    assert all((each["id"], each["metadata"]) == (job_id, {"team": "tea"}) for each in events)
    for each in shop.webhooks:
        digest = hmac.digest(SECRET.encode(), each.body, "sha256").hex()
        assert each.headers["x-firecrawl-signature"] == f"sha256={digest}"


def test_a_webhook_gets_only_the_events_that_it_names(client, shop):
    for path in ("/mugs", "/gone"):
        client.start_batch_scrape([SHOP + path], webhook=WebhookConfig(url=HOOK, events=["failed"]))
    perform_waiting()
    assert [each.payload["type"] for each in shop.webhooks] == ["batch_scrape.failed"]


def test_a_webhook_that_the_policy_refuses_is_refused_at_once(send, shop, configure):
    configure(POLICY={"allowed_hosts": ["shop.example"]})
    answer = send("POST", "crawl", {"url": SHOP, "webhook": HOOK})
    assert answer.status_code == 400
    assert answer.json()["error"].startswith("webhook.url")
