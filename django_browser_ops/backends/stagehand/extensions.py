"""The extensions that a browser is given: Stagehand's, and one of ours."""

import asyncio
import hashlib
from pathlib import Path

from playwright.async_api import CDPSession
from stagehand.extension_assets import extension_directory

STAGEHAND = extension_directory().resolve()
NO_PRECONNECTS = Path(__file__).resolve().with_name("no_preconnects")


def origin_of(extension: Path) -> str:
    """Chromium names an unpacked extension by its path's hash, with a to p for the digits."""
    digits = hashlib.sha256(bytes(extension)).hexdigest()[:32]
    return "chrome-extension://" + "".join(chr(ord("a") + int(digit, 16)) for digit in digits)


async def load(cdp: CDPSession) -> None:
    """Call this before any page opens, since an extension reaches only the later ones."""
    for extension in (NO_PRECONNECTS, STAGEHAND):
        # A tab's context is an incognito one, which keeps its cookies off the disk.
        await cdp.send(
            "Extensions.loadUnpacked", {"path": str(extension), "enableInIncognito": True}
        )


async def stop_preconnects(cdp: CDPSession) -> None:
    """Full Chromium connects ahead of a request, and sends it again if that connection is cut."""
    url = f"{origin_of(NO_PRECONNECTS)}/page.html"
    page = await cdp.send("Target.createTarget", {"url": url})
    while (await cdp.send("Target.getTargetInfo", page))["targetInfo"]["title"] != "done":
        await asyncio.sleep(0.02)
    await cdp.send("Target.closeTarget", page)
