"""TLS with an ``https://`` proxy, hidden behind a plain socket.

A site's own TLS runs inside it, and Python cannot wrap a socket in TLS twice.
"""

import asyncio
import contextlib
import functools
import socket
import ssl
from asyncio import StreamReader, StreamWriter

from django_browser_ops.egress.tunnels import ProxyFailed

_CHUNK_BYTES = 65_536
_relays: set[asyncio.Task[None]] = set()


async def secured(connection: socket.socket, host: str) -> socket.socket:
    """Take over a connection, and return a socket whose bytes cross it in TLS until it closes."""
    try:
        outer = await asyncio.open_connection(sock=connection, ssl=_trust(), server_hostname=host)
    except OSError as error:
        cause = getattr(error, "reason", None) or "it hung up"
        lasting = isinstance(error, ssl.SSLError)
        raise ProxyFailed(
            f"TLS with the proxy failed: {cause}. Most proxies' URLs start with http://, even for "
            "https sites.",
            retryable=not lasting,
        ) from None
    near, far = socket.socketpair()
    near.setblocking(False)
    _relays.add(relay := asyncio.create_task(_relay(far, *outer)))
    relay.add_done_callback(_relays.discard)
    return near


async def _relay(
    far: socket.socket, proxy_reader: StreamReader, proxy_writer: StreamWriter
) -> None:
    with contextlib.ExitStack() as at_the_end:
        at_the_end.callback(proxy_writer.transport.abort)
        reader, writer = await asyncio.open_connection(sock=far)
        at_the_end.callback(writer.close)
        ways = ((reader, proxy_writer), (proxy_reader, writer))
        pumps = [asyncio.create_task(_pump(*way)) for way in ways]
        for pump in pumps:
            at_the_end.callback(pump.cancel)
        await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)


async def _pump(source: StreamReader, sink: StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while chunk := await source.read(_CHUNK_BYTES):
            sink.write(chunk)
            await sink.drain()


@functools.cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context()
