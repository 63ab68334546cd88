"""Warns of the dialogs, the downloads and the undelivered writes that steps cause."""

import asyncio
import contextlib

from playwright.async_api import Dialog, Error, Page

from django_browser_ops.backends.content_types import file_name_in
from django_browser_ops.backends.playwright.navigation import Navigation
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.reading.actions.complaints import is_good_news
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result_warnings import WarningCode
from django_browser_ops.values.urls import Endpoint

DOWNLOAD_START_SECONDS = 3


class StepWarnings:
    """Listens to a tab and its popups, from the first step on."""

    def __init__(self, tab: Tab, navigation: Navigation, operation: LeasedOperation) -> None:
        self._tab = tab
        self._navigation = navigation
        self._operation = operation
        self._downloaded = asyncio.Event()

    def watch(self) -> None:
        self._navigation.on_download = self._dropped
        self._tab.context.on("dialog", self._dismiss)
        self._tab.context.on("page", self._watch_page)
        self._watch_page(self._tab.page)

    def begin_action(self) -> None:
        self._downloaded.clear()

    async def expect_downloads(self, links: list[dict[str, str]]) -> None:
        """Warn of the files that links asked for, even if their server is slow to answer."""
        if not links:
            return
        try:
            await asyncio.wait_for(self._downloaded.wait(), DOWNLOAD_START_SECONDS)
        except TimeoutError:
            for link in links:
                self._dropped(link["name"] or file_name_in(link["url"]))

    def write_failed(self, endpoint: Endpoint) -> None:
        message = f"A step tried to send data to {endpoint}, which could not be reached."
        self._operation.warn(WarningCode.WRITE_FAILED, message)

    def _watch_page(self, page: Page) -> None:
        page.on("download", lambda download: self._dropped(download.suggested_filename))

    def _dropped(self, name: str) -> None:
        self._downloaded.set()
        message = f'A step started a download of "{name}", which was not kept.'
        self._operation.warn(WarningCode.DOWNLOAD_DROPPED, message)

    async def _dismiss(self, dialog: Dialog) -> None:
        """Answer as Playwright does when nobody listens: leave the page, and agree to nothing."""
        warn, text = self._operation.warn, dialog.message
        if dialog.type in ("confirm", "prompt"):
            warn(WarningCode.SITE_COMPLAINED, f'The site asked "{text}", which was cancelled.')
        elif dialog.type == "alert" and not is_good_news(text):
            warn(WarningCode.SITE_COMPLAINED, f'The site said: "{text}"')
        with contextlib.suppress(Error):  # Its page has closed.
            await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())
