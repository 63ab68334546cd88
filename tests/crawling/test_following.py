"""A crawl reads each of its pages once, leaves the rest with a reason, and always ends."""

import gzip
from itertools import count

import pytest

from django_browser_ops.crawling import frontier
from django_browser_ops.models import Operation
from django_browser_ops.signals import crawl_finished, operation_finished
from tests.crawling.pages import TEXT, asked, heard, page, paths, serve, skipped
from tests.support.site import Reply, Site


def urlset(*urls, tag="url"):
    root = "urlset" if tag == "url" else "sitemapindex"
    return f"<{root}>{''.join(f'<{tag}><loc>{url}</loc></{tag}>' for url in urls)}</{root}>"


def redirect(site, path, to):
    return site.serve(path, status=301, headers={"Location": to})


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_site_is_read_under_its_folder_with_each_page_once(crawled, site, concurrency):
    outside = ["/blog/", "https://elsewhere.test/x", "logo.png", "mailto:a@b.test"]
    start = serve(site, {"/docs/": ["a", "b", *outside], "/docs/a": ["b", "./"], "/docs/b": ["a"]})
    with heard(crawl_finished) as finished, heard(operation_finished) as operations:
        job = crawled(start, concurrency=concurrency)
    assert paths(job) == ["/docs/", "/docs/a", "/docs/b"]
    assert sorted(asked(site)) == paths(job)
    assert skipped(job) == {
        "/blog/": "outside_folder",
        "/x": "other_site",
        "/docs/logo.png": "not_a_page",
    }
    assert (job.state, job.limits) == ("finished", [])
    assert {state: n for state, n in job.counts.items() if n} == {"ok": 3, "skipped": 3}
    assert [call["crawl"] for call in finished] == [job]
    assert [call["operation"].kind for call in operations] == ["inspect"] * 3


def test_links_come_from_the_whole_page_whatever_is_read(crawled, site):
    site.serve("/a", page())
    site.serve("/b", page())
    menus = '<nav><a href="a">A</a><a hidden href="b">B</a></nav>'
    job = crawled(site.serve("/", f"{menus}<main>Text</main>"), only="main")
    assert paths(job) == ["/", "/a", "/b"]


@pytest.mark.browser
def test_a_page_without_the_data_still_leads_to_those_with_it(crawled, site):
    site.serve("/mug", "<h1>Mug</h1>")
    name = {"type": "string", "x-selector": "h1"}
    schema = {"type": "object", "properties": {"name": name}, "required": ["name"]}
    first, second = crawled(site.serve("/", page("mug")), schema=schema).results()
    assert (first.error.code, second.data) == ("SCHEMA_MISMATCH", {"name": "Mug"})


def test_spellings_of_one_url_are_one_page(crawled, site):
    alike = ["a#top", "a?utm_source=x", "a?PHPSESSID=1", "a;jsessionid=2", "%61", "a?"]
    start = serve(site, {"/": ["a", *alike, "b?x=1&y=2", "b?y=2&x=1"], "/a": [], "/b": []})
    assert paths(crawled(start)) == ["/", "/a", "/b?x=1&y=2"]


def test_urls_that_redirect_to_one_page_are_one_page(crawled, site):
    start = serve(site, {"/": ["old", "older", "away"], "/new": ["new"]})
    redirect(site, "/old", "/new")
    redirect(site, "/older", "/new")
    with Site() as other:
        redirect(site, "/away", other.serve("/", page()))
        job = crawled(start)
    assert paths(job) == ["/", "/new"]
    assert skipped(job) == {"/older": "duplicate", "/away": "other_site"}


def test_the_folder_moves_with_a_start_that_redirects(crawled, site):
    serve(site, {"/v2/": ["a", "/other"], "/v2/a": []})
    assert paths(crawled(redirect(site, "/latest/", "/v2/"))) == ["/v2/", "/v2/a"]


def test_include_and_exclude_match_path_and_query(crawled, site):
    start = serve(site, {"/": ["p/1", "p/1?print=1", "about"], "/p/1": []})
    job = crawled(start, include="/p/*", exclude=["*print=*"])
    assert paths(job) == ["/", "/p/1"]
    assert skipped(job) == {"/p/1?print=1": "excluded", "/about": "not_included"}


def test_a_list_is_read_in_order_and_followed_no_further(crawled, site):
    serve(site, {"/a": ["x"], "/b": []})
    job = crawled(urls=(site.url(path) for path in ["/b", "/missing", "/a", "/b"]))
    assert paths(job) == ["/b", "/missing", "/a"]
    assert [result.status for result in job.results()] == ["ok", "error", "ok"]


def test_a_listing_is_followed_by_its_next_pages(crawled, site):
    def listing(request):
        number = int(request.visit.query.partition("=")[2] or 1)
        onward = f'<a href="?page={number + 1}">Weiter</a>' if number < 3 else ""
        return Reply(page("/item", text=f"Page {number}") + onward)

    job = crawled(site.serve("/list", listing), follow="next")
    assert paths(job) == ["/list", "/list?page=2", "/list?page=3"]


@pytest.mark.parametrize(("limit", "read"), [({"max_pages": 5}, 5), ({"max_depth": 2}, 3)])
def test_a_calendar_meets_a_limit_which_the_crawl_names(crawled, site, limit, read):
    months = count()
    site.serve("/", lambda _: Reply(page(f"?month={(n := next(months))}", text=f"Month {n}")))
    job = crawled(site.url(), **limit)
    assert (len(paths(job)), job.limits) == (read, list(limit))
    assert list(skipped(job).values()) == list(limit)


def test_an_unknown_session_id_ends_at_the_first_copy(crawled, site):
    visits = count()
    job = crawled(site.serve("/", lambda _: Reply(page(f"?visitor={next(visits)}"))))
    assert (len(paths(job)), job.limits) == (1, ["repeated_page"])


def test_a_relative_link_that_never_ends_is_stopped(crawled, site):
    start = serve(site, {"/" + "loop/" * depth: ["loop/"] for depth in range(6)})
    job = crawled(start)
    assert (len(paths(job)), job.limits) == (4, ["endless_path"])


def test_skipped_urls_are_recorded_up_to_a_limit(crawled, site, monkeypatch):
    monkeypatch.setattr(frontier, "MAX_SKIPPED", 2)
    job = crawled(site.serve("/", page(*(f"{n}.png" for n in range(5)))))
    assert (len(skipped(job)), job.limits) == (2, ["max_skipped"])


def test_sitemaps_may_be_nested_gzipped_and_in_a_loop(crawled, site):
    start = serve(site, {"/docs/": [], "/docs/orphan": []})
    site.serve("/robots.txt", f"Sitemap: {site.url('/index.xml')}", content_type=TEXT)
    site.serve("/index.xml", urlset(site.url("/index.xml"), site.url("/1.xml.gz"), tag="sitemap"))
    pages = urlset(site.url("/docs/orphan"), site.url("/blog/"), start)
    site.serve("/1.xml.gz", gzip.compress(pages.encode()), content_type="application/gzip")
    job = crawled(start, sitemap=True)
    assert paths(job) == ["/docs/", "/docs/orphan"]
    assert skipped(job) == {"/blog/": "outside_folder"}
    assert site.hits("/index.xml") == 1


def test_a_sitemap_may_be_the_start(crawled, site):
    start = site.serve("/sitemap.xml", urlset(serve(site, {"/a": []})))
    assert paths(crawled(start)) == ["/a"]


def test_sitemaps_that_never_end_meet_a_limit(crawled, site):
    numbers = count()
    deeper = lambda _: Reply(urlset(site.url(f"/sitemap.xml?{next(numbers)}"), tag="sitemap"))  # noqa: E731
    job = crawled(site.serve("/sitemap.xml", deeper))
    assert (job.state, job.limits) == ("finished", ["max_sitemaps"])


def test_a_page_that_fails_gets_new_linked_operations(crawled, site, no_back_off):
    statuses = iter([500, 502, 200])
    site.serve("/flaky", lambda _: Reply(page(), status=next(statuses)))
    site.serve("/broken", status=500)
    job = crawled(urls=[site.url(path) for path in ("/flaky", "/broken", "/missing")])
    assert [result.http_status for result in job.results()] == [200, 500, 404]
    assert [site.hits(path) for path in ("/flaky", "/broken", "/missing")] == [3, 3, 1]
    last = Operation.objects.get(pk=next(job.results()).operation_id)
    assert last.rerun_of.rerun_of.result.http_status == 500


def test_max_age_spares_the_site_and_still_follows_links(crawled, site):
    start = serve(site, {"/": ["a"], "/a": []})
    first, second = (crawled(start, max_age=60, only="p") for _ in range(2))
    assert list(second.results()) == list(first.results())
    assert asked(site) == ["/", "/a"]


def test_a_link_that_holds_a_secret_is_neither_stored_nor_followed(crawled, site, use_context):
    use_context(headers={site.url(): {"X-Api-Key": "s3cret-value"}})
    job = crawled(site.serve("/", page("a?key=s3cret-value")))
    assert list(skipped(job).values()) == ["holds_a_secret"]
    assert "s3cret" not in str(list(job.pages.values()))
