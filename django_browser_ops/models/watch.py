"""The tables of watches and of the changes that they found."""

import json
from typing import Any

from django.db import models
from django.utils import timezone

from django_browser_ops.chunks import Chunk
from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.crawl import Crawl, Job
from django_browser_ops.models.crawl_states import WatchState
from django_browser_ops.models.fields import DatabaseClockField
from django_browser_ops.values.joining import joined, value_of

KEPT_CHANGES = 200
FAILING_AFTER = 3
"""How many checks in a row must fail before ``watch_failing`` is sent."""


class Watch(Job):
    """A page that is read again and again. Change it only through the public calls.

    Attributes:
        id: A UUID.
        actor_id: Who asked. Each check is made of this actor's operations.
        run_id: The caller's name for the larger piece of work.
        idempotency_key: The caller's key for this watch, or ``None``.
        url: The page, or the first page of a listing.
        every: The seconds from the start of one check to the start of the next.
        key: The property that identifies a list's items, or empty.
        state: ``active`` or ``cancelled``.
        due_at: When the next check starts. ``None`` during a check, and once it is cancelled.
        running_check: The id of the crawl that is its present check, or ``None``.
        last_good_check: The last check that did not fail, or ``None``. It is never pruned.
        checked_at: When the last check ended, or ``None``.
        cancelled_at: When it was cancelled, or ``None``.
        baseline_json: The stored form of ``value``. That of a site is in ``last_good_check``.
        failures: How many checks in a row have failed.
        failure: Why the last check failed, or empty.
        is_failure_unannounced: Whether ``watch_failing`` is yet to be sent.
        unconfirmed: A digest of what the last check read from a page that was still loading.
        created_at: When it was asked for.
        changes: The related manager of its changes, oldest first.
        checks: The related manager of its last few checks, each a ``Crawl``.
    """

    every = models.FloatField()
    key = models.TextField(blank=True)
    state = models.CharField(max_length=16, choices=WatchState, default=WatchState.ACTIVE)
    due_at = DatabaseClockField("next check", null=True)
    running_check = models.UUIDField(null=True)
    last_good_check = models.ForeignKey(Crawl, models.SET_NULL, null=True, related_name="+")
    checked_at = models.DateTimeField("last check", null=True)
    cancelled_at = models.DateTimeField("cancelled", null=True)
    baseline_json = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0)
    failure = models.TextField(blank=True)
    is_failure_unannounced = models.BooleanField(default=False)
    unconfirmed = models.CharField(max_length=64, blank=True)

    class Meta(Job.Meta):
        verbose_name_plural = "watches"
        permissions = [("cancel_watch", "Can cancel watch")]
        constraints = [
            models.UniqueConstraint(
                fields=["idempotency_key", "actor_id"], name="browser_ops_one_watch_per_key"
            ),
        ]
        indexes = [
            models.Index(fields=["due_at"], name="browser_ops_watch_due"),
            models.Index(fields=["running_check"], name="browser_ops_watch_running"),
            models.Index(fields=["created_at"], name="browser_ops_watch_created"),
        ]

    def __str__(self) -> str:
        return f"watch {self.id}"

    @property
    def value(self) -> Any:
        """The markdown or data of the last good check, or ``None`` before the first."""
        if self.baseline_json or self.last_good_check is None:
            return json.loads(self.baseline_json or "null")
        is_markdown = self.request.kind == "inspect"
        read = self.last_good_check.standing_results()
        return joined([value_of(result, is_markdown) for result in read], is_markdown)

    @property
    def is_of_a_site(self) -> bool:
        """Whether it follows a site's links, and so finds a change for each page that differs."""
        return self.plan.follows_links

    @property
    def is_failing(self) -> bool:
        """Whether its last three checks, or more, have failed."""
        return self.failures >= FAILING_AFTER

    def search(self, query: str, limit: int = 10) -> list[Chunk]:
        """Return the passages of its last good check that answer a question best, the best first.

        Args:
            query: A question, or a few words.
            limit: The most passages to return.
        """
        from django_browser_ops.search import search_watch

        return search_watch(self, query, limit)


class Change(PrimaryModel):
    """A difference between two checks of a watch.

    Attributes:
        watch: The watch that found it.
        kind: ``changed``, or for a page of a site also ``added`` or ``removed``.
        url: The page.
        created_at: When it was found.
        is_announced: Whether ``watch_changed`` has been sent.
    """

    watch = models.ForeignKey(Watch, models.CASCADE, related_name="changes")
    kind = models.CharField(max_length=8, default="changed")
    url = models.TextField("URL", blank=True)
    created_at = models.DateTimeField("found", default=timezone.now)
    before_json = models.TextField()
    after_json = models.TextField()
    diff_json = models.TextField()
    is_announced = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        ordering = ["id"]

    def __str__(self) -> str:
        return f"change {self.pk}"

    @property
    def before(self) -> Any:
        """The markdown or data before the change."""
        return json.loads(self.before_json)

    @property
    def after(self) -> Any:
        """The markdown or data after the change."""
        return json.loads(self.after_json)

    @property
    def diff(self) -> Any:
        """A unified diff of markdown. For data, a list of ``pointer``, ``before`` and ``after``."""
        return json.loads(self.diff_json)
