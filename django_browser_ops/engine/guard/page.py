"""A page as the guard reads it. The preview and the action describe a target by the same code."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from django_browser_ops.engine.guard import wording
from django_browser_ops.engine.guard.lines import Line, lines_of, shown_value
from django_browser_ops.engine.guard.steady_text import is_restless, steady
from django_browser_ops.engine.guard.sums import sums_in
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.candidates import control_role
from django_browser_ops.reading.actions.targets import MAX_VALUE_CHARS, TOKEN_NAME, Targets
from django_browser_ops.reading.snapshot import Element, Snapshot, tree
from django_browser_ops.values.action import Action
from django_browser_ops.values.target import Target

LEAD_IN_LINES = 8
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
_RECORD_ID = re.compile(
    r"^(?!.*(?:build|request|idempot|trace|visit|attempt|client|device|form|cart|basket|checkout"
    r"|payment|intent|quote|transaction)).*(?:[_\[-](?:uu)?id\]?|(?-i:Id|ID))$",
    re.IGNORECASE,
)
"""Names the field that says which record a form acts on, and not which visit this is."""
_COUNT = re.compile(r" ?\((?:\d\d?|\d+ \w+)\)")
_BARE_NUMBER = re.compile(r"(?<![\w#/-])\d[\d.,:/-]*(?:m?s\b)?(?![\w-])")
_FEW_WORDS = 200
_FURNITURE = {"header", "footer", "nav"}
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
            lines = [*self.titles(), name, self.records.text_with(element, action.within)]
        elif hidden and not depth:
            lines = []
        elif record.is_listed:
            lines = [*self.titles(), self.text_of(box)]
        else:
            own = self.text_of(box, without=_unticked_rows(box))
            lines = [*self._lead_in(element, box, is_needed=_names_little(own)), own]
        return replace(
            self.targets.describe(element, action, hidden=hidden, varies=varies),
            text="\n".join(filter(None, dict.fromkeys(lines))),
            record_depth=depth,
            is_listed=record.is_listed,
            values=dict(self._values(element, box)),
        )

    def text_of(self, record: Element, *, without: Iterable[Element] = ()) -> str:
        """Return a record's lines, without its controls, its adverts and its passing notices."""
        return "\n".join(line.text for line in self._steady_lines(record, without))

    def titles(self) -> list[str]:
        """Return the page's main headings, without the numbers that count a list's rows."""
        headings = filter(tree.is_visible, self.snapshot.root.iter("h1"))
        return [tree.collapse(_BARE_NUMBER.sub(" ", self.text_of(each))) for each in headings]

    def _lead_in(self, control: Element, record: Element, *, is_needed: bool) -> list[str]:
        """Return what names the subject of a detail page: the headings above a record.

        With ``is_needed`` it has the text just before the record too, less its bare numbers.
        """
        before = set(takewhile(lambda e: e is not record, self.snapshot.root.iter()))
        outline: dict[str, list[Element]] = {}
        for heading in filter(tree.is_visible, self.snapshot.root.iter(*tree.HEADINGS)):
            if heading.tag == "h1" and record not in heading.iterancestors():
                outline = {"h1": [*outline.get("h1", ()), heading]}
            elif heading in before and not is_furniture(heading, control):
                outline = {tag: found for tag, found in outline.items() if tag <= heading.tag}
                outline[heading.tag] = [*outline.get(heading.tag, ())[-1:], heading]
        found = [_COUNT.sub("", self.text_of(e)) for each in outline.values() for e in each]
        if is_needed:
            copies = set(map(self.copy_of, before - set(record.iterancestors())))
            texts = [
                steady(line.text, is_listed=False)
                for line in self._steady_lines(self.snapshot.root)
                if line.elements[0] in copies and not line.sums and line.text not in found
                if not is_furniture(line.elements[0], self.copy_of(control))
            ]
            found += [tree.collapse(_BARE_NUMBER.sub(" ", each)) for each in texts[-LEAD_IN_LINES:]]
        return found

    def _steady_lines(self, record: Element, without: Iterable[Element] = ()) -> list[Line]:
        box = self.copy_of(record)
        skip = {each for each in box.iter() if _is_control(each)} | set(map(self.copy_of, without))
        skip.update(filter(is_restless, box.iterdescendants()))
        return lines_of(self.expanded, box, skip=skip)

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
        is_token = _OPAQUE.fullmatch(value) and not (
            TELLING_NAME.search(name) or _RECORD_ID.search(name)
        )
        return "" if not name or is_token or _BOOKKEEPING_NAME.search(name) else value

    @cached_property
    def _copies(self) -> dict[Element, Element]:
        return dict(zip(self.snapshot.root.iter(), self.expanded.root.iter(), strict=True))


def is_furniture(element: Element, control: Element) -> bool:
    """Return whether an element is in the site's header, footer or menu, and a control is not."""
    around = [element, *element.iterancestors()]
    box = next((e for e in reversed(around) if e.tag in (*_FURNITURE, "main", "form")), None)
    return box is not None and box.tag in _FURNITURE and box not in list(control.iterancestors())


def _names_little(text: str) -> bool:
    """Return whether a record, such as a "Danger zone", may leave its subject to the page."""
    return len(text) < _FEW_WORDS and not sums_in(text)


def _unticked_rows(form: Element) -> Iterator[Element]:
    """Yield the rows of a form that acts only on those that are ticked, but for those."""
    for box in form.iter("input"):
        row = next(box.iterancestors("tr", "li", "form"), form)
        if (
            box.get("type") == "checkbox"
            and box.get("checked") is None
            and form in row.iterancestors()
        ):
            yield row


def _is_control(element: Element) -> bool:
    return element.tag in ("button", *tree.FIELDS) or tree.is_editable(element)
