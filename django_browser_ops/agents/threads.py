"""Calling the blocking tools from async frameworks."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from django_browser_ops.agents.replies import Reply, for_a_model
from django_browser_ops.db.threads import in_own_thread


def asynchronous(tool: Callable[..., Reply]) -> Callable[..., Awaitable[Reply]]:
    """Return an async version of a tool. Each call gets a thread, so several can run at once."""

    @wraps(tool)
    async def wrapper(*args: Any, **kwargs: Any) -> Reply:
        return for_a_model(await in_own_thread(lambda: tool(*args, **kwargs)))

    return wrapper
