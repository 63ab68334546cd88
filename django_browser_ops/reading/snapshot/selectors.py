"""Finds elements by CSS selector, and writes a selector for an element."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, cast

from lxml import etree

from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.selectors import BOUNDARY, PLACE_OF_TYPE, to_xpaths

_IDENTIFIER = re.compile(r"[A-Za-z][\w-]{0,63}", re.ASCII)
_QUOTABLE = re.compile(r"[^\"\\>\x00-\x1f]{1,100}")
# Counters, hashes and the prefixes under which frameworks number their elements.
_GENERATED = re.compile(
    r"\d{4}|\d[a-z]+\d|[:«]|(?:^|[-_])(?=[a-f]*\d)[a-f\d]{6,}(?:$|[-_])|_r_"
    r"|^(?:ember|ext-|headlessui|jsx-|mat-|mui-|radix|rc[-_]|react|uid|v-\d|yui)",
    re.IGNORECASE,
)
_PLAIN_CLASS = re.compile(r"[a-z][a-z_-]{2,39}")
_NAMING_ATTRIBUTES = ("data-testid", "name", "href", "itemprop", "aria-label")
# These tags never identify an element, since an <svg> may hold more than the snapshot kept.
_UNCOUNTED_TAGS = {"a", "script", "style", "title", tree.UNNAMED}


def select(css: str, scope: Element, *, include_scope: bool) -> list[Element]:
    """Match as ``querySelectorAll`` does, but through shadow roots and frames."""
    first, *rest = _compile(css)
    keep_scope = include_scope or css.partition(BOUNDARY)[0].strip() == ":scope"
    found = _match(first, scope, keep_scope=keep_scope)
    for part in rest:
        roots = [e[-1] if e.get(tree.HOST) else e for e in found]
        found = [e for root in roots for e in _match(part, root, keep_scope=False)]
    return found


def _match(xpath: etree.XPath, scope: Element, *, keep_scope: bool) -> list[Element]:
    return [
        element
        for element in cast("list[Element]", xpath(scope))
        if (keep_scope or element is not scope) and element.tag not in (tree.SHADOW, tree.SLOTTED)
    ]


@lru_cache(maxsize=512)
def _compile(css: str) -> list[etree.XPath]:
    functions = {(None, PLACE_OF_TYPE): _place_of_type}
    return [etree.XPath(xpath, extensions=functions) for xpath in to_xpaths(css)]


def _place_of_type(context: Any, from_last: float) -> int:
    """Return an element's place among its siblings with the same tag. XPath 1.0 cannot count it."""
    element, places = context.context_node, context.eval_context
    if (element, from_last) not in places:
        parent = element.getparent()
        siblings = [element] if parent is None else list(parent)
        seen: Counter[str] = Counter()
        for sibling in reversed(siblings) if from_last else siblings:
            seen[sibling.tag] += 1
            places[sibling, from_last] = seen[sibling.tag]
    return int(places[element, from_last])


class SelectorWriter:
    """Writes a unique selector for any element of one tree, caching its counts of names."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._values: dict[str, Counter[str]] = {}
        self._segments: dict[Element, str] = {}
        self._names: dict[Element, str | None] = {}

    def write(self, element: Element) -> str:
        parts = []
        current: Element | None = element
        while current is not None:
            part, current = self._within_root(current)
            parts.append(part)
        return BOUNDARY.join(filter(None, reversed(parts)))

    def _within_root(self, element: Element) -> tuple[str, Element | None]:
        """Return the selector within the element's document or shadow root, and its owner."""
        segments: list[str] = []
        anchored = False
        while True:
            parent = element.getparent()
            if element.tag == tree.SHADOW:
                is_whole = anchored or not segments
                return _chain(segments if is_whole else [*segments, ":host"]), parent
            if parent is None or element.get(tree.URL) is not None:
                return _chain(segments if anchored else [*segments, ":root"]), parent
            if not anchored:
                if name := self._name(element):
                    segments.append(name)
                    if self._is_one_document:
                        return _chain(segments), None
                    anchored = True
                elif element.get(tree.MOVED) is not None:
                    segments.clear()  # Its DOM path is unknown, so use its nearest ancestor.
                else:
                    segments.append(self._segment(element, parent))
            element = parent

    def _name(self, element: Element) -> str | None:
        if element not in self._names:
            self._names[element] = next(self._unique_names(element), None)
        return self._names[element]

    def _unique_names(self, element: Element) -> Iterator[str]:
        tag = "" if element.tag == tree.UNNAMED else element.tag.replace(".", r"\.")
        present = element.keys()
        if "id" in present and (value := self._unique_value(element, "id")) is not None:
            yield f"#{value}" if _IDENTIFIER.fullmatch(value) else f'[id="{value}"]'
        for attribute in filter(present.__contains__, _NAMING_ATTRIBUTES):
            if (value := self._unique_value(element, attribute)) is not None:
                yield f'{tag}[{attribute}="{value}"]'
        if tag == "body" or (self._tags[element.tag] == 1 and element.tag not in _UNCOUNTED_TAGS):
            yield tag
        for name in element.get("class", "").split():
            if _PLAIN_CLASS.fullmatch(name) and self._classes[name] == 1:
                yield f"{tag}.{name}"

    def _unique_value(self, element: Element, attribute: str) -> str | None:
        value = element.get(attribute)
        if value is None or not _QUOTABLE.fullmatch(value):
            return None
        # A query string often carries a token of this visit.
        if "?" in value if attribute == "href" else _GENERATED.search(value):
            return None
        return value if self._count(attribute)[value] == 1 else None

    def _count(self, attribute: str) -> Counter[str]:
        if attribute not in self._values:
            values = self._root.xpath(f"descendant-or-self::*/@{attribute}", smart_strings=False)
            self._values[attribute] = Counter(cast("list[str]", values))
        return self._values[attribute]

    @cached_property
    def _is_one_document(self) -> bool:
        return not any(
            each.tag == tree.SHADOW or len(each)
            for each in self._root.iter(tree.SHADOW, *tree.FRAMES)
        )

    @cached_property
    def _tags(self) -> Counter[str]:
        return Counter([element.tag for element in self._root.iter()])

    @cached_property
    def _classes(self) -> Counter[str]:
        names: Counter[str] = Counter()
        for value, count in self._count("class").items():
            for name in set(value.split()):
                names[name] += count
        return names

    def _segment(self, element: Element, parent: Element) -> str:
        if element not in self._segments:
            children = [child for child in parent if child.tag != tree.SLOTTED]
            by_tag: dict[str, list[Element]] = {}
            for place, child in enumerate(children, 1):
                if _IDENTIFIER.fullmatch(child.tag):
                    by_tag.setdefault(child.tag, []).append(child)
                else:
                    self._segments[child] = f":nth-child({place})"
            for tag, alike in by_tag.items():
                for place, child in enumerate(alike, 1):
                    self._segments[child] = f"{tag}:nth-of-type({place})" if len(alike) > 1 else tag
        return self._segments[element]


def _chain(segments: list[str]) -> str:
    return " > ".join(reversed(segments))
