"""Scrolls a page a screen at a time, so that lazy and recycling lists show their rows."""

import json
import time
from collections.abc import Awaitable, Callable

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.isolated_world import IsolatedWorld
from django_browser_ops.reading.snapshot import MAX_CHARS, MAX_NODES


async def scroll(
    world: IsolatedWorld, *, screens: int, until: float, settle: Callable[[], Awaitable[object]]
) -> bool:
    """Scroll by ``screens`` or to the end. Return ``False`` if time or memory ran out first.

    The next snapshot in ``world`` includes the rows that were recycled on the way.
    """
    await world.evaluate(_setup())
    outcome = "moved"
    while screens and outcome in ("moved", "busy") and time.monotonic() < until:
        # Wait at the end only once, since a page may stay busy with other things for ever.
        options = json.dumps({"waitAtEnd": outcome == "moved"})
        outcome = await world.evaluate(f"scrolling.advance({options})")
        screens -= outcome == "moved"
        if outcome in ("moved", "busy"):
            await settle()
    return not screens or outcome == "end"


def _setup() -> str:
    limits = json.dumps({"maxNodes": MAX_NODES, "maxChars": MAX_CHARS})
    times = json.dumps(timings.for_scripts())
    return f"""{{
        const rows = ({scripts.source("recycled_rows")})({scripts.source("snapshot")}, {limits});
        globalThis.scrolling = ({scripts.source("scroll")})(rows.remember, {times});
        globalThis[Symbol.for("recycled")] = () => (scrolling.look(), rows.recycled());
    }}"""
