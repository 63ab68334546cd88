"""Cancelling a tool call by a notification, which may reach another web process than the call."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import unless_busy
from django_browser_ops.models import McpCall
from django_browser_ops.values.canonical import digest_of

LEFT_BY_A_CRASH = timedelta(hours=1)


def name_of(*, actor_id: str, session_id: str, request_id: object) -> str:
    """Return a call's name. Each client counts its requests from the start, in its own session."""
    return digest_of(ascii([actor_id, session_id, request_id]))


def begin(name: str) -> int:
    """Record that a call has begun, and return the id of its row."""
    return McpCall.objects.create(digest=name).pk


def cancel(name: str) -> None:
    """Cancel the call of this name, if it is under way."""
    McpCall.objects.filter(digest=name).delete()


def is_cancelled(call_id: int) -> bool:
    with borrowed_connections(), unless_busy():
        return not McpCall.objects.filter(pk=call_id).exists()
    return False


def end(call_id: int) -> None:
    stale = Q(created_at__lt=timezone.now() - LEFT_BY_A_CRASH)
    with unless_busy():
        McpCall.objects.filter(Q(pk=call_id) | stale).delete()
