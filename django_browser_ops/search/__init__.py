"""Finds the passages of stored pages that answer a question."""

from django_browser_ops.chunks import Chunk
from django_browser_ops.models import Crawl, Watch
from django_browser_ops.search.words import best_passages

__all__ = ["search_crawl", "search_watch"]


def search_crawl(crawl: Crawl, query: str, limit: int) -> list[Chunk]:
    return best_passages((each for each in crawl.results() if not each.error), query)[:limit]


def search_watch(watch: Watch, query: str, limit: int) -> list[Chunk]:
    check = watch.checks.exclude(finished_at=None).order_by("created_at").last()
    return search_crawl(check, query, limit) if check else []
