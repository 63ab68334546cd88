"""Links and next pages that only a script knows are followed without writing, or reported."""

import re

import pytest

from django_browser_ops.engine import turning
from tests.crawling.listing import listing
from tests.crawling.pages import asked, paths, serve, skipped
from tests.support.site import Reply

browser = pytest.mark.browser


def items(job):
    text = "".join(result.data["markdown"] for result in job.results())
    return [int(number) for number in re.findall(r"Item (\d+)", text)]


def follow(crawled, url, **arguments):
    return crawled(url, **{"follow": "next", "render": "browser"} | arguments)


@browser
@pytest.mark.parametrize("label", ["Next", "Load more"])
def test_each_item_is_read_once_and_no_page_is_replayed(crawled, site, label):
    job = follow(crawled, listing(site, label, pages=4))
    assert (items(job), job.is_complete) == ([1, 2, 3, 4, 5, 6, 7, 8], True)
    assert [each.query[-1] for each in site.visits if each.path == "/api"] == list("11234")


@browser
def test_a_schema_gets_the_items_of_all_pages(crawled, site):
    name = {"type": "string", "x-selector": "a"}
    item = {"type": "object", "properties": {"name": name}}
    schema = {"type": "array", "x-selector": "li", "items": item}
    (result,) = follow(crawled, listing(site), schema=schema, render="auto").results()
    assert result.data == [{"name": f"Item {n}"} for n in range(1, 7)]


@browser
def test_a_site_is_followed_to_the_pages_that_a_button_reveals(crawled, site):
    serve(site, {f"/item/{n}": [] for n in range(1, 5)})
    job = crawled(listing(site, "Load more", pages=2))
    assert (paths(job), job.is_complete) == (["/list", *(f"/item/{n}" for n in range(1, 5))], True)


@browser
def test_a_button_that_leads_to_a_url_gives_a_result_for_each_page(crawled, site):
    def numbered(request):
        number = int(request.visit.query.partition("=")[2] or 1)
        button = f'<a href="#" onclick="go({number + 1}); return false">Next</a>' * (number < 3)
        script = "<script>go = (n) => { location.search = '?page=' + n }</script>"
        return Reply(f"<p>Item {number}</p>{button}{script}")

    job = follow(crawled, site.serve("/list", numbered))
    assert paths(job) == ["/list", "/list?page=2", "/list?page=3"]
    assert (items(job), job.is_complete) == ([1, 2, 3], True)


@browser
@pytest.mark.parametrize("limit", [{"max_pages": 2}, {"max_depth": 1}])
def test_each_turn_counts_as_a_page(crawled, site, limit):
    job = follow(crawled, listing(site, pages=99), **limit)
    assert (items(job), job.limits, job.is_complete) == ([1, 2, 3, 4], list(limit), False)


@browser
def test_an_endless_listing_keeps_what_was_read_within_the_budget(crawled, site, monkeypatch):
    monkeypatch.setattr(turning, "TIME_SHARE", 0.03)
    job = follow(crawled, listing(site, pages=10**6))
    (result,) = job.results()
    assert items(job) == list(range(1, len(items(job)) + 1))
    assert (result.status, job.limits) == ("truncated", ["listing_stopped"])
    assert "max_seconds=60" in result.warnings[-1].message


@browser
@pytest.mark.parametrize(
    ("fault", "read", "cause"),
    [({"method": "POST"}, [1, 2], "read_posts"), ({"fails_at": 3}, [1, 2, 3, 4], "status 500")],
)
def test_a_turn_that_would_write_or_that_fails_is_reported(crawled, site, fault, read, cause):
    job = follow(crawled, listing(site, **fault))
    assert (items(job), job.limits, site.writes) == (read, ["listing_stopped"], [])
    assert cause in next(job.results()).warnings[-1].message


@browser
def test_a_form_is_not_sent_by_its_next(crawled, site):
    start = site.serve("/list", '<p>Item 1</p><form method="post"><button>Next</button></form>')
    job = follow(crawled, start)
    assert (items(job), job.limits, site.writes) == ([1], ["listing_stopped"], [])


@browser
def test_a_later_crawl_turns_the_pages_again(crawled, site):
    first = follow(crawled, listing(site, pages=2))
    assert items(follow(crawled, listing(site), since=first.id)) == [1, 2, 3, 4, 5, 6]


def test_without_a_browser_a_button_is_reported(crawled, site):
    job = follow(crawled, listing(site), render="never")
    assert (job.limits, job.is_complete) == (["needs_browser"], False)


def test_a_next_that_states_its_url_needs_no_browser(crawled, site):
    site.serve("/list/page/2", "<p>Item 2</p>")
    button = """<button onclick="location.href='/list/page/2'">Next</button>"""
    job = follow(crawled, site.serve("/list", f"<p>Item 1</p>{button}"), render="never")
    assert (items(job), job.is_complete) == ([1, 2], True)


def test_a_url_in_an_onclick_is_followed_unless_it_acts(crawled, site):
    serve(site, {"/a": []})
    controls = """<p onclick="location.href='/a'">A note</p>
        <button onclick="if (confirm('Sure?')) location.href='/b'">Go</button>
        <button onclick="location.href='/c'">Delete</button>"""
    job = crawled(site.serve("/", controls), render="never")
    assert (asked(site), skipped(job)) == (["/", "/a"], {"/b": "acts", "/c": "acts"})


def test_rows_whose_urls_cannot_be_read_are_reported(crawled, site):
    rows = "".join(f'<tr onclick="openNote({n})"><td>Note {n}' for n in (1, 2))
    job = crawled(site.serve("/", f"<table>{rows}</table>"), render="never")
    assert (job.limits, job.is_complete) == (["script_links"], False)


@pytest.mark.parametrize(
    ("way", "link"),
    [
        ("next", '<a rel="next" href="{}">Next</a>'),
        ("site", """<div onclick="location.href='{}'">Open</div>"""),
    ],
)
def test_a_next_page_or_scripted_link_that_is_too_long_is_reported(crawled, site, way, link):
    url = site.serve("/", "<p>Shop</p>" + link.format("/?after=" + "a" * 9_000))
    job = crawled(url, follow=way, render="never")
    assert (job.limits, job.is_complete) == (["too_long"], False)
