"""A sitemap, a feed or an llms.txt is known by its content, and one that is missed is reported."""

import gzip

import pytest

from django_browser_ops.crawling import robots
from tests.crawling.pages import TEXT, asked, page, paths, serve, skipped
from tests.crawling.test_following import urlset
from tests.support.site import Reply, Site

XML = "application/xml"


def rss(url):
    return f"<?xml version='1.0'?><rss><channel><item><link>{url}</link></item></channel></rss>"


STARTS = {
    "/maps/pages.xml": lambda url: Reply(urlset(url), content_type=XML),
    "/maps/index.php": lambda url: Reply(urlset(url)),
    "/maps/pages.gz": lambda url: Reply(
        gzip.compress(urlset(url).encode()), content_type="application/gzip"
    ),
    "/blog/feed/": lambda url: Reply(rss(url), content_type="application/rss+xml"),
    "/blog/feed.php": lambda url: Reply(rss(url)),
    "/.well-known/llms.txt": lambda url: Reply(f"# Works\n\n- [A]({url}): a", content_type=TEXT),
    "/lists/all": lambda url: Reply(f"{url}\n", content_type=TEXT),
}


@pytest.mark.parametrize("render", ["never", pytest.param("browser", marks=pytest.mark.browser)])
@pytest.mark.parametrize("path", STARTS)
def test_a_start_that_lists_pages_gives_those_pages(crawled, site, path, render):
    site.routes[path] = STARTS[path](serve(site, {"/a": []}))
    job = crawled(site.url(path), render=render, max_pages=1)
    assert (paths(job), job.is_complete) == (["/a"], True)


def test_a_start_that_is_an_index_gives_the_pages_of_its_sitemaps(crawled, site):
    inner = site.serve("/maps/1", urlset(serve(site, {"/a": []})))
    start = site.serve("/maps/all", urlset(inner, tag="sitemap"), content_type=XML)
    assert paths(crawled(start)) == ["/a"]


def test_a_page_that_is_named_like_a_sitemap_is_read_and_reported(crawled, site):
    job = crawled(serve(site, {"/sitemap.xml": ["a"], "/a": []}))
    assert (paths(job), job.limits) == (["/sitemap.xml", "/a"], ["no_sitemap"])


def test_an_llms_txt_with_much_prose_is_also_a_page(crawled, site):
    serve(site, {"/a": []})
    start = site.serve("/llms.txt", "# Works\n\nOne.\n\nTwo.\n\n- [A](a)", content_type=TEXT)
    assert paths(crawled(start)) == ["/llms.txt", "/a"]


def test_a_feed_in_a_list_of_urls_is_only_read(crawled, site):
    feed = site.serve("/feed", rss(site.url("/a")), content_type=XML)
    assert paths(crawled(urls=[feed])) == ["/feed"]


def test_a_feed_may_be_on_another_host_than_its_pages(crawled, site):
    with Site() as other:
        job = crawled(other.serve("/feed", rss(serve(site, {"/a": []})), content_type=XML))
    assert paths(job) == ["/a"]


@pytest.mark.parametrize("later", ["since", "max_age"])
def test_a_later_crawl_reads_the_feed_again(crawled, site, later):
    serve(site, {"/a": [], "/b": []})
    start = site.serve("/feed", rss(site.url("/a")), content_type=XML)
    first = crawled(start)
    site.serve("/feed", rss(site.url("/b")), content_type=XML)
    assert paths(crawled(start, **{later: first.id if later == "since" else 60})) == ["/b"]


@pytest.mark.parametrize(
    ("path", "reply", "code"),
    [
        ("/sitemap.xml", Reply(status=403), "HTTP_ERROR"),
        ("/feed", Reply(status=403), "HTTP_ERROR"),
        ("/data", Reply(b"\0\1\2" * 99, content_type="application/zip"), "UNSUPPORTED_CONTENT"),
    ],
)
def test_a_start_that_fails_has_a_result_that_says_why(crawled, site, path, reply, code):
    site.routes[path] = reply
    job = crawled(site.url(path))
    assert [result.error.code for result in job.results()] == [code]
    assert (job.counts["error"], job.is_complete) == (1, False)


@pytest.mark.parametrize("reply", [Reply(status=403), Reply(status=404), Reply(page())])
def test_a_named_sitemap_that_fails_is_reported(crawled, site, reply):
    site.serve("/robots.txt", "Sitemap: /map", content_type=TEXT)
    site.routes["/map"] = reply
    job = crawled(serve(site, {"/": []}), sitemap=True)
    assert (job.limits, job.is_complete) == (["sitemap_failed"], False)


@pytest.mark.parametrize(
    "path", ["/sitemap_index.xml", "/wp-sitemap.xml", "/docs/sitemap.xml", "/docs/en/sitemap.xml"]
)
def test_the_usual_places_are_tried(crawled, site, path):
    start = serve(site, {"/docs/en/": [], "/docs/en/orphan": [], "/sitemap.xml": []})
    site.serve(path, urlset(site.url("/docs/en/orphan")))
    job = crawled(start, sitemap=True)
    assert (paths(job), skipped(job)) == (["/docs/en/", "/docs/en/orphan"], {})
    assert (job.limits, job.is_complete) == ([], True)


def test_no_further_name_is_tried_once_one_is_found(crawled, site):
    site.serve("/sitemap.xml", urlset())
    crawled(serve(site, {"/": []}), sitemap=True)
    assert asked(site) == ["/", "/sitemap.xml"]


def test_a_site_without_a_sitemap_is_reported(crawled, site):
    job = crawled(serve(site, {"/": []}), sitemap=True)
    assert (paths(job), job.limits, job.is_complete) == (["/"], ["no_sitemap"], False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_robots_txt_over_the_limit_keeps_its_whole_rules(
    crawled, site, monkeypatch, encoding, end
):
    body = end.join(["User-agent: *", "Disallow: /a", "Disallow: /bc"]).encode(encoding)
    monkeypatch.setattr(robots, "MAX_ROBOTS_BYTES", len(body) - 1)
    site.serve("/robots.txt", body, content_type=TEXT)
    job = crawled(serve(site, {"/": ["a", "b"], "/b": []}))
    assert (paths(job), skipped(job)) == (["/", "/b"], {"/a": "robots"})
