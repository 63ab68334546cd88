"""Keeps the files that a page downloads, for ``capture=["download"]``."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import BudgetExhausted, NavigationFailed
from django_browser_ops.runtime.event_loop import spawn
from django_browser_ops.values.files import MAX_DOWNLOADS, Download

_LOOK_EVERY_SECONDS = 0.05


@dataclass(slots=True)
class _Transfer:
    """A download as Chromium last described it."""

    name: str
    size: int = 0
    state: str = "inProgress"


class Downloads:
    """Has Chromium save a tab's downloads in a folder, and cancels them past their limits.

    It asks DevTools directly, because Playwright does not say how large a download has grown. Only
    the browser's own session hears of a popup's downloads, and it hears of every other tab's too.
    A download is this tab's if its file appears in the folder.
    """

    def __init__(self, tab: Tab, *, max_bytes: int) -> None:
        self.served: list[Download] = []
        """The file that the URL itself gave, which the browser was not asked to save."""
        self._tab = tab
        self._max_bytes = max_bytes
        self._heard_of: dict[str, _Transfer] = {}
        self._own: dict[str, _Transfer] = {}
        self._excess = ""

    async def start(self) -> None:
        self._folder = self._tab.temporary_folder()
        self._cdp = await self._tab.new_browser_session()
        self._cdp.on("Browser.downloadWillBegin", self._began)
        self._cdp.on("Browser.downloadProgress", self._grew)
        page = (await self._tab.cdp.send("Target.getTargetInfo"))["targetInfo"]
        self._context = {"browserContextId": page["browserContextId"]}
        saving = {"behavior": "allowAndName", "downloadPath": str(self._folder)}
        await self._cdp.send(
            "Browser.setDownloadBehavior", self._context | saving | {"eventsEnabled": True}
        )

    async def collect(self, *, expected: int, patience: float) -> list[Download]:
        """Return the files once they have ended.

        Those ``expected`` get ``patience`` seconds to begin. So does the first in any case, since a
        script or a popup gives no notice of its file.
        """
        until, transfers = time.monotonic() + patience, self._own.values()
        while True:
            self._look()
            is_early = len(transfers) < max(expected, not self.served) and time.monotonic() < until
            if not is_early and all(each.state != "inProgress" for each in transfers):
                break
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
        if self._excess:
            raise BudgetExhausted(self._excess)
        if len(transfers) < expected or any(each.state != "completed" for each in transfers):
            raise NavigationFailed("A download failed or broke off.")
        return self.served + await asyncio.to_thread(self._read)

    def _read(self) -> list[Download]:
        return [
            Download(name=transfer.name, content=(self._folder / guid).read_bytes())
            for guid, transfer in self._own.items()
        ]

    def _began(self, event: dict[str, Any]) -> None:
        self._heard_of[event["guid"]] = _Transfer(event["suggestedFilename"])

    def _grew(self, event: dict[str, Any]) -> None:
        if transfer := self._heard_of.get(event["guid"]):
            transfer.size, transfer.state = event["receivedBytes"], event["state"]
            self._look()

    def _look(self) -> None:
        """Find this tab's downloads, and hold them to their limits."""
        saved = {file.stem for file in self._folder.glob("*")}
        self._own.update({guid: each for guid, each in self._heard_of.items() if guid in saved})
        if len(self._own) > MAX_DOWNLOADS:
            self._excess = f"The page began over {MAX_DOWNLOADS} downloads."
        elif sum(each.size for each in self._own.values()) > self._max_bytes:
            self._excess = f"The downloads are over their limit of {self._max_bytes:,} bytes."
        for guid, transfer in self._own.items():
            if self._excess and transfer.state == "inProgress":
                spawn(self._cdp.send("Browser.cancelDownload", self._context | {"guid": guid}))
