"""A crawl gives each page of a site once, loses none that differs, and says if it got them all."""

from itertools import count

import pytest

from tests.crawling.pages import TEXT, asked, page, paths, serve, skipped
from tests.crawling.versions import VersionedSite, changes
from tests.support.site import Reply, Site

LONG = "The workshop keeps these notes so that a new member can find the way. " * 4
APP = """<a href="#/">Home</a> <a href="#/a">A</a> <a href="#/b">B</a> <a href="#top">Top</a>
<a href="#/orders/1/delete">Away</a> <main id="app"></main><script>
const name = location.hash.slice(2) || "home";
app.innerHTML = `<h2 id="x"><a class="anchor" href="#/${name}?id=x">Page ${name}</a></h2>`;
</script>"""


class EveryPath(dict):
    def __init__(self, reply):
        self.reply = reply

    def get(self, path, default):
        return default if path == "/robots.txt" else self.reply


def texts(job):
    return [result.data["markdown"] for result in job.results()]


def echo(request):
    return Reply(page(text=f"Talk {request.visit.query}"))


@pytest.mark.browser
@pytest.mark.parametrize("render", ["browser", "auto"])
def test_hash_routes_are_pages(crawled, site, render):
    job = crawled(site.serve("/", APP), render=render)
    assert [text.partition("Page ")[2][0] for text in texts(job)] == ["h", "a", "b"]
    assert list(job.skipped()) == [(site.url("/#/orders/1/delete"), "acts")]
    assert job.is_complete


def test_routes_without_a_browser_leave_a_crawl_incomplete(crawled, site):
    url = site.serve("/", APP)
    for job in (crawled(url, render="never"), crawled(urls=[f"{url}#/a"], render="never")):
        assert (job.limits, job.is_complete) == (["needs_browser"], False)


@pytest.mark.parametrize("follow", [None, "site"])
def test_a_listed_url_is_never_merged_with_another(crawled, site, follow):
    site.serve("/a", page("a", text=LONG))
    site.serve("/old", status=301, headers={"Location": "/a"})
    urls = [site.url(path) for path in ("/old", "/a", "/a#x", "/a?utm_source=x", "/a?PHPSESSID=1")]
    job = crawled(urls=[*urls, urls[1]], follow=follow)
    assert [url for url, _ in job.results_by_url()] == urls
    assert job.is_complete


@pytest.mark.parametrize("name", ["session_id", "sid"])
def test_the_content_says_whether_a_parameter_is_a_session(crawled, site, name):
    queries = [f"?{name}={value}" for value in (101, 102, "a" * 32, "b" * 32)]
    site.serve("/talk", echo)
    site.serve("/shop", page())
    links = [path + query for path in ("/talk", "/shop") for query in queries]
    job = crawled(site.serve("/", page(*links)))
    assert paths(job) == ["/", *links[:5]]
    assert skipped(job) == dict.fromkeys(links[5:], "duplicate")


@pytest.mark.parametrize("other", ["/a/", "/a/index.html", "/a.html", "/a?spring", "/new/a"])
@pytest.mark.parametrize("step", [1, -1])
def test_one_page_under_two_urls_gives_one_result_in_any_order(crawled, site, other, step):
    body = '<link rel="canonical" href="/a">' * (other == "/new/a") + page("/", "#top")
    for path in ("/a", other.partition("?")[0]):
        site.serve(path, body)
    job = crawled(site.serve("/", page(*["/a", other][::step], text="Home")))
    assert (paths(job), skipped(job)) == (["/", "/a"], {other: "duplicate"})
    assert (job.is_complete, job.page_count) == (True, 2)


def test_the_canonical_url_keeps_the_result_whatever_surrounds_the_content(crawled, site):
    for path in ("/p/1", "/products/chisel"):
        around = f'<link rel="canonical" href="/products/chisel"><nav>You are at {path}</nav>'
        site.serve(path, f"{around}<main><h1>Chisel</h1><p>{LONG}</p></main>")
    job = crawled(site.serve("/", page("/p/1", "/products/chisel")), content="main")
    assert paths(job) == ["/", "/products/chisel"]


@pytest.mark.parametrize(
    ("part", "arguments"),
    [
        ("<p>Size {}</p>", {}),
        ("<p>Size {}</p>", {"only": "h1"}),
        ("<title>Size {}</title>", {}),
        ("<h1>Size {}</h1>", {"content": "main"}),
        ('<img alt="Photo" src="/photo?n={}">', {}),
        ('<a href="https://elsewhere.test/get?id={}">Download</a>', {}),
        ('<a href="https://elsewhere.test/{}">Maker</a>', {}),
        ("<details><summary>More</summary>Size {}</details>", {}),
    ],
)
def test_pages_that_differ_are_kept_whatever_their_canonical_url(crawled, site, part, arguments):
    same = f'<link rel="canonical" href="/"><h1>Mug</h1><p>{LONG}</p>'
    site.serve("/a", lambda request: Reply(part.format(request.visit.query[-1]) + same))
    start = site.serve("/", "<h1>Home</h1>" + page("a?id=1", "a?id=2"))
    assert paths(crawled(start, render="never", **arguments)) == ["/", "/a?id=1", "/a?id=2"]


def test_an_anchor_that_is_written_as_a_query_is_no_page(crawled, site):
    def manual(request):
        headings = (f'<h2 id="{n}"><a class="anchor" href="?id={n}">{n}</a></h2>' for n in "xyz")
        return Reply(f"<title>At {request.visit.query}</title>{''.join(headings)}")

    site.serve("/a", manual)
    job = crawled(site.serve("/", page("a?id=x", "a")))
    assert (paths(job), skipped(job)) == (["/", "/a"], {"/a?id=x": "duplicate"})


def test_the_links_of_a_copy_may_lead_to_pages_that_differ(crawled, site):
    serve(site, {"/v1/a": [], "/v2/a": []})
    for version in ("/v1/", "/v2/"):
        site.serve(version, page("a", text=LONG))
    job = crawled(site.serve("/", page("v1/", "v2/")))
    assert (paths(job), job.is_complete) == (["/", "/v1/", "/v1/a", "/v2/a"], True)


def test_an_app_that_answers_every_path_does_not_multiply(crawled, site):
    def app(request):
        return Reply(page("guide/a", "api/b", text=f"Page {request.visit.path[-1]}"))

    site.routes = EveryPath(app)
    job = crawled(site.url())
    assert paths(job) == ["/", "/guide/a", "/api/b"]
    assert len(asked(site)) == 15


def test_a_session_id_that_is_new_on_every_page_does_not_multiply(crawled, site):
    ids = count()

    def app(request):
        links = (f"{path}?visitor={next(ids)}" for path in ("/", "/a", "/b"))
        return Reply(page(*links, text=f"At {request.visit.path}"))

    site.routes = EveryPath(app)
    assert [path.partition("?")[0] for path in paths(crawled(site.url()))] == ["/", "/a", "/b"]
    assert len(asked(site)) == 10


def test_a_document_is_read_wherever_it_lies_on_the_host(crawled, site):
    links = ["/files/a.pdf", "/files/moved.pdf", "/files/b.html", "https://elsewhere.test/c.pdf"]
    serve(site, {"/files/a.pdf": ["d.pdf"]})
    with Site() as store:
        site.serve("/files/moved.pdf", status=302, headers={"Location": store.serve("/1", "One")})
        job = crawled(serve(site, {"/docs/": links}))
    assert paths(job) == ["/docs/", "/files/a.pdf", "/1"]
    assert set(skipped(job)) == {"/files/b.html", "/c.pdf", "/files/d.pdf"}


def test_a_link_that_is_too_long_is_on_record(crawled, site):
    job = crawled(serve(site, {"/": ["a" * 9_000, "a" * 9_001]}))
    assert [(len(url) < 8_300, reason) for url, reason in job.skipped()] == [(True, "too_long")] * 2
    assert (job.limits, job.is_complete) == (["too_long"], False)


@pytest.mark.parametrize(
    ("link", "arguments", "is_complete"),
    [
        ("a", {}, True),
        ("/blog", {}, True),
        ("private", {}, True),
        ("a", {"exclude": "*a"}, True),
        ("a", {"max_pages": 1}, False),
        ("a", {"max_depth": 0}, False),
        ("missing", {}, False),
    ],
)
def test_is_complete_says_whether_every_page_was_read(crawled, site, link, arguments, is_complete):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /docs/private", content_type=TEXT)
    job = crawled(serve(site, {"/docs/": [link], "/docs/a": []}), **arguments)
    assert job.is_complete is is_complete


def test_a_listed_url_that_is_skipped_leaves_a_crawl_incomplete(crawled, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /b", content_type=TEXT)
    job = crawled(urls=[serve(site, {"/a": []}), site.url("/b")])
    assert (job.is_complete, job.counts["skipped"]) == (False, 1)


def test_an_unchanged_copy_is_not_sent_again_and_is_no_change(crawled, site):
    (manual := VersionedSite(site)).link({"/": ["/a/", "/a"]})
    for path in ("/a", "/a/"):
        manual.serve(path, page())
    job = crawled(site.url(), render="never")
    manual.sent.clear()
    for _ in range(2):
        job = crawled(site.url(), render="never", since=job.pk)
        assert (manual.sent, changes(job), skipped(job)) == ([], {}, {"/a/": "duplicate"})
    manual.serve("/a/", page(text="Its own words."))
    assert changes(crawled(site.url(), render="never", since=job.pk)) == {"/a/": "added"}
