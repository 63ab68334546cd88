"""Typed records of what a page is doing. ``readiness.py`` decides from them whether it is ready."""

import math
from dataclasses import dataclass
from typing import Self

from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.isolated_world import IsolatedWorld
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.obstacles.empty_pages import LOADING_NAME, LOADING_NOTICE


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentState:
    """What ready.js reports from inside a document."""

    url: str = ""
    arrived: bool = True
    """Whether the last byte of the HTML has arrived."""
    parsing: bool = False
    blank: bool = False
    """Whether the document shows nothing, or little but a spinner or a notice."""
    looks_unfinished: bool = False
    """Whether what it shows suggests that content is still to come."""
    matched: bool = True
    """Whether ``wait_for``, if there is one, has a match."""
    busy: bool = False
    """Whether its scripts were still at work when the wait for them ended."""
    async_scripts: frozenset[str] = frozenset()
    """The URLs of the scripts that are marked ``async``."""
    scripts_run: frozenset[str] = frozenset()
    """The URLs of the scripts that are known to have run."""

    @classmethod
    async def now(cls, world: IsolatedWorld) -> Self:
        """Return the document's state without waiting."""
        return await cls._ask(world, glance=True)

    @classmethod
    async def once_quiet(
        cls,
        world: IsolatedWorld,
        seconds: float,
        wait_for: str | None = None,
        *,
        if_unfilled: float = 0,
        for_match: float = math.inf,
    ) -> Self:
        """Return the state once the document's scripts are quiet, or after ``seconds``.

        A document that has no content yet gets ``if_unfilled`` seconds, and ``wait_for`` gets
        ``for_match``. The polling happens inside the page, so the whole wait is one round trip.
        """
        return await cls._ask(
            world,
            patience=max(0, seconds) * 1000,
            unfilledPatience=if_unfilled * 1000,
            waitFor=wait_for,
            matchPatience=None if for_match == math.inf else for_match * 1000,
        )

    @classmethod
    async def _ask(cls, world: IsolatedWorld, **arguments: object) -> Self:
        loading = {"notice": LOADING_NOTICE, "name": LOADING_NAME}
        report = await world.run(
            "ready", timings=timings.for_scripts(), loading=loading, **arguments
        )
        if report.get("badSelector"):
            raise InvalidInput("wait_for is not a CSS selector that the browser knows.")
        return cls(
            url=report["url"],
            arrived=report["arrived"],
            parsing=report["parsing"],
            blank=report["blank"],
            looks_unfinished=report["looksUnfinished"],
            matched=report["matched"],
            busy=report["busy"],
            async_scripts=frozenset(report["asyncScripts"]),
            scripts_run=frozenset(report["scriptsRun"]),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class PendingRequest:
    """A script, a style sheet or a frame's document that is still loading."""

    url: str
    kind: str
    """Playwright's resource type: ``"script"``, ``"stylesheet"`` or ``"document"``."""
    started: float
    """When it was sent, by ``time.monotonic()``."""
    is_foreign: bool = False
    """Whether it goes to another host than the page's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PageActivity:
    """Everything that a page is doing at one moment, seen from inside and from the network."""

    document: DocumentState
    requests: tuple[PendingRequest, ...] = ()
    arrived_scripts: frozenset[str] = frozenset()
    """The URLs of the scripts that arrived while the document was being watched."""
