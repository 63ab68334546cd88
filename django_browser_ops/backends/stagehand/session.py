"""What ``StagehandBackend`` keeps for one session: an open tab, its browser and the SDK."""

import asyncio
from dataclasses import replace
from typing import Any, Self

from playwright.async_api import ElementHandle

from django_browser_ops.backends.playwright.profile import Profile
from django_browser_ops.backends.playwright.session import OpenSession
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.backends.stagehand import acting
from django_browser_ops.backends.stagehand.browser import ExtendedChromium
from django_browser_ops.backends.stagehand.client import Client
from django_browser_ops.backends.stagehand.model import Callback, ModelBridge
from django_browser_ops.backends.stagehand.observing import proposable
from django_browser_ops.backends.stagehand.ports import WithoutDebuggingPorts
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action

PREPARE_SECONDS = 60


class StagehandSession(OpenSession):
    def __init__(
        self, browser: ExtendedChromium, tab: Tab, operation: LeasedOperation, model: ModelBridge
    ) -> None:
        policy = WithoutDebuggingPorts(policy=operation.context.source_policy)
        context = replace(operation.context, source_policy=policy)
        super().__init__(tab, replace(operation, context=context))
        self.browser = browser
        self._model = model
        self._client = Client(browser.debugger_url, page_id=tab.frame_id, model=model)

    @classmethod
    async def open(
        cls, operation: LeasedOperation, *, executable: str | None, callback: Callback | None
    ) -> Self:
        profile = Profile.of(operation.context)
        browser = await ExtendedChromium.launch(executable)
        tab = None
        try:
            async with asyncio.timeout(PREPARE_SECONDS):
                await browser.extend(operation.switch)
                tab = await Tab.prepare(browser, profile)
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
        # A PDF is read without the browser, so Stagehand would find a blank page.
        return self._model.may_be_asked and not self._pdf

    def observe(self, instruction: str) -> list[dict[str, Any]]:
        self._catch_up()
        return proposable(self._call(self._client.observe(instruction)), self.read())

    def extract(self, instruction: str, schema: dict[str, Any]) -> Any:
        """The model's answer, unchecked."""
        self._catch_up()
        return self._call(self._client.extract(instruction, schema))

    def locate(self, action: Action, *, to_act: bool) -> str:
        if to_act:
            # Now, while a failure to attach still means that nothing was dispatched.
            self._call(self._client.attach())
        return super().locate(action, to_act=to_act)

    async def _dispatch(self, element: ElementHandle, action: Action) -> None:
        await acting.dispatch(self._client, element, action)

    def _catch_up(self) -> None:
        """Take our snapshot just before Stagehand takes its own, and learn the newest cookies."""
        self._call(self._client.attach())
        self._snapshot = None
        self.read()
