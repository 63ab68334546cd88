"""The table of what a crawl with ``since`` knows of the pages before it."""

from django.db import models

from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.crawl import Crawl
from django_browser_ops.models.crawl_states import Fate, PageState
from django_browser_ops.models.operation import Operation


class EarlierPage(PrimaryModel):
    """A page as it was last read. A crawl has its own copy, so it outlives the crawl before it.

    The row of an unchanged page is deleted. One whose fate stays open passes to the next crawl.

    Attributes:
        crawl: The crawl that compares with it.
        key: As for ``CrawlPage``, like ``url``, ``state``, ``operation`` and ``record``.
        fate: A value of ``Fate``.
    """

    crawl = models.ForeignKey(Crawl, models.CASCADE, related_name="earlier_pages", db_index=False)
    key = models.CharField(max_length=32)
    url = models.TextField("URL")
    state = models.CharField(max_length=16, choices=PageState)
    operation = models.ForeignKey(Operation, models.SET_NULL, null=True, related_name="+")
    record = models.BinaryField(null=True)
    fate = models.CharField(max_length=8, choices=Fate, default=Fate.OPEN)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["crawl", "key"], name="browser_ops_one_earlier_page")
        ]

    def __str__(self) -> str:
        return self.url
