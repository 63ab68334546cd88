"""The decision whether a page is ready, without a browser."""

import pytest

from django_browser_ops.backends.playwright.page_activity import (
    DocumentState,
    PageActivity,
    PendingRequest,
)
from django_browser_ops.backends.playwright.readiness import NotReady, conclude, why_not_ready

URL = "https://shop.example/file"
URLS = frozenset({URL})


def reason(*requests, now=0, arrived_scripts=frozenset(), has_wait_for=False, **document):
    activity = PageActivity(
        document=DocumentState(**document), requests=requests, arrived_scripts=arrived_scripts
    )
    return why_not_ready(activity, now=now, has_wait_for=has_wait_for)


def activity(*requests, **document):
    return PageActivity(document=DocumentState(**document), requests=requests)


def loading(kind, **facts):
    return PendingRequest(url=URL, kind=kind, started=0, **facts)


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({}, None),
        ({"blank": True}, None),
        ({"arrived": False, "parsing": True}, NotReady.RECEIVING_HTML),
        ({"parsing": True}, NotReady.PARSING),
        ({"busy": True}, NotReady.SCRIPTS_AT_WORK),
    ],
)
def test_a_document_is_ready_once_it_is_parsed_and_quiet(document, expected):
    assert reason(**document) == expected


@pytest.mark.parametrize(
    ("pending", "document"),
    [
        (loading("script"), {}),
        (loading("stylesheet", is_foreign=True), {}),
        (loading("script", is_foreign=True), {"blank": True}),
        (loading("script"), {"blank": True, "async_scripts": URLS}),
    ],
)
def test_a_file_that_the_page_needs_is_awaited_however_long_it_takes(pending, document):
    assert reason(pending, now=3600, **document) == NotReady.LOADING_FILES


@pytest.mark.parametrize(
    ("pending", "document"),
    [
        (loading("document"), {}),
        (loading("script", is_foreign=True), {}),
        (loading("script"), {"async_scripts": URLS}),
    ],
)
def test_a_frame_or_a_likely_tracker_is_awaited_for_a_second(pending, document):
    assert reason(pending, now=0.9, **document) == NotReady.LOADING_FILES
    assert reason(pending, now=1, **document) is None


def test_a_script_that_has_just_arrived_counts_until_it_has_run():
    assert reason(arrived_scripts=URLS) == NotReady.NEW_SCRIPT
    assert reason(arrived_scripts=URLS, scripts_run=URLS) is None


def test_a_matched_wait_for_ends_the_wait_for_scripts_but_not_for_styles():
    assert reason(loading("script"), arrived_scripts=URLS, has_wait_for=True) is None
    assert reason(loading("stylesheet"), has_wait_for=True) == NotReady.LOADING_FILES


def test_a_busy_page_is_whole_but_not_settled():
    outcome = conclude(activity(busy=True), NotReady.SCRIPTS_AT_WORK)
    assert (outcome.is_whole, outcome.settled) == (True, False)


@pytest.mark.parametrize("document", [{"arrived": False}, {"parsing": True}])
def test_a_page_is_not_whole_until_its_html_is_parsed(document):
    assert not conclude(activity(**document), reason(**document)).is_whole


def test_a_cut_matters_only_if_the_page_stays_blank():
    shown, blank = (conclude(activity(blank=each), None, cuts=1) for each in (False, True))
    assert (shown.is_whole, shown.settled) == (True, True)
    assert (blank.is_whole, blank.reason) == (False, NotReady.BLANK_AFTER_CUT)
