"""The gate's checks. Every connection of a session is made here, and every byte is counted."""

import asyncio
import contextlib
import os
import socket

from django_browser_ops.egress import dns
from django_browser_ops.egress.proxy_tls import secured
from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.egress.tunnels import ProxyFailed, SiteUnreachable, Tunnel
from django_browser_ops.errors import BudgetExhausted, NavigationFailed, NotAuthorized
from django_browser_ops.values.addresses import Address, known_addresses, unwrapped
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.proxy import Proxy
from django_browser_ops.values.urls import Endpoint

MAX_HOSTS = 1_000
MAX_LOOKUPS_AT_ONCE = 8
CONNECT_SECONDS = 15
NEXT_ADDRESS_SECONDS = 3
PROXY_SHARE = 0.9
"""The part of its remaining time that a session gives a silent proxy, so that it can name it."""


class Connector:
    """Holds one session's connections to its policy, byte budget and switch."""

    def __init__(
        self,
        *,
        policy: SourcePolicy,
        switch: DeadMansSwitch,
        max_bytes: int,
        proxy: Proxy | None = None,
    ) -> None:
        self.switch = switch
        self.bytes_relayed = 0
        self.pages: set[Endpoint] = set()
        """The endpoints of the main frame's pages."""
        self._policy = policy
        self._proxy = proxy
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
        if not (found := await self._addresses_of(endpoint.host)):
            hint = " The worker resolves names, even behind a proxy." if self._proxy else ""
            raise NavigationFailed(f"DNS has no address for {endpoint.host}.{hint}")
        addresses = self._policy.check_resolved(endpoint, found)
        if self._proxy:
            return await self._connect_through(self._proxy, endpoint, addresses)
        try:
            return await self._dial(addresses, endpoint.port)
        except OSError as error:
            raise NavigationFailed(f"Could not connect to {endpoint}: {_cause(error)}.") from None

    def count(self, size: int) -> None:
        """Add bytes to the session's traffic, and trip its switch if they pass the budget."""
        self.bytes_relayed += size
        if self.bytes_relayed > self._max_bytes:
            limit = f"max_download_bytes={self._max_bytes}"
            self.switch.trip(BudgetExhausted(f"The page transferred over {limit}."))

    def cancel_lookups(self) -> None:
        for lookup in self._lookups.values():
            lookup.cancel()

    async def _connect_through(
        self, proxy: Proxy, endpoint: Endpoint, addresses: list[Address]
    ) -> socket.socket:
        # The proxy is the host's choice, so the policy does not apply to it.
        if not (own := await self._addresses_of(proxy.endpoint.host)):
            raise ProxyFailed("DNS has no address for the proxy.")
        if endpoint.port == proxy.endpoint.port and any(_is_the_proxy(a, own) for a in addresses):
            raise NotAuthorized(f"{endpoint} was refused: a page may not connect to the proxy.")
        seconds = min(CONNECT_SECONDS, self.switch.remaining * PROXY_SHARE)
        try:
            async with asyncio.timeout(seconds):
                # The resolver's order suits this machine. Many proxies have no IPv6.
                for address in sorted(addresses, key=lambda each: each.version):
                    try:
                        return await self._tunnel(proxy, own, endpoint, address)
                    except SiteUnreachable as error:
                        cause = str(error)
        except TimeoutError:
            raise ProxyFailed(
                f"The proxy gave no connection to {endpoint} within {seconds:.2g} s."
            ) from None
        raise NavigationFailed(f"The proxy could not connect to {endpoint}: {cause}.")

    async def _tunnel(
        self, proxy: Proxy, own: list[Address], endpoint: Endpoint, address: Address
    ) -> socket.socket:
        try:
            opened = await self._dial(own, proxy.endpoint.port)
        except OSError as error:
            raise ProxyFailed(f"Could not connect to the proxy: {_cause(error)}.") from None
        if proxy.scheme == "https":
            opened = await secured(opened, proxy.endpoint.host)
        with contextlib.ExitStack() as on_failure:
            on_failure.enter_context(opened)
            self.switch.check()
            await Tunnel(opened, proxy, endpoint).open(address)
            on_failure.pop_all()
        return opened

    async def _dial(self, addresses: list[Address], port: int) -> socket.socket:
        """Connect to the first address that answers, or raise the last one's ``OSError``."""
        for address in addresses[:-1]:
            self.switch.check()
            with contextlib.suppress(OSError):
                return await _open_socket(address, port, seconds=NEXT_ADDRESS_SECONDS)
        self.switch.check()
        return await _open_socket(addresses[-1], port, seconds=CONNECT_SECONDS)

    async def _addresses_of(self, host: str) -> list[Address]:
        """Return the host's addresses. It is resolved once a session, to defeat DNS rebinding."""
        if known := known_addresses(host):
            return known
        if host not in self._lookups:
            if len(self._lookups) >= MAX_HOSTS:
                raise BudgetExhausted(f"The page asked for over {MAX_HOSTS:,} hosts.")
            self._lookups[host] = asyncio.create_task(self._look_up(host))
        return await asyncio.shield(self._lookups[host])

    async def _look_up(self, host: str) -> list[Address]:
        async with self._lookup_limit:
            with contextlib.suppress(OSError, UnicodeError):
                return [] if self.switch.reason else await dns.resolve(host)
        return []


def _is_the_proxy(address: Address, own: list[Address]) -> bool:
    """Return whether the proxy would reach itself at this address."""
    address = unwrapped(address)
    return address.is_loopback or address.is_unspecified or address in map(unwrapped, own)


def _cause(error: OSError) -> str:
    return os.strerror(error.errno) if error.errno else "No answer"


async def _open_socket(address: Address, port: int, *, seconds: float) -> socket.socket:
    with contextlib.ExitStack() as on_failure:
        family = socket.AF_INET if address.version == 4 else socket.AF_INET6
        opened = on_failure.enter_context(socket.socket(family))
        opened.setblocking(False)
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        async with asyncio.timeout(seconds):
            await asyncio.get_running_loop().sock_connect(opened, (str(address), port))
        on_failure.pop_all()
    return opened
