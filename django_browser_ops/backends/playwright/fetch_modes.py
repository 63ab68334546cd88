"""Records each request's ``Sec-Fetch-Mode``, which Playwright omits from intercepted requests."""

from typing import Any

from playwright.async_api import CDPSession


class FetchModes:
    """Listens to the headers that a page's requests leave with."""

    def __init__(self, cdp: CDPSession) -> None:
        self._cdp = cdp
        # The two events of a request come in either order.
        self._ids: dict[str, set[str]] = {}
        self._modes: dict[str, str] = {}

    async def watch(self) -> None:
        self._cdp.on("Network.requestWillBeSent", self._made)
        self._cdp.on("Network.requestWillBeSentExtraInfo", self._sent)
        await self._cdp.send("Network.enable")

    def forget(self) -> None:
        self._ids, self._modes = {}, {}

    def of(self, url: str) -> str:
        """Return the mode of the requests to a URL, or an empty string if it is not certain.

        Chromium states none over plain HTTP, and another site's frames are not heard.
        """
        modes = {self._modes.get(each, "") for each in self._ids.get(url, ())}
        return modes.pop() if len(modes) == 1 else ""

    def _made(self, event: dict[str, Any]) -> None:
        self._ids.setdefault(event["request"]["url"], set()).add(event["requestId"])

    def _sent(self, event: dict[str, Any]) -> None:
        headers = {name.lower(): value for name, value in event["headers"].items()}
        self._modes[event["requestId"]] = headers.get("sec-fetch-mode", "")
