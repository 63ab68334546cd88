"""Why a crawl's URLs failed or were skipped, grouped for its page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _

from django_browser_ops.admin.explanations import advice_for
from django_browser_ops.models import Crawl, CrawlPage
from django_browser_ops.models.crawl_states import FAILED, PageState, Skip
from django_browser_ops.models.stored_result import decompress
from django_browser_ops.values.result import Result

EXAMPLES = 5
MAX_TOLD_APART = 2_000
"""How many failures of one code are opened. Only the compressed result has the HTTP status."""

_UNOPENED = _(
    "Further failures with this code. The list and its download give the message of each."
)

Example = tuple[CrawlPage, Result | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    """The URLs that failed, or were skipped, for one reason.

    Attributes:
        reason: The error's code, or a value of ``Skip``.
        http_status: The status that they all got, if any.
        count: How many they are.
        explanation: What it means, or what to do.
        examples: The first few pages, each with its result.
    """

    reason: str
    http_status: int | None = None
    count: int
    explanation: object
    examples: list[Example]

    @property
    def query(self) -> str:
        """The query string that selects them in the list of the crawl's URLs."""
        status = {"http_status": self.http_status} if self.http_status else {}
        return urlencode({"reason": self.reason} | status)


def with_results(pages: QuerySet[Any]) -> QuerySet[Any]:
    """Have each page loaded with what ``result_of`` needs."""
    stored = F("operation__stored_result__compressed")
    loaded: QuerySet[Any] = pages.defer("record").annotate(compressed=stored)
    return loaded


def result_of(page: Any) -> Result | None:
    """Return a page's last result. One that waits to be tried again has that of its failure."""
    return decompress(page.compressed) if page.compressed else None


def examples_of(pages: QuerySet[Any], most: int = EXAMPLES) -> list[Example]:
    return [(page, result_of(page)) for page in with_results(pages)[:most]]


def opened_failures(job: Crawl) -> Iterator[tuple[str, int, list[Example]]]:
    """Yield each error code with its count, and its first ``MAX_TOLD_APART`` pages."""
    for code, count in job.count_reasons(*FAILED).items():
        yield code, count, examples_of(job.pages_in(*FAILED).filter(reason=code), MAX_TOLD_APART)


def failures_of(job: Crawl) -> list[Cause]:
    """Return the failures by code, HTTP status and advice, the most frequent first."""
    causes = []
    for code, count, opened in opened_failures(job):
        groups: dict[tuple[int | None, str], list[Example]] = defaultdict(list)
        for page, result in opened:
            status = result.http_status if result else None
            message = result.error.message if result and result.error else ""
            groups[status, advice_for(code, status, message=message)].append((page, result))
        causes += [
            Cause(
                reason=code,
                http_status=status,
                count=len(group),
                explanation=advice,
                examples=group[:EXAMPLES],
            )
            for (status, advice), group in groups.items()
        ]
        if (rest := count - len(opened)) > 0:
            causes.append(Cause(reason=code, count=rest, explanation=_UNOPENED, examples=[]))
    return sorted(causes, key=lambda cause: -cause.count)


def skips_of(job: Crawl) -> list[Cause]:
    pages = job.pages_in(PageState.SKIPPED).defer("record")
    return [
        Cause(
            reason=reason,
            count=count,
            explanation=dict(Skip.choices).get(reason, ""),
            examples=[(page, None) for page in pages.filter(reason=reason)[:EXAMPLES]],
        )
        for reason, count in job.count_reasons(PageState.SKIPPED).items()
    ]
