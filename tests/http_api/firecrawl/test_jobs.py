from firecrawl.v2.types import PaginationConfig

from django_browser_ops import create_api_key, delete_crawl
from django_browser_ops.http_api.firecrawl import jobs
from django_browser_ops.models import Crawl
from django_browser_ops.models.crawl_states import PageState
from django_browser_ops.testing import perform_waiting
from tests.http_api.firecrawl.shop import PRICE, SHOP, page, paths_of

ALL = ["/", "/mugs", "/tea/black", "/tea/green", "/tea/green/sencha"]


def finished(client, url=SHOP, **options):
    started = client.start_crawl(url, **options)
    perform_waiting()
    return client.get_crawl_status(started.id)


def with_a_sitemap(shop):
    shop.pages[f"{SHOP}/orphan"] = page("Orphan")
    shop.pages[f"{SHOP}/sitemap.xml"] = f"<urlset><url><loc>{SHOP}/orphan</loc></url></urlset>"


def test_a_crawl_gives_every_page_once_in_parts_and_its_errors(client, shop, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_DOCUMENTS", 2)
    job = finished(client)
    assert (job.status, job.completed, job.total, paths_of(job.data)) == ("completed", 5, 5, ALL)
    assert job.warning.startswith("1 of the pages")
    first = client.get_crawl_status(job.id, PaginationConfig(auto_paginate=False))
    assert (len(first.data), bool(first.next)) == (2, True)
    (error,) = client.get_crawl_errors(job.id).errors
    assert (error.url, error.code) == (f"{SHOP}/gone", "HTTP_ERROR")


def test_no_page_is_given_before_an_earlier_one_has_ended(client, shop):
    job = finished(client)
    Crawl.objects.update(state="running")
    Crawl.objects.get().pages.filter(url=f"{SHOP}/tea/black").update(state=PageState.RUNNING)
    assert paths_of(client.get_crawl_status(job.id).data) == ["/", "/tea/green"]


def test_paths_depth_and_limit_choose_the_pages(client, shop):
    job = finished(client, include_paths=["^/tea/.*"], exclude_paths=["black$"])
    assert paths_of(job.data) == ["/", "/tea/green", "/tea/green/sencha"]
    assert paths_of(finished(client, max_discovery_depth=1).data) == ALL[:-1]
    job = finished(client, limit=2)
    assert len(job.data) == 2
    assert "max_pages" in job.warning


def test_the_sitemap_is_used_unless_it_is_skipped(client, shop):
    with_a_sitemap(shop)
    assert paths_of(finished(client).data) == sorted([*ALL, "/orphan"])
    assert paths_of(finished(client, sitemap="skip").data) == ALL
    assert paths_of(finished(client, sitemap="only").data) == ["/", "/orphan"]


def test_a_crawl_that_reads_nothing_has_failed_and_says_why(client, shop):
    shop.pages[f"{SHOP}/robots.txt"] = "User-agent: *\nDisallow: /"
    job = finished(client)
    assert job.status == "failed"
    assert client.get_crawl_errors(job.id).robots_blocked == [f"{SHOP}/"]


def test_a_waiting_crawl_says_that_no_worker_is_alive_and_can_be_cancelled(client, shop):
    job_id = client.start_crawl(SHOP).id
    job = client.get_crawl_status(job_id)
    assert job.status == "scraping"
    assert "No worker" in job.warning
    assert client.cancel_crawl(job_id)
    assert client.get_crawl_status(job_id).status == "cancelled"


def test_another_actor_cannot_see_or_cancel_a_job(client, send, shop):
    path, other = f"crawl/{client.start_crawl(SHOP).id}", create_api_key(actor_id="user:2")
    for method, tail in (("GET", ""), ("GET", "/errors"), ("DELETE", "")):
        assert send(method, path + tail, key=other).status_code == 404
    assert Crawl.objects.get().state == "running"
    delete_crawl(path.removeprefix("crawl/"), actor_id="user:1")
    assert send("GET", path).status_code == 404


def test_a_batch_reads_its_urls_once_for_a_key(client, shop):
    urls, formats = [f"{SHOP}/mugs", SHOP, "http://"], [{"type": "json", "schema": PRICE}]
    first, again = (
        client.start_batch_scrape(urls, formats=formats, idempotency_key="k") for _ in range(2)
    )
    assert (again.id, first.invalid_urls) == (first.id, ["http://"])
    perform_waiting()
    job = client.get_batch_scrape_status(first.id)
    assert (job.status, paths_of(job.data)) == ("completed", ["/", "/mugs"])
    assert [each.json for each in job.data] == [{"price": 12.5}] * 2
    assert not client.cancel_batch_scrape(first.id)


def test_a_client_can_only_lower_the_budget(client, shop, configure):
    configure(BUDGET={"max_seconds": 20, "max_concurrent": 2})
    client.start_crawl(SHOP, timeout=200_000, max_concurrency=50, delay=0)
    client.start_crawl(SHOP, timeout=5_000, max_concurrency=1)
    loose, tight = Crawl.objects.order_by("created_at")
    assert (loose.request.budget.given(), loose.plan.delay) == ({}, None)
    assert tight.request.budget.given() == {"max_seconds": 5, "max_concurrent": 1}


def test_an_option_that_cannot_be_honoured_is_named(send, shop):
    both = {"formats": ["markdown", {"type": "json", "schema": PRICE}]}
    for name, options in {
        "allowExternalLinks": {"allowExternalLinks": True},
        "ignoreRobotsTxt": {"ignoreRobotsTxt": True},
        "prompt": {"prompt": "Only tea"},
        "scrapeOptions.mobile": {"scrapeOptions": {"mobile": True}},
        "json with markdown": {"scrapeOptions": both},
        "includePaths[0]": {"includePaths": ["(a+)+$"]},
        "webhook.url": {"webhook": "mailto:owner@shop.example"},
        "webhook.headers": {"webhook": {"url": SHOP, "headers": {"a": "b"}}},
        "WEBHOOK_SECRET": {"webhook": SHOP},
    }.items():
        answer = send("POST", "crawl", {"url": SHOP} | options)
        assert answer.status_code == 400, name
        assert name in answer.json()["error"]
    assert not Crawl.objects.exists()


def test_a_map_lists_what_links_and_sitemaps_lead_to(client, send, shop):
    def mapped(**options):
        return [each.url.removeprefix(SHOP) for each in client.map(SHOP, **options).links]

    with_a_sitemap(shop)
    assert sorted(mapped()) == sorted([*ALL, "/orphan"])
    assert mapped(search="Sencha green") == ["/tea/green/sencha", "/tea/green"]
    assert mapped(sitemap="only") == ["/", "/orphan"]
    assert mapped(limit=1, sitemap="skip") == ["/"]
    assert send("POST", "map", {"url": f"{SHOP}/gone", "sitemap": "skip"}).status_code == 424
