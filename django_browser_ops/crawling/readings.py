"""The one value that a watch's check has read from its pages, or why it has none."""

from typing import Any, NamedTuple

from django_browser_ops.crawling.comparing import NO_CONTENT
from django_browser_ops.models import Crawl, Watch
from django_browser_ops.models.crawl_states import Skip
from django_browser_ops.values.crawl_plan import CrawlPlan
from django_browser_ops.values.diffs import data_diff, markdown_diff
from django_browser_ops.values.joining import joined, value_of
from django_browser_ops.values.permalinks import without_permalinks
from django_browser_ops.values.result import Result
from django_browser_ops.values.result_warnings import WarningCode


class CheckFailed(Exception):
    """A check says nothing about whether the page has changed."""


class Reading(NamedTuple):
    """The markdown or data of all of a check's pages, and any reason to doubt that it is whole."""

    value: Any
    doubt: str


def reading_of(check: Crawl) -> Reading:
    """Return what a check read. If any one of its pages failed, raise ``CheckFailed``."""
    for _, reason in check.skipped():
        is_cut_short = reason == Skip.ACTS and check.plan.follow == "next"
        if is_cut_short or reason in (Skip.ROBOTS, Skip.ROBOTS_UNAVAILABLE, Skip.NOFOLLOW):
            raise CheckFailed(f"A page was skipped because {Skip(reason).label}.")
    check_size(check)
    is_markdown = check.request.kind == "inspect"
    values, doubt = [], ""
    for result in check.results():
        values.append(checked_value(result, is_markdown=is_markdown))
        doubts = (each.message for each in result.warnings if each.code == WarningCode.NOT_SETTLED)
        doubt = next(doubts, doubt)
    if not values or _is_empty(value := joined(values, is_markdown)):
        raise CheckFailed("The page showed nothing to compare.")
    return Reading(value, doubt)


def check_size(check: Crawl) -> None:
    # A max_pages below the default is the caller's choice of the first few pages.
    if Skip.MAX_PAGES in check.limits and check.plan.max_pages >= CrawlPlan().max_pages:
        raise CheckFailed(
            f"There are over {check.plan.max_pages:,} pages, so a change could be missed. "
            "Raise max_pages."
        )


def checked_value(result: Result, *, is_markdown: bool, may_be_cut: bool = False) -> Any:
    if result.error:
        raise CheckFailed(f"{result.error.code}: {result.error.message}")
    for warning in result.warnings:
        if warning.code in NO_CONTENT:
            raise CheckFailed(f"{warning.code}: {warning.message}")
    if result.truncated and not may_be_cut:
        raise CheckFailed("The page was cut, so a change could be missed. Raise max_bytes.")
    return value_of(result, is_markdown)


def diff_of(watch: Watch, before: Any, after: Any, *, name: str = "") -> Any:
    """Return the difference between two values of a watch. It is empty if that is no change."""
    before, after = without_permalinks(before), without_permalinks(after)
    if watch.request.kind == "inspect":
        return markdown_diff(before, after, name=name)
    return data_diff(before, after, key=watch.key or None)


def _is_empty(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_empty, value.values() if isinstance(value, dict) else value))
    return value is None or value == ""
