"""Types a code into a row of boxes that take one character each."""

from playwright.async_api import ElementHandle

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright.elements import DISPATCH_SECONDS


async def boxes_for(field: ElementHandle, code: str) -> list[ElementHandle]:
    """Return a box for each character, from the field on, or none if it is an ordinary field."""
    found = await field.evaluate_handle(scripts.source("code_boxes"), len(code))
    handles = (await found.get_properties()).values()
    return [box for each in handles if (box := each.as_element())]


async def type_into(boxes: list[ElementHandle], code: str) -> None:
    # Box by box, since not every page moves the focus on, and one might move it to another origin.
    for box, character in zip(boxes, code, strict=True):
        await box.select_text(timeout=DISPATCH_SECONDS * 1000)
        await box.type(character, timeout=DISPATCH_SECONDS * 1000)
