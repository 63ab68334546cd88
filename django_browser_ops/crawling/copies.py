"""Which of the URLs that show one page gives the crawl its result."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from django_browser_ops.crawling import page_records
from django_browser_ops.crawling.likeness import Likeness
from django_browser_ops.models import Crawl, CrawlPage
from django_browser_ops.models.crawl_states import FINAL, Comparison

MOST_COMPARED = 20
"""How many pages with one fingerprint a further one is compared with."""

Claim = tuple[bool, int, bool, int, str]

_BY_SENIORITY: tuple[str, ...] = (Comparison.SAME, Comparison.CHANGED, Comparison.NEW)


class Kinship(Enum):
    """How a page is related to one that was read before it."""

    NONE = auto()
    LOOKALIKE = auto()
    """They differ only in the queries of their links."""
    COPY = auto()


class ReadPage(NamedTuple):
    """A page that has a result, and what it is compared by."""

    page: CrawlPage
    likeness: Likeness

    def claim(self, comparison: str) -> Claim:
        """Return its rank among the URLs of one page. The lowest keeps the result.

        Pages answer in any order, and the choice must be the same in every crawl.
        """
        page, seniority = self.page, _BY_SENIORITY.index(comparison)
        is_canonical = page.key == self.likeness.canonical_key
        return (not page.is_start, seniority, not is_canonical, len(page.url), page.url)

    @property
    def settled_claim(self) -> Claim:
        return self.claim(self.page.comparison)


class ReadPages:
    """The pages of a locked crawl that have a result, by their fingerprints."""

    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._unloaded: set[str] = set()
        self._pages: dict[str, list[ReadPage]] = {}

    def load(self, fingerprints: Iterable[str]) -> None:
        """Find out at once which of many fingerprints the crawl has. Mostly it has none."""
        if new := set(filter(None, fingerprints)) - self._pages.keys():
            # The state is not compared here, so that no planner prefers its index.
            found = self._crawl.pages.filter(fingerprint__in=new).order_by()
            self._unloaded.update(found.values_list("fingerprint", flat=True).distinct())
            self._pages |= {each: [] for each in new}

    def kin_of(self, likeness: Likeness) -> tuple[Kinship, ReadPage | None]:
        """Return a page's closest kinship, and the page of which it is a copy."""
        others = self._like(likeness)
        if copied := [each for each in others if likeness.is_one_page_with(each.likeness)]:
            return Kinship.COPY, min(copied, key=lambda each: each.settled_claim)
        is_lookalike = any(likeness.whole == each.likeness.whole for each in others)
        return Kinship.LOOKALIKE if is_lookalike else Kinship.NONE, None

    def add(self, read: ReadPage) -> None:
        if len(self._like(read.likeness)) < MOST_COMPARED:
            self._pages[read.likeness.fingerprint].append(read)

    def _like(self, likeness: Likeness) -> list[ReadPage]:
        """Return the first pages that have the same fingerprint."""
        self.load([fingerprint := likeness.fingerprint])
        pages = self._pages[fingerprint]
        if fingerprint in self._unloaded:
            self._unloaded.remove(fingerprint)
            for page in self._crawl.pages.filter(fingerprint=fingerprint)[:MOST_COMPARED]:
                if stored := page_records.likeness_in(page.record):
                    pages.append(ReadPage(page, stored))
        return [each for each in pages if each.page.state in FINAL]
