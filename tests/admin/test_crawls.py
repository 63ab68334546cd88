import json

import pytest
from django.urls import reverse

from django_browser_ops import cancel_crawl, crawl
from django_browser_ops.models import Crawl, CrawlPage, Operation
from tests.admin.pages import document, text
from tests.crawling.pages import OWNER, TEXT, page, serve

FORM = {"url": "docs.test/manual/", "follow": "site", "max_pages": 50, "exclude": "/old/* *.pdf"}


def url(name, *arguments):
    return reverse(f"admin:django_browser_ops_crawl_{name}", args=arguments)


@pytest.fixture
def job(crawled, site):
    site.serve("/gone", page(), status=404)
    start = serve(site, {"/": ["/a", "/gone", "/b", "https://other.test/<b>"], "/a": []})
    return crawled(start, render="never", max_pages=3)


def test_an_operator_starts_a_crawl_as_themselves(admin_client, admin_user):
    response = admin_client.post(url("add"), FORM | {"actor_id": "user:7", "delay": "1.5"})
    job = Crawl.objects.get()
    assert response.url == url("change", job.pk)
    assert (job.url, job.actor_id) == ("https://docs.test/manual/", f"admin:{admin_user.pk}")
    assert (job.plan.max_pages, job.plan.exclude) == (50, ("*.pdf", "/old/*"))
    assert (job.request.render, job.plan.delay) == ("browser", 1.5)
    assert document(admin_client.get(response.url)).xpath("//meta[@http-equiv='refresh']")


def test_a_wrong_argument_is_explained(admin_client):
    assert "must start with" in text(admin_client.post(url("add"), FORM | {"exclude": "old"}))
    assert not Crawl.objects.exists()


def test_the_page_gives_counts_causes_and_limits(admin_client, job):
    shown = text(admin_client.get(url("change", job.pk)))
    assert "2 OK0 Truncated1 Error0 Unknown2 Skipped" in shown
    assert "1 HTTP_ERROR 404" in shown
    assert "Incomplete: not every page" in shown
    assert "other_site It is on another host" in shown
    assert "The limit max_pages was reached" in shown
    assert "finished with failures2 (1 failed)" in text(admin_client.get(url("changelist")))


def test_results_are_downloaded(admin_client, job):
    response = admin_client.get(url("download", job.pk, "jsonl"))
    records = [json.loads(line) for line in response.streaming_content]
    assert [record["status"] for record in records] == ["ok", "ok", "error"]
    assert response["Content-Disposition"].startswith("attachment")
    assert admin_client.get(url("download", job.pk, "csv"))["Content-Type"].startswith("text/csv")
    assert admin_client.get(url("download", job.pk, "xlsx")).status_code == 404


def test_cancelling_asks_first(staff):
    client, job = staff("view", "cancel", model="crawl"), crawl(**OWNER, url="https://docs.test/")
    assert "cannot be resumed" in text(client.post(url("cancel", job.pk)))
    assert Crawl.objects.get().state == "running"
    client.post(url("cancel", job.pk), {"post": "yes"})
    assert Crawl.objects.get().state == "cancelled"


def test_a_viewer_can_change_nothing(staff):
    viewer, job = staff("view", model="crawl"), crawl(**OWNER, url="https://docs.test/")
    assert not document(viewer.get(url("change", job.pk))).xpath("//*[@class='ops-bar']/form")
    for address in (url("add"), *(url(name, job.pk) for name in ("cancel", "change", "delete"))):
        assert viewer.post(address, FORM | {"post": "yes"}).status_code == 403
    viewer.post(url("changelist"), {"action": "cancel", "_selected_action": job.pk, "post": "yes"})
    assert Crawl.objects.get().state == "running"


def test_other_staff_cannot_download(staff, job):
    assert staff("view").get(url("download", job.pk, "csv")).status_code == 403


@pytest.mark.parametrize(
    ("limit", "meaning"),
    [
        ("max_depth", "the site has deeper pages"),
        ("max_links", "links were followed"),
        ("sitemap_size", "part of a sitemap"),
        ("max_skipped", "not on record"),
    ],
)
def test_a_limit_is_explained_even_if_it_skipped_no_url(admin_client, limit, meaning):
    job = crawl(**OWNER, url="https://docs.test/")
    Crawl.objects.update(limits=[limit])
    shown = text(admin_client.get(url("change", job.pk)))
    assert f"The limit {limit} was reached" in shown
    assert meaning in shown


def badge_of(client, job):
    [badge] = document(client.get(url("change", job.pk))).xpath("//*[@class='ops-bar']/span/span")
    return badge.text, badge.get("class").split()[-1]


@pytest.mark.parametrize(("status", "robots"), [(404, ""), (200, "User-agent: *\nDisallow: /")])
def test_a_crawl_that_read_nothing_has_failed(admin_client, crawled, site, status, robots):
    site.serve("/robots.txt", robots, content_type=TEXT)
    job = crawled(site.serve("/", page(), status=status), render="never")
    assert badge_of(admin_client, job) == ("failed", "ops-bad")


def test_only_a_whole_crawl_without_warnings_is_green(admin_client, crawled, site):
    start = serve(site, {"/": ["/a"], "/a": []})
    assert badge_of(admin_client, crawled(start, render="never")) == ("finished", "ops-good")
    cut = crawled(start, render="never", max_pages=1)
    assert badge_of(admin_client, cut) == ("finished at a limit", "ops-doubtful")
    warned = crawled(start, render="never")
    Operation.objects.filter(crawl_id=warned.pk).update(has_warnings=True)
    assert badge_of(admin_client, warned) == ("finished with warnings", "ops-doubtful")


def test_pages_that_a_cancelled_crawl_never_read_are_not_counted(admin_client):
    job = crawl(**OWNER, urls=[f"https://docs.test/{number}" for number in range(3)])
    cancel_crawl(job.pk, actor_id=job.actor_id)
    listed = document(admin_client.get(url("changelist")))
    assert listed.xpath("//td[@class='field-pages']/text()") == ["0"]


def test_a_failed_sitemap_counts_as_an_error(admin_client, crawled, site):
    site.serve("/robots.txt", f"Sitemap: {site.serve('/map.xml', status=500)}", content_type=TEXT)
    job = crawled(serve(site, {"/": []}), render="never", sitemap=True, retries=0)
    assert "1 OK0 Truncated1 Error" in text(admin_client.get(url("change", job.pk)))


def test_an_unknown_login_is_not_blamed_on_the_policy(admin_client, crawled, site):
    job = crawled(serve(site, {"/": []}), render="never", follow=None, login="shop")
    shown = text(admin_client.get(url("change", job.pk)))
    assert "no login named 'shop'" in shown
    assert "policy" not in shown


def test_a_crawl_is_deleted_with_its_results(staff, job):
    client = staff("view", "delete", model="crawl")
    assert "with the results" in text(client.get(url("delete", job.pk)))
    client.post(url("delete", job.pk), {"post": "yes"})
    assert not Crawl.objects.exists()
    assert not CrawlPage.objects.exists()
    assert not Operation.objects.filter(kind="inspect").exists()
