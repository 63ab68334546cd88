"""Finds the passages of stored pages that answer a question."""

from django_browser_ops.search.searching import search_crawl, search_watch

__all__ = ["search_crawl", "search_watch"]
