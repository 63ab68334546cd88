"""Fetches a file that a page names, through the tab's gate. It is never rendered."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from django_browser_ops.backends.playwright.origin_headers import add_headers
from django_browser_ops.backends.playwright.responses import HeldResponse
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.runtime.event_loop import spawn


@contextlib.asynccontextmanager
async def fetch_resource(
    tab: Tab, url: str, *, accept: str, seconds: float, referrer: str = ""
) -> AsyncIterator[HeldResponse | None]:
    """Yield the response after its redirects, or ``None`` if none has come within ``seconds``."""
    # Use a new page, to which the first page's CSP and CORS rules do not apply.
    page = await tab.context.new_page()
    cdp = await tab.context.new_cdp_session(page)
    answered: asyncio.Future[HeldResponse | None] = asyncio.Future()

    def paused(event: dict[str, Any]) -> None:
        response = HeldResponse.of(cdp, event) if "responseStatusCode" in event else None
        if response and response.is_redirect:
            spawn(response.let_through())
        else:
            settle(response)

    def settle(response: HeldResponse | None) -> None:
        if not answered.done():
            answered.set_result(response)

    cdp.on("Fetch.requestPaused", paused)
    await cdp.send("Fetch.enable", {"patterns": [{"requestStage": "Response"}]})
    await add_headers(page, tab.headers)
    await page.set_extra_http_headers({"Accept": accept})
    target = {"url": url, "referrer": referrer, "referrerPolicy": "strictOriginWhenCrossOrigin"}
    spawn(cdp.send("Page.navigate", target)).add_done_callback(lambda _: settle(None))
    try:
        await asyncio.wait([answered], timeout=seconds)
        yield answered.result() if answered.done() else None
    finally:
        spawn(page.close())  # This ends a download that was not read to its end.
