"""One model for JSON-LD, microdata and RDFa, which all describe schema.org's things."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from django_browser_ops.reading.snapshot import Element


@dataclass(frozen=True, slots=True, kw_only=True)
class Value:
    """The text of a property, and the element that states it."""

    text: str
    element: Element
    # How the element spells it, where escapes make that differ.
    quote: str | None = None
    # False for text that is written for people, and so in the page's notation.
    is_for_machines: bool = True
    # False for a number or a boolean in JSON.
    is_string: bool = True


@dataclass(slots=True, kw_only=True, eq=False)
class Thing:
    """A schema.org item, with its types and property names in lower case.

    References can make things circular.
    """

    types: frozenset[str] = frozenset()
    properties: dict[str, list["Thing | Value"]] = field(default_factory=dict)

    def add(self, name: str, entry: "Thing | Value") -> None:
        self.properties.setdefault(term(name), []).append(entry)

    def at(self, path: str) -> Iterator["Thing | Value"]:
        """Yield what a dotted path leads to, each entry once."""
        level: list[Thing | Value] = [self]
        for name in path.split("."):
            things = dict.fromkeys(entry for entry in level if isinstance(entry, Thing))
            level = [entry for thing in things for entry in thing.properties.get(name, ())]
        return iter(level)

    def texts(self, path: str) -> list[str]:
        return [entry.text for entry in self.at(path) if isinstance(entry, Value)]


@lru_cache(maxsize=1024)
def term(name: str) -> str:
    """Reduce "https://schema.org/Offer" and "schema:Offer" to "offer"."""
    return re.split(r"[/:#]", name.strip().rstrip("/"))[-1].lower()
