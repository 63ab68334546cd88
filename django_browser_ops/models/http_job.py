"""The table of what a client of the HTTP API asked of a crawl, beyond ``crawl``'s arguments."""

from django.db import models

from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.crawl import Crawl


class HttpJob(PrimaryModel):
    """How a crawl that was started over HTTP reports its pages.

    Attributes:
        crawl: The crawl. Its ``notify`` holds the webhook's URL.
        is_batch: Whether it was started as a batch scrape.
        formats: The names of the formats that each document has.
        api_url: The address of ``/v2/`` as the client reached it, for links in webhooks.
        events: The names of the events that the webhook gets.
        metadata_json: What each event repeats to the webhook.
    """

    crawl = models.OneToOneField(Crawl, models.CASCADE, primary_key=True, related_name="http_job")
    is_batch = models.BooleanField(default=False)
    formats = models.JSONField(default=list)
    api_url = models.TextField()
    events = models.JSONField(default=list)
    metadata_json = models.TextField(default="{}")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"HTTP job {self.pk}"
