"""Frees a parser that waits for a script or a style sheet whose server is silent.

DevTools cannot abort a single request, so the gate closes its connection.
"""

import asyncio
import contextlib
import time
from collections.abc import Iterator

from ada_url import URL

from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.isolated_world import IsolatedWorld
from django_browser_ops.backends.playwright.page_activity import DocumentState
from django_browser_ops.backends.playwright.pending_requests import PendingRequests
from django_browser_ops.egress.gate import Gate
from django_browser_ops.values.urls import Endpoint, endpoint_of


class ParserUnblocker:
    """Cuts the overdue requests that block a page's parser. ``cuts`` counts the connections."""

    def __init__(self, gate: Gate, requests: PendingRequests, *, has_wait_for: bool) -> None:
        self.cuts = 0
        self.has_cut_own_file = False
        self._gate = gate
        self._requests = requests
        self._needed_seconds = (
            timings.BLOCKING_WITH_WAIT_FOR if has_wait_for else timings.BLOCKING_NEEDED
        )

    @contextlib.contextmanager
    def watching(self, world: IsolatedWorld, until: float) -> Iterator[None]:
        task = asyncio.create_task(self._watch(world, until))
        try:
            yield
        finally:
            task.cancel()

    async def _watch(self, world: IsolatedWorld, until: float) -> None:
        await asyncio.sleep(timings.BLOCKING_AT_LEAST)
        # If the page fails, the main wait gets the same error and reports it.
        with contextlib.suppress(Exception):
            while (state := await DocumentState.now(world)).parsing:
                for endpoint in set(self._overdue(state, until)) - self._spared(state):
                    cuts = self._gate.hang_up(endpoint, silent_for=timings.BLOCKING_SILENCE)
                    self.cuts += cuts
                    self.has_cut_own_file |= cuts > 0 and endpoint == endpoint_of(URL(state.url))
                await asyncio.sleep(timings.BLOCKING_CHECK_EVERY)

    def _overdue(self, state: DocumentState, until: float) -> Iterator[Endpoint]:
        now = time.monotonic()
        for request in self._requests.pending():
            if request.kind == "document" or request.url in state.async_scripts:
                continue
            is_tracker = request.kind == "script" and request.is_foreign
            patience = (
                timings.BLOCKING_TRACKER if is_tracker and not state.blank else self._needed_seconds
            )
            started = request.started
            is_due = now >= max(min(started + patience, until), started + timings.BLOCKING_AT_LEAST)
            if is_due and request.url.startswith("http"):
                yield endpoint_of(URL(request.url))

    def _spared(self, state: DocumentState) -> set[Endpoint]:
        """Return the page's own endpoint if a cut would end its HTML or repeat a POST."""
        is_in_use = not state.arrived or self._requests.is_posting
        return {endpoint_of(URL(state.url))} if is_in_use else set()
