"""Typed records of what a page is doing. ``readiness.py`` decides from them whether it is ready."""

from dataclasses import dataclass
from typing import Self

from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.isolated_world import World
from django_browser_ops.errors import InvalidInput


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentState:
    """What ready.js reports from inside a document."""

    url: str = ""
    arrived: bool = True
    """Whether the last byte of the HTML has arrived."""
    parsing: bool = False
    blank: bool = False
    """Whether the document shows nothing, or only a notice such as "Loading…"."""
    busy: bool = False
    """Whether its scripts were still at work when the wait for them ended."""
    async_scripts: frozenset[str] = frozenset()
    """The URLs of the scripts that are marked ``async``."""
    scripts_run: frozenset[str] = frozenset()
    """The URLs of the scripts that are known to have run."""

    @classmethod
    async def now(cls, world: World) -> Self:
        """Return the document's state without waiting."""
        return await cls._ask(world, glance=True)

    @classmethod
    async def once_quiet(cls, world: World, seconds: float, wait_for: str | None = None) -> Self:
        """Return the state once the document's scripts are quiet, or after ``seconds``.

        The polling happens inside the page, so the whole wait is one round trip.
        """
        return await cls._ask(world, patience=max(0, seconds) * 1000, waitFor=wait_for)

    @classmethod
    async def _ask(cls, world: World, **arguments: object) -> Self:
        report = await world.run("ready", timings=timings.for_scripts(), **arguments)
        if report.get("badSelector"):
            raise InvalidInput("wait_for is not a CSS selector that the browser knows.")
        return cls(
            url=report["url"],
            arrived=report["arrived"],
            parsing=report["parsing"],
            blank=report["blank"],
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
