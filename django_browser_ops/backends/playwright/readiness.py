"""Decides when a page is ready to be read, and waits until it is.

``why_not_ready`` is the decision: a pure function of a ``PageActivity``. ``ReadinessWaiter``
gathers that record from the browser and repeats the question. Its times are in ``timings.py``.
"""

import math
import time
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.blocked_parser import ParserUnblocker
from django_browser_ops.backends.playwright.isolated_world import IsolatedWorld
from django_browser_ops.backends.playwright.page_activity import (
    DocumentState,
    PageActivity,
    PendingRequest,
)
from django_browser_ops.backends.playwright.pending_requests import PendingRequests
from django_browser_ops.egress.gate import Gate
from django_browser_ops.egress.switch import DeadMansSwitch


class NotReady(StrEnum):
    """A reason why a page is not ready, in words that can be shown to the caller."""

    LOADING_FILES = "a script, style sheet or frame was still loading"
    NEW_SCRIPT = "a script had only just arrived"
    RECEIVING_HTML = "the HTML was still arriving"
    PARSING = "the HTML was still being parsed"
    SCRIPTS_AT_WORK = "the page's scripts were still at work"
    BLANK_AFTER_CUT = "the page stayed blank after a file that blocked it was cut off"
    OWN_FILE_CUT = "one of the site's own scripts or style sheets never came, and was cut off"
    SHOWS_LOADING = "it showed little but a spinner, a skeleton or a notice that it is loading"
    NO_MATCH = "nothing matched wait_for"


@dataclass(frozen=True, slots=True, kw_only=True)
class Deadlines:
    """The times at which a wait ends, by ``time.monotonic()``."""

    settle: float
    unfilled: float | None = None
    """The later end for a page that has no content yet, if it is to have one."""
    match: float = math.inf
    """The end for a ``wait_for`` that has no match."""

    def of(self, document: DocumentState) -> float:
        return max(self.settle, self.unfilled or 0) if document.blank else self.settle


@dataclass(frozen=True, slots=True, kw_only=True)
class Readiness:
    """How a wait for a page ended."""

    reason: NotReady | None
    """Why the page had not settled, or ``None`` if it had."""
    is_whole: bool
    """Whether all of the document is there. A page can be whole and still be busy."""
    may_lack_content: bool = False
    """Whether ``reason`` is cause for doubt. A ticker, a long poll or a tracker is none."""

    @property
    def settled(self) -> bool:
        return self.reason is None


def why_not_ready(activity: PageActivity, *, now: float, has_wait_for: bool) -> NotReady | None:
    """Return why the page is not ready at the time ``now``, or ``None`` if it is ready."""
    document = activity.document
    if not document.matched:
        return NotReady.NO_MATCH
    if any(now < awaited_until(each, document, has_wait_for) for each in activity.requests):
        return NotReady.LOADING_FILES
    # A script that arrived just as the page looked quiet may have begun more work.
    if not has_wait_for and activity.arrived_scripts - document.scripts_run:
        return NotReady.NEW_SCRIPT
    if not document.arrived:
        return NotReady.RECEIVING_HTML
    if document.parsing:
        return NotReady.PARSING
    if document.busy:
        return NotReady.SCRIPTS_AT_WORK
    return NotReady.SHOWS_LOADING if document.looks_unfinished and not has_wait_for else None


def awaited_until(request: PendingRequest, document: DocumentState, has_wait_for: bool) -> float:
    """Return the time until which a request keeps its page from being ready."""
    if request.kind == "script":
        if has_wait_for:
            return -math.inf  # The selector has matched, so the scripts that matter have run.
        # Trackers come from other hosts, or are marked async. A blank page needs every script.
        like_a_tracker = request.is_foreign or request.url in document.async_scripts
        is_optional = like_a_tracker and not document.blank
    else:
        is_optional = request.kind == "document"
    return request.started + timings.OPTIONAL_REQUEST if is_optional else math.inf


def conclude(activity: PageActivity, reason: NotReady | None, *, cuts: int = 0) -> Readiness:
    """Return the outcome of a wait, during which the gate cut ``cuts`` connections."""
    document = activity.document
    if cuts and document.blank and document.matched:
        return Readiness(reason=NotReady.BLANK_AFTER_CUT, is_whole=False, may_lack_content=True)
    is_whole = document.arrived and not document.parsing
    lacks_own_file = reason is NotReady.LOADING_FILES and any(
        not each.is_foreign and awaited_until(each, document, has_wait_for=False) == math.inf
        for each in activity.requests
    )
    is_doubtful = not is_whole or lacks_own_file or document.blank or document.looks_unfinished
    return Readiness(
        reason=reason, is_whole=is_whole, may_lack_content=bool(reason) and is_doubtful
    )


class ReadinessWaiter:
    """Waits for the document in a tab's main frame to be ready."""

    def __init__(self, requests: PendingRequests, gate: Gate, switch: DeadMansSwitch) -> None:
        self._requests = requests
        self._gate = gate
        self._switch = switch

    def deadline(self, seconds: float = math.inf) -> float:
        """Return the time ``seconds`` from now, or an earlier one if the budget is short."""
        return time.monotonic() + min(seconds, self._switch.remaining * timings.BUDGET_SHARE)

    async def wait(self, world: IsolatedWorld, until: float) -> Readiness:
        """Wait until the page is ready or the time is ``until``."""
        return conclude(*await self._watch(world, Deadlines(settle=until), None))

    async def wait_unblocking(
        self, world: IsolatedWorld, ends: Deadlines, wait_for: str | None
    ) -> Readiness:
        """Wait like ``wait``, and cut off the silent requests that block the page's parser."""
        unblocker = ParserUnblocker(self._gate, self._requests, has_wait_for=bool(wait_for))
        with unblocker.watching(world, self.deadline() if wait_for else ends.settle):
            for _ in range(1 + timings.MAX_OVERTIMES):
                cuts = unblocker.cuts
                activity, reason = await self._watch(world, ends, wait_for)
                document = activity.document
                was_held_up = unblocker.cuts > cuts and time.monotonic() >= ends.settle
                needs_overtime = was_held_up or (document.parsing and document.arrived)
                if not needs_overtime or not document.matched:
                    break
                ends = replace(ends, settle=self.deadline(timings.OVERTIME))
        readiness = conclude(activity, reason, cuts=unblocker.cuts)
        if unblocker.has_cut_own_file and not wait_for and not readiness.may_lack_content:
            return replace(readiness, reason=NotReady.OWN_FILE_CUT, may_lack_content=True)
        return readiness

    async def _watch(
        self, world: IsolatedWorld, ends: Deadlines, wait_for: str | None
    ) -> tuple[PageActivity, NotReady | None]:
        requests, has_wait_for = self._requests, bool(wait_for)
        while True:
            requests.take_arrived_scripts()
            now = time.monotonic()
            document = await DocumentState.once_quiet(
                world,
                ends.settle - now,
                wait_for,
                if_unfilled=max(ends.unfilled - now, 0.001) if ends.unfilled else 0,
                for_match=ends.match - now,
            )
            activity = PageActivity(
                document=document,
                requests=requests.pending(),
                arrived_scripts=requests.take_arrived_scripts(),
            )
            now, until = time.monotonic(), ends.of(document)
            reason = why_not_ready(activity, now=now, has_wait_for=has_wait_for)
            # ready.js has waited for what it can see. Only the network's reasons need a new look.
            if now >= until or reason not in (NotReady.LOADING_FILES, NotReady.NEW_SCRIPT):
                return activity, reason
            if reason is NotReady.LOADING_FILES:
                limit = partial(awaited_until, document=document, has_wait_for=has_wait_for)
                await requests.wait(until=until, awaited_until=limit)
            if document.blank and ends.unfilled:
                # What the script draws gets time to settle, however late the script came.
                overtime = min(ends.unfilled, time.monotonic() + timings.OVERTIME)
                ends = replace(ends, settle=max(ends.settle, overtime))
