"""The one value that a watch's check has read from its pages, or why it has none."""

from typing import Any, NamedTuple

from django_browser_ops.models import Crawl
from django_browser_ops.models.crawl_states import Skip
from django_browser_ops.values.crawl_plan import CrawlPlan
from django_browser_ops.values.result import Result
from django_browser_ops.values.result_warnings import WarningCode

_NO_CONTENT = (WarningCode.EMPTY_PAGE, WarningCode.BOT_CHALLENGE)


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
    # A max_pages below the default is the caller's choice of the first few pages.
    if Skip.MAX_PAGES in check.limits and check.plan.max_pages >= CrawlPlan().max_pages:
        raise CheckFailed(
            f"There are over {check.plan.max_pages:,} pages, so a change could be missed. "
            "Raise max_pages."
        )
    is_markdown = check.request.kind == "inspect"
    values, doubt = [], ""
    for result in check.results():
        values.append(_value_of(result, is_markdown))
        doubts = (each.message for each in result.warnings if each.code == WarningCode.NOT_SETTLED)
        doubt = next(doubts, doubt)
    if not values or _is_empty(value := _joined(values, is_markdown)):
        raise CheckFailed("The page showed nothing to compare.")
    return Reading(value, doubt)


def _value_of(result: Result, is_markdown: bool) -> Any:
    if result.error:
        raise CheckFailed(f"{result.error.code}: {result.error.message}")
    for warning in result.warnings:
        if warning.code in _NO_CONTENT:
            raise CheckFailed(f"{warning.code}: {warning.message}")
    if result.truncated:
        raise CheckFailed("The page was cut, so a change could be missed. Raise max_bytes.")
    return result.data.get("markdown", "") if is_markdown else result.data


def _joined(values: list[Any], is_markdown: bool) -> Any:
    """Return the pages of a listing as one. Of a value that is no list, the first page's counts."""
    if is_markdown:
        return "\n\n".join(values)
    values = [value for value in values if value is not None]
    if values and all(isinstance(value, list) for value in values):
        return [item for value in values for item in value]
    if values and all(isinstance(value, dict) for value in values):
        names = dict.fromkeys(name for value in values for name in value)
        return {name: _joined([value.get(name) for value in values], False) for name in names}
    return values[0] if values else None


def _is_empty(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_empty, value.values() if isinstance(value, dict) else value))
    return value is None or value == ""
