"""The bridge from an operation's ordinary thread to the event loop that drives browsers."""

import asyncio
import concurrent.futures
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from django_browser_ops.egress.switch import DeadMansSwitch

T = TypeVar("T")

_SWITCH_POLL_SECONDS = 0.05
_lock = threading.Lock()
_loops: dict[int, asyncio.AbstractEventLoop] = {}
_background: set[asyncio.Task[Any]] = set()


def call(work: Coroutine[Any, Any, T], switch: DeadMansSwitch | None = None) -> T:
    """Run ``work`` on the loop and wait for it, or until the switch goes off."""
    future = asyncio.run_coroutine_threadsafe(work, _loop())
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


def _loop() -> asyncio.AbstractEventLoop:
    # By process, because a forked child inherits the loop but not the thread that runs it.
    with _lock:
        if (pid := os.getpid()) not in _loops:
            _loops[pid] = loop = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="browser-ops-loop", daemon=True).start()
        return _loops[pid]
