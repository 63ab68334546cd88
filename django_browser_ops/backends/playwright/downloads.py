"""Keeps the files that a page downloads, for ``capture=["download"]``."""

import asyncio
from dataclasses import dataclass
from typing import Any

from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import BudgetExhausted, NavigationFailed
from django_browser_ops.runtime.event_loop import spawn
from django_browser_ops.values.files import MAX_DOWNLOADS, Download


@dataclass(slots=True)
class _Transfer:
    """A download as Chromium last described it."""

    name: str
    size: int = 0
    state: str = "inProgress"


class Downloads:
    """Has Chromium save a tab's downloads in a folder, and cancels them past their limits.

    It asks DevTools directly, because Playwright does not say how large a download has grown.
    """

    def __init__(self, tab: Tab, *, max_bytes: int) -> None:
        self.served: list[Download] = []
        """The file that the URL itself gave, which the browser was not asked to save."""
        self._tab = tab
        self._max_bytes = max_bytes
        self._transfers: dict[str, _Transfer] = {}
        self._excess = ""
        self._changed = asyncio.Event()

    async def start(self) -> None:
        self._folder = self._tab.temporary_folder()
        self._cdp = cdp = await self._tab.new_cdp_session()
        cdp.on("Browser.downloadWillBegin", self._began)
        cdp.on("Browser.downloadProgress", self._grew)
        page = (await cdp.send("Target.getTargetInfo"))["targetInfo"]
        self._context = {"browserContextId": page["browserContextId"]}
        saving = {"behavior": "allowAndName", "downloadPath": str(self._folder)}
        await cdp.send(
            "Browser.setDownloadBehavior", self._context | saving | {"eventsEnabled": True}
        )

    async def collect(self, *, expected: int) -> list[Download]:
        """Return the files, once as many as ``expected`` have begun and all have ended."""
        transfers = self._transfers.values()
        while len(transfers) < expected or any(each.state == "inProgress" for each in transfers):
            self._changed.clear()
            await self._changed.wait()
        if self._excess:
            raise BudgetExhausted(self._excess)
        for transfer in transfers:
            if transfer.state != "completed":
                raise NavigationFailed(f'The download of "{transfer.name}" failed or broke off.')
        return self.served + await asyncio.to_thread(self._read)

    def _read(self) -> list[Download]:
        return [
            Download(name=transfer.name, content=(self._folder / guid).read_bytes())
            for guid, transfer in self._transfers.items()
        ]

    def _began(self, event: dict[str, Any]) -> None:
        self._transfers[event["guid"]] = _Transfer(event["suggestedFilename"])
        self._hold_to_limits(event["guid"])

    def _grew(self, event: dict[str, Any]) -> None:
        if transfer := self._transfers.get(event["guid"]):
            transfer.size, transfer.state = event["receivedBytes"], event["state"]
            self._hold_to_limits(event["guid"])

    def _hold_to_limits(self, guid: str) -> None:
        if len(self._transfers) > MAX_DOWNLOADS:
            self._excess = f"The page began over {MAX_DOWNLOADS} downloads."
        elif sum(each.size for each in self._transfers.values()) > self._max_bytes:
            self._excess = (
                f"The downloads are larger than their limit of {self._max_bytes:,} bytes."
            )
        if self._excess and self._transfers[guid].state == "inProgress":
            spawn(self._cdp.send("Browser.cancelDownload", self._context | {"guid": guid}))
        self._changed.set()
