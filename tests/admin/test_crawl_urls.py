"""A crawl's causes, and the list of all its URLs."""

import csv
import io

import pytest

from django_browser_ops.admin import crawl_causes
from tests.admin.pages import document, text
from tests.admin.test_crawls import url
from tests.admin.test_in_a_browser import as_staff  # noqa: F401
from tests.crawling.pages import page, serve, short

STATUSES = {"/private": 401, "/gone": 404, "/lost": 404, "/broken": 500}
ELSEWHERE = [f"https://other.test/{number}" for number in range(60)]


@pytest.fixture
def job(crawled, site):
    for path, status in STATUSES.items():
        site.serve(path, page(), status=status)
    site.serve("/old", status=301, headers={"Location": "/new"})
    site.serve("/blank", "<title>Blank</title>")
    start = serve(site, {"/": [*STATUSES, "/old", "/blank", *ELSEWHERE], "/new": []})
    return crawled(start, render="never", retries=0)


def listed(client, address):
    cells = document(client.get(address)).xpath("//*[@class='field-address']")
    return [short(cell.text_content().split()[0]) for cell in cells]


def downloaded(client, address):
    content = b"".join(client.get(address).streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(content)))


def test_each_status_is_a_cause_that_links_to_its_urls(admin_client, job):
    shown = document(admin_client.get(url("change", job.pk)))
    rows = shown.xpath("//section[h2='Failures']//tr[td]")
    found = {
        row.findtext(".//code"): listed(admin_client, row.xpath(".//@href")[0]) for row in rows
    }
    assert found == {
        "HTTP_ERROR 404": ["/gone", "/lost"],
        "HTTP_ERROR 401": ["/private"],
        "HTTP_ERROR 500": ["/broken"],
    }
    assert "The site answered with HTTP status 404." in rows[0].text_content()


def test_failures_past_the_limit_are_still_counted(job, monkeypatch):
    monkeypatch.setattr(crawl_causes, "MAX_TOLD_APART", 1)
    causes = crawl_causes.failures_of(job)
    assert [(cause.http_status, cause.count) for cause in causes] == [(None, 3), (401, 1)]


def test_the_list_is_paged_searched_and_filtered(admin_client, job):
    address = url("urls", job.pk)
    first, second = listed(admin_client, address), listed(admin_client, f"{address}?p=2")
    assert (len(first), len({*first, *second})) == (50, 68)
    assert listed(admin_client, f"{address}?q=+GONE") == ["/gone"]
    assert listed(admin_client, f"{address}?state=error") == list(STATUSES)
    assert listed(admin_client, f"{address}?warnings=yes") == ["/blank"]
    assert listed(admin_client, f"{address}?http_status=418") == []
    assert admin_client.get(address, {"operation__worker": "a"}).status_code == 400


def test_warnings_and_final_urls_are_shown_and_downloaded(admin_client, job, site):
    for name in ("change", "urls"):
        shown = text(admin_client.get(url(name, job.pk), {"state": "ok"}))
        assert f"Final URL: {site.url('/new')}" in shown
        assert "EMPTY_PAGE" in shown

    address = url("download_urls", job.pk)
    rows = {short(row["url"]): row for row in downloaded(admin_client, address)}
    assert len(rows) == 68
    assert rows["/old"]["final_url"] == site.url("/new")
    assert rows["/blank"]["warnings"].startswith("EMPTY_PAGE: ")
    assert len(downloaded(admin_client, f"{address}?http_status=404")) == 2
    results = downloaded(admin_client, url("download", job.pk, "csv"))
    assert site.url("/new") in [row["page_final_url"] for row in results]


def test_only_those_who_may_view_crawls_get_the_list(staff, job):
    for name in ("urls", "download_urls"):
        assert staff("view").get(url(name, job.pk)).status_code == 403
    assert "/operation/" not in staff("view", model="crawl").get(url("urls", job.pk)).text


@pytest.mark.browser
def test_an_operator_finds_and_downloads_the_failures(as_staff, job):  # noqa: F811
    def operate(page):
        page.goto(url("change", job.pk))
        page.get_by_role("link", name="4 Error").click()
        page.locator("#changelist-filter").get_by_role("link", name="404").click()
        page.wait_for_url("**http_status=404*")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download this list").click()
        overflow = page.locator(".results").evaluate("(box) => box.scrollWidth - box.clientWidth")
        return overflow, download.value.path().read_text().count("HTTP_ERROR")

    assert as_staff(operate) == (0, 2)
