import asyncio
import json
import time
import uuid
from functools import partial
from typing import Any

from asgiref.sync import sync_to_async
from django.db import models, transaction
from django.db.models.functions import Now
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from django_browser_ops.lifecycle.probes import outcome_of
from django_browser_ops.lifecycle.states import Decision, State
from django_browser_ops.lifecycle.transactions import database, refuse_open_transaction, rows
from django_browser_ops.polling import pauses
from django_browser_ops.storage import artifact_storage, delete_files
from django_browser_ops.values.action import Action
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import Result
from django_browser_ops.values.target import Target

MAX_ID_LENGTH = 255


class Actor(models.Model):
    """The row that is locked while an actor's slots are counted.

    Operations have no foreign key to it, because inserting one would then wait for that lock.
    """

    actor_id = models.CharField(primary_key=True, max_length=MAX_ID_LENGTH)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.actor_id


class Presence(models.Model):
    """A worker's sign of life. It is only for people to read: leases decide everything."""

    name = models.CharField(primary_key=True, max_length=MAX_ID_LENGTH)
    concurrency = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class Operation(models.Model):
    """One request, its progress and its result. Only ``lifecycle`` writes to it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    actor_id = models.CharField("actor", max_length=MAX_ID_LENGTH)
    run_id = models.CharField("run", max_length=MAX_ID_LENGTH)
    # NULL rather than blank, so that operations without a key pass the unique constraint.
    idempotency_key = models.CharField(max_length=MAX_ID_LENGTH, null=True)  # noqa: DJ001
    rerun_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="reruns")

    kind = models.CharField(max_length=16)
    url = models.TextField("URL")
    # JSON is kept as text, because jsonb would reorder a schema's properties and respell numbers.
    request_json = models.TextField()
    request_digest = models.CharField(max_length=64)
    max_concurrent = models.PositiveIntegerField()

    state = models.CharField(max_length=16, choices=State, default=State.RESERVED)
    fence = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    lease_expires_at = models.DateTimeField(null=True)
    backend = models.TextField(blank=True)
    session_id = models.TextField(blank=True)
    cancel_requested = models.BooleanField(default=False)
    steps_dispatched = models.PositiveIntegerField(default=0)
    steps_done = models.PositiveIntegerField(default=0)
    reconcile_due_at = models.DateTimeField(null=True)
    reconcile_attempts = models.PositiveIntegerField(default=0)

    result_json = models.TextField(blank=True)
    outcome = models.CharField(max_length=16, blank=True)
    error_code = models.CharField(max_length=64, blank=True)
    refused_hosts = models.JSONField(default=list)
    model_calls = models.PositiveIntegerField(default=0)
    tokens = models.PositiveIntegerField(default=0)
    signal_due_at = models.DateTimeField(null=True)

    created_at = models.DateTimeField("created", default=timezone.now)
    started_at = models.DateTimeField("started", null=True)
    finished_at = models.DateTimeField("finished", null=True)
    seconds = models.FloatField(null=True, help_text="From the lease to the result.")

    class Meta:
        permissions = [
            ("cancel_operation", "Can cancel operation"),
            ("reconcile_operation", "Can reconcile operation"),
            ("rerun_operation", "Can run operation again"),
            ("confirm_closed_operation", "Can confirm that an operation's session is closed"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["actor_id", "idempotency_key"], name="browser_ops_one_per_key"
            ),
        ]
        indexes = [
            # Led by the state, so that no query of a worker passes over finished rows.
            models.Index(
                fields=["state", "actor_id", "created_at", "max_concurrent"],
                name="browser_ops_backlog",
            ),
            models.Index(fields=["signal_due_at"], name="browser_ops_signal_due"),
            models.Index(fields=["finished_at", "outcome", "seconds"], name="browser_ops_finished"),
            # For the admin's list and its filters.
            models.Index(fields=["created_at"], name="browser_ops_created"),
            models.Index(fields=["state", "created_at"], name="browser_ops_by_state"),
            models.Index(fields=["outcome", "created_at"], name="browser_ops_by_outcome"),
            models.Index(fields=["kind", "created_at"], name="browser_ops_by_kind"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def request(self) -> Request:
        return Request.from_dict(json.loads(self.request_json))

    @property
    def result(self) -> Result | None:
        return Result.from_dict(json.loads(self.result_json)) if self.result_json else None

    def wait(self, timeout: float | None = 120) -> Result:
        """Return the result, or raise ``TimeoutError`` if there is none in ``timeout`` seconds."""
        refuse_open_transaction("wait()")
        for pause in pauses(timeout):
            time.sleep(pause)
            if result := self._poll():
                return result
        raise self._timeout(timeout)

    async def await_result(self, timeout: float | None = 120) -> Result:
        await sync_to_async(refuse_open_transaction)("await_result()")
        for pause in pauses(timeout):
            await asyncio.sleep(pause)
            if result := await sync_to_async(self._poll)():
                return result
        raise await sync_to_async(self._timeout)(timeout)

    def _poll(self) -> Result | None:
        outcome = outcome_of(self.pk)
        if outcome is None:
            raise self.DoesNotExist(f"Operation {self.id} was rolled back or deleted.")
        if outcome:
            self.refresh_from_db(using=database())
        return self.result

    def _timeout(self, timeout: float | None) -> TimeoutError:
        self.refresh_from_db(using=database())
        hint = " Is `manage.py runbrowserworker` running?" if self.state == State.RESERVED else ""
        return TimeoutError(f"Operation {self.id} is still {self.state} after {timeout} s.{hint}")


class Event(models.Model):
    """One transition of an operation."""

    operation = models.ForeignKey(Operation, models.CASCADE, related_name="events")
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=16, choices=State)
    fence = models.PositiveIntegerField()
    cause = models.TextField()

    class Meta:
        default_permissions = ()
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.state}: {self.cause}"


class Artifact(models.Model):
    """A captured file: a screenshot, a PDF or a page's preview image."""

    operation = models.ForeignKey(Operation, models.CASCADE, related_name="artifacts")
    kind = models.CharField(max_length=16)
    file = models.FileField(storage=artifact_storage)
    content_type = models.CharField(max_length=64)
    size = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["operation", "kind"], name="browser_ops_one_per_kind"),
        ]
        default_permissions = ()
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path

    @property
    def is_picture(self) -> bool:
        return self.content_type.startswith("image/")

    @property
    def path(self) -> str:
        return f"{self.operation_id}/{self.kind}.{self.content_type.partition('/')[2]}"


class Approval(models.Model):
    """A proposal to act, and a person's decision. Its preview holds the request that it binds."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    actor_id = models.CharField("actor", max_length=MAX_ID_LENGTH)
    run_id = models.CharField("run", max_length=MAX_ID_LENGTH)
    url = models.TextField("URL")
    request_digest = models.CharField(max_length=64)
    preview = models.OneToOneField(Operation, models.CASCADE, related_name="proposal")
    operation = models.OneToOneField(Operation, models.SET_NULL, null=True, related_name="approval")

    state = models.CharField(max_length=16, choices=Decision, default=Decision.PENDING)
    # A name, not a key: users may be deleted, or live in another database.
    decided_by = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    decided_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField("proposed", default=timezone.now, db_index=True)
    expires_at = models.DateTimeField("expires")

    class Meta:
        default_permissions = ("view", "delete")
        permissions = [("review_approval", "Can approve, reject and revoke")]

    def __str__(self) -> str:
        return f"proposal {self.id}"

    @property
    def actions(self) -> tuple[Action, ...]:
        return self.preview.request.actions

    def has_expired(self) -> bool:
        """By the database's clock."""
        return not rows(Approval).filter(pk=self.pk, expires_at__gt=Now()).exists()

    @property
    def targets(self) -> list[Target]:
        """What the preview found for each action. Empty unless it has succeeded."""
        result = self.preview.result
        return [Target(**each) for each in result.data["targets"]] if result and result.data else []


class LearnedSelectors(models.Model):
    """Where a model found a schema's values on one site, so that it need not be asked again."""

    actor_id = models.CharField("actor", max_length=MAX_ID_LENGTH)
    key = models.CharField(max_length=64, help_text="A digest of origin, schema and instruction.")
    origin = models.TextField()
    rules_json = models.TextField()
    learned_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["actor_id", "key"], name="browser_ops_learned_once"),
        ]
        default_permissions = ()
        verbose_name_plural = "learned selectors"

    def __str__(self) -> str:
        return f"{self.origin} for {self.actor_id}"


@receiver(post_delete, sender=Operation)
def _delete_files(instance: Operation, using: str, **kwargs: Any) -> None:
    if instance.request.capture:
        transaction.on_commit(partial(delete_files, instance.pk), using=using)
