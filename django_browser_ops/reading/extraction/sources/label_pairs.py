"""Finds the labels on a page and the value beside each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from django_browser_ops.reading.extraction.meaning.vocabulary import MAX_LABEL
from django_browser_ops.reading.extraction.page import lineage, names_of
from django_browser_ops.reading.extraction.page_text import PageText
from django_browser_ops.reading.notation.grammar import DIRECTION_MARKS
from django_browser_ops.reading.snapshot import Element

MAX_VALUE = 5000
MAX_LINE = 1000

_COLON = re.compile(r"(?<!\d):(?!//)|:(?![\d/])|：")
_CLAUSE = re.compile(r"[^|•·]+")
# "Art.-Nr. 4711", "Item #A-12"
_CODED = re.compile(
    r"\(?([^\W\d][^\d:]{1,40}?[ #.])(?=[\w./-]*\d)"
    r"(\d+(?: \d+)+(?=\)?$)|[^\W_][\w./-]{2,})\)?(?: |$)"
)
_COMMAND = re.compile(
    r"(?i)\b(?:copy|change|edit|more|less|help|kopieren|ändern|mehr|copier|modifier|voir plus"
    r"|copiar?|cambiar?|alterar|más|mais|kopiëren|wijzigen|meer)\b"
)
_HEADINGS = {"h2", "h3", "h4", "h5", "h6"}
_CONTROLS = {"a", "button", "option", "select", "h1"}


@dataclass(frozen=True, slots=True)
class Pair:
    """A label, and the span of its value in the page's text."""

    label: str
    start: int
    end: int
    # True where only nearness, and no markup or colon, ties the two.
    is_loose: bool = False


def find_pairs(page: PageText) -> Iterator[Pair]:
    for start, end in page.lines():
        for clause in _CLAUSE.finditer(page.text, start, end) if end - start <= MAX_LINE else ():
            yield from _written(page, *_trimmed(page, *clause.span()))
    for element in page.spans:
        if len(element):
            yield from _siblings(page, element)


def without_buttons(page: PageText, pair: Pair) -> Pair:
    """Return a pair without a "Copy" or "Read more" button at the end of its value.

    Other buttons are kept, since they may be part of the value.
    """
    end = pair.end
    while button := [box for box in lineage(page.owner(end - 1), 3) if _is_command(page, box)]:
        end = _trimmed(page, pair.start, page.span(button[0])[0])[1]
        if end <= pair.start:
            return pair
    return replace(pair, end=end)


def _is_command(page: PageText, element: Element) -> bool:
    return element.tag == "button" and bool(_COMMAND.search(page.of(element, MAX_LABEL)))


def _written(page: PageText, start: int, end: int) -> Iterator[Pair]:
    """Yield each "Label: value" in a line, or a label that comes directly before a code."""
    colons = [colon.start() for colon in _COLON.finditer(page.text, start, end)]
    if not colons and (coded := _CODED.match(page.text, start, end)):
        yield Pair(coded[1].strip(), *coded.span(2), is_loose=True)
    labels = [
        _label_start(page, left, colon, is_first=left == start)
        for left, colon in zip([start, *(colon + 1 for colon in colons)], colons, strict=False)
    ]
    for label, colon, stop in zip(labels, colons, [*labels[1:], end], strict=False):
        value = _trimmed(page, colon + 1, stop)
        if value[0] >= value[1] and stop == end:
            value = _next_line(page, label, end)
        if value[0] < value[1]:
            yield Pair(page.text[label:colon].strip(), *value)


def _label_start(page: PageText, left: int, colon: int, *, is_first: bool) -> int:
    before = page.text[left:colon].rstrip()
    run = page.starts[page.run(left + max(len(before) - 1, 0))]
    if run > left + 1 or (run >= left and is_first):
        return run
    if separator := re.search(r"(?:[,;(]|\w{5}\.|\d\.? | [-–/]) ?(?=[^,;(\d]*$)", before[-60:]):
        return left + max(len(before) - 60, 0) + separator.end()
    return left if is_first else left + before.rfind(" ") + 1


def _next_line(page: PageText, label: int, end: int) -> tuple[int, int]:
    """Return the line after a label, if the two share a small box and it is no label itself."""
    start, stop = page.line(end + 1)
    is_near = any(page.span(box)[1] >= stop for box in lineage(page.owner(label), 4))
    is_value = start > end and stop - start <= MAX_VALUE and ": " not in page.text[start:stop] + " "
    return (start, stop) if is_near and is_value else (0, 0)


def _siblings(page: PageText, parent: Element) -> Iterator[Pair]:
    children = [child for child in parent if page.span(child)[0] < page.span(child)[1]]
    start, end = page.span(parent)
    for index, child in enumerate(children):
        label = page.of(child, MAX_LABEL)
        if not label or ":" in label.rstrip(": ") or _is_control(page, child):
            continue
        following = children[index + 1] if index + 1 < len(children) else None
        if following is not None and _is_marked(child, following, index, len(children)):
            value, is_loose = page.span(following), child.tag in _HEADINGS
        elif page.span(child)[0] == start and len(children) <= 2 and child.tag not in ("th", "li"):
            value, is_loose = _trimmed(page, page.span(child)[1], end), True
            if value[1] - value[0] > 200 or _is_no_value(page, *value):
                continue
        else:
            continue
        if 0 < value[1] - value[0] <= MAX_VALUE:
            yield Pair(label.rstrip(": ："), *value, is_loose=is_loose)


def _is_marked(label: Element, value: Element, index: int, count: int) -> bool:
    """Return whether markup says that one element labels the next."""
    if label.tag in ("th", "td"):
        return value.tag == "td" and (count == 2 or (count == 4 and index % 2 == 0))
    if label.tag == "dt" or label.tag in _HEADINGS:
        return value.tag != "dt" and value.tag not in _HEADINGS
    is_named_so = re.search(r"\b(?:label|key|term)\b", names_of(label))
    return bool(is_named_so) and "label" not in names_of(value)


def _is_no_value(page: PageText, start: int, end: int) -> bool:
    return page.owner(start).tag in ("button", "option") or ": " in page.text[start:end]


def _is_control(page: PageText, element: Element) -> bool:
    owner = page.owner(page.span(element)[0])
    return any(box.tag in _CONTROLS for box in lineage(owner, 2))


def _trimmed(page: PageText, start: int, end: int) -> tuple[int, int]:
    while start < end and page.text[start] in f" \n:{DIRECTION_MARKS}":
        start += 1
    while start < end and page.text[end - 1] in f" \n,;{DIRECTION_MARKS}":
        end -= 1
    return start, end
