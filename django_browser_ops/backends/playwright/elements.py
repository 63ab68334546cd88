"""From a selector that a snapshot wrote to the live element, and the things done to one."""

import asyncio
import contextlib

from ada_url import URL
from playwright.async_api import ElementHandle, Error, Frame, Page

from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.selectors import BOUNDARY
from django_browser_ops.values.action import Action

ENGINE = "ops"
USABLE_SECONDS = 5
DISPATCH_SECONDS = 5

_IS_UNCOVERED = """(element) => {
  const { x, y, width, height } = element.getClientRects()[0];
  const top = element.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
  return !top || element.contains(top) || [...element.labels ?? []].some((l) => l.contains(top));
}"""
_BLACK_OUT = """(element) => {
  element.style.setProperty("transition", "none", "important");
  element.style.setProperty("background", "black", "important");
  element.style.setProperty("filter", "brightness(0)", "important");
}"""


async def find(page: Page, selector: str) -> ElementHandle:
    *hosts, last = selector.split(BOUNDARY)
    root: Frame | ElementHandle = page.main_frame
    for part in hosts:
        host = await _only(root, part, selector)
        root = await host.content_frame() or host
    return await _only(root, last, selector)


async def origin_of(element: ElementHandle) -> str:
    """By the browser's record of the frame, which no ``<base>`` or script can change."""
    frame = await element.owner_frame()
    return URL(frame.url).origin if frame and frame.url else "null"


async def wait_until_usable(element: ElementHandle, action: Action) -> None:
    """Fail now, while it is still certain that the step was not dispatched."""
    problem = "stays disabled"
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(USABLE_SECONDS):
            await element.wait_for_element_state(
                "editable" if action.method == "fill" else "enabled"
            )
            problem = "is covered by something else, or keeps moving"
            if action.method in ("click", "check"):
                await element.scroll_into_view_if_needed()
                while not await element.evaluate(_IS_UNCOVERED):
                    await asyncio.sleep(0.05)
            return
    raise InvalidInput(f"The target {action.selector!r} {problem}.")


async def dispatch(element: ElementHandle, action: Action) -> None:
    timeout, arguments = DISPATCH_SECONDS * 1000, action.arguments
    match action.method:
        case "fill":
            await element.fill(arguments[0], timeout=timeout)
        case "select":
            await element.select_option(list(arguments), timeout=timeout)
        case "press":
            await element.press(arguments[0], timeout=timeout, no_wait_after=True)
        case "check" if await element.is_checked() == (list(arguments) != ["false"]):
            pass
        case _:
            # Forced, because Playwright otherwise clicks again when it doubts that it hit.
            await element.click(timeout=timeout, force=True, no_wait_after=True)


async def black_out(page: Page, selectors: list[str]) -> bool:
    """Mask elements for a picture, and say whether every one of them was found."""
    try:
        for selector in selectors:
            await (await find(page, selector)).evaluate(_BLACK_OUT)
    except (Error, InvalidInput):
        return False
    return True


async def _only(root: Frame | ElementHandle, css: str, selector: str) -> ElementHandle:
    matches = await root.query_selector_all(f"{ENGINE}={css.encode().hex()}")
    if len(matches) != 1:
        raise InvalidInput(f"The target {selector!r} is no longer one element of the page.")
    return matches[0]
