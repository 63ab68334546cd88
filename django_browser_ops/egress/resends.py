"""Keeps Chromium from sending an effectful request twice.

When a connection that it had used before closes with no answer, Chromium sends the request again
on another, POST or not, and tells nobody. The gate sees that close first, and lets nothing more
go to the site until the request has turned out to be answered after all.
"""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from django_browser_ops.egress.switch import clock
from django_browser_ops.values.urls import Endpoint

_TLS_HANDSHAKE = 0x16
# More than the rest of a handshake, and less than the headers of any first request.
_HANDSHAKE_BYTES = 200
# A close on one socket and a resend on another can wake the loop together, in either order.
_ORDERING_SECONDS = 0.005


@dataclass(slots=True)
class Line:
    """What the gate can tell about a connection without parsing or decrypting its bytes."""

    endpoint: Endpoint
    encrypted: bool = False
    sent_at: float = 0
    answered: bool = True
    bytes_after_hello: int = 0

    def sent(self, chunk: bytes) -> None:
        if not self.sent_at:
            self.encrypted = chunk[0] == _TLS_HANDSHAKE
        elif self.answered or self.bytes_after_hello:
            self.bytes_after_hello += len(chunk)
        self.sent_at, self.answered = clock(), False


class _Request(NamedTuple):
    """A request that may have an effect and has no answer yet."""

    endpoint: Endpoint
    began: float
    vital: bool


class ResendGuard:
    """Holds back an endpoint's traffic while Chromium may be resending a request to it."""

    def __init__(self) -> None:
        self._unanswered: dict[Hashable, _Request] = {}
        self._in_doubt: dict[Hashable, Endpoint] = {}
        self._changed = asyncio.Event()

    def begin(self, request: Hashable, endpoint: Endpoint, *, vital: bool = True) -> None:
        """Note a request before it is sent. If it is ``vital``, losing it ends the session."""
        self._unanswered[request] = _Request(endpoint, clock(), vital)

    def answered(self, request: Hashable) -> None:
        self._unanswered.pop(request, None)
        if self._in_doubt.pop(request, None):
            self._changed.set()

    def abandoned(self, request: Hashable) -> None:
        """Forget a request that the browser gave up. Its doubt stays: a resend may be waiting."""
        self._unanswered.pop(request, None)

    def doubts(self, request: Hashable) -> bool:
        """Return whether a connection that may have carried the request closed unanswered."""
        return request in self._in_doubt

    def closed(self, line: Line) -> bool:
        """Note that a connection closed, and return whether it may have lost a vital request."""
        # Inside TLS, an answer looks the same as a close_notify or another stream's data.
        if line.answered and not line.encrypted:
            return False
        if line.encrypted and line.bytes_after_hello < _HANDSHAKE_BYTES:
            return False
        carried = {
            request: vital
            for request, (endpoint, began, vital) in self._unanswered.items()
            if endpoint == line.endpoint and began <= line.sent_at
        }
        self._in_doubt |= dict.fromkeys(carried, line.endpoint)
        return any(carried.values())

    async def clearance(self, endpoint: Endpoint) -> None:
        """Wait until bytes for this endpoint cannot be a resend."""
        if self._unanswered:
            await asyncio.sleep(_ORDERING_SECONDS)
        while endpoint in self._in_doubt.values():
            self._changed.clear()
            await self._changed.wait()
