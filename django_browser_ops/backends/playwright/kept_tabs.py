"""The tabs that wait for the next page of their crawl."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self
from uuid import UUID

from django_browser_ops.backends.context_options import ContextOptions
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.runtime.event_loop import spawn
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.proxy import Proxy
from django_browser_ops.values.urls import parse_url

MAX_KEPT_TABS = 8
MAX_PAGES_PER_TAB = 50
"""A renderer grows with each page. Past this number, a new tab costs a page almost nothing."""
IDLE_SECONDS = 5.0
"""A crawl may end in another process, so a tab that is not asked for this soon is dropped."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TabKey:
    """All that two pages must have in common to follow one another in a tab."""

    crawl_id: UUID
    actor_id: str
    origin: str
    policy: SourcePolicy
    options: ContextOptions
    proxy: Proxy | None
    credentials: tuple[str, ...] = field(repr=False)
    """A copy, since the host may change its ``storage_state`` in place."""

    @classmethod
    def of(cls, operation: LeasedOperation) -> Self | None:
        """Return the operation's key, or ``None`` if it is no page of a crawl."""
        if operation.crawl_id is None:
            return None
        context = operation.context
        return cls(
            crawl_id=operation.crawl_id,
            actor_id=context.actor_id,
            origin=parse_url(operation.request.url).origin,
            policy=context.source_policy,
            options=ContextOptions.of(context),
            proxy=context.upstream,
            credentials=tuple(context.stored_values()),
        )


class KeptTabs:
    """A browser's cleared tabs, oldest first. Their gates are shut.

    Args:
        on_stuck: Called when a tab that is dropped does not close.
    """

    def __init__(self, on_stuck: Callable[[], None]) -> None:
        self._on_stuck = on_stuck
        self._tabs: dict[Tab, tuple[TabKey, asyncio.TimerHandle]] = {}

    async def keep(self, tab: Tab, key: TabKey) -> bool:
        """Clear a tab and keep it. Returns ``False`` if it must be closed instead."""
        if tab.pages_cleared + 1 >= MAX_PAGES_PER_TAB or not await tab.clear():
            return False
        self._tabs[tab] = key, asyncio.get_running_loop().call_later(IDLE_SECONDS, self._drop, tab)
        if len(self._tabs) > MAX_KEPT_TABS:
            self._drop(next(iter(self._tabs)))
        return True

    def take(self, key: TabKey) -> Tab | None:
        """Return the newest tab with this key, so that the tabs which are not needed expire."""
        for tab, (its_key, _) in reversed(self._tabs.items()):
            if its_key == key:
                return self._remove(tab)
        return None

    def drop_all(self) -> list[asyncio.Task[None]]:
        """Start to close every tab."""
        return [self._drop(tab) for tab in list(self._tabs)]

    def _drop(self, tab: Tab) -> asyncio.Task[None]:
        return spawn(self._close(self._remove(tab)))

    def _remove(self, tab: Tab) -> Tab:
        _, expiry = self._tabs.pop(tab)
        expiry.cancel()
        return tab

    async def _close(self, tab: Tab) -> None:
        if not await tab.close():
            self._on_stuck()
