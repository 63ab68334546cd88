"""Writes how a step names a control: by its record, where a selector would count positions."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile

from django_browser_ops.reading.actions.records import Records
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.selectors import BOUNDARY
from django_browser_ops.values.action import PARAMETER

MAX_WITHIN_CHARS = 80

_TEXTS_TRIED = 4
_PLAIN = re.compile(r"[A-Za-z][A-Za-z_-]{1,39}")
_POSITION = re.compile(r":(?:nth|first|last|only)-|[+~](?!=)")


def counts_positions(selector: str) -> bool:
    """Return whether a selector may match another element once a list is reordered."""
    return bool(_POSITION.search(selector))


class Addresses:
    """Gives the ``selector``, and the ``within`` if it needs one, for the controls of one page."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._records = Records(snapshot)
        self._select = cache(snapshot.select)

    def of(self, control: Element) -> dict[str, str]:
        whole = self._snapshot.selector(control)
        if counts_positions(whole) and (record := self._records.of(control)).is_listed:
            frames = "".join(whole.rpartition(BOUNDARY)[:2])
            for selector in _selectors_inside(record.element, control):
                if words := self._words(control, frames + selector):
                    return {"selector": frames + selector, "within": words}
        return {"selector": whole}

    def _words(self, control: Element, selector: str) -> str:
        """Return a text with which a selector finds a control alone, if there is one."""
        record, matches = self._records.of(control).element, self._select(selector)
        if self._snapshot.select(selector.rpartition(BOUNDARY)[2], record) != [control]:
            return ""
        for text in islice(self._records.texts(record), _TEXTS_TRIED):
            words = text if len(text) <= MAX_WITHIN_CHARS else _first_words(text)
            is_usable = words and not PARAMETER.search(words)
            if is_usable and self._records.holding(matches, words) == [control]:
                return words
        return ""


def _selectors_inside(record: Element, control: Element) -> Iterator[str]:
    """Yield selectors that may tell a control from the others in its record, the plainest first."""
    path = [control, *takewhile(lambda each: each is not record, control.iterancestors())]
    if not all(_PLAIN.fullmatch(each.tag) or len(each.tag) <= 2 for each in (*path, record)):
        return
    if _PLAIN.fullmatch(name := control.get("name", "")):
        yield f'{control.tag}[name="{name}"]'
    for each in filter(_PLAIN.fullmatch, reversed(control.get("class", "").split())):
        yield f"{control.tag}.{each}"
    yield " > ".join([record.tag, *map(_step, reversed(path))])


def _step(element: Element) -> str:
    place = 1 + sum(1 for _ in element.itersiblings(element.tag, preceding=True))
    is_alone = place == 1 and next(element.itersiblings(element.tag), None) is None
    return element.tag if is_alone else f"{element.tag}:nth-of-type({place})"


def _first_words(text: str) -> str:
    return text[: MAX_WITHIN_CHARS + 1].rpartition(" ")[0]
