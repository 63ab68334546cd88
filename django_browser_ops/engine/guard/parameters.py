"""The third check: could a parameter whose choices nobody saw set a quantity or a sum?"""

import re
from collections.abc import Iterator
from dataclasses import replace

from django_browser_ops.engine.guard import wording
from django_browser_ops.engine.guard.lines import plain, shown_value
from django_browser_ops.engine.guard.page import GuardedPage
from django_browser_ops.engine.guard.statements import statement
from django_browser_ops.engine.guard.sums import signs_in, sums_in, without_signs
from django_browser_ops.reading.snapshot import Element
from django_browser_ops.values.parameters import parameter_names
from django_browser_ops.values.request import Request

# All that a site may take for a number, as it does "1e3", "0x32", "50k" and "50 seats".
_NUMBER = re.compile(
    r"[\W_xX]*\d[\d\W_]*(?:[eE][+-]?\d+|(?<=0)[xX][\da-fA-F]+|[KMX]|St(?:ück|k)|[a-zà-ÿ]+)?\W*"
    r"|[+-]?(?i:inf(?:inity)?)"
)
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?)?|\d\d?:\d\d")


class ParameterCheck:
    """Refuses a number for a parameter that was not declared, wherever money is at stake."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._numbers: dict[str, None] = {}
        """The undeclared parameters that are numbers, of the steps that have been looked at."""

    def objections(
        self, page: GuardedPage, element: Element, index: int, choice: str
    ) -> Iterator[str]:
        """Yield a reason for each such parameter. ``choice`` is the option that it chooses."""
        step, params = self._request.actions[index], self._request.params or {}
        typed = parameter_names([replace(step, within=None)])
        option = plain(choice)
        for name in parameter_names([step]):
            value = plain(params[name])
            is_number = _is_number(value)
            if name in typed and value:
                is_number |= _is_number(option) or bool(sums_in(option))
                is_number |= _takes_a_number(page, element)
            if is_number and name not in (self._request.flow.params or {}):
                self._numbers[name] = None
        if self._numbers and (self._request.flow.max_total or _shows_money(page, element)):
            for name in self._numbers:
                yield (
                    f"the parameter {name!r} is a number or chooses a sum, and the reviewer never "
                    f"saw its choices. Declare them, as in params={{{name!r}: range(1, 4)}}"
                )


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(without_signs(text))) and not _DATE_OR_TIME.fullmatch(text)


def _takes_a_number(page: GuardedPage, field: Element) -> bool:
    names = f"{field.get('name', '')} {page.controls.name_of(field)}"
    is_named = wording.QUANTITY_NAME.search(names) or _is_for_a_sum(page, field)
    is_typed = field.get("type") in ("number", "range") or field.get("inputmode") == "decimal"
    return bool(is_named or is_typed or shown_value(page.snapshot, field).strip().isdecimal())


def _is_for_a_sum(page: GuardedPage, field: Element) -> bool:
    names = f"{field.get('name', '')} {page.controls.name_of(field)}"
    is_named = wording.MONEY_NAME.search(names) or wording.OWED.search(names)
    return bool(
        signs_in(names) or (is_named and not wording.NOT_A_SUM.search(field.get("name", "")))
    )


def _shows_money(page: GuardedPage, element: Element) -> bool:
    is_field = element.tag in ("input", "select") and element.get("type") not in ("date", "submit")
    if is_field and _is_for_a_sum(page, element):
        return True
    return any(statement(line.text) or _is_a_sign(line.text) for line in page.lines())


def _is_a_sign(text: str) -> bool:
    """Return whether a line has a currency's sign and little else, as beside an empty field."""
    return len(text) <= 40 and bool(signs_in(text))
