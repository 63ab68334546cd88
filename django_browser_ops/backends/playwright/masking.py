"""Blacks out secrets while a screenshot or a PDF is made."""

import contextlib
from collections.abc import Awaitable, Callable

from playwright.async_api import ElementHandle, Error, JSHandle

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright.elements import find
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import InvalidInput
from django_browser_ops.scrubbing.redaction import Redactor
from django_browser_ops.values.action import Action

Take = Callable[[Tab], Awaitable[bytes]]


class Mask:
    """Covers the elements that hold secrets.

    The search for secrets is done in Python, because a script in the page would reveal them to it.
    """

    def __init__(self, tab: Tab, redactor: Redactor) -> None:
        self._tab = tab
        self._redactor = redactor
        self._filled: list[ElementHandle] = []

    def note(self, target: ElementHandle, action: Action) -> None:
        """Remember a field that is filled with a secret, to mask it even if the page alters it."""
        if action.method == "fill" and self._redactor.occurs_in(action.arguments[0]):
            self._filled.append(target)

    async def picture(
        self, take: Take, *, holders: list[str], text_areas: list[str]
    ) -> bytes | None:
        """Return the masked picture, or ``None`` if the page changed and may show a secret."""
        covers: list[JSHandle] = []
        try:
            for field in self._filled:
                with contextlib.suppress(Error):  # Its document has gone.
                    covers.append(await _cover(field))
            for element in await self._find(holders, text_areas):
                covers.append(await _cover(element))
            picture = await take(self._tab)
        except (Error, InvalidInput):
            picture = None
        # Remove the covers, or a later snapshot would count the masked text as hidden.
        held = [await _uncover(cover) for cover in reversed(covers)]
        return picture if all(held) else None

    async def _find(self, holders: list[str], text_areas: list[str]) -> list[ElementHandle]:
        found = [await find(self._tab.page, selector) for selector in holders]
        # A snapshot lacks a text area's live value, so it is read here.
        for selector in text_areas:
            area = await find(self._tab.page, selector)
            if self._redactor.finds(await area.input_value()):
                found.append(area)
        return found


async def _cover(element: ElementHandle) -> JSHandle:
    return await element.evaluate_handle(scripts.source("mask"))


async def _uncover(cover: JSHandle) -> bool:
    with contextlib.suppress(Error):
        return bool(await cover.evaluate("(uncover) => uncover()"))
    return False
