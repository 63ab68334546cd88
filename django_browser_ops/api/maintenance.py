"""What an operator does to keep the app running: recover, confirm a closure, delete what is old."""

from datetime import timedelta
from typing import TYPE_CHECKING

from django.utils import timezone

from django_browser_ops.crawling import retention as crawl_retention
from django_browser_ops.crawling import scheduling, watching, wrapping_up
from django_browser_ops.db.clock import database_now
from django_browser_ops.lifecycle import closure, retention
from django_browser_ops.models import Operation
from django_browser_ops.runner.dispatch import dispatch_lost, dispatch_on_commit

if TYPE_CHECKING:
    from django_browser_ops.runner.reaper import Reaped


def prune(older_than: timedelta) -> int:
    """Delete the crawls and operations that ended this long ago. Returns how many operations."""
    crawl_retention.prune(timezone.now() - older_than)
    return retention.prune(older_than)


def recover() -> "tuple[Reaped, int]":
    """Do once what a worker does beside its operations: recover, and start what is due.

    Returns what was reaped, and how many operations were queued again.
    """
    from django_browser_ops.runner.reaper import reap

    reaped = reap()
    scheduling.settle_lost_pages()
    wrapping_up.wrap_up_ended()
    for watch_id in watching.due_watches(database_now()):
        watching.start_check(watch_id)
    for crawl_id in scheduling.due_crawls():
        scheduling.advance(crawl_id)
    return reaped, dispatch_lost()


def confirm_closed(operation: Operation, *, cause: str) -> bool:
    """Free the slot of an unconfirmed session on a person's word. ``False`` if it was free."""
    if confirmed := closure.confirm_closed(operation.pk, cause):
        dispatch_on_commit(operation.actor_id)
    return confirmed
