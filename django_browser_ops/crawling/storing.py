"""Committing the writes of many leases, each result together with what its crawl makes of it."""

from collections import defaultdict
from collections.abc import Mapping
from uuid import UUID

from django_browser_ops.crawling.feeding import feed
from django_browser_ops.crawling.frontier import Verdict, known_keys, open_frontier
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.scheduling import prompt_on_commit
from django_browser_ops.crawling.settling import settle
from django_browser_ops.db.transactions import short_transaction, write_first
from django_browser_ops.lifecycle import writes
from django_browser_ops.lifecycle.writes import Write
from django_browser_ops.models import Crawl, CrawlPage
from django_browser_ops.models.crawl_states import CrawlState, PageState

Batch = Mapping[Write, Leads | None]
"""Writes, each with what its operation found if that is a crawl's."""


def commit(batch: Batch) -> dict[Write, bool]:
    """Commit a batch, and return whether each lease held. Try again with those left out."""
    by_crawl: dict[UUID, dict[Write, Leads]] = defaultdict(dict)
    others = []
    for write, leads in batch.items():
        if leads and write.result and write.operation.crawl_id:
            by_crawl[write.operation.crawl_id][write] = leads
        else:
            others.append(write)
    # Most links are known, and are found to be so before anything is locked.
    known = {pk: known_keys(pk, _keys_in(pages)) for pk, pages in by_crawl.items()}
    with short_transaction():
        write_first()
        verdicts = writes.make(others) if others else {}
        for crawl_id, pages in by_crawl.items():
            verdicts |= _store_pages(crawl_id, pages, known[crawl_id])
    return verdicts


def _keys_in(pages: Mapping[Write, Leads]) -> set[str]:
    lists = (urls for leads in pages.values() for urls in (leads.pages, *leads.left_alone.values()))
    return {url.key() for url in {url for urls in lists for url in urls}}


def _store_pages(
    crawl_id: UUID, found: Mapping[Write, Leads], known: dict[str, Verdict]
) -> dict[Write, bool]:
    with open_frontier(crawl_id, skip_locked=True) as frontier:
        if frontier is None and Crawl.objects.filter(pk=crawl_id).exists():
            return {}
        verdicts = writes.make(list(found))
        if frontier is None or frontier.crawl.state != CrawlState.RUNNING:
            return verdicts
        frontier.known |= known
        likenesses = (leads.likeness for leads in found.values())
        frontier.read_pages.load(each.fingerprint for each in likenesses if each)
        made = {write.operation.pk: write for write in found if verdicts.get(write)}
        # The state is compared here, so that no planner prefers its index to the operation's.
        for page in frontier.with_sites(CrawlPage.objects.filter(operation__in=made)):
            if page.state == PageState.RUNNING and page.operation_id:
                write = made[page.operation_id]
                assert write.result
                settle(frontier, page, write.result, found[write])
        feed(frontier)
        prompt_on_commit(frontier.crawl)
    return verdicts
