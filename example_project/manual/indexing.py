"""Crawl the manual, and keep its passages for the search page."""

from typing import Any

from django.db import transaction
from django_browser_ops import crawl
from django_browser_ops.models import Crawl

from manual.models import Passage

RUN = "manual"


def copy_manual(url: str) -> Crawl:
    return crawl(actor_id="demo", run_id=RUN, url=url, content="main")


def store_passages(*, crawl: Crawl, **kwargs: Any) -> None:
    """The signal comes at least once, so this must be safe to repeat."""
    if crawl.run_id != RUN or crawl.state != "finished":
        return
    passages = [
        Passage(
            title=" > ".join(chunk.headings) or result.data["title"] or chunk.url,
            text=chunk.text,
            link=chunk.url,
        )
        for result in crawl.results()
        if not result.error
        for chunk in result.chunks()
    ]
    with transaction.atomic():
        Passage.objects.all().delete()
        Passage.objects.bulk_create(passages)
