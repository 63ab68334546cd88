"""The SDK, attached to one tab. Everything here runs on the browser's loop."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any, ClassVar

import stagehand
from pydantic import RootModel
from stagehand import Stagehand, StagehandBrowser, local_browser

from django_browser_ops.backends.playwright.chromium import CLOSE_SECONDS
from django_browser_ops.backends.stagehand.model import ModelBridge
from django_browser_ops.errors import ProviderError, SessionUnknown


class Client:
    """Calls the Stagehand SDK for one tab, and turns its failures into typed errors."""

    def __init__(self, debugger_url: str, *, page_id: str, model: ModelBridge) -> None:
        self._debugger_url = debugger_url
        self._page_id = page_id
        self._model = model
        self._browser: StagehandBrowser | None = None
        self._sdk: Stagehand | None = None
        self._page: stagehand.Page | None = None

    async def attach(self) -> Stagehand:
        """Connect on first use, so that an operation that only reads does not pay for the SDK."""
        if not self._sdk:
            self._browser = await local_browser.connect(cdp_url=self._debugger_url)
            # With no API key and no telemetry endpoint, the SDK calls nobody.
            self._sdk = await Stagehand.create(
                browser=self._browser,
                model=self._model.answer,
                self_heal=False,
                cache=False,
                # Its log repeats what is typed.
                logging={"level": "off"},
            )
        if not self._page:
            # Choose the page by its id, because the SDK's "active page" may be a popup.
            pages = {page.page_id: page for page in await self._sdk.browser.context.pages()}
            if self._page_id not in pages:
                raise ProviderError("Stagehand did not find the page.", retryable=True)
            self._page = pages[self._page_id]
        return self._sdk

    async def observe(self, instruction: str) -> list[stagehand.Action]:
        sdk = await self.attach()
        with self._asking():
            return (await sdk.observe(instruction, page=self._page)).data

    async def extract(self, instruction: str, schema: dict[str, Any]) -> Any:
        sdk = await self.attach()
        with self._asking():
            return (await sdk.extract(instruction, _as_class(schema), page=self._page)).data.root

    async def act(self, method: str, selector: str, *arguments: str) -> None:
        # An Action is dispatched once. Given a sentence, Stagehand may act twice.
        action = stagehand.Action(
            method=method, selector=selector, arguments=list(arguments), description=method
        )
        outcome = (await (await self.attach()).act(action, page=self._page)).data
        if not outcome.success:
            raise SessionUnknown(f"Stagehand says: {outcome.message}")

    async def close(self) -> None:
        """Free the SDK's socket and tasks. Its errors are ignored, as the browser is gone."""
        for handle in [each for each in (self._sdk, self._browser) if each]:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(handle.close(), CLOSE_SECONDS)

    @contextlib.contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = " ".join(str(error).split())
            raise self._model.failure or ProviderError(
                f"Stagehand could not read the page or the model's answer: {cause}", retryable=True
            ) from None


def _as_class(schema: dict[str, Any]) -> type[RootModel[Any]]:
    """Wrap a JSON Schema in a Pydantic class, which is the only form that the SDK takes."""

    class Answer(RootModel[Any]):
        """Accepts any value, and gives the wrapped schema as its own."""

        wanted: ClassVar[dict[str, Any]] = schema

        @classmethod
        def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
            return cls.wanted

    return Answer
