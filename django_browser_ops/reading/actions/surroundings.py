"""Reads the text and prices around a control, leaving out clocks and adverts.

What only looks like an advert may hold the price, so ``amounts.py`` reads the numbers again.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from django_browser_ops.reading.notation.currencies import LOOSE_SIGN
from django_browser_ops.reading.notation.grammar import LOOSE_MONEY, MONEY, NUMBER
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MAX_WRAPPERS = 8
MAX_CARD_CHARS = 600
MAX_FIGURES = 50

_PAGE_WIDE = {"html", "body", "main"}
_CARDS = {"article", "dialog", "fieldset", "li", "section", "tr"}
_SIDE_TAGS = {"aside", "frame", "iframe", "nav"}
_NAMING_ATTRIBUTES = ("id", "class", "role", "aria-label", "title")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_ADVERT = re.compile(r"ads?|adsbygoogle|advert\w*|banner|marquee|promo|sponsor\w*")
_TIMER_WORDS = {"clock", "countdown", "counter", "timer"}
_ORDER_WORDS = {"amount", "basket", "cart", "checkout", "order", "price", "summary", "total"}
_TICKING = re.compile(
    # A time needs seconds or a countdown's words: "14:30" may be the time being booked.
    r"(?<!\d)\d{1,2}:\d\d:\d\d(\.\d+)?"
    r"|\b((ends|expires) in|order within|time (left|remaining)"
    r"|(bag|basket|cart|items?|order|price) (is |are )?(held|reserved) for):? \d{1,2}:\d\d(:\d\d)?"
    r"|(?<!\d)\d{1,2}:\d\d (left|remaining|min(ute)?s?)\b"
    # Only a countdown's duration ticks: "delivery in 30 mins" is a term of the order.
    r"|\b((ends|expires) in|order within):? (\d{1,3} ?(d|days?|h|hrs?|hours?),? (and )?){0,2}"
    r"\d{1,2} ?(m|mins?|minutes?)\b(,? (and )?\d{1,2} ?(s|secs?|seconds?)\b)?"
    r"|\b\d{1,4} (sec(ond)?s?|min(ute)?s? ago)\b"
    r"|\b\d{1,5}( ?(/|of) ?\d{1,5})? char(acter)?s?\b",
    re.IGNORECASE,
)
_WITH_CENTS = r"(?<![\d.,])-?\d{1,7}(?:[.,]\d{3}){0,4}[.,]\d\d(?![.,]?\d)"
# A box that has a price ends the search for one, so that price must be beyond doubt.
PRICE = re.compile(f"{MONEY}|{_WITH_CENTS}")
# A figure that is missed could change unnoticed, so the doubtful ones are compared too.
FIGURE = re.compile(f"{LOOSE_MONEY}|{_WITH_CENTS}")
# In a field, a number with cents may as well be a weight or a version.
SIGNED_SUM = re.compile(MONEY)
_TOTAL_WORD = (
    r"(?i:(?:sub)?totale?|totaal|totalt|gesamt[a-z]{0,10}|summe|amount|balance due|to pay|you pay"
    r"|à payer|razem|итого|合計|合计|总计)(?![a-z])"
)
_COUNTED = r" (?:entries|pages|records|results|rows|users)\b"
_REMARK = r" ?\([^()]{1,60}\)"
"""It may have a figure of its own, as in "Total (with $4 tax): $24"."""
TOTAL = re.compile(
    rf"{_TOTAL_WORD}(?:[: ]*{NUMBER}(?! ?{LOOSE_SIGN}|[.,]?\d|{_COUNTED})"
    rf"(?:.{{0,30}}?{LOOSE_MONEY})?|{_REMARK}[: ]*(?:{FIGURE.pattern})"
    rf"|.{{0,60}}?(?:{FIGURE.pattern}))|{LOOSE_MONEY} (?:in )?total"
)


class Surroundings:
    """Reads the context of a page's controls, which an approval is later compared with."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def box(self, element: Element, form: Element | None) -> Element:
        """Return the form or card around a control, preferring one that shows a price."""
        start = element if form is None else form
        own, chosen = self.text(start), form
        if form is not None and PRICE.search(own):
            return form
        boxes = takewhile(lambda box: box.tag not in _PAGE_WIDE, start.iterancestors())
        for box in islice(boxes, MAX_WRAPPERS):
            if (text := self.text(box)) == own:
                continue
            if len(text) - len(own) > MAX_CARD_CHARS and box.tag not in _CARDS:
                break  # A wrapper of the whole page.
            if PRICE.search(text):
                return box
            chosen = box if chosen is None else chosen
            if box.tag in _CARDS:
                break
        return start if chosen is None else chosen

    def text(self, box: Element) -> str:
        """Return an element's text, without fields, clocks, adverts or sidebars."""
        if box.tag in tree.FIELDS or tree.is_editable(box):
            return ""
        return self._text(box, self._restless | self._asides)

    def totals(self, box: Element) -> str:
        """Return the page's totals. If it has none and the box has no price, return its prices."""
        figures = self._totals
        if not figures and not PRICE.search(self.text(box)):
            figures = self._prices
        return "; ".join(figures[:MAX_FIGURES])

    @cached_property
    def _totals(self) -> list[str]:
        root = self._snapshot.root
        fixed = {each: f" {each.get('value', '')} " for each in self._restless if _is_fixed(each)}
        nodes = self._snapshot.walk(root, skip=self._restless.difference(fixed))
        text = _steady(tree.text_of(n if isinstance(n, str) else fixed.get(n) for n in nodes))
        found = [match[0] for match in TOTAL.finditer(text)]
        named = (e for e in self._snapshot.elements(root, self._restless) if "total" in _words(e))
        for element in islice(named, MAX_FIGURES):
            prices = FIGURE.findall(self.text(element))
            found += [price for price in prices if not any(price in f for f in found[:MAX_FIGURES])]
        return found

    @cached_property
    def _prices(self) -> list[str]:
        return FIGURE.findall(self.text(self._snapshot.root))

    def _text(self, box: Element, skip: set[Element]) -> str:
        return _steady(tree.text_of(self._snapshot.walk(box, skip=skip)))

    @cached_property
    def _restless(self) -> set[Element]:
        """The clocks and adverts, which change by themselves, and the input fields.

        The values of fields are compared separately.
        """
        return set(filter(self._is_restless, self._elements()))

    @cached_property
    def _asides(self) -> set[Element]:
        return {
            element
            for element in self._elements()
            if (element.tag in _SIDE_TAGS or tree.role_of(element) == "complementary")
            and not _words(element) & _ORDER_WORDS
        }

    @cached_property
    def _form_holders(self) -> set[Element]:
        """The forms, main regions and their ancestors, which are never taken for adverts.

        They often have a class such as "has-ads".
        """
        holders: set[Element] = set()
        for form in self._snapshot.root.iter("form", "main", "body"):
            if form.tag != "body" or next(form.iterancestors("iframe"), None) is None:
                holders.update([form, *takewhile(lambda e: e not in holders, form.iterancestors())])
        return holders

    def _elements(self) -> Iterator[Element]:
        return self._snapshot.elements(self._snapshot.root)

    def _is_restless(self, element: Element) -> bool:
        if element.tag in (*tree.FIELDS, "marquee") or tree.is_editable(element):
            return True
        words = _words(element)
        if element in self._form_holders:
            return False
        if words & _TIMER_WORDS:
            inside = "".join(map(str, islice(element.itertext(), 20)))
            return not FIGURE.search(_TICKING.sub("", inside))
        return any(map(_ADVERT.fullmatch, words)) and not words & _ORDER_WORDS


def _steady(text: str) -> str:
    return tree.collapse(_TICKING.sub("", text))


def _is_fixed(element: Element) -> bool:
    """Return whether an element is a field that only shows a value, as one for a total does."""
    is_text = element.tag == "input" and element.get("type", "").lower() in ("", "text", "number")
    return is_text and not {"readonly", "disabled"}.isdisjoint(element.keys())


def _words(element: Element) -> set[str]:
    return words_in(" ".join(element.get(attribute, "") for attribute in _NAMING_ATTRIBUTES))


def words_in(names: str) -> set[str]:
    """Return the lower-case words of ids and class names, such as "cartTotal" or "cart-total"."""
    return {word.lower() for word in _WORD.findall(names)}
