"""The extensions that a browser is given: Stagehand's, and one of ours."""

import asyncio
import hashlib
from pathlib import Path

from playwright.async_api import CDPSession
from stagehand.extension_assets import extension_directory

STAGEHAND = extension_directory().resolve()
NO_PRECONNECTS = Path(__file__).resolve().with_name("no_preconnects")


def origin_of(extension: Path) -> str:
    """Return an unpacked extension's origin: its path's hash, in the letters a to p."""
    digits = hashlib.sha256(bytes(extension)).hexdigest()[:32]
    return "chrome-extension://" + "".join(chr(ord("a") + int(digit, 16)) for digit in digits)


async def load(cdp: CDPSession) -> None:
    """Load both extensions. Do it before any page opens, as they reach only later pages."""
    for extension in (NO_PRECONNECTS, STAGEHAND):
        # A tab's context is an incognito one, which keeps its cookies off the disk.
        await cdp.send(
            "Extensions.loadUnpacked", {"path": str(extension), "enableInIncognito": True}
        )


async def stop_preconnects(cdp: CDPSession) -> None:
    """Turn off preconnecting. Chromium resends a request if a connection made ahead is cut."""
    url = f"{origin_of(NO_PRECONNECTS)}/page.html"
    page = await cdp.send("Target.createTarget", {"url": url})
    while (await cdp.send("Target.getTargetInfo", page))["targetInfo"]["title"] != "done":
        await asyncio.sleep(0.02)
    await cdp.send("Target.closeTarget", page)
