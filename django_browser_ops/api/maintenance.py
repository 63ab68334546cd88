"""What an operator does to keep the app running: recover, confirm a closure, delete what is old."""

from typing import TYPE_CHECKING

from django_browser_ops.lifecycle import closure
from django_browser_ops.lifecycle.retention import prune
from django_browser_ops.models import Operation
from django_browser_ops.runner.dispatch import dispatch_lost, dispatch_on_commit

if TYPE_CHECKING:
    from django_browser_ops.runner.reaper import Reaped

__all__ = ["confirm_closed", "prune", "recover"]


def recover() -> "tuple[Reaped, int]":
    """Recover once from lost workers and messages. Returns what was reaped and how many queued."""
    from django_browser_ops.runner.reaper import reap

    return reap(), dispatch_lost()


def confirm_closed(operation: Operation, *, cause: str) -> bool:
    """Free the slot of an unconfirmed session on a person's word. ``False`` if it was free."""
    if confirmed := closure.confirm_closed(operation.pk, cause):
        dispatch_on_commit(operation.actor_id)
    return confirmed
