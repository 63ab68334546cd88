"""Frees a parser that waits for a script or a style sheet whose server says nothing.

The protocol cannot abort one request, so the gate hangs up on it.
"""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import Any

from ada_url import URL

from django_browser_ops.backends.playwright.isolated_world import World
from django_browser_ops.backends.playwright.pending_requests import Loads
from django_browser_ops.egress.gate import Gate
from django_browser_ops.values.urls import Endpoint, endpoint_of

NEEDED_SECONDS = 5
PATIENT_SECONDS = 20
TRACKER_SECONDS = 2
LEAST_SECONDS = 1
SILENT_SECONDS = 0.5
_TICK_SECONDS = 0.2


class Stalls:
    def __init__(self, gate: Gate, loads: Loads, *, patient: bool) -> None:
        self.cuts = 0
        self._gate = gate
        self._loads = loads
        self._needed_seconds = PATIENT_SECONDS if patient else NEEDED_SECONDS

    @contextlib.contextmanager
    def watching(self, world: World, until: float) -> Iterator[None]:
        task = asyncio.create_task(self._watch(world, until))
        try:
            yield
        finally:
            task.cancel()

    async def _watch(self, world: World, until: float) -> None:
        await asyncio.sleep(LEAST_SECONDS)
        # Whoever waits for the page meets the same failure, and reports it.
        with contextlib.suppress(Exception):
            while (state := await world.run("ready", glance=True))["parsing"]:
                for endpoint in set(self._overdue(state, until)) - self._spared(state):
                    self.cuts += self._gate.hang_up(endpoint, silent_for=SILENT_SECONDS)
                await asyncio.sleep(_TICK_SECONDS)

    def _overdue(self, state: dict[str, Any], until: float) -> Iterator[Endpoint]:
        now = time.monotonic()
        for request, started in self._loads.pending():
            if request.resource_type == "document" or request.url in state["asyncScripts"]:
                continue
            is_tracker = request.resource_type == "script" and self._loads.is_foreign(request)
            patience = (
                TRACKER_SECONDS if is_tracker and not state["blank"] else self._needed_seconds
            )
            is_due = now >= max(min(started + patience, until), started + LEAST_SECONDS)
            if is_due and request.url.startswith("http"):
                yield endpoint_of(URL(request.url))

    def _spared(self, state: dict[str, Any]) -> set[Endpoint]:
        """A cut would end the HTML that is still coming, or make Chromium send a POST again."""
        is_in_use = not state["arrived"] or self._loads.is_posting
        return {endpoint_of(URL(state["url"]))} if is_in_use else set()
