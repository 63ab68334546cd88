"""Redirects, copies and pages that did not load give no false change, and hide no true one."""

from unittest import mock

import pytest

from django_browser_ops.models import Operation
from tests.crawling.pages import CHALLENGE, page
from tests.crawling.versions import VersionedSite, changes

LONG = "The workshop keeps these notes so that a new member can find the way. " * 4


@pytest.fixture
def manual(site):
    return VersionedSite(site)


@pytest.fixture
def read(crawled, site):
    return lambda since=None, **arguments: crawled(
        site.url(), since=since and since.pk, **{"render": "never", "retries": 0} | arguments
    )


@pytest.mark.parametrize("links", [["/old", "/kept"], ["/old"]])
def test_a_page_that_now_redirects_to_another_is_the_one_removed(read, site, manual, links):
    manual.link({"/": ["/hub"], "/hub": ["/old", "/kept"], "/old": [], "/kept": []})
    first = read()
    manual.link({"/hub": links})
    site.serve("/old", status=301, headers={"Location": "/kept"})
    found = changes(second := read(first))
    found.pop("/hub", None)
    assert (found, changes(read(second))) == ({"/old": "removed"}, {})


@pytest.mark.parametrize("links", [["/a", "/longer"], ["/longer", "/a"]])
@pytest.mark.parametrize("copy", ["/a", "/longer"])
def test_a_page_that_becomes_a_copy_is_the_one_removed(read, manual, links, copy):
    manual.link({"/": links, copy: []})
    (original,) = {*links} - {copy}
    manual.serve(original, page(text=LONG))
    first = read()
    manual.serve(copy, page(text=LONG))
    second = read(first)
    assert (changes(second), changes(read(second))) == ({copy: "removed"}, {})


def test_two_pages_that_become_one_are_both_reported(read, manual):
    manual.link({"/": ["/longer", "/a"], "/longer": [], "/a": []})
    first = read()
    for path in ("/longer", "/a"):
        manual.serve(path, page(text=LONG))
    assert changes(read(first)) == {"/a": "changed", "/longer": "removed"}


def test_a_copy_that_stands_in_for_a_failed_page_is_no_change(read, site, manual):
    manual.link({"/": ["/a/", "/a/index.html"]})
    for path in ("/a/", "/a/index.html"):
        manual.serve(path, page(text=LONG))
    first = read()
    site.serve("/a/", status=500)
    second = read(first)
    manual.serve("/a/", page(text=LONG))
    assert (changes(second), changes(read(second))) == ({}, {})


def test_a_challenge_in_place_of_a_page_is_no_change_and_not_complete(read, site, manual):
    manual.link(pages := {"/": ["/a"], "/a": ["/b"], "/b": []})
    first = read()
    site.serve("/a", CHALLENGE)
    second = read(first)
    assert (changes(second), second.is_complete) == ({}, False)
    manual.link(pages)
    assert changes(read(second)) == {}


def test_a_page_that_leaves_the_sitemap_is_removed_unless_that_failed(read, site, manual):
    def list_pages(*paths):
        entries = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in paths)
        manual.serve("/sitemap.xml", f"<urlset>{entries}</urlset>", content_type="text/xml")

    manual.link({"/": [], "/a": [], "/b": [], "/c": []})
    list_pages("/a", "/b")
    first = read(sitemap=True)
    for status in (500, 404):
        site.serve("/sitemap.xml", status=status)
        assert changes(failed := read(first, sitemap=True)) == {}
    list_pages("/a", "/c")
    assert changes(read(failed, sitemap=True)) == {"/b": "removed", "/c": "added"}


def test_a_new_page_with_the_data_of_a_failed_one_is_added(read, site, manual):
    schema = {"properties": {"stock": {"type": "string", "x-selector": "b"}}}
    stocked = {path: f"<b>In stock</b>{page(text=path)}" for path in ("/a", "/b")}
    manual.serve("/", "<b>Shop</b>" + page("/a"))
    manual.serve("/a", stocked["/a"])
    first = read(schema=schema)
    manual.serve("/", "<b>Shop</b>" + page("/a", "/b"))
    manual.serve("/b", stocked["/b"])
    site.serve("/a", status=500)
    assert changes(read(first, schema=schema)) == {"/b": "added"}


def test_a_page_is_removed_if_it_is_found_to_be_a_copy_only_later(read, manual):
    manual.link({"/": ["/longer", "/a"]})
    for path in ("/longer", "/a"):
        manual.serve(path, page(text=LONG))
    with mock.patch("django_browser_ops.crawling.visit.likeness_of", return_value=None):
        first = read()
    Operation.objects.update(context_digest="another")
    assert changes(read(first)) == {"/longer": "removed"}


@pytest.mark.browser
def test_an_app_that_stays_blank_is_no_change_and_not_complete(read, site, manual):
    manual.link({"/": ["/app"], "/b": []})
    manual.serve("/app", '<div id="app"></div><script src="/app.js"></script>')
    site.serve("/app.js", f"app.innerHTML = `{page('/b')}`", content_type="text/javascript")
    first = read(render="auto")
    site.serve("/app.js", status=500)
    second = read(first, render="auto")
    assert first.is_complete
    assert (changes(second), second.limits, second.is_complete) == ({}, ["blank_page"], False)
