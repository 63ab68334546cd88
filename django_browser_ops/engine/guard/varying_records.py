"""Describes a target whose record is chosen by a parameter, by what it is in every record."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from urllib.parse import unquote_plus

from django_browser_ops.engine.guard.page import GuardedPage
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.snapshot import Element
from django_browser_ops.values.action import Action
from django_browser_ops.values.target import VARIES, Target

_ORIGIN = re.compile(r"\S* \w+://[^/]*|")
_NUMBERED = re.compile(r"[\w-]*\d[\w-]*")


def in_every_record(
    page: GuardedPage, elements: Sequence[Element], action: Action, *, hidden: bool
) -> Target:
    """Return what the matches of a step's selector share. They must have one role and name."""
    each = [
        in_any_record(page, e, page.targets.describe(e, action, hidden=hidden, varies=True))
        for e in elements
    ]
    if len(kinds := list(dict.fromkeys(target.description for target in each))) > 1:
        raise InvalidInput(
            f"{action.selector!r} matches both a {kinds[0]} and a {kinds[1]}. With a parameter in "
            "within, it must match one kind of control. Narrow it, or pass expect."
        )
    first = in_any_record(
        page, elements[0], page.describe(elements[0], action, hidden=hidden, varies=True)
    )
    return replace(
        first,
        destination=_shared([target.destination for target in each]),
        sends=_shared([target.sends for target in each]),
        box=[],
    )


def in_any_record(page: GuardedPage, element: Element, target: Target) -> Target:
    """Return a target with a mark in place of all that comes from its own record."""
    record = page.records.of(element).element
    own = page.records.texts(element) if record is not element else []
    texts = sorted(set(page.records.texts(record)) - set(own), key=len, reverse=True)
    inside = {page.targets.key(field) for field in record.iter("input", "select", "textarea")}

    def general(text: str) -> str:
        for each in filter(text.__contains__, texts):
            text = re.sub(rf"(?<!\w){re.escape(each)}(?!\w)", VARIES, text)
        return _NUMBERED.sub(VARIES, text)

    origin = _ORIGIN.match(target.destination)
    assert origin
    return replace(
        target,
        name=general(target.name),
        destination=origin[0] + general(unquote_plus(target.destination[origin.end() :])),
        sends=general(target.sends),
        text="\n".join(filter(None, page.titles())),
        values={key: value for key, value in target.values.items() if key not in inside},
    )


def fits(shared: str, text: str) -> bool:
    """Return whether a text is another, with anything in place of each mark."""
    first, *middle, last = shared.split(VARIES) if VARIES in shared else (shared, shared)
    has_ends = text.startswith(first) and text.endswith(last)
    return text == shared or (VARIES in shared and has_ends and all(m in text for m in middle))


def _shared(texts: list[str]) -> str:
    if len(set(texts)) == 1:
        return texts[0]
    parts = [re.findall(r"[\w-]+|.", text) for text in texts]
    start = _common_start(parts)
    end = _common_start([each[len(start) :][::-1] for each in parts])[::-1]
    if texts[0].partition(" ")[2].startswith("http") and start.count("/") < 3:
        raise InvalidInput("The records' forms or links go to different sites.")
    return "".join([*start, VARIES, *end])


def _common_start(lists: list[list[str]]) -> list[str]:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*lists, strict=False))
    return [column[0] for column in columns]
