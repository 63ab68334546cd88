"""Removes secrets from a snapshot, before truncation or conversion can disguise them."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from lxml import etree

from django_browser_ops.reading.snapshot import Element, Snapshot, tree
from django_browser_ops.scrubbing.redaction import REDACTED, Redactor

_NEVER_DRAWN = ("head", "script", "title")
_DRAWN_ATTRIBUTES = ("value", "placeholder", "alt", "label", tree.BEFORE, tree.AFTER)
# Shops set a price's sign, digits and cents in such elements. Any other tag ends a number.
_INLINE = {
    "a",
    "b",
    "bdi",
    "data",
    "em",
    "font",
    "i",
    "mark",
    "small",
    "span",
    "strong",
    "sup",
    "u",
}


class _Run(NamedTuple):
    """The text that starts an element, or the tail that follows it."""

    element: Element
    place: str

    @property
    def text(self) -> str:
        return getattr(self.element, self.place) or ""

    @property
    def owner(self) -> Element | None:
        return self.element if self.place == "text" else self.element.getparent()


def scrub(snapshot: Snapshot, redactor: Redactor) -> Snapshot:
    """Redact the secrets in a snapshot's text, attributes and title, in place, and return it."""
    if not redactor:
        return snapshot
    for run, spans in _secret_spans(snapshot, redactor).items():
        setattr(run.element, run.place, _without(run.text, spans))
    for element in snapshot.root.iter():
        for name, value in element.items():
            is_from_page = not str(name).startswith("_") or name in tree.FROM_PAGE
            if is_from_page and redactor.finds(str(value)):
                element.set(name, redactor.text(str(value)))
    snapshot.title = redactor.text(snapshot.title)
    snapshot.plain_text = snapshot.plain_text and redactor.text(snapshot.plain_text)
    return snapshot


def holders_of_secrets(snapshot: Snapshot, redactor: Redactor) -> list[Element]:
    """Return the elements that hold a secret, and password fields, which show its length.

    Hidden elements are included: print styles may show them, and faint text can be read in a
    screenshot.
    """
    holders = [run.owner for run in _secret_spans(snapshot, redactor)]
    holders += [
        element
        for element in snapshot.root.iter()
        if element.get("type", "").lower() == "password"
        or any(redactor.finds(element.get(name, "")) for name in _DRAWN_ATTRIBUTES)
    ]
    drawn = (_drawn_by(each) for each in holders if each is not None)
    return [each for each in dict.fromkeys(drawn) if each.tag not in _NEVER_DRAWN]


def can_be_printed(snapshot: Snapshot, redactor: Redactor) -> bool:
    """Return whether the URL, title and links are free of secrets. A PDF keeps them unmasked."""
    links = (snapshot.absolute(a.get("href", ""), a) or "" for a in snapshot.root.iter("a"))
    return not any(map(redactor.finds, (snapshot.url, snapshot.title, *links)))


def _secret_spans(snapshot: Snapshot, redactor: Redactor) -> dict[_Run, list[tuple[int, int]]]:
    """Return the spans of secrets in each run. Runs are joined, as markup may split a secret."""
    places = {"start": "text", "end": "tail"}
    runs, texts, offsets, breaks = [], [""], [0], []
    is_apart = False
    for event, element in etree.iterwalk(snapshot.root, events=("start", "end")):
        is_apart |= element.tag not in _INLINE
        if text := (run := _Run(element, places[event])).text:
            if is_apart or text[0].isalpha() or texts[-1][-1:].isalpha():
                breaks.append(offsets[-1])
            runs.append(run)
            texts.append(text)
            offsets.append(offsets[-1] + len(text))
            is_apart = False
    spans = defaultdict(list)
    for start, end in redactor.spans("".join(texts), breaks):
        for index in range(bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1)):
            spans[runs[index]].append((start - offsets[index], end - offsets[index]))
    return spans


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        if start >= 0:  # Otherwise it began in an earlier run, which has the marker.
            parts += [text[position:start], REDACTED]
        position = end
    return "".join([*parts, text[position:]])


def _drawn_by(element: Element) -> Element:
    """Return the element that draws this one: an option's select, or a shadow root's host."""
    if element.tag == tree.SHADOW:
        return next(element.iterancestors())
    return next(element.iterancestors("select", "svg"), element)
