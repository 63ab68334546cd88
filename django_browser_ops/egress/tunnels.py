"""Asks the host's proxy for a tunnel to an address, by HTTP's CONNECT or by SOCKS5.

A proxy's own words are never repeated, since they may quote the credentials.
"""

import asyncio
import re
import socket

from django_browser_ops.egress import socks
from django_browser_ops.errors import NavigationFailed
from django_browser_ops.values.addresses import Address
from django_browser_ops.values.proxy import Proxy
from django_browser_ops.values.urls import Endpoint

MAX_ANSWER_BYTES = 16_384

_STATUS_LINE = re.compile(rb"HTTP/1\.\d (\d{3})\b")
_SOCKS_CAUSES = {
    3: "network unreachable",
    4: "host unreachable",
    5: "connection refused",
    6: "no answer",
    8: "address type not supported",
}


class ProxyFailed(NavigationFailed):
    """The proxy is down, or turned the connection away. The site was not contacted."""


class SiteUnreachable(Exception):
    """The proxy works, but could not connect to this address."""


class Tunnel:
    """A connection to a proxy, which ``open`` turns into a connection to a site."""

    def __init__(self, connection: socket.socket, proxy: Proxy, site: Endpoint) -> None:
        self._connection = connection
        self._proxy = proxy
        self._site = site

    async def open(self, address: Address) -> None:
        """Ask for the address that the policy passed. The proxy could resolve a name to another."""
        ask = self._ask_by_socks if self._proxy.scheme == "socks5" else self._ask_by_http
        try:
            await ask(address)
        except (OSError, EOFError):
            raise ProxyFailed(
                "The proxy hung up without an answer. Check the scheme and port in its URL."
            ) from None

    async def _ask_by_http(self, address: Address) -> None:
        target = Endpoint(str(address), self._site.port)
        lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
        if self._proxy.has_credentials:
            lines.append(f"Proxy-Authorization: Basic {self._proxy.basic_token}")
        await self._send("\r\n".join([*lines, "", ""]).encode())
        status = await self._read_status()
        if status in (401, 407):
            raise self._not_let_in()
        if status >= 500:
            raise SiteUnreachable(f"HTTP status {status}")
        if not 200 <= status < 300:
            raise self._refusal(f"HTTP status {status}", retryable=status in (408, 429))

    async def _read_status(self) -> int:
        head = await self._read(len("HTTP/"))
        # Byte by byte, because whatever follows the empty line is the site's.
        while head.startswith(b"HTTP/") and len(head) < MAX_ANSWER_BYTES:
            head += await self._read(1)
            if head.endswith((b"\n\r\n", b"\n\n")) and (match := _STATUS_LINE.match(head)):
                return int(match[1])
        raise _not_speaking("HTTP")

    async def _ask_by_socks(self, address: Address) -> None:
        await self._sign_in_by_socks()
        kind = socks.IPV4 if address.version == 4 else socks.IPV6
        request = bytes([socks.VERSION, socks.CONNECT, 0, kind])
        await self._send(request + address.packed + self._site.port.to_bytes(2))
        _, reply = await self._read(2)
        if reply == socks.Reply.REFUSED:
            raise self._refusal("not allowed by its rules", retryable=False)
        if reply != socks.Reply.CONNECTED:
            raise SiteUnreachable(_SOCKS_CAUSES.get(reply, f"SOCKS5 reply {reply}"))
        # The rest is the address and port that the proxy connects from.
        _, kind = await self._read(2)
        length = {socks.IPV4: 4, socks.IPV6: 16}.get(kind) or (await self._read(1))[0]
        await self._read(length + 2)

    async def _sign_in_by_socks(self) -> None:
        """Agree on a method, and send the user name and password if it is theirs (RFC 1929)."""
        proxy = self._proxy
        methods = [socks.NO_AUTHENTICATION, *([socks.PASSWORD] if proxy.has_credentials else [])]
        await self._send(bytes([socks.VERSION, len(methods), *methods]))
        version, method = await self._read(2)
        if version != socks.VERSION:
            raise _not_speaking("SOCKS5")
        if method not in methods:
            raise self._not_let_in()
        if method == socks.PASSWORD:
            fields = (bytes([len(each)]) + each for each in (proxy.username, proxy.password))
            await self._send(b"\x01" + b"".join(fields))
            _, failure = await self._read(2)
            if failure:
                raise self._not_let_in()

    async def _send(self, data: bytes) -> None:
        await asyncio.get_running_loop().sock_sendall(self._connection, data)

    async def _read(self, size: int) -> bytes:
        loop, data = asyncio.get_running_loop(), b""
        while len(data) < size:
            if not (chunk := await loop.sock_recv(self._connection, size - len(data))):
                raise EOFError
            data += chunk
        return data

    def _not_let_in(self) -> ProxyFailed:
        if self._proxy.has_credentials:
            return ProxyFailed("The proxy refused the credentials in its URL.", retryable=False)
        return ProxyFailed("The proxy wants credentials, and its URL has none.", retryable=False)

    def _refusal(self, cause: str, *, retryable: bool) -> ProxyFailed:
        return ProxyFailed(
            f"The proxy refused a tunnel to {self._site}: {cause}. It must allow tunnels to that "
            f"host's IP address, on port {self._site.port}.",
            retryable=retryable,
        )


def _not_speaking(protocol: str) -> ProxyFailed:
    message = f"The proxy's answer is not {protocol}. Check the scheme and port in its URL."
    return ProxyFailed(message, retryable=False)
