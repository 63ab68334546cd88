"""Lists the amounts in and near a control's form, however the page has marked them up.

A number is left out only if its own wording shows that it is no amount, as a clock's does.
"""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from django_browser_ops.reading.actions.surroundings import FIGURE, PRICE, TOTAL
from django_browser_ops.reading.notation.grammar import LOOSE_MONEY, NUMBER
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.values.canonical import digest_of

MAX_AMOUNTS_CHARS = 1_000
PRICE_REACH_WORDS = 150
NUMBER_REACH_WORDS = 40

_LIST_ITEMS = ("article", "li", "tr")
_AUDIENCE = r"(?:people|others|visitors?|viewers?|views|users|shoppers|reviews?|ratings|likes)"
_NOT_AMOUNTS = (
    r"\d{1,3}:\d\d:\d\d(?:\.\d{1,9})?",
    r"\d{1,3}(?::\d\d|(?: : \d\d){1,3})(?![.,]?\d)",
    r"(?:\d{1,3} ?[dhm][ :]{0,3}){1,3}\d{1,2} ?[hms]\b",
    r"\d{1,4} ?(?:s|secs?|seconds?|mins?|minutes?|hrs?|hours?)\b",
    r"[12]\d{9}(?:\d{3}|\.\d{1,6})?(?!\d)",  # Unix time.
    r"\d{1,5}(?: ?(?:/|of) ?\d{1,5})? (?:char(?:acter)?s?|words)\b",
    r"\d{1,5} ?/ ?\d{1,5}(?![.,]?\d)",
    rf"\d[\d,]{{0,9}} (?:{_AUDIENCE}|items?|in stock)\b",
    rf"\b{_AUDIENCE}: ?\d[\d,]{{0,9}}",
    r"\d[\d,]{0,9}(?: of \d[\d,]{0,9})?(?: \w{1,20})? (?:selected|chosen|checked)\b",
    r"\b(?:selected:?|select all|draft|revision|saved #) ?#?\d[\d,]{0,9}(?![.,]?\d| ?%)",
    r"\b(?:bag|basket|cart) ?\(\d{1,3}\)",
)
_NUMERAL = re.compile(
    rf"(?P<money>{LOOSE_MONEY})|(?i:{'|'.join(_NOT_AMOUNTS)})|(?P<number>-?{NUMBER}[%kKM]?)"
)


class Amounts:
    """Reads the amounts that a person may have had in mind when they approved a step."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._fields = {
            element
            for element in snapshot.elements(snapshot.root)
            if element.tag in tree.FIELDS or tree.is_editable(element)
        }
        """Left out, because the values of fields are compared separately."""
        self._page = self._text(snapshot.root)

    def near(self, element: Element, box: Element) -> str:
        """Return the amounts in and around a control's form or card, and the page's totals.

        Each has a line. If the page has no total and the box has no price, all of the page's prices
        are included.
        """
        found = list(self._around(box))
        if box is not element and box not in element.iterancestors():
            found += self._around(element)
        distant = [each for total in TOTAL.finditer(self._page) for each in _prices(total[0])]
        if not distant and not PRICE.search(self._text(box)):
            distant = _prices(self._page)
        listed = set(found)
        amounts = "\n".join(found + [each for each in distant if each not in listed])
        if len(amounts) > MAX_AMOUNTS_CHARS:
            return f"{amounts[:MAX_AMOUNTS_CHARS]} … {digest_of(amounts)}"
        return amounts

    def _around(self, box: Element) -> Iterator[str]:
        """Yield the numbers in a box and next to it, and the prices somewhat further off."""
        snapshot, inside = self._snapshot, self._text(box)
        skip = self._fields - {box}
        if box.tag in _LIST_ITEMS and PRICE.search(inside):
            # The other items of a list have prices of their own.
            skip.update(box.itersiblings(box.tag), box.itersiblings(box.tag, preceding=True))
        nodes = snapshot.walk(snapshot.root, skip=skip)
        before = tree.text_of(takewhile(lambda node: node is not box, nodes)).split()
        own_nodes = sum(1 for _ in snapshot.walk(box, skip=skip))
        is_block = box.get(tree.FLOW) in ("block", "cell")  # The walk starts one with a space.
        after = tree.text_of(islice(nodes, own_nodes + is_block, None)).split()
        yield from _between(before[-PRICE_REACH_WORDS:], first=-NUMBER_REACH_WORDS)
        yield from _between(inside.split())
        yield from _between(after[:PRICE_REACH_WORDS], last=NUMBER_REACH_WORDS)

    def _text(self, box: Element) -> str:
        if box in self._fields:
            return ""
        return tree.text_of(self._snapshot.walk(box, skip=self._fields))


def _between(words: list[str], *, first: int = 0, last: int | None = None) -> Iterator[str]:
    """Yield all prices among the words, and the plain numbers among ``words[first:last]``."""
    start, end = len(" ".join(words[:first])), len(" ".join(words[:last]))
    for match in _NUMERAL.finditer(" ".join(words)):
        if match.lastgroup and (start <= match.start() < end or FIGURE.fullmatch(match[0])):
            yield match[0]


def _prices(text: str) -> list[str]:
    return list(_between(text.split(), last=0))
