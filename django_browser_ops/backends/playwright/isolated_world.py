"""Runs our scripts in a frame's isolated world, where the page cannot tamper with them."""

from dataclasses import dataclass
from typing import Any, Self

from playwright.async_api import CDPSession, Error

from django_browser_ops.backends import scripts
from django_browser_ops.errors import ProviderError

NAME = "ops"
_GONE = ("context was destroyed", "find context", "target navigated", "no frame", "was collected")


class DocumentGone(Exception):
    """The frame moved on to another document while a script ran in it."""


@dataclass(frozen=True, slots=True)
class IsolatedWorld:
    """A JavaScript context that shares a frame's DOM, but none of the page's globals."""

    cdp: CDPSession
    id: int

    @classmethod
    async def enter(cls, cdp: CDPSession, frame_id: str) -> Self:
        world = await _send(cdp, "Page.createIsolatedWorld", frameId=frame_id, worldName=NAME)
        return cls(cdp, world["executionContextId"])

    async def run(self, script: str, /, **arguments: Any) -> Any:
        return await self.evaluate(scripts.call(script, **arguments))

    async def evaluate(self, expression: str) -> Any:
        return (await self._evaluate(expression, returnByValue=True)).get("value")

    async def describe(self, expression: str) -> dict[str, Any]:
        """Return DevTools' description of the element that a JavaScript expression gives."""
        handle = await self._evaluate(expression)
        described = await _send(self.cdp, "DOM.describeNode", objectId=handle["objectId"])
        return dict(described["node"])

    async def _evaluate(self, expression: str, **options: Any) -> dict[str, Any]:
        options |= {"expression": expression, "contextId": self.id, "awaitPromise": True}
        reply = await _send(self.cdp, "Runtime.evaluate", **options)
        if details := reply.get("exceptionDetails"):
            cause = details.get("exception", {}).get("description", details["text"])
            raise ProviderError(f"The page could not be read: {cause.splitlines()[0]}")
        return dict(reply["result"])


async def _send(cdp: CDPSession, method: str, **parameters: Any) -> dict[str, Any]:
    try:
        return await cdp.send(method, parameters)
    except Error as error:
        if any(phrase in error.message.lower() for phrase in _GONE):
            raise DocumentGone from None
        raise
