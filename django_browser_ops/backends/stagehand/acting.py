"""Dispatches an approved action through Stagehand, or Playwright where Stagehand would differ."""

import contextlib
from pathlib import Path
from uuid import uuid4

from playwright.async_api import ElementHandle, Error, Page

from django_browser_ops.backends.playwright import elements
from django_browser_ops.backends.stagehand.client import Client
from django_browser_ops.values.action import Action

_HAS_PLAIN_CENTRE = Path(__file__).with_name("plain_centre.js").read_text(encoding="utf-8")


async def dispatch(client: Client, page: Page, element: ElementHandle, action: Action) -> None:
    """Dispatch an action. ``page`` is the one that the client is attached to."""
    if not await _suits_stagehand(page, element, action):
        await elements.dispatch(element, action)
        return
    # Stagehand looks its target up again. A mark leads it to the element that was checked, and
    # not to one that has since taken its place, on this page or the next.
    mark = f"data-{uuid4().hex}"
    await element.evaluate("(element, mark) => element.setAttribute(mark, '')", mark)
    if action.method == "press":
        await element.focus()  # Stagehand presses a key wherever the focus is.
    if action.method == "check":
        await client.act("click", f"[{mark}]")
    else:
        await client.act(action.method, f"[{mark}]", *action.arguments)
    with contextlib.suppress(Error):  # Its document has gone.
        await element.evaluate("(element, mark) => element.removeAttribute(mark)", mark)


async def _suits_stagehand(page: Page, element: ElementHandle, action: Action) -> bool:
    """Return whether Stagehand would do exactly what was approved."""
    if await element.owner_frame() is not page.main_frame:
        return False
    match action.method:
        case "fill":
            return True
        case "press":
            # Approved keys have Playwright's names, which Stagehand may read differently.
            return action.arguments[0] == "Enter"
        case "hover":
            return False
        case "select":
            # Stagehand selects only one option, and reports success if the option is missing.
            return False
        case "check" if await element.is_checked() == ("false" not in action.arguments):
            return False
        case _:
            return bool(await element.evaluate(_HAS_PLAIN_CENTRE))
