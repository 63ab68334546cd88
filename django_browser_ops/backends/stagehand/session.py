"""What ``StagehandBackend`` keeps for one session: an open tab, its browser and the SDK."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any, Self

from django_browser_ops.backends.context_options import ContextOptions
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.backends.playwright.tab_backend import TabSession
from django_browser_ops.backends.stagehand import acting
from django_browser_ops.backends.stagehand.browser import ExtendedChromium
from django_browser_ops.backends.stagehand.client import Client
from django_browser_ops.backends.stagehand.debugging_ports import WithoutDebuggingPorts
from django_browser_ops.backends.stagehand.model import Callback, ModelBridge
from django_browser_ops.backends.stagehand.observing import proposable
from django_browser_ops.runtime.leased_operation import LeasedOperation

PREPARE_SECONDS = 60


class StagehandSession(TabSession):
    """A tab session in a browser of its own, in which Stagehand observes, extracts and acts."""

    def __init__(
        self, browser: ExtendedChromium, tab: Tab, operation: LeasedOperation, model: ModelBridge
    ) -> None:
        hosts = operation.context.source_policy
        policy = WithoutDebuggingPorts(policy=hosts, read_posts=hosts.read_posts)
        context = replace(operation.context, source_policy=policy)
        self.browser = browser
        self._model = model
        self._client = Client(browser.debugger_url, page_id=tab.frame_id, model=model)
        dispatch = partial(acting.dispatch, self._client, tab.page)
        super().__init__(tab, replace(operation, context=context), dispatch)

    @classmethod
    async def open(
        cls, operation: LeasedOperation, *, executable: str | None, callback: Callback | None
    ) -> Self:
        options = ContextOptions.of(operation.context)
        browser = await ExtendedChromium.launch(executable)
        tab = None
        try:
            async with asyncio.timeout(PREPARE_SECONDS):
                await browser.extend(operation.switch)
                tab = await Tab.prepare(browser, options)
                await tab.wake()
        except BaseException:
            if tab:
                tab.gate.close()
            await browser.end()
            raise
        return cls(browser, tab, operation, ModelBridge(operation, callback))

    async def end(self) -> bool:
        self.tab.gate.close()
        gone = await self.browser.end()
        await self._client.close()
        return gone

    @property
    def can_ask(self) -> bool:
        # A file is read without the browser, so Stagehand would find a blank page.
        return self._model.may_be_asked and not self.page.file

    def observe(self, instruction: str) -> list[dict[str, Any]]:
        self._catch_up()
        return proposable(self.page.call(self._client.observe(instruction)), self.page.read())

    def extract(self, instruction: str, schema: dict[str, Any]) -> Any:
        """Return the model's answer, which has not been checked against the page."""
        self._catch_up()
        return self.page.call(self._client.extract(instruction, schema))

    def attach(self) -> None:
        """Connect the SDK to the tab, unless it is connected already."""
        self.page.call(self._client.attach())

    def _catch_up(self) -> None:
        """Take our snapshot just before Stagehand takes its own, and learn the newest cookies."""
        self.attach()
        self.page.forget_snapshot()
        self.page.read()
