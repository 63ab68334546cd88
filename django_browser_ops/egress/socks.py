"""The numbers of SOCKS5 (RFC 1928), and the server's side of a CONNECT."""

from asyncio import StreamReader, StreamWriter
from enum import IntEnum
from ipaddress import ip_address

from django_browser_ops.values.urls import Endpoint, normal_host

VERSION, CONNECT = 5, 1
NO_AUTHENTICATION, PASSWORD = 0, 2
IPV4, NAME, IPV6 = 1, 3, 4


class Reply(IntEnum):
    """The SOCKS5 reply codes that the gate sends."""

    CONNECTED = 0
    REFUSED = 2
    UNREACHABLE = 4


async def read_request(reader: StreamReader, writer: StreamWriter) -> Endpoint:
    """Return where the client wants to go. Anything but a CONNECT is a ``ValueError``."""
    version, methods = await reader.readexactly(2)
    if version != VERSION:
        raise ValueError("not SOCKS5")
    await reader.readexactly(methods)
    writer.write(bytes([VERSION, NO_AUTHENTICATION]))

    _, command, _, kind = await reader.readexactly(4)
    if command != CONNECT or kind not in (IPV4, NAME, IPV6):
        raise ValueError("not a CONNECT")
    if kind == NAME:
        (length,) = await reader.readexactly(1)
        host = (await reader.readexactly(length)).decode()
    else:
        host = str(ip_address(await reader.readexactly(4 if kind == IPV4 else 16)))
    port = int.from_bytes(await reader.readexactly(2))
    return Endpoint(normal_host(host), port)


def answer(writer: StreamWriter, reply: Reply) -> None:
    writer.write(bytes([VERSION, reply, 0, IPV4, 0, 0, 0, 0, 0, 0]))
