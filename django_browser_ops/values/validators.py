"""What lets a site be asked whether a response has changed (RFC 9110, section 13)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

GONE = frozenset({404, 410})
MAX_VALIDATORS = 200
"""A page that fetched more is read again, which is then no slower than asking."""
MAX_VALIDATOR_LENGTH = 1_000


class Validator(NamedTuple):
    """A response that a page was made from.

    Attributes:
        url: The URL that was asked for.
        final_url: The URL that answered after redirects, or empty if that is the same.
        condition: The header that asks whether it has changed. Empty if it was 404 or 410.
        value: That header's value.
        is_page: Whether it is the page's own document, and not a script, a frame or data.
    """

    url: str
    final_url: str
    condition: str
    value: str
    is_page: bool

    @classmethod
    def of(
        cls, url: str, final_url: str, *, status: int, header: Callable[[str], str], is_page: bool
    ) -> "Validator | None":
        """Return the validator of the response to a GET, or ``None`` if it has none."""
        url, final_url = url.partition("#")[0], final_url.partition("#")[0]
        final_url = "" if final_url == url else final_url
        if status in GONE:
            return cls(url, final_url, "", "", is_page)
        if status not in (200, 203, 304):
            return None
        # A date cannot tell two versions of one second apart, so it is the second choice.
        for name, condition in (("etag", "If-None-Match"), ("last-modified", "If-Modified-Since")):
            value = header(name)
            if 0 < len(value) <= MAX_VALIDATOR_LENGTH and value.isascii() and value.isprintable():
                return cls(url, final_url, condition, value, is_page)
        return None

    @property
    def answering_url(self) -> str:
        return self.final_url or self.url

    def is_confirmed_by(self, url: str, status: int) -> bool:
        """Return whether an answer to its condition says that nothing has changed."""
        expected = {304} if self.condition else GONE
        return url.partition("#")[0] == self.answering_url and status in expected


def all_or_none(found: Sequence[Validator | None]) -> list[Validator]:
    """Return each of a page's validators once, or none if one of its responses had none."""
    return [] if None in found else list(dict.fromkeys(filter(None, found)))
