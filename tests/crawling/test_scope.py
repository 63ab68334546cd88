"""A start's scope holds the pages that its caller meant."""

import pytest

from django_browser_ops.crawling.page_urls import PageUrl
from django_browser_ops.crawling.scope import reason_to_skip, scope_once_read
from django_browser_ops.values.crawl_plan import CrawlPlan


def at(address):
    return PageUrl.of(f"https://{address}")


@pytest.mark.parametrize(
    ("start", "plan", "link", "reason"),
    [
        ("a.com/docs/", {}, "www.a.com/docs/x", None),
        ("www.a.com/docs/", {}, "a.com/docs/x", None),
        ("www.a.com/docs/", {}, "a.com/x", "outside_folder"),
        ("a.com/%d0%b4/", {}, "a.com/%D0%B4/x", None),
        ("a.com/д/", {}, "a.com/%d0%b4/x", None),
        ("a.com/", {"exclude": ("/%d0%b4/*",)}, "a.com/д/x", "excluded"),
        ("a.com/", {"exclude": ("*#/old/*",)}, "a.com/#/old/x", "excluded"),
        ("a.com/blog/", {"include": ("/post/*",)}, "a.com/post/x", None),
        ("a.com/blog/", {"include": ("/post/*",)}, "b.com/post/x", "other_site"),
        ("a.com/blog/", {"include": ("*.html",)}, "a.com/x.html", "outside_folder"),
        ("a.com/docs/", {"follow": "host"}, "a.com/x", None),
        ("a.com/docs/", {"follow": "host"}, "blog.a.com/x", "other_site"),
        ("www.a.com/docs/", {"follow": "domain"}, "blog.a.com/x", None),
        ("a.com/", {"follow": "domain"}, "nota.com/x", "other_site"),
        ("www.gov.uk/", {"follow": "domain"}, "york.gov.uk/", "other_site"),
        ("a.com/", {}, "a.com/_sources/x.rst.txt", "not_a_page"),
    ],
)
def test_which_links_are_in_scope(start, plan, link, reason):
    plan = CrawlPlan(**{"follow": "site"} | plan)
    scope = scope_once_read(at(start), at(start), [], plan)
    assert reason_to_skip(at(link), scope, plan) == reason


@pytest.mark.parametrize(
    ("start", "final", "link", "scope"),
    [
        ("/docs", "/docs", "/docs/a", "/docs/"),
        ("/docs", "/docs/intro", "/jobs", "/docs/"),
        ("/docs", "/docs/", "/jobs", "/docs/"),
        ("/docs/intro", "/docs/intro", "/docs/a", "/docs/"),
        ("/docs/intro", "/docs/intro", "/docs/intro/", "/docs/"),
        ("/docs/intro", "/docs/intro", "/docs/intro/a.png", "/docs/"),
        ("/index.php", "/index.php", "/index.php/a", "/"),
    ],
)
def test_a_start_with_no_last_slash_is_a_folder_if_it_has_pages(start, final, link, scope):
    start, final, link = (at(f"a.com{path}") for path in (start, final, link))
    assert scope_once_read(start, final, [link], CrawlPlan(follow="site")) == f"a.com{scope}"
