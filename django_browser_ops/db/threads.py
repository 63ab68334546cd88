"""Awaiting blocking work that uses the database."""

from collections.abc import Callable
from typing import TypeVar

from asgiref.sync import sync_to_async
from django.db import connections

from django_browser_ops.db.pooling import release_connections
from django_browser_ops.db.transactions import connection

T = TypeVar("T")


async def in_own_thread(work: Callable[[], T]) -> T:
    """Await work that performs an operation, without holding up Django's one shared thread."""

    def closing_connections() -> T:
        try:
            return work()
        finally:
            connections.close_all()

    # An open transaction belongs to the shared thread. The work must run there to see it: it then
    # refuses a caller's transaction, or joins a test case's.
    if await sync_to_async(lambda: connection().in_atomic_block)():
        return await sync_to_async(work)()
    await sync_to_async(release_connections)()
    return await sync_to_async(closing_connections, thread_sensitive=False)()
