"""A crawl with ``since`` reads only what has changed, and says exactly what that is."""

from dataclasses import replace
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.core.management import call_command
from django.db import connection

from django_browser_ops import adelete_crawl, cancel_crawl, crawl, delete_crawl
from django_browser_ops.api.inline_crawls import InlineCrawl
from django_browser_ops.api.maintenance import prune
from django_browser_ops.crawling.page_records import values_of
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.models import Crawl, EarlierPage, Operation
from django_browser_ops.signals import operation_finished
from tests.crawling.pages import OWNER, asked, heard, page, paths, skipped
from tests.crawling.versions import VersionedSite, changes
from tests.support.portal import Portal, credentials, login_at

MANUAL = {"/": ["/a", "/hub", "/photo.png"], "/a": [], "/hub": ["/b"], "/b": ["/c"], "/c": []}


@pytest.fixture
def manual(site):
    (manual := VersionedSite(site)).link(MANUAL)
    return manual


@pytest.fixture
def start(transactional_db, loopback, site):
    usual = OWNER | {"url": site.url(), "render": "never", "delay": 0, "retries": 0}
    return lambda **arguments: crawl(**usual | arguments)


@pytest.fixture
def read(start):
    def read(since=None, **arguments):
        InlineCrawl(job := start(since=since and since.pk, **arguments)).perform()
        return job

    return read


@pytest.mark.parametrize(
    "validator", [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_unchanged_pages_keep_their_results_and_send_no_body(read, site, validator):
    (manual := VersionedSite(site, *validator)).link(MANUAL | {"/a": ["/old"]})
    site.serve("/old", status=301, headers={"Location": "/new"})
    manual.link({"/new": []})
    first = read()
    assert set(changes(first).values()) == {"added"}
    manual.sent.clear()
    third = read(second := read(first))
    assert manual.sent == []
    for job in (second, third):
        assert list(job.results_by_url()) == list(first.results_by_url())
        assert (changes(job), skipped(job)) == ({}, {"/photo.png": "not_a_page"})
    assert not EarlierPage.objects.exists()


@pytest.mark.parametrize("header", ["ETag", None])
def test_an_edit_an_addition_and_removals_are_exactly_the_changes(read, site, header):
    (manual := VersionedSite(site, header)).link(MANUAL)
    first = read()
    manual.link({"/b": ["/d"], "/d": []})
    site.serve("/a", status=410)
    second = read(first)
    assert changes(second) == {"/d": "added", "/b": "changed", "/a": "removed", "/c": "removed"}
    assert [bool(each.result) for each in second.changes()] == [True, True, False, False]
    assert changes(read(second)) == {}


def test_a_failed_page_and_those_behind_it_wait_for_the_next_crawl(read, site, manual):
    first = read()
    site.serve("/hub", status=500)
    manual.link({"/": ["/hub"]})
    third = read(second := read(first))
    assert (changes(second), changes(third)) == ({"/": "changed", "/a": "removed"}, {})
    delete_crawl(first.pk, actor_id="user:1")
    manual.link({"/hub": ["/b"], "/b": []})
    assert changes(read(third)) == {"/b": "changed", "/c": "removed"}


def test_a_new_page_that_fails_may_hide_any_link(read, site, manual):
    first = read()
    manual.link({"/": ["/a", "/contents"]})
    site.serve("/contents", status=502)
    assert changes(read(first)) == {"/": "changed"}


def test_a_limit_or_robots_txt_removes_nothing(read, site, manual):
    first = read()
    assert changes(read(first, max_pages=2)) == {}
    site.serve("/robots.txt", "User-agent: *\nDisallow: /hub", content_type="text/plain")
    assert changes(read(first)) == {}


def test_a_page_that_is_found_under_another_of_its_urls_is_the_same(read, site, manual):
    site.serve("/moved", status=301, headers={"Location": "/c"})
    first = read()
    manual.link({"/b": ["/moved"]})
    assert changes(read(first)) == {"/b": "changed"}


def test_a_copy_of_a_page_is_not_sent_again(read, manual):
    for path in ("/", "/index.html"):
        manual.serve(path, page("/index.html", "/a", text="The contents of the manual."))
    first = read()
    manual.sent.clear()
    third = read(read(first))
    assert (manual.sent, changes(third), skipped(third)) == ([], {}, {"/index.html": "duplicate"})


def test_a_redirect_to_a_known_page_is_not_sent_again(read, site, manual):
    manual.link({"/c": ["/moved"]})
    site.serve("/moved", status=301, headers={"Location": "/a"})
    first = read()
    manual.sent.clear()
    with heard(operation_finished) as finished:
        second = read(first)
    assert (manual.sent, changes(second), finished) == ([], {}, [])


def test_another_context_reads_the_pages_itself(read, manual):
    first = read()
    Operation.objects.update(context_digest="another")
    manual.sent.clear()
    assert changes(read(first)) == {}
    assert sorted(manual.sent) == sorted(MANUAL)


def test_since_must_be_an_ended_crawl_of_the_same_actor_and_request(start, site):
    first = start()
    with pytest.raises(InvalidInput, match="still running"):
        start(since=first.pk)
    cancel_crawl(first.pk, actor_id="user:1")
    with pytest.raises(NotAuthorized, match="since: this actor has no crawl"):
        start(since=first.pk, actor_id="user:2")
    with pytest.raises(InvalidInput, match="differ: content, exclude"):
        start(since=first.pk, content="main", exclude="/a")
    with pytest.raises(InvalidInput, match="differ: urls"):
        start(since=first.pk, url=None, urls=[site.url(), site.url("/a")], follow="site")
    with pytest.raises(InvalidInput, match="since"):
        start(since="yesterday")
    keyed = start(since=str(first.pk), idempotency_key="night")
    assert start(since=first.pk, idempotency_key="night") == keyed
    with pytest.raises(NotAuthorized):
        start(idempotency_key="night")


def test_deleting_and_pruning_spare_the_results_that_a_newer_crawl_uses(read, start, manual):
    first = read()
    results = list(first.results())
    second = start(since=first.pk)
    with pytest.raises(NotAuthorized):
        delete_crawl(first.pk, actor_id="user:2")
    delete_crawl(first.pk, actor_id="user:1")
    InlineCrawl(second).perform()
    third = read(second)
    Crawl.objects.filter(pk=third.pk).update(finished_at=third.finished_at + timedelta(days=1))
    prune(timedelta())
    assert list(Crawl.objects.all()) == [third]
    assert list(third.results()) == results
    async_to_sync(adelete_crawl)(third.pk, actor_id="user:1")
    delete_crawl(start().pk, actor_id="user:1")
    assert Crawl.objects.count() == Operation.objects.count() == 0


def test_a_page_within_max_age_keeps_its_skips(read, manual):
    manual.serve("/a", page("/invoices/1/delete"))
    first = read()
    manual.sent.clear()
    assert skipped(read(max_age=60)) == skipped(first)
    assert (skipped(first)["/invoices/1/delete"], manual.sent) == ("acts", [])


@pytest.mark.browser
@pytest.mark.parametrize("render", ["browser", "auto"])
def test_a_drawn_page_is_unchanged_only_if_its_scripts_and_data_are(read, site, render):
    manual = VersionedSite(site)
    shell = '<div id="app"></div><script src="/app.js"></script>'
    script = """fetch("/absent.md").then(() => fetch(location.pathname + "text.md"))
        .then(answer => answer.text()).then(text => app.innerHTML = text)"""
    manual.serve("/app.js", script, content_type="text/javascript")
    for path, text in {"/": page("/a/", "/b/"), "/a/": page(), "/b/": page()}.items():
        manual.serve(path, shell)
        manual.serve(f"{path}text.md", text)
    first = read(render=render)
    manual.sent.clear()
    site.visits.clear()
    second = read(first, render=render)
    assert (manual.sent, changes(second), site.hits("/app.js")) == ([], {}, 1)
    manual.serve("/a/text.md", page(text="Other words."))
    assert changes(read(second, render=render)) == {"/a/": "changed"}
    assert "/b/" not in manual.sent


@pytest.mark.browser
def test_pages_within_max_age_obey_the_present_crawlable(crawled, site, use_context):
    portal = Portal(site)
    for path, links in {"/": ["/notes/a", "/bills/b"], "/notes/a": [], "/bills/b": []}.items():
        portal.page(path, page(*links, text=f"At {path}"))

    def read(*crawlable):
        login = replace(login_at(portal.origin), crawlable=crawlable)
        use_context(**credentials(portal.origin) | {"logins": {"portal": login}})
        job = crawled(portal.home, login="portal", max_age=600)
        return sorted(paths(job)), skipped(job)

    assert read("/notes/*") == (["/", "/notes/a"], {"/bills/b": "not_crawlable"})
    site.visits.clear()
    assert read("/notes/*", "/bills/*") == (["/", "/bills/b", "/notes/a"], {})
    assert read("/bills/*") == (["/", "/bills/b"], {"/notes/a": "not_crawlable"})
    assert asked(site) == ["/bills/b"]


def test_stored_links_are_compressed_whole(read, manual):
    job = read()
    before = {each.url: values_of(each.record).get("pages", []) for each in job.pages.all()}
    try:
        call_command("migrate", "django_browser_ops", "0018", verbosity=0)
        with connection.cursor() as cursor:
            cursor.execute("SELECT links FROM django_browser_ops_crawlpage WHERE is_start")
            assert cursor.fetchone()[0].split() == before[job.url] != []
    finally:
        call_command("migrate", verbosity=0)
    assert {each.url: values_of(each.record).get("pages", []) for each in job.pages.all()} == before
    assert changes(read(job)) == {}
