"""Adds the host's headers to each request that a page sends to their origin.

Playwright's own ways to add headers carry them across a redirect. DevTools pauses each hop anew,
and takes back what was added to the hop before.
"""

from functools import partial
from typing import Any

from ada_url import URL
from playwright.async_api import Page

from django_browser_ops.backends.playwright.interception import Interceptor
from django_browser_ops.values.headers import HeadersByOrigin, overlaid


async def add_headers(page: Page, headers: HeadersByOrigin) -> None:
    """Add the headers for as long as the page lives. Call it before the page's first request."""
    if headers:
        # The star after the scheme lets a URL have a user name. The origin is checked later.
        patterns = [f"{origin}/*".replace("://", "://*") for origin in headers]
        cdp = await page.context.new_cdp_session(page)
        await Interceptor(cdp, patterns, partial(_with_headers, headers)).watch()


def _with_headers(headers: HeadersByOrigin, event: dict[str, Any]) -> dict[str, Any]:
    request = event["request"]
    try:
        own = headers.get(URL(request["url"]).origin)
    except ValueError:  # Chromium accepts a few hosts that ada does not.
        own = None
    if not own:
        return {}
    sent = overlaid(request["headers"], dict(own))
    return {"headers": [{"name": name, "value": value} for name, value in sent.items()]}
