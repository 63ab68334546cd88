"""A page as the guard reads it. The preview and the action describe a target by the same code."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from django_browser_ops.engine.guard import wording
from django_browser_ops.engine.guard.lines import Line, lines_of, shown_value
from django_browser_ops.engine.guard.steady_text import is_restless
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.candidates import control_role
from django_browser_ops.reading.actions.targets import MAX_VALUE_CHARS, TOKEN_NAME, Targets
from django_browser_ops.reading.snapshot import Element, Snapshot, tree
from django_browser_ops.values.action import Action
from django_browser_ops.values.target import Target

TELLING_NAME = re.compile(
    rf"{wording.MONEY_NAME.pattern}|{wording.QUANTITY_NAME.pattern}|currency|sku|product|item(?!s-)"
    r"|plan|recipient|payee|account|iban|variant|^(?:to|id|pk|uuid)$",
    re.IGNORECASE,
)
"""Names a field that says what is bought, or for whom."""
_BOOKKEEPING_NAME = re.compile(
    rf"{TOKEN_NAME.pattern}|captcha|revision|version|_forms$|(?:^|_)(?:ts|time|rand\w*|key)$",
    re.IGNORECASE,
)
_COUNT = re.compile(r" ?\(\d+(?: \w+)?\)")
_OPAQUE = re.compile(r"\S{16,}|.{100,}|[12]\d{9}(?:\d{3}|\.\d+)?", re.DOTALL)


class GuardedPage:
    """One snapshot, with its targets and its lines. Closed panels and CSS's own text are read too.

    Args:
        snapshot: The page. One that was cut raises ``InvalidInput``, since the rest is unread.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        if snapshot.truncated:
            raise InvalidInput("The page is too large to be read whole.")
        self.snapshot = snapshot
        self.targets = Targets(snapshot)
        self.controls = self.targets.controls
        self.records = self.controls.records
        self.expanded = snapshot.expanded()
        self._lines: dict[frozenset[Element], list[Line]] = {}

    def copy_of(self, element: Element) -> Element:
        """Return an element's counterpart in the expanded page, which the lines refer to."""
        return element if self.expanded is self.snapshot else self._copies[element]

    def lines(self, *, without_fields: Collection[str] = ()) -> list[Line]:
        """Return the page's lines, without the values of the fields that have some keys."""
        fields = self.snapshot.root.iter(*tree.FIELDS) if without_fields else ()
        skip = frozenset(self.copy_of(e) for e in fields if self.targets.key(e) in without_fields)
        if skip not in self._lines:
            self._lines[skip] = lines_of(self.expanded, self.expanded.root, skip=skip)
        return self._lines[skip]

    def describe(
        self,
        element: Element,
        action: Action,
        *,
        hidden: bool = False,
        varies: bool = False,
        depth: int | None = None,
    ) -> Target:
        """Return a step's target, with its record and the values that its form holds.

        Args:
            element: The step's element.
            action: The step.
            hidden: Whether to describe it as one that an earlier step has yet to show.
            varies: Whether the option that it selects is a parameter.
            depth: The ``record_depth`` that was approved. A list that has shrunk to one row may no
                longer show where its records end.
        """
        record, path = self.records.of(element), [element, *element.iterancestors()]
        if depth is None:
            depth = 0 if hidden and not record.is_listed else path.index(record.element)
        box = path[min(depth, len(path) - 1)]
        if action.within is not None:
            name = self.records.name_of(element) if record.is_listed else ""
            lines = [name, self.records.text_with(element, action.within)]
        elif hidden and not depth:
            lines = []
        else:
            lines = [self._heading(box), self.text_of(box)]
        return replace(
            self.targets.describe(element, action, hidden=hidden, varies=varies),
            text="\n".join(filter(None, dict.fromkeys(lines))),
            record_depth=depth,
            is_listed=record.is_listed,
            values=dict(self._values(element, box)),
        )

    def text_of(self, record: Element) -> str:
        """Return a record's lines, without its controls, its adverts and its passing notices."""
        box = self.copy_of(record)
        skip = {each for each in box.iter() if _is_control(each)}
        skip.update(filter(is_restless, box.iterdescendants()))
        return "\n".join(line.text for line in lines_of(self.expanded, box, skip=skip))

    def _heading(self, record: Element) -> str:
        """Return the page's heading, which names what a form on a detail page acts on."""
        headings = filter(tree.is_visible, self.snapshot.root.iter("h1"))
        outside = (each for each in headings if record not in each.iterancestors())
        return _COUNT.sub("", next(map(self.text_of, outside), ""))

    def _values(self, element: Element, record: Element) -> Iterator[tuple[str, str]]:
        others = {e for each in self.records.others(element) for e in each.iter(*tree.FIELDS)}
        values: dict[str, list[str]] = {}
        for field in self.targets.fields(element, record):
            # A ticked box in another row is sent too, and adds that row to what is acted on.
            if (field not in others or field.get("checked") is not None) and (
                value := self._value(field)
            ):
                values.setdefault(self.targets.key(field), []).append(value[:MAX_VALUE_CHARS])
        return ((key, ", ".join(each)) for key, each in values.items())

    def _value(self, field: Element) -> str:
        name, role = field.get("name", ""), control_role(field)
        if role in ("checkbox", "radio"):  # Often hidden behind a styled label.
            return field.get("value", "on") if field.get("checked") is not None else ""
        value = "" if role == "button" else shown_value(self.snapshot, field)
        if tree.is_visible(field):
            return value
        is_token = _OPAQUE.fullmatch(value) and not TELLING_NAME.search(name)
        return "" if not name or is_token or _BOOKKEEPING_NAME.search(name) else value

    @cached_property
    def _copies(self) -> dict[Element, Element]:
        return dict(zip(self.snapshot.root.iter(), self.expanded.root.iter(), strict=True))


def _is_control(element: Element) -> bool:
    return element.tag in ("button", *tree.FIELDS) or tree.is_editable(element)
