"""Which pages a site can be asked about, in place of reading them again."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django_browser_ops.crawling.page_records import Record
from django_browser_ops.models import CrawlPage, EarlierPage
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result_warnings import WarningCode
from django_browser_ops.values.validators import MAX_VALIDATORS, Validator

KIND = "revalidate"
"""The kind of the operation that asks."""

_MAY_PASS = (WarningCode.NOT_SETTLED, WarningCode.BOT_CHALLENGE, WarningCode.CAPTURE_INCOMPLETE)


class EarlierVersion(NamedTuple):
    """What an operation needs to ask whether a page is as it was."""

    record: Record
    context_digest: str


def earlier_versions(pages: Sequence[CrawlPage]) -> dict[tuple[UUID, str], EarlierVersion]:
    """Return the earlier versions of pages, by crawl and key."""
    rows = EarlierPage.objects.filter(
        crawl__in={page.crawl_id for page in pages}, key__in={page.key for page in pages}
    )
    columns = ("crawl_id", "key", "record", "operation__context_digest")
    return {(crawl, key): EarlierVersion(*rest) for crawl, key, *rest in rows.values_list(*columns)}


def worth_keeping(validators: Sequence[Validator], operation: LeasedOperation) -> list[Validator]:
    """Return the validators of a page, or none if their answers would not vouch for its result."""
    # Only reading a page shows whether a login's session still holds.
    if operation.request.login or len(validators) > MAX_VALIDATORS:
        return []
    if any(warning.code in _MAY_PASS for warning in operation.warnings):
        return []
    text = "\n".join(f"{each.url}\n{each.final_url}\n{each.value}" for each in validators)
    return list(validators) if operation.redactor.text(text) == text else []
