"""What became of the earlier pages that a finished crawl has not read: moved, removed or hidden."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import Exists, OuterRef, Subquery

from django_browser_ops.crawling import page_records
from django_browser_ops.crawling.comparing import MAY_LACK_CONTENT
from django_browser_ops.crawling.copies import MOST_COMPARED
from django_browser_ops.crawling.frontier import Frontier
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.likeness import Likeness
from django_browser_ops.errors import SchemaMismatch
from django_browser_ops.models import EarlierPage
from django_browser_ops.models.crawl_states import (
    FAILED,
    READ,
    UNDECIDED,
    Comparison,
    Fate,
    Limit,
    PageState,
    Role,
    Skip,
)
from django_browser_ops.values.validators import GONE

_LEADS_ELSEWHERE = (Skip.DUPLICATE, Skip.OTHER_SITE, Skip.OUTSIDE_FOLDER)
_LOSE_NO_KNOWN_LINK = {
    Limit.BLANK_PAGE,
    Limit.MAX_SKIPPED,
    Skip.MAX_DEPTH,
    Skip.ENDLESS_PATH,
    Skip.REPEATED_PAGE,
    Skip.TOO_LONG,
}
"""Limits that leave on record each URL that they skip, or that skip no page."""


def find_removed(frontier: Frontier) -> None:
    """Decide each earlier page that is left. Those that cannot be judged pass to the next crawl."""
    if not frontier.crawl.since_id:
        return
    frontier.save()
    now = frontier.pages.filter(key=OuterRef("key"))
    left = frontier.crawl.earlier_pages.filter(fate__in=UNDECIDED).annotate(
        new_state=Subquery(now.values("state")), new_reason=Subquery(now.values("reason"))
    )
    unlinked, elsewhere, unread = [], [], []
    for page in left:
        if page.new_state is None:
            unlinked.append(page)
        elif page.new_state == PageState.ALIAS or page.new_reason in _LEADS_ELSEWHERE:
            elsewhere.append(page)
        elif page.new_reason != SchemaMismatch.code:  # Its links were followed all the same.
            unread.append(page)
    moved = _follow_moves(frontier, unlinked, [*unread, *elsewhere])
    if unlinked and _may_lack_any_link(frontier):
        unlinked = []
    elif unlinked:
        unlinked = _not_hidden(unlinked, by=[*unread, *_read_in_part(frontier)])
    for page in (*unlinked, *elsewhere):
        if page.state not in READ:
            frontier.earlier_pages.drop(page)
        elif page not in moved:
            frontier.earlier_pages.decide(page, Fate.REMOVED)


def _follow_moves(
    frontier: Frontier, unlinked: list[EarlierPage], linked: list[EarlierPage]
) -> set[EarlierPage]:
    """Match new pages with the earlier ones that they are under another URL, and return those.

    Which of a page's URLs gets its result depends on which of them answer, and in what order.
    """
    moved = set[EarlierPage]()
    by_url = {
        page_records.values_of(page.record).get("final_url", page.url): page
        for page in (*unlinked, *linked)
        if page.state in READ
    }
    if not by_url:
        return moved
    by_fingerprint: dict[str, list[tuple[Likeness, EarlierPage]]] = defaultdict(list)
    for each in linked:
        if each.state in READ and (known := page_records.likeness_in(each.record)):
            by_fingerprint[known.fingerprint].append((known, each))
    new = frontier.pages.filter(role=Role.PAGE, state__in=READ, comparison=Comparison.NEW)
    for page in new.only("crawl", "url", "record"):
        values = page_records.values_of(page.record)
        digest = values.get("digest", "")
        earlier = by_url.get(values.get("final_url", page.url))
        if not earlier and (likeness := page_records.likeness_in(page.record)):
            alike = by_fingerprint[likeness.fingerprint][:MOST_COMPARED]
            earlier = next(
                (each for known, each in alike if likeness.is_one_page_with(known)), None
            )
        if earlier and earlier not in moved:
            moved.add(earlier)
            frontier.update(page, comparison=frontier.earlier_pages.supersede(earlier, digest))
            if earlier.fate == Fate.CHANGED:  # The two versions are joined by their key.
                frontier.crawl.earlier_pages.filter(key=page.key).delete()
                frontier.crawl.earlier_pages.filter(pk=earlier.pk).update(key=page.key)
    return moved


def _may_lack_any_link(frontier: Frontier) -> bool:
    """Return whether something went unread of which nobody knows where it leads."""
    pages = frontier.pages
    if set(frontier.crawl.limits) - _LOSE_NO_KNOWN_LINK:
        return True
    if pages.filter(reason=Skip.ROBOTS_UNAVAILABLE).exists():
        return True
    is_known = Exists(frontier.crawl.earlier_pages.filter(key=OuterRef("key")))
    failed = pages.filter(state__in=FAILED).exclude(role=Role.ROBOTS).exclude(is_known)
    for page in failed.select_related("operation__stored_result").defer("record"):
        result = page.operation.result if page.operation else None
        if result is None or result.error is None or result.status == "unknown":
            return True
        if result.http_status not in GONE and (result.error.retryable or page.role != Role.PAGE):
            return True
    return False


def _read_in_part(frontier: Frontier) -> Iterator[EarlierPage]:
    """Yield the earlier version of each page that has changed, but may not have loaded whole."""
    warned = frontier.pages.filter(comparison=Comparison.CHANGED, operation__has_warnings=True)
    for page in warned.select_related("operation__stored_result").defer("record"):
        result = page.operation.result if page.operation else None
        if result and any(each.code in MAY_LACK_CONTENT for each in result.warnings):
            yield from frontier.crawl.earlier_pages.filter(key=page.key)


def _not_hidden(unlinked: list[EarlierPage], *, by: Iterable[EarlierPage]) -> list[EarlierPage]:
    """Return the pages to which no way led from those others, when they were last read."""
    left, behind = {page.key: page for page in unlinked}, list(by)
    while behind and left:
        links = page_records.restore(behind.pop().record, Leads()).pages
        behind += [left.pop(url.key()) for url in links if url.key() in left]
    return list(left.values())
