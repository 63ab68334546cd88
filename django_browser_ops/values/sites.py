"""The site that a URL belongs to, by the Public Suffix List."""

from functools import cache

from ada_url import URL, HostType
from publicsuffixlist import PublicSuffixList


def site_of(url: str) -> str:
    """Return the registrable domain of a URL, or its whole host if it has none."""
    parsed = URL(url)
    host = parsed.hostname.removesuffix(".")
    if parsed.host_type != HostType.DEFAULT:
        return host
    return _suffixes().privatesuffix(host) or host


def is_public_suffix(domain: str) -> bool:
    """Return whether anybody can register a name under a domain, as under ``co.uk``."""
    return "." in domain and bool(_suffixes().is_public(domain))


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
