"""The redirects that are followed, so that all backends end on the same page."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from django_browser_ops.errors import NavigationFailed

REDIRECTS = (301, 302, 303, 307, 308)
LONGEST_REFRESH = 3.0
"""The latest ``meta`` refresh that is followed. A later one leaves a page meant to be read."""
MAX_RELOADS = 5
"""Reloads after which a page is stopped from leaving, since it may never come to rest."""
MAX_HOPS = 50
MOVED_AT_ONCE = 2.0
"""A 404 page that leaves within this time is a redirect. One that counts down takes longer."""

_HOME_PATH = re.compile(r"/((index|home|default)(\.\w+|/)?)?", re.IGNORECASE)
_REFRESH = re.compile(
    r"""\s*(?=[\d.])(\d{0,9})[\d.]*(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.+))""",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


class TooManyRedirects(NavigationFailed):
    """A URL's HTTP redirects did not end."""

    retryable = False


class Refresh(NamedTuple):
    """A page's request to go to another URL, which may be relative, after some seconds."""

    seconds: int
    url: str


def parse_refresh(content: str) -> Refresh | None:
    """Read a ``Refresh`` header or its ``<meta>`` tag. A plain reload gives ``None``."""
    if found := _REFRESH.match(content):
        return Refresh(int(found[1] or 0), (found[2] or found[3] or found[4] or "").strip())
    return None


def is_move(status: int | None, *, seconds: float, to: str) -> bool:
    """Return whether an error page that leaves after ``seconds`` says that the page has moved.

    A static host can redirect only from its 404 page. To be sent home is to be turned away.
    """
    target = urlsplit(to)
    is_home = _HOME_PATH.fullmatch(target.path) and not (target.query or target.fragment)
    return status == 404 and seconds < MOVED_AT_ONCE and not is_home
