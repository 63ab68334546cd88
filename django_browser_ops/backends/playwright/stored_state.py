"""Collects what a login keeps: cookies, local storage, session storage and IndexedDB.

The format is Playwright's. It has no session storage, so an origin gets ``sessionStorage`` beside
its ``localStorage``.
"""

import asyncio
import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any

from playwright.async_api import Error

from django_browser_ops.backends.playwright.isolated_world import DocumentGone, IsolatedWorld
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import ProviderError

MAX_KEPT_CHARS = 1_000_000
"""Of JSON, for an origin's session storage, and again for its IndexedDB."""
MAX_COLLECTED_BYTES = 20_000_000
"""An IndexedDB that takes more of the disk is not read, since Playwright reads all of it."""
COLLECT_SECONDS = 5

# Playwright writes what it cannot copy, such as a key or a blob, as an object with no members.
_NOT_COPIED = re.compile(r'\["o"\]|"o": \[\]')

Entry = dict[str, Any]


async def collect(tab: Tab, began_with: Mapping[str, Any]) -> dict[str, Any]:
    """Return the tab's state. A part that cannot be read now stays as it is in ``began_with``."""
    shown, items = await _session_storage(tab)
    state = await _with_databases(tab, shown)
    unread = ["sessionStorage"] if state else ["sessionStorage", "indexedDB"]
    state = state or dict(await tab.context.storage_state())
    origins: dict[str, Entry] = {each["origin"]: each for each in state["origins"]}

    def entry(origin: str) -> Entry:
        return origins.setdefault(origin, {"origin": origin, "localStorage": []})

    for before in began_with.get("origins", ()):
        entry(before["origin"]).update({part: before[part] for part in unread if part in before})
    if shown:
        entry(shown)["sessionStorage"] = items
    kept = [each for each in map(_within_limits, origins.values()) if _holds_something(each)]
    return {"cookies": state["cookies"], "origins": kept}


async def _session_storage(tab: Tab) -> tuple[str, list[Entry]]:
    with contextlib.suppress(DocumentGone, ProviderError):  # A blank or sandboxed page has none.
        found = await (await IsolatedWorld.enter(tab.cdp, tab.frame_id)).run("session_storage")
        return found["origin"], found["items"]
    return "", []


async def _with_databases(tab: Tab, origin: str) -> dict[str, Any] | None:
    with contextlib.suppress(Error, TimeoutError):
        async with asyncio.timeout(COLLECT_SECONDS):
            if not origin or await _size_of_databases(tab, origin) <= MAX_COLLECTED_BYTES:
                return dict(await tab.context.storage_state(indexed_db=True))
    return None


async def _size_of_databases(tab: Tab, origin: str) -> float:
    parts = (await tab.cdp.send("Storage.getUsageAndQuota", {"origin": origin}))["usageBreakdown"]
    return float(sum(each["usage"] for each in parts if each["storageType"] == "indexeddb"))


def _within_limits(origin: Entry) -> Entry:
    parts = {
        "sessionStorage": _smallest(origin.get("sessionStorage", [])),
        # A database is kept whole or not at all, since a page may trust it to be complete.
        "indexedDB": _smallest([_copied(each) for each in origin.get("indexedDB", [])]),
    }
    kept = {name: part for name, part in parts.items() if part}
    return {"origin": origin["origin"], "localStorage": origin["localStorage"], **kept}


def _copied(database: Entry) -> Entry:
    """Return a database without the records that would come back damaged."""

    def is_whole(record: Entry) -> bool:
        return not _NOT_COPIED.search(json.dumps(record.get("valueEncoded")))

    stores = [s | {"records": list(filter(is_whole, s["records"]))} for s in database["stores"]]
    return database | {"stores": stores}


def _smallest(entries: list[Entry]) -> list[Entry]:
    """Return as many entries as fit. Tokens are small, and what is large is a cache."""
    kept, room = [], MAX_KEPT_CHARS
    for size, index in sorted((len(json.dumps(each)), i) for i, each in enumerate(entries)):
        if (room := room - size) >= 0:
            kept.append(index)
    return [entries[index] for index in sorted(kept)]


def _holds_something(origin: Entry) -> bool:
    return any(part for name, part in origin.items() if name != "origin")
