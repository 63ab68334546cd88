import asyncio
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address

from django_browser_ops.values.addresses import Address

Resolver = Callable[[str], Awaitable[list[Address]]]

# A look-up cannot be interrupted, and asyncio's own pool is small enough for one page with a
# slow name server to fill it.
_LOOKUPS = ThreadPoolExecutor(max_workers=128, thread_name_prefix="browser-ops-dns")


async def resolve(host: str) -> list[Address]:
    answers = await asyncio.get_running_loop().run_in_executor(
        _LOOKUPS, lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    )
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))
