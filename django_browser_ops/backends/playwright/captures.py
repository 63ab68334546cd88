"""Makes the files that ``capture=`` asks for: pictures, PDFs, HTML, JSON and downloads."""

import asyncio
import base64
import contextlib
import re
from typing import Any

from playwright.async_api import Error

from django_browser_ops.backends.content_types import is_pdf
from django_browser_ops.backends.playwright.calls import call
from django_browser_ops.backends.playwright.current_page import CurrentPage
from django_browser_ops.backends.playwright.downloads import Downloads
from django_browser_ops.backends.playwright.isolated_world import DocumentGone, IsolatedWorld
from django_browser_ops.backends.playwright.json_responses import JsonResponses
from django_browser_ops.backends.playwright.masking import Mask, Take
from django_browser_ops.backends.playwright.resources import fetch_resource
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.reading.metadata import page_metadata
from django_browser_ops.reading.snapshot.scrubbing import can_be_printed, holders_of_secrets
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.files import MAX_FILE_BYTES, Download, FetchedResponse, media_type_of
from django_browser_ops.values.result_warnings import WarningCode

MAX_SCREENSHOT_HEIGHT = 8_000
MAX_PDF_PAGES = 100
PICTURES_SECONDS = 2
IMAGE_SECONDS = 10
FIRST_DOWNLOAD_SECONDS = 10
MASKING_TRIES = 3

_PRINTED_PAGE = re.compile(rb"/Type /Page\b")  # Chromium does not compress these objects.


class Capturer:
    """Captures a session's page as a file, in which the operation's secrets are masked."""

    def __init__(self, page: CurrentPage, mask: Mask, operation: LeasedOperation) -> None:
        self._page = page
        self._mask = mask
        self._operation = operation
        self._responses: JsonResponses | None = None

    def prepare(self) -> None:
        """Start to record what the request will capture. Call it before the page is opened."""
        if "responses" in self._operation.request.capture and not self._responses:
            self._responses = JsonResponses(self._page.tab)
            call(self._responses.start(), self._operation)
        operation, navigation = self._operation, self._page.loader.navigation
        if "download" in operation.request.capture and not navigation.downloads:
            navigation.downloads = Downloads(
                self._page.tab, max_bytes=operation.max_downloaded_bytes
            )
            call(navigation.downloads.start(), operation)

    def downloads(self, *, expected: int) -> list[Download]:
        """Return the downloaded files, not yet scrubbed, of which steps have begun ``expected``."""
        downloads = self._page.loader.navigation.downloads
        assert downloads
        request, left = self._operation.request, self._operation.switch.remaining
        patience = min(FIRST_DOWNLOAD_SECONDS, left / 2) if request.steps or request.actions else 0
        files = self._page.call(downloads.collect(expected=expected, patience=patience))
        self._page.learn_cookies()
        return files

    def responses(self) -> list[FetchedResponse]:
        """Return the JSON that the page has fetched, not yet scrubbed."""
        if self._page.file or not self._responses:
            return []
        responses = self._page.call(self._responses.collect())
        self._page.learn_cookies()
        return responses

    def html(self) -> str | None:
        """Return the page's HTML, not yet scrubbed, or ``None`` if the URL gave a file."""
        if self._page.file:
            return None
        html = self._page.call(drawn_html(self._page.tab))
        self._page.learn_cookies()
        return html

    def capture(self, kind: str) -> bytes | None:
        """Return the file, or ``None`` if there is none or it might show a secret."""
        page = self._page
        if page.file:
            is_wanted = kind == "pdf" and is_pdf(page.file)
            # A PDF cannot be masked.
            return page.file if is_wanted and not self._operation.redactor else None
        if kind == "image":
            url = page_metadata(page.read()).get("image")
            # A picture that hangs must leave time to store what was read.
            seconds = self._operation.switch.remaining / 2
            return page.call(fetch_image(page.tab, url, seconds=seconds)) if url else None
        page.call(let_pictures_load(page.tab))
        take = screenshot if kind == "screenshot" else print_pdf
        if self._operation.redactor:
            file = next(filter(None, (self._masked(take) for _ in range(MASKING_TRIES))), None)
        else:
            file = page.call(take(page.tab))
        # A preview and an action take screenshots that nobody asked for.
        if not self._operation.request.actions and (fault := self._fault_of(kind, file)):
            self._operation.warn(WarningCode.CAPTURE_INCOMPLETE, f"The {kind} {fault}.")
        return file

    def _fault_of(self, kind: str, file: bytes | None) -> str | None:
        if file is None:
            return "was left out, because it might show a secret"
        if kind == "pdf":
            is_full = len(_PRINTED_PAGE.findall(file)) >= MAX_PDF_PAGES
            return f"ends at its limit of {MAX_PDF_PAGES} pages" if is_full else None
        metrics = self._page.call(self._page.tab.cdp.send("Page.getLayoutMetrics"))
        is_cut = metrics["cssContentSize"]["height"] > MAX_SCREENSHOT_HEIGHT
        return f"shows only the page's first {MAX_SCREENSHOT_HEIGHT:,} pixels" if is_cut else None

    def _masked(self, take: Take) -> bytes | None:
        snapshot, redactor = self._page.unscrubbed_snapshot(), self._operation.redactor
        self._page.learn_cookies()
        if take is print_pdf and not can_be_printed(snapshot, redactor):
            return None
        holders = [snapshot.selector(each) for each in holders_of_secrets(snapshot, redactor)]
        areas = [snapshot.selector(each) for each in snapshot.root.iter("textarea")]
        return self._page.call(self._mask.picture(take, holders=holders, text_areas=areas))


async def drawn_html(tab: Tab) -> str:
    """Return the main document's HTML, cut just past the limit, where the engine refuses it."""
    while True:
        with contextlib.suppress(DocumentGone):
            world = await IsolatedWorld.enter(tab.cdp, tab.frame_id)
            return str(await world.run("html", maxChars=MAX_FILE_BYTES + 1))
        await asyncio.sleep(0.02)


async def screenshot(tab: Tab) -> bytes:
    metrics = await tab.cdp.send("Page.getLayoutMetrics")
    width = metrics["cssLayoutViewport"]["clientWidth"]
    height = min(metrics["cssContentSize"]["height"], MAX_SCREENSHOT_HEIGHT)
    options = {
        "clip": {"x": 0, "y": 0, "width": width, "height": height, "scale": 1},
        "captureBeyondViewport": True,
    }
    # Playwright's own screenshot waits without limit for a font that never arrives.
    picture = _decoded(await tab.cdp.send("Page.captureScreenshot", options))
    if len(picture) > MAX_FILE_BYTES:
        return _decoded(await tab.cdp.send("Page.captureScreenshot", options | {"format": "jpeg"}))
    return picture


async def print_pdf(tab: Tab) -> bytes:
    options = {"printBackground": True, "pageRanges": f"1-{MAX_PDF_PAGES}"}
    return _decoded(await tab.cdp.send("Page.printToPDF", options))


async def fetch_image(tab: Tab, url: str, *, seconds: float) -> bytes | None:
    """Fetch a picture through the tab's gate. It is only downloaded, and never rendered."""
    seconds = min(seconds, IMAGE_SECONDS)
    fetch = fetch_resource(tab, url, accept="image/*", seconds=seconds)
    with contextlib.suppress(TimeoutError, BudgetExhausted, Error):
        async with asyncio.timeout(seconds), fetch as response:
            if response and response.status == 200:
                body = await response.body()
                if media_type_of(await body.first(16)).startswith("image/"):
                    return await body.whole(MAX_FILE_BYTES)
    return None


async def let_pictures_load(tab: Tab) -> None:
    with contextlib.suppress(DocumentGone):
        world = await IsolatedWorld.enter(tab.cdp, tab.frame_id)
        await world.run("pictures", patience=PICTURES_SECONDS * 1000)


def _decoded(reply: dict[str, Any]) -> bytes:
    return base64.b64decode(reply["data"])
