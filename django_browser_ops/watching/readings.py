"""What a check has read of a page: a value, that it is absent, or nothing."""

import hashlib
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from django_browser_ops.crawling.comparing import NO_CONTENT
from django_browser_ops.errors import ElementNotFound, SchemaMismatch
from django_browser_ops.models import Artifact, Crawl
from django_browser_ops.models.crawl_states import Skip
from django_browser_ops.values.crawl_plan import CrawlPlan
from django_browser_ops.values.joining import joined, value_of
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import Result
from django_browser_ops.values.result_warnings import WarningCode
from django_browser_ops.values.validators import GONE
from django_browser_ops.watching import redirects
from django_browser_ops.watching.confirming import PageMemory

_POINTS_INTO_AN_ITEM = re.compile(r"(?:^|[:;] )(?:/[^/ ]+)*/\d+/")


class CheckFailed(Exception):
    """A check says nothing about whether the page has changed."""


class Reading(NamedTuple):
    """The markdown or data of a page, or of all the pages of a listing.

    Attributes:
        value: What was read. If nothing is there, it is empty or ``None``.
        absence: Why nothing is there, or empty.
        is_gone: Whether any release would find it absent, however that reads a page.
        doubt: A reason to doubt that the value is whole, or empty.
        is_direct: Whether it was read at the URL that was asked for.
    """

    value: Any
    absence: str = ""
    is_gone: bool = False
    doubt: str = ""
    is_direct: bool = False


def reading_of(
    url: str, results: Sequence[Result], request: Request, memory: PageMemory
) -> Reading:
    """Return what a page and its next pages show. If any one failed, raise ``CheckFailed``."""
    if not results:
        raise CheckFailed("The page was not read.")
    first, is_markdown = results[0], request.kind == "inspect"
    nothing = "" if is_markdown else None
    if first.http_status in GONE:
        return Reading(nothing, f"The site answers {first.http_status}.", is_gone=True)
    _check_content(first)
    final, lack = first.final_url or url, _lack_in(first)
    is_direct = bool(request.steps) or redirects.is_same_page(url, final)
    was_direct = memory.was_direct  # If so, the URL is no short link.
    is_renamed = title_of(first) == memory.title and redirects.is_named_for(memory.title, final)
    is_elsewhere = not is_direct and (
        redirects.leads_up(url, final) or (was_direct and not is_renamed)
    )
    if is_elsewhere and (lack or not first.error):
        return Reading(nothing, f"The page redirects to {final}.", is_gone=was_direct)
    if _POINTS_INTO_AN_ITEM.search(lack):  # The list is there, and its other items may change.
        raise CheckFailed(f"{lack} If an item may lack this value, make it optional in the schema.")
    if lack:
        return Reading(nothing, lack, is_gone=is_markdown, is_direct=is_direct)
    values = [checked_value(each, is_markdown=is_markdown) for each in results]
    if is_markdown:
        values += _files_of(results)
    warnings = (warning for each in results for warning in each.warnings)
    doubt = next((each.message for each in warnings if each.code == WarningCode.NOT_SETTLED), "")
    if not is_empty(value := joined(values, is_markdown)):
        return Reading(value, doubt=doubt, is_direct=is_direct)
    if is_markdown and not (request.is_narrowed or request.content == "main"):
        raise CheckFailed("The page showed nothing to compare.")
    absence = "The page has nothing of what is watched."
    return Reading("" if is_markdown else value, absence, doubt=doubt, is_direct=is_direct)


def title_of(result: Result) -> str:
    """Return a page's title, or the name in its data."""
    data = result.data if isinstance(result.data, dict) else {}
    return str(data.get("title") or data.get("name") or "")[:300]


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
    _check_content(result)
    if result.truncated and not may_be_cut:
        raise CheckFailed("The page was cut, so a change could be missed. Raise max_bytes.")
    return value_of(result, is_markdown)


def is_empty(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_empty, value.values() if isinstance(value, dict) else value))
    return value is None or (isinstance(value, str) and not value.strip())


def _check_content(result: Result) -> None:
    for warning in result.warnings:
        if warning.code in NO_CONTENT:
            raise CheckFailed(f"{warning.code}: {warning.message}")


def _lack_in(result: Result) -> str:
    """Return an error's message if the page was read, and lacks what was asked of it."""
    if (error := result.error) is None:
        return ""
    # A step that finds no control has not reached the page that is watched.
    has_no_match = error.code == ElementNotFound.code and " only=" in error.message
    return error.message if has_no_match or error.code == SchemaMismatch.code else ""


def _files_of(results: Sequence[Result]) -> list[str]:
    """Return a line with the size and digest of each file that was downloaded."""
    lines = []
    ids = [each.operation_id for each in results]
    for artifact in Artifact.objects.filter(operation_id__in=ids, kind="download"):
        digest = hashlib.sha256()
        try:
            with artifact.file.open("rb") as file:
                for chunk in file.chunks():
                    digest.update(chunk)
        except OSError as error:
            raise CheckFailed(f"The file could not be read from the storage: {error}") from None
        lines.append(f"A file of {artifact.size:,} bytes, with the SHA-256 {digest.hexdigest()}.")
    return lines
