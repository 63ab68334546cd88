"""Finds the live element for a snapshot's selector, and clicks, fills or presses it."""

import asyncio
import contextlib
from collections.abc import Sequence

from ada_url import URL
from playwright.async_api import ElementHandle, Error, FilePayload, Frame, Page

from django_browser_ops.backends import scripts
from django_browser_ops.errors import InvalidInput
from django_browser_ops.selectors import BOUNDARY
from django_browser_ops.values.action import Action
from django_browser_ops.values.files import CapturedFile

ENGINE = "ops"
USABLE_SECONDS = 5
DISPATCH_SECONDS = 5

# Sticky headers and cookie bars sit at a window's edges, so targets are scrolled to its centre.
_TO_CENTRE = "(e) => e.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' })"


async def find(page: Page, selector: str) -> ElementHandle:
    """Return the one element that the selector names, through frames and shadow roots."""
    *hosts, last = selector.split(BOUNDARY)
    root: Frame | ElementHandle = page.main_frame
    for part in hosts:
        host = await _only(root, part, selector)
        root = await host.content_frame() or host
    return await _only(root, last, selector)


async def origin_of(element: ElementHandle) -> str:
    """Return the origin of the element's frame from the browser, where no page can fake it."""
    frame = await element.owner_frame()
    return URL(frame.url).origin if frame and frame.url else "null"


async def usable(page: Page, action: Action) -> ElementHandle:
    """Return the target once it is usable, or raise ``InvalidInput``. Nothing is dispatched."""
    problem = "keeps moving"
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(USABLE_SECONDS):
            while True:
                # Look it up each time, because a page may replace the element to enable it.
                element = await find(page, action.selector)
                try:
                    if not (problem := await _hindrance(element, action)):
                        return element
                except Error:
                    problem = "cannot be used"
                await asyncio.sleep(0.05)
    raise InvalidInput(f"The target {action.selector!r} {problem or 'keeps moving'}.")


async def _hindrance(element: ElementHandle, action: Action) -> str:
    """Return what keeps the action from being done to the element, or an empty string."""
    if not await (element.is_editable() if action.method == "fill" else element.is_enabled()):
        return "stays disabled"
    if action.method not in ("click", "check", "hover"):
        return ""
    element = await _label_in_place_of(element) or element
    # Scrolling comes first: a frame out of sight draws nothing, and so never looks stable.
    if not await _is_uncovered(element):
        await element.evaluate(_TO_CENTRE)
    await element.wait_for_element_state("stable")
    return "" if await _is_uncovered(element) else "is covered by something else"


async def _label_in_place_of(element: ElementHandle) -> ElementHandle | None:
    """Return the label of a checkbox or a radio button that is drawn by that label."""
    return (await element.evaluate_handle(scripts.source("styled_box"))).as_element()


async def _is_uncovered(element: ElementHandle) -> bool:
    """Return whether a click would reach the element, through every frame around it."""
    probe = f"(element, point) => ({scripts.source('click_point')})(element, point)"
    point = await element.evaluate(probe)
    while point and (frame := await element.owner_frame()) and frame.parent_frame:
        element = await frame.frame_element()
        point = await element.evaluate(probe, point)
    return bool(point)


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
        case "hover":
            await (await _label_in_place_of(element) or element).hover(timeout=timeout, force=True)
        case _ if label := await _label_in_place_of(element):
            # Not with the mouse, which could land on a link in the label's text.
            await label.evaluate("(label) => label.click()")
        case _:
            # Forced, because Playwright otherwise clicks again when it doubts that it hit.
            await element.click(timeout=timeout, force=True, no_wait_after=True)


async def upload(element: ElementHandle, files: Sequence[CapturedFile]) -> None:
    await element.set_input_files(
        [FilePayload(name=f.name, mimeType=f.content_type, buffer=f.content) for f in files]
    )


async def _only(root: Frame | ElementHandle, css: str, selector: str) -> ElementHandle:
    matches = await root.query_selector_all(f"{ENGINE}={css.encode().hex()}")
    if len(matches) != 1:
        raise InvalidInput(f"The target {selector!r} is no longer one element of the page.")
    return matches[0]
