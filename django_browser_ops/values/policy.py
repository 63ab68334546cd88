"""The policy that says which hosts, ports and addresses a session may connect to."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any, TypeVar

from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.values.addresses import Address, is_public, known_addresses, unwrapped
from django_browser_ops.values.urls import Endpoint, endpoint_of, normal_host, parse_url

T = TypeVar("T")

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True, slots=True, kw_only=True)
class SourcePolicy:
    """Where a session may connect. The host name, the port and the address must each be allowed.

    The default allows any public address on ports 80 and 443. In a list of hosts, ``"*"`` matches
    any host, and ``"*.example.com"`` matches subdomains but not ``example.com``.

    Attributes:
        allowed_hosts: The hosts of the page itself, and of each redirect or navigation of it.
        resource_hosts: The hosts of all else, such as images, scripts, frames and ``fetch``. A page
            may always load from its own host and port.
        ports: The ports of every connection, or ``None`` for any port.
        allowed_networks: Non-public ranges to allow, such as ``"10.1.0.0/16"``. Listing
            ``localhost`` as a host does not allow its address.
        read_posts: The URLs to which the ``steps`` of a read may POST, because that only reads, as
            a search does. In each, such as ``"https://example.com/graphql*"``, a star stands for
            any text within the host, or within the rest.
    """

    allowed_hosts: Sequence[str] = ("*",)
    resource_hosts: Sequence[str] = ("*",)
    ports: Sequence[int] | None = (80, 443)
    allowed_networks: Sequence[str] = ()
    read_posts: Sequence[str] = ()
    _networks: tuple[IPv4Network | IPv6Network, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self._normalise("allowed_hosts", _host_pattern, 'a host, "*.example.com" or "*"')
        self._normalise("resource_hosts", _host_pattern, 'a host, "*.example.com" or "*"')
        self._normalise("allowed_networks", _network, 'a network such as "10.1.0.0/16"')
        self._normalise("read_posts", _url_pattern, 'a URL such as "https://example.com/search*"')
        if self.ports is not None:
            self._normalise("ports", _port, "a port number")
        object.__setattr__(self, "_networks", tuple(map(ip_network, self.allowed_networks)))

    def check_page(self, url: str) -> Endpoint:
        """Raise ``NotAuthorized`` if the main frame may not go here. Names are not resolved."""
        try:
            endpoint = endpoint_of(parse_url(url, field="its address"))
        except InvalidInput as error:
            raise NotAuthorized(f"The page was refused: {error}") from None
        self._check(endpoint, "allowed_hosts")
        return endpoint

    def check_resource(self, endpoint: Endpoint) -> None:
        """Raise ``NotAuthorized`` if a page may not load a resource from this host and port."""
        self._check(endpoint, "resource_hosts")

    def check_resolved(self, endpoint: Endpoint, addresses: Iterable[Address]) -> list[Address]:
        """Return the addresses that may be connected to, and raise if there is none."""
        if allowed := [address for address in addresses if self.allows_address(address)]:
            return allowed
        # The address stays out of the message: it would tell a stranger about internal DNS.
        remedy = "its name resolves to an address that is not public (add it to allowed_networks)"
        raise _refusal(endpoint, [remedy])

    def allows_address(self, address: Address) -> bool:
        """Return whether an IP address is public or in ``allowed_networks``."""
        return is_public(address) or any(unwrapped(address) in net for net in self._networks)

    def only_reads(self, method: str, url: str) -> bool:
        """Return whether a request changes nothing, by its method or by ``read_posts``."""
        if method != "POST":
            return method in SAFE_METHODS
        return any(_matches_url(pattern, url) for pattern in self.read_posts)

    def _check(self, endpoint: Endpoint, hosts: str) -> None:
        # Report every reason at once: localhost:8000 fails on both its address and its port.
        reasons = []
        if not any(_matches(pattern, endpoint.host) for pattern in getattr(self, hosts)):
            reasons.append(f'its host is not listed (add "{endpoint.host}" to {hosts})')
        addresses = known_addresses(endpoint.host)
        if addresses and not any(map(self.allows_address, addresses)):
            network = ip_network(unwrapped(addresses[0]))
            reasons.append(f'its address is not public (add "{network}" to allowed_networks)')
        if self.ports is not None and endpoint.port not in self.ports:
            reasons.append(f"its port is not listed (add {endpoint.port} to ports)")
        if reasons:
            raise _refusal(endpoint, reasons)

    def _normalise(self, name: str, normal: Callable[[Any], T], expected: str) -> None:
        values = getattr(self, name)
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise InvalidInput(f"policy: {name} must be a list or tuple, not {values!r:.80}.")
        entries = []
        for value in values:
            try:
                entries.append(normal(value))
            except ValueError:
                raise InvalidInput(f"policy: {name} has {value!r:.80}, not {expected}.") from None
        object.__setattr__(self, name, tuple(entries))


def _refusal(endpoint: Endpoint, reasons: list[str]) -> NotAuthorized:
    return NotAuthorized(
        f"{endpoint} was refused: {', and '.join(reasons)}. "
        'The policy is BROWSER_OPS["POLICY"], or the source_policy of your context.'
    )


def _matches(pattern: str, host: str) -> bool:
    return host.endswith(pattern[1:]) if pattern.startswith("*") else host == pattern


def _host_pattern(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(value)
    if value == "*":
        return value
    host = value.strip().removeprefix("*.")
    if "*" in host or host.startswith("."):
        raise ValueError(value)
    return ("*." if "*" in value else "") + normal_host(host)


def _url_pattern(value: object) -> str:
    if not isinstance(value, str) or not value.strip().lower().startswith(("http", "*")):
        raise ValueError(value)
    return value.strip()


def _split(url: str) -> tuple[str, str]:
    """Return a URL's origin, without a user name or a default port, and its path and query."""
    scheme, mark, rest = url.partition("://")
    host, slash, path = (rest if mark else url).partition("/")
    origin = f"{scheme}://{host.rpartition('@')[2]}" if mark else host
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin.lower()), slash + path


def _is_like(text: str, pattern: str) -> bool:
    # Only the star is special: URLs have question marks and brackets of their own.
    return fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))


def _matches_url(pattern: str, url: str) -> bool:
    (origin, rest), (its_origin, its_rest) = _split(url.partition("#")[0]), _split(pattern)
    its_rest = its_rest or ("*" if its_origin.endswith("*") else "/")
    # "*/graphql" names a path's end, on any host.
    its_rest = f"*{its_rest}" if set(its_origin) == {"*"} else its_rest
    rest = rest if "?" in its_rest else rest.partition("?")[0]
    return _is_like(origin, its_origin) and _is_like(rest, its_rest)


def _network(value: object) -> str:
    return str(ip_network(str(value).strip()))


def _port(value: object) -> int:
    if type(value) is not int or not 0 < value < 65_536:
        raise ValueError(value)
    return value
