"""The gate's checks. Every connection of a session is made here, and every byte is counted."""

import asyncio
import contextlib
import os
import socket

from django_browser_ops.egress import dns
from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import BudgetExhausted, NavigationFailed
from django_browser_ops.values.addresses import Address, known_addresses
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.urls import Endpoint

MAX_HOSTS = 1_000
MAX_LOOKUPS_AT_ONCE = 8
CONNECT_SECONDS = 15
NEXT_ADDRESS_SECONDS = 3


class Connector:
    """Holds one session's connections to its policy, byte budget and switch."""

    def __init__(self, *, policy: SourcePolicy, switch: DeadMansSwitch, max_bytes: int) -> None:
        self.switch = switch
        self.bytes_relayed = 0
        self.pages: set[Endpoint] = set()
        """The endpoints of the main frame's pages."""
        self._policy = policy
        self._max_bytes = max_bytes
        self._lookups: dict[str, asyncio.Task[list[Address]]] = {}
        self._lookup_limit = asyncio.Semaphore(MAX_LOOKUPS_AT_ONCE)

    def admit_page(self, url: str) -> Endpoint:
        """Check a main-frame URL, and allow its endpoint even if ``resource_hosts`` omits it."""
        endpoint = self._policy.check_page(url)
        self.pages.add(endpoint)
        return endpoint

    def check(self, endpoint: Endpoint) -> None:
        """Raise if the session may not send anything to this host and port."""
        if endpoint not in self.pages:
            self._policy.check_resource(endpoint)
        self.switch.check()

    async def connect(self, endpoint: Endpoint) -> socket.socket:
        """Return a non-blocking socket that is connected to an address which the policy allows."""
        # The name is checked first, because a DNS query is itself a way to send data out.
        self.check(endpoint)
        found = known_addresses(endpoint.host) or await self._addresses_of(endpoint.host)
        addresses = self._policy.check_resolved(endpoint, found)
        for address in addresses:
            self.switch.check()
            patience = CONNECT_SECONDS if address is addresses[-1] else NEXT_ADDRESS_SECONDS
            try:
                async with asyncio.timeout(patience):
                    return await _open_socket(address, endpoint.port)
            except OSError as error:
                cause = os.strerror(error.errno) if error.errno else "No answer"
        raise NavigationFailed(f"Could not connect to {endpoint}: {cause}.")

    def count(self, size: int) -> None:
        """Add bytes to the session's traffic, and trip its switch if they pass the budget."""
        self.bytes_relayed += size
        if self.bytes_relayed > self._max_bytes:
            limit = f"max_download_bytes={self._max_bytes}"
            self.switch.trip(BudgetExhausted(f"The page transferred over {limit}."))

    def cancel_lookups(self) -> None:
        for lookup in self._lookups.values():
            lookup.cancel()

    async def _addresses_of(self, host: str) -> list[Address]:
        """Return the host's addresses. It is resolved once a session, to defeat DNS rebinding."""
        if host not in self._lookups:
            if len(self._lookups) >= MAX_HOSTS:
                raise BudgetExhausted(f"The page asked for over {MAX_HOSTS:,} hosts.")
            self._lookups[host] = asyncio.create_task(self._look_up(host))
        if addresses := await asyncio.shield(self._lookups[host]):
            return addresses
        raise NavigationFailed(f"DNS has no address for {host}.")

    async def _look_up(self, host: str) -> list[Address]:
        async with self._lookup_limit:
            with contextlib.suppress(OSError, UnicodeError):
                return [] if self.switch.reason else await dns.resolve(host)
        return []


async def _open_socket(address: Address, port: int) -> socket.socket:
    with contextlib.ExitStack() as on_failure:
        family = socket.AF_INET if address.version == 4 else socket.AF_INET6
        opened = on_failure.enter_context(socket.socket(family))
        opened.setblocking(False)
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        await asyncio.get_running_loop().sock_connect(opened, (str(address), port))
        on_failure.pop_all()
    return opened
