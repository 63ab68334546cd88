"""Checks in the page that a step had its effect: the field kept its value, the form was sent."""

import contextlib
from dataclasses import dataclass
from typing import Any, Self

from playwright.async_api import ElementHandle, Error, JSHandle, Page

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright.elements import find
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.reformatting import is_same_value
from django_browser_ops.scrubbing.redaction import Redactor
from django_browser_ops.values.action import Action

MAX_QUOTE_CHARS = 200
SHORTEST_REMNANT = 4
"""Scrubbing a shorter remnant of a secret would garble ordinary words."""

# The browser's own messages quote parts of the value and its length, and it may be a secret.
_RULES = {
    "valueMissing": "is required",
    "typeMismatch": "is not of the type that it asks for",
    "patternMismatch": "does not match its pattern",
    "tooLong": "is too long",
    "tooShort": "is too short",
    "rangeUnderflow": "is below its minimum",
    "rangeOverflow": "is above its maximum",
    "stepMismatch": "lies between two allowed values",
}


class WrittenFields:
    """Reads back the fields that steps have set since the last click or key press."""

    def __init__(self, page: Page, redactor: Redactor) -> None:
        self._page = page
        self._redactor = redactor
        self._written: dict[str, tuple[ElementHandle, Action]] = {}

    async def check(self, target: ElementHandle, action: Action) -> str:
        """Return what is wrong with the fields after this step, or an empty string."""
        if action.may_submit:
            self._written.clear()
        if action.method not in ("fill", "select", "check"):
            return ""
        # Earlier fields are read again, since a page may change one when it loses the focus.
        fields = self._written | {action.selector: (target, action)}
        if action.method != "check":  # Checking one radio button rightly unchecks another.
            self._written = fields
        for field, step in fields.values():
            with contextlib.suppress(Error, InvalidInput):  # The field has left the page.
                if difference := await self._difference(field, step):
                    return difference
        return ""

    async def _difference(self, field: ElementHandle, action: Action) -> str:
        held = await field.evaluate(scripts.source("field_value"))
        if not held["connected"]:
            if ":nth-" in action.selector:  # Its neighbour may have taken its place.
                return ""
            field = await find(self._page, action.selector)
            held = await field.evaluate(scripts.source("field_value"))
        name, wanted = _name(held, self._redactor), list(action.arguments)
        if action.method == "check":
            checked = await field.is_checked()
            state = "checked" if checked else "unchecked"
            return "" if checked == (wanted != ["false"]) else f"{name} is still {state}."
        if action.method == "select":
            chosen = {" ".join(text.split()) for option in held["options"] for text in option}
            if all(" ".join(each.split()) in chosen for each in wanted):
                return ""
            now = ", ".join(label for _, label in held["options"])
            return f"{name} holds {_quote(now, self._redactor)}, which is not what was chosen."
        now, is_secret = held["text"], self._redactor.occurs_in(wanted[0])
        if is_secret and len(now.strip()) >= SHORTEST_REMNANT:
            self._redactor.add([now])  # The receipt would show what the page made of the secret.
        if is_same_value(wanted[0], now):
            return ""
        if is_secret or held["secret"]:
            return f"{name} does not hold what was typed."
        return f"{name} holds {_quote(now, self._redactor)}, which is not what was typed."


@dataclass(frozen=True, slots=True)
class StepWatch:
    """Listens in the page, during a step, for a refused form and for links that download."""

    action: Action
    listener: JSHandle

    @classmethod
    async def begin(cls, target: ElementHandle, action: Action, *, only_reads: bool) -> Self:
        kind = "reading" if only_reads else "click" if action.may_submit else "typing"
        return cls(action, await target.evaluate_handle(scripts.source("step_watch"), kind))

    async def end(
        self, redactor: Redactor, *, typed_secret: bool
    ) -> tuple[str, list[dict[str, str]]]:
        """Return why the browser did not send the form, if so, and the downloads asked for."""
        key = self.action.arguments[0].rpartition("+")[2] if self.action.method == "press" else ""
        try:
            report = await self.listener.evaluate("(end, enter) => end(enter)", key == "Enter")
        except Error:  # The step opened another page.
            return "", []
        may_submit = self.action.method == "click" or key in ("Enter", "Space", " ")
        if not (may_submit and report["invalid"]):
            return "", report["downloads"]
        reasons = []
        for field in report["invalid"]:
            reason = _RULES.get(field["rule"], "is invalid")
            if field["rule"] == "customError" and not typed_secret:
                reason += f" ({_quote(field['message'], redactor)})"
            reasons.append(f"{_name(field, redactor)} {reason}")
        return f"the browser did not send the form: {'; '.join(reasons)}.", report["downloads"]


def _name(field: dict[str, Any], redactor: Redactor) -> str:
    label, *name = [_quote(field[key], redactor) for key in ("label", "name") if field[key]] or [""]
    return f"the field {label} ({name[0]})" if name else f"the field {label}".strip()


def _quote(text: object, redactor: Redactor) -> str:
    return f'"{redactor.text(str(text))[:MAX_QUOTE_CHARS]}"'
