"""A full Chromium with Stagehand's extension, for one operation.

Playwright launches it rather than the SDK, whose browser would outlive a killed worker.
"""

import asyncio
import shutil
import sys
from pathlib import Path

import psutil
from playwright.async_api import Error

from django_browser_ops.backends.playwright.chromium import Chromium
from django_browser_ops.backends.playwright.executable import FULL_BROWSERS
from django_browser_ops.backends.stagehand import extensions
from django_browser_ops.backends.stagehand.debugging_ports import (
    WhileAlive,
    debugging_ports,
    only_port,
)
from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import ProviderError


class ExtendedChromium(Chromium):
    """A Chromium that loads extensions, and opens a debugging port for Stagehand's."""

    flags = (
        *Chromium.flags,
        "--enable-unsafe-extension-debugging",
        # The extension drives the browser through this port. The SDK would let any origin in.
        "--remote-debugging-port=0",
        f"--remote-allow-origins={extensions.origin_of(extensions.STAGEHAND)}",
    )
    unwanted_flags = ("--disable-extensions",)

    debugger_url: str
    _port = 0

    def find_executable(self, configured: str | None, *, playwrights_own: str) -> str:
        candidates = [configured] if configured else [playwrights_own, *FULL_BROWSERS]
        if found := next(filter(None, map(shutil.which, candidates)), None):
            return found
        raise ProviderError(
            f"Stagehand needs a full Chromium, and there is none at {configured or 'a usual path'}."
            " Install one with `apt-get install chromium` (Debian) or `python -m playwright install"
            " --with-deps chromium`, or give its path as StagehandBackend(executable=...)."
        )

    async def extend(self, switch: DeadMansSwitch) -> None:
        """Load the extensions, and let Stagehand's through to the debugging port."""
        cdp = await self.browser.new_browser_cdp_session()
        try:
            await extensions.load(cdp)
        except Error as error:
            raise ProviderError(
                f"{self.executable} cannot load Stagehand's extension, which needs a recent full "
                f"Chromium and not the headless shell: {error}"
            ) from None
        await extensions.stop_preconnects(cdp)
        if self.profile is None:
            raise ProviderError(
                f"{self.executable} runs confined, where Stagehand cannot reach it."
            )
        port, path = await _announced(self.profile / "DevToolsActivePort")
        self._port, self.debugger_url = int(port), f"ws://127.0.0.1:{port}{path}"
        debugging_ports.add(self._port)
        # The extension shares the browser's own proxy, which still leads nowhere else.
        services = [psutil.Process(pid) for pid in await self.network_services()]
        policy = WhileAlive(policy=only_port(self._port), network_services=services)
        self.own_gate.open(policy=policy, switch=switch, max_bytes=sys.maxsize)

    async def end(self) -> bool:
        """Close the browser, and return whether all its processes are gone."""
        if gone := await self.close():
            debugging_ports.discard(self._port)
        return gone


async def _announced(file: Path) -> list[str]:
    while not file.exists() or len(lines := file.read_text().split()) < 2:
        await asyncio.sleep(0.02)
    return lines
