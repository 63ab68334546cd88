"""Lets Stagehand's extension reach a browser's debugging port, and keeps pages from it."""

from collections.abc import Iterable
from dataclasses import dataclass

import psutil

from django_browser_ops.backends.playwright.chromium import is_alive
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.values.addresses import Address, unwrapped
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.urls import Endpoint

debugging_ports: set[int] = set()
"""The debugging ports of all the browsers that this process is running."""


def only_port(port: int) -> SourcePolicy:
    """Return the policy for the browser's own traffic: one loopback port, and no DNS look-up."""
    host = "127.0.0.1"
    return SourcePolicy(
        allowed_hosts=(), resource_hosts=(host,), ports=(port,), allowed_networks=(host,)
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class WhileAlive(SourcePolicy):
    """A policy for the browser's own traffic, which refuses all once the network service has died.

    From then on, pages use the browser's own proxy too.
    """

    policy: SourcePolicy
    network_services: list[psutil.Process]

    def check_resource(self, endpoint: Endpoint) -> None:
        if not any(map(is_alive, self.network_services)):
            raise NotAuthorized(f"{endpoint} was refused: the browser's network service died.")
        self.policy.check_resource(endpoint)

    def check_resolved(self, endpoint: Endpoint, addresses: Iterable[Address]) -> list[Address]:
        return self.policy.check_resolved(endpoint, addresses)


@dataclass(frozen=True, slots=True, kw_only=True)
class WithoutDebuggingPorts(SourcePolicy):
    """The host's policy, except that it refuses the debugging ports under any host name."""

    policy: SourcePolicy

    def check_page(self, url: str) -> Endpoint:
        return self.policy.check_page(url)

    def check_resource(self, endpoint: Endpoint) -> None:
        self.policy.check_resource(endpoint)

    def check_resolved(self, endpoint: Endpoint, addresses: Iterable[Address]) -> list[Address]:
        allowed = self.policy.check_resolved(endpoint, addresses)
        if endpoint.port in debugging_ports and any(map(_is_this_machine, allowed)):
            raise NotAuthorized(f"{endpoint} was refused: it is a browser's debugging port.")
        return allowed


def _is_this_machine(address: Address) -> bool:
    return unwrapped(address).is_loopback or unwrapped(address).is_unspecified
