"""The bridge from an operation's ordinary thread to the process's event loops."""

import asyncio
import concurrent.futures
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from django_browser_ops.egress.switch import DeadMansSwitch

T = TypeVar("T")

BROWSER_LOOP = "browser-ops-loop"
# Models have their own loop, because a slow client would stall the browser's. There is only one,
# because threads share a model, and its connections belong to the loop that opened them.
MODEL_LOOP = "browser-ops-llm"

_SWITCH_POLL_SECONDS = 0.05
_lock = threading.Lock()
_loops: dict[tuple[int, str], asyncio.AbstractEventLoop] = {}
_background: set[asyncio.Task[Any]] = set()


def call(
    work: Coroutine[Any, Any, T], switch: DeadMansSwitch | None = None, *, on: str = BROWSER_LOOP
) -> T:
    """Run ``work`` on the named loop and wait for it, or until the switch trips."""
    future = asyncio.run_coroutine_threadsafe(work, _loop(on))
    try:
        while not concurrent.futures.wait([future], _SWITCH_POLL_SECONDS).done:
            if switch:
                switch.check()
    finally:
        future.cancel()
    return future.result()


def spawn(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """From the loop, start a task that nobody has to await."""
    task = asyncio.create_task(work)
    _background.add(task)
    task.add_done_callback(_forget)
    return task


def _forget(task: asyncio.Task[Any]) -> None:
    _background.discard(task)
    if not task.cancelled():
        # Such tasks fail as a matter of course when their page is closed under them.
        task.exception()


def _loop(name: str) -> asyncio.AbstractEventLoop:
    # Keyed by process, because a forked child inherits the loop but not the thread that runs it.
    with _lock:
        if (key := (os.getpid(), name)) not in _loops:
            _loops[key] = loop = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name=name, daemon=True).start()
        return _loops[key]
