"""Resolves host names for the gate, without blocking the event loop."""

import asyncio
import functools
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address

from django_browser_ops.values.addresses import Address


async def resolve(host: str) -> list[Address]:
    """Return the host's addresses, each once, in the resolver's order."""
    answers = await asyncio.get_running_loop().run_in_executor(
        _threads(os.getpid()), lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    )
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))


@functools.cache
def _threads(pid: int) -> ThreadPoolExecutor:
    # A look-up cannot be interrupted, and asyncio's own pool is small enough for one page with a
    # slow name server to fill it. Each process has its own, as a fork inherits no threads.
    return ThreadPoolExecutor(max_workers=128, thread_name_prefix="browser-ops-dns")
