"""Finds the groups of a robots.txt that address one crawler, by section 2.2.1 of RFC 9309.

Protego matches the paths. Its own grouping is not used: it finds a group's name anywhere in the
``User-Agent``, and it starts a new group after a line that is no rule, such as ``Crawl-delay``.
"""

import json
import re
from collections import defaultdict
from functools import lru_cache

from protego import Protego

from django_browser_ops.values.text import storable
from django_browser_ops.values.user_agent import product_token

ANYONE = "*"

_LINE = re.compile(r"[^\r\n]+")
_AGENT = re.compile(r"\s*user[- ]?agent\b[\s:]*(\*(?![^\s#])|[\w-]*)", re.IGNORECASE)
# With the misspellings that Protego and Google take.
_RULE = re.compile(r"\s*(allow|diss?all?[oa]w|diasllow)\b", re.IGNORECASE)
_SITEMAP = re.compile(r"\s*site-?map", re.IGNORECASE)


def text_of(body: bytes, *, is_cut: bool) -> str:
    """Return a file's text. One that is cut loses its last line."""
    # JSON's rule tells UTF-16 from UTF-8 with or without a byte order mark.
    text = storable(body.decode(json.detect_encoding(body), "replace"))
    # Half a rule could allow or forbid more than the whole one.
    return text[: max(text.rfind("\n"), text.rfind("\r"), 0)] if is_cut else text


@lru_cache(maxsize=32)
def rules_for(text: str, user_agent: str) -> Protego:
    """Return a file's sitemaps, and this crawler's rules as those for ``ANYONE``."""
    token = product_token(user_agent)
    lines_for: dict[str, list[str]] = defaultdict(list)
    sitemaps: list[str] = []
    addressed: set[str] = set()
    has_rules = False
    for line in _LINE.findall(text):
        if agent := _AGENT.match(line):
            if has_rules:
                addressed, has_rules = set(), False
            if (name := agent[1].lower()) in (token, ANYONE):
                addressed.add(name)
                lines_for.setdefault(name, [])
        elif _SITEMAP.match(line):
            sitemaps.append(line)
        else:
            has_rules = has_rules or _RULE.match(line) is not None
            for name in addressed:
                lines_for[name].append(line)
    own = lines_for.get(token, lines_for[ANYONE])
    return Protego.parse("\n".join([f"User-agent: {ANYONE}", *own, *sitemaps]))
