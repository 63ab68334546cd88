"""By default a crawl reads what a visitor sees, changes nothing, and keeps no sign-in form."""

from dataclasses import replace

import pytest

from django_browser_ops import Action, crawl, watch
from django_browser_ops.api.inline_crawls import InlineCrawl
from django_browser_ops.errors import InvalidInput
from django_browser_ops.testing import check_watch
from tests.crawling.pages import OWNER, TEXT, asked, page, paths, skipped
from tests.support.portal import FORM, Portal, credentials, login_at

SESSION = {"cookies": [{"name": "sid", "value": "k7Qw93hTz", "domain": "127.0.0.1", "path": "/"}]}


@pytest.mark.browser
def test_pages_get_a_browser_and_files_do_not(transactional_db, loopback, site):
    sale = "<p id=p>Oak stool for $20</p><script>p.append(', now $15')</script>"
    start = site.serve("/", page("a.txt", "page.md") + sale)
    site.serve("/a.txt", "Plain words.", content_type=TEXT)
    site.serve("/page.md", sale)
    InlineCrawl(job := crawl(**OWNER, url=start, delay=0)).perform()
    read = [(each.rendered, "now" in each.data["markdown"]) for each in job.results()]
    assert read == [(True, True), (False, False), (True, True)]
    assert site.hits("/page.md") == 1


def test_no_link_that_acts_is_followed(crawled, site):
    links = page("/invoices/1/delete", "/go", "/sql-delete.html")
    start = site.serve("/", f"{links}<a href=/x data-method=post>Star</a>")
    site.serve("/go", status=302, headers={"Location": "/?add-to-cart=7"})
    site.serve("/sql-delete.html", page())
    site.serve("/sitemap.xml", site.url("/invoices/2/delete"), content_type=TEXT)
    job = crawled(start, sitemap=True)
    acting = ["/invoices/1/delete", "/invoices/2/delete", "/go", "/x"]
    assert skipped(job) == dict.fromkeys(acting, "acts")
    assert sorted(asked(site)) == ["/", "/go", "/sitemap.xml", "/sql-delete.html"]


def test_a_watch_does_not_take_part_of_a_listing_for_all(transactional_db, loopback, site):
    url = site.serve("/", "<p>Rows</p><a rel=next href=/2 data-method=post>Next</a>")
    check_watch(watched := watch(**OWNER, url=url, every=60, follow="next", render="never"))
    assert ("changes something" in watched.failure, site.hits("/2")) == (True, 0)


@pytest.mark.parametrize("plan", [{}, {"follow": None, "sitemap": True}])
def test_a_login_is_not_crawled_until_somebody_says_where(crawled, site, use_context, plan):
    use_context(**credentials(site.url("")))
    [result] = crawled(site.url(), login="portal", **plan).results()
    assert result.error.code == "NOT_AUTHORIZED"
    assert "crawlable" in result.error.message
    assert "include" in result.error.message
    assert not {"/", "/login"} & set(asked(site))


def test_crawlable_takes_globs():
    with pytest.raises(InvalidInput, match=r"login: crawlable .* must start with"):
        replace(login_at("https://site.test"), crawlable=["docs"])


@pytest.mark.browser
def test_a_login_is_crawled_only_where_the_host_allows(crawled, site, use_context):
    portal = Portal(site)
    login = replace(login_at(portal.origin), crawlable=["/notes/*"])
    use_context(**credentials(portal.origin) | {"logins": {"portal": login}})
    portal.page("/", page("/notes/a", "/notes/go", "/notes/1/pay", "/x"))
    portal.page("/notes/a", page())
    site.serve("/notes/go", status=302, headers={"Location": "/y"})
    job = crawled(portal.home, login="portal", include="*", render="browser")
    assert paths(job) == ["/", "/notes/a"]
    outside = dict.fromkeys(["/x", "/notes/go"], "not_crawlable")
    assert skipped(job) == outside | {"/notes/1/pay": "acts"}
    assert not {"/x", "/y", "/notes/1/pay"} & set(asked(site))
    portal.page("/list", "<a rel=next href=/list2>Next</a>")
    portal.page("/list2", page())
    assert paths(crawled(site.url("/list"), login="portal", follow="next")) == ["/list", "/list2"]


@pytest.mark.browser
def test_a_step_that_acts_needs_approval_in_a_session(browse, site, use_context):
    use_context(storage_state=SESSION)
    url = site.serve(
        "/",
        """<a id=link href=/x?id=1><b>Delete</b></a>
        <form action=/x><input id=field name=why><button>Cancel order</button></form>
        <button id=script onclick="location = '/orders/1/cancel'">Go</button>
        <form action=/found><input name=q><button id=search>Search</button></form>""",
    )
    site.serve("/found", page())
    steps = [
        Action("click", "#link b"),
        Action("press", "#field", ["Enter"]),
        Action("click", "#script"),
    ]
    assert [browse(url, steps=[step]).error.code for step in steps] == ["APPROVAL_REQUIRED"] * 3
    assert browse(url, steps=[Action("click", "#search")]).status == "ok"
    assert not {"/x", "/orders/1/cancel"} & set(asked(site))


@pytest.mark.parametrize("robots", ["", "Disallow: /login"])
def test_a_members_page_is_an_error_in_a_crawl(crawled, site, robots):
    site.serve("/robots.txt", f"User-agent: *\n{robots}", content_type=TEXT)
    start = site.serve("/docs/", page("a", "b", "c", "d"))
    for path in ("/docs/a", "/docs/b"):
        site.serve(path, status=302, headers={"Location": "/login"})
    site.serve("/docs/c", FORM)
    site.serve("/docs/d", FORM, status=401)
    site.serve("/login", FORM)
    codes = [each.error and each.error.code for each in crawled(start).results()]
    assert codes == [None, *["LOGIN_REQUIRED"] * 4]


def test_a_sign_in_form_is_no_baseline_unless_it_was_asked_for(browse, site):
    url = site.serve("/orders", status=302, headers={"Location": "/login"})
    assert browse(site.serve("/login", FORM), render="never").status == "ok"
    check_watch(watched := watch(**OWNER, url=url, every=60, render="never", delay=0))
    assert (watched.baseline_json, watched.failure[:14]) == ("", "LOGIN_REQUIRED")


@pytest.mark.browser
def test_a_step_may_ask_for_the_form_but_not_be_sent_there(browse, site):
    url = site.serve("/", "<a id=a href=/orders>Orders</a> <a id=b href=/orders>Sign in</a>")
    site.serve("/orders", FORM)
    assert browse(url, steps=[Action("click", "#a")]).error.code == "LOGIN_REQUIRED"
    assert browse(url, steps=[Action("click", "#b")]).status == "ok"
