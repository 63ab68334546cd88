"""The queue of deliveries: adding to it, claiming what is due, and recording each attempt.

A claim only puts ``due_at`` off. So if its holder dies, the delivery is due again.
"""

import json
import threading
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from django_browser_ops.conf import conf
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import database
from django_browser_ops.models import Crawl, Delivery, Operation, Watch
from django_browser_ops.models.delivery import DeliveryState, NoticeType
from django_browser_ops.runtime.worker_pool import own_pool
from django_browser_ops.values.notify import MAILTO, is_mail
from django_browser_ops.values.urls import parse_url

FIRST_PAUSE_SECONDS = 5
LONGEST_PAUSE_SECONDS = 3_600
RETRY_FOR = timedelta(days=1)
PRUNE_BATCH = 500

has_news = threading.Event()
"""Wakes this process's courier: a delivery was added, or an attempt has ended."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why an attempt failed.

    Attributes:
        message: The cause, for a person to read. It holds no more of a URL than its host and port.
        is_final: Whether trying again is of no use.
        retry_after: The seconds for which the receiver asked to be left alone.
    """

    message: str
    is_final: bool = False
    retry_after: int = 0


def add(notice_type: NoticeType, about: Operation | Crawl | Watch, data: dict[str, Any]) -> None:
    """Store a notice for each address in ``notify``, in the caller's transaction."""
    owner = {"actor_id": about.actor_id, "run_id": about.run_id}
    data = {f"{about._meta.model_name}_id": str(about.pk), **owner, "url": about.url} | data
    payload = {"type": notice_type, "timestamp": datetime.now(UTC).isoformat(), "data": data}
    shared = owner | {
        "pool": about.request.pool,
        "type": notice_type,
        "about_id": about.pk,
        "url": data["url"],
        "payload_json": json.dumps(payload, separators=(",", ":")),
        "due_at": database_now(),
    }
    Delivery.objects.bulk_create(
        Delivery(address=each, receiver=_receiver_of(each), **shared) for each in about.notify
    )
    transaction.on_commit(has_news.set, using=database())


@in_shared_thread("operations")
def has_pending() -> bool:
    """Return whether any delivery is yet to be sent. This is all that an idle worker asks."""
    return Delivery.objects.filter(due_at__isnull=False).exists()


@in_shared_thread("operations")
def claim(among: Q) -> Delivery | None:
    """Take the delivery that has been due for longest, for the time of a lease."""
    now = database_now()
    due = Delivery.objects.filter(among, due_at__lte=now, pool=own_pool().name)
    while delivery := due.order_by("due_at").first():
        row = due.filter(pk=delivery.pk, attempts=delivery.attempts)
        delivery.attempts += 1
        if row.update(due_at=_end_of_claim(now), attempts=delivery.attempts):
            return delivery
    return None


@in_shared_thread("operations")
def renew(claimed: Collection[Delivery]) -> None:
    rows = Q(*map(_as_claimed, claimed), _connector=Q.OR)
    Delivery.objects.filter(rows).update(due_at=_end_of_claim(database_now()))


@in_shared_thread("operations")
def record(delivery: Delivery, failure: Failure | None) -> None:
    """Record how an attempt ended, unless a later one has begun."""
    ended = {"due_at": None, "finished_at": timezone.now()}
    row = Delivery.objects.filter(_as_claimed(delivery))
    if failure is None:
        row.update(state=DeliveryState.DELIVERED, error="", **ended)
        return
    now = database_now()
    give_up_at = delivery.give_up_at or now + RETRY_FOR
    failed = {"error": failure.message, "failures": delivery.failures + 1, "give_up_at": give_up_at}
    if failure.is_final or now >= give_up_at:
        row.update(state=DeliveryState.FAILED, **failed, **ended)
        return
    pause = min(FIRST_PAUSE_SECONDS * 2**delivery.failures, LONGEST_PAUSE_SECONDS)
    due_at = now + timedelta(seconds=max(pause, failure.retry_after))
    row.update(due_at=min(due_at, give_up_at), **failed)


def send_again(delivery_id: UUID) -> None:
    """Make a delivery due now under the same id, with a new day of retries."""
    anew = {"failures": 0, "give_up_at": None, "finished_at": None}
    row = Delivery.objects.filter(pk=delivery_id)
    row.update(state=DeliveryState.PENDING, due_at=database_now(), **anew)


def prune(cutoff: datetime) -> None:
    """Delete the deliveries that ended before a time. A pending one always stays."""
    old = Delivery.objects.filter(created_at__lt=cutoff, finished_at__lt=cutoff)
    while batch := list(old.values_list("pk", flat=True)[:PRUNE_BATCH]):
        old.filter(pk__in=batch).delete()


def _receiver_of(address: str) -> str:
    return MAILTO if is_mail(address) else parse_url(address).origin


def _as_claimed(delivery: Delivery) -> Q:
    return Q(pk=delivery.pk, attempts=delivery.attempts)


def _end_of_claim(now: datetime) -> datetime:
    return now + timedelta(seconds=conf.lease_seconds)
