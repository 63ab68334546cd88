import json

import pytest
from django.urls import reverse

from django_browser_ops import crawl
from django_browser_ops.models import Crawl
from tests.admin.pages import document, text
from tests.crawling.pages import OWNER, page, serve

FORM = {"url": "docs.test/manual/", "follow": "site", "max_pages": 50, "exclude": "/old/* *.pdf"}


def url(name, *arguments):
    return reverse(f"admin:django_browser_ops_crawl_{name}", args=arguments)


@pytest.fixture
def job(crawled, site):
    site.serve("/gone", page(), status=404)
    start = serve(site, {"/": ["/a", "/gone", "/b", "https://other.test/<b>"], "/a": []})
    return crawled(start, render="never", max_pages=3)


def test_an_operator_starts_a_crawl_as_themselves(admin_client, admin_user):
    response = admin_client.post(url("add"), FORM | {"actor_id": "user:7"})
    job = Crawl.objects.get()
    assert response.url == url("change", job.pk)
    assert (job.url, job.actor_id) == ("https://docs.test/manual/", f"admin:{admin_user.pk}")
    assert (job.plan.max_pages, job.plan.exclude) == (50, ("*.pdf", "/old/*"))
    assert job.request.render == "browser"
    assert document(admin_client.get(response.url)).xpath("//meta[@http-equiv='refresh']")


def test_a_wrong_argument_is_explained(admin_client):
    assert "must start with" in text(admin_client.post(url("add"), FORM | {"exclude": "old"}))
    assert not Crawl.objects.exists()


def test_the_page_gives_counts_causes_and_limits(admin_client, job):
    shown = text(admin_client.get(url("change", job.pk)))
    assert "2 OK0 Truncated1 Error0 Unknown2 Skipped" in shown
    assert "1 HTTP_ERROR" in shown
    assert "Incomplete: not every page" in shown
    assert "other_site It is on another host" in shown
    assert "The limit max_pages was reached" in shown
    assert "finished at a limit" in text(admin_client.get(url("changelist")))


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
