import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

import cssselect

from django_browser_ops.errors import BudgetExhausted, InvalidInput
from django_browser_ops.values.action import MAX_SELECTOR_LENGTH, Action
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.schema import parse_schema
from django_browser_ops.values.text import check_text
from django_browser_ops.values.urls import parse_url

KINDS = ("inspect", "extract")
CONTENTS = ("page", "main")
CAPTURES = ("screenshot", "pdf", "image")
MAX_INSTRUCTION_LENGTH = 10_000
MAX_SCROLL = 500


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """Everything that shapes an operation's work."""

    kind: str
    url: str
    budget: Budget = field(default_factory=Budget)
    instruction: str | None = None
    schema: dict[str, Any] | None = None
    max_bytes: int | None = None
    wait_for: str | None = None
    content: str = "page"
    capture: tuple[str, ...] = ()
    scroll: int = 0
    actions: tuple[Action, ...] = ()

    @classmethod
    def parse(
        cls,
        *,
        kind: object,
        url: object,
        budget: object = None,
        instruction: object = None,
        schema: object = None,
        max_bytes: int | None = None,
        wait_for: object = None,
        content: object = "page",
        capture: object = (),
        scroll: object = 0,
    ) -> Self:
        """Check a caller's arguments, and raise ``InvalidInput`` naming the one that is wrong."""
        kind = _one_of("kind", kind, KINDS)
        if budget is not None and not isinstance(budget, Budget):
            raise InvalidInput(f"budget must be a Budget, not {type(budget).__name__}.")
        if (kind == "extract") != (schema is not None):
            raise InvalidInput('schema is needed for kind="extract", and for no other kind.')
        return cls(
            kind=kind,
            url=parse_url(url).href,
            budget=budget or Budget(),
            instruction=_instruction(instruction),
            schema=None if schema is None else parse_schema(schema),
            max_bytes=None if max_bytes is None else Budget(max_bytes=max_bytes).max_bytes,
            wait_for=None if wait_for is None else _selector("wait_for", wait_for),
            content=_one_of("content", content, CONTENTS),
            capture=_captures(capture),
            scroll=_screens(scroll),
        )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        values = dict(stored)
        values["budget"] = Budget(**stored.get("budget", {}))
        values["capture"] = tuple(stored.get("capture", ()))
        values["actions"] = tuple(Action(**each) for each in stored.get("actions", ()))
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """Defaults are left out, so that a field added later changes no stored digest."""
        values = {
            each.name: getattr(self, each.name)
            for each in fields(self)
            if getattr(self, each.name) != each.default
        }
        if self.actions:
            values["actions"] = [action.to_dict() for action in self.actions]
        return values | {"budget": self.budget.given()}

    @property
    def digest(self) -> str:
        return digest_of(self.to_dict())

    def check_steps(self, budget: Budget) -> None:
        """Actions must not run out of steps halfway."""
        if (needed := 1 + len(self.actions)) > budget.max_steps:
            raise BudgetExhausted(
                f"Opening the page and {len(self.actions)} actions are {needed} steps, "
                f"and the budget has max_steps={budget.max_steps}."
            )

    def full_budget(self, defaults: Budget) -> Budget:
        budget = self.budget.filled_from(defaults)
        return budget.tightened_by(Budget(max_bytes=self.max_bytes)) if self.max_bytes else budget


def _one_of(name: str, value: object, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InvalidInput(f"{name} must be one of {', '.join(choices)}; got {value!r:.40}.")
    return str(value)


def _instruction(value: object) -> str | None:
    if value is None:
        return None
    text = check_text("instruction", value, max_length=MAX_INSTRUCTION_LENGTH, allow_blank=True)
    return text.strip() or None


def _selector(name: str, value: object) -> str:
    selector = check_text(name, value, max_length=MAX_SELECTOR_LENGTH).strip()
    # What may stand inside `:not(…)` and its kin keeps growing, so the browser judges that part.
    outline, found = selector, 1
    while found:
        outline, found = re.subn(r":[\w-]+\([^()]+\)", ":root", outline)
    try:
        cssselect.parse(outline)
    except cssselect.SelectorError as error:
        raise InvalidInput(f"{name} is not a CSS selector: {error}") from None
    return selector


def _captures(value: object) -> tuple[str, ...]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise InvalidInput('capture must be a list or tuple, such as ["screenshot"].')
    return tuple(sorted({_one_of("capture", each, CAPTURES) for each in value}))


def _screens(value: object) -> int:
    if type(value) is not int or not 0 <= value <= MAX_SCROLL:
        raise InvalidInput(f"scroll must be a number of screens from 0 to {MAX_SCROLL}.")
    return value
