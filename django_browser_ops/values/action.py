"""The steps that an operation can take on a page, and the checks of their arguments."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, Literal, Self

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.text import check_text

MAX_ACTIONS = 50
MAX_SELECTOR_LENGTH = 2_000
MAX_ARGUMENT_LENGTH = 20_000
MAX_REPEAT = 500
MAX_EXPECT_LENGTH = 120
MAX_WITHIN_LENGTH = 300
PARAMETER = re.compile(r"\{\{\s*param:\s*([\w.-]+)\s*\}\}")
SECRET = re.compile(r"\{\{\s*secret:\s*([\w.-]+)\s*\}\}")

# For each method: how few and how many arguments, and what they are.
_ARGUMENTS = {
    "click": (0, 0, "no arguments"),
    "fill": (1, 1, "one argument, the text"),
    "select": (1, 100, "the values or labels of the options"),
    "check": (0, 1, 'no arguments, or "false" to uncheck'),
    "press": (1, 1, 'one argument, a key such as "Enter"'),
    "hover": (0, 0, "no arguments"),
    "wait": (0, 0, "no arguments"),
    "upload": (1, 20, "the names of some of the proposal's files"),
}
METHODS = tuple(_ARGUMENTS)
_MODIFIERS = ("Alt", "Control", "Meta", "Shift")
_NAMED_KEYS = (
    *("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown", "Home", "End"),
    *("Backspace", "Delete", "Enter", "Escape", "Space", "Tab"),
)
_KEY = re.compile(rf"(({'|'.join(_MODIFIERS)})\+)*([ -~]|{'|'.join(_NAMED_KEYS)})")


@dataclass(frozen=True, slots=True, repr=False)
class Action:
    """One step on a page, such as ``Action("fill", "#note", ["text"])``.

    Attributes:
        method: ``"click"``, ``"fill"``, ``"select"``, ``"check"``, ``"press"``, ``"hover"``,
            ``"upload"``, or ``"wait"``, which waits until the element is shown.
        selector: The selector of the element, such as one from the ``actions`` of ``inspect``.
        arguments: A list of strings. ``fill`` takes the text, in which ``{{secret:name}}`` stands
            for a secret of the context. ``select`` takes the options' values or labels. ``check``
            takes none, or ``"false"`` to uncheck. ``press`` takes a key, such as ``"Enter"``.
            ``upload`` takes names from the proposal's ``files``. The others take none.
        expect: The accessible name that the element must have, such as ``"Place order"``. A
            proposal needs it for an element that is not in the page yet.
        repeat: For a click among the ``steps`` of a read: click again until the element is gone,
            this many times at most.
        within: Whole words of one row, card, list item or form. The selector is matched inside
            that record alone. In a standing approval it may hold a ``{{param:name}}``.
        dialog: ``"accept"`` accepts the ``confirm()`` that this step opens. Any other is cancelled.
        optional: In a login or a read, skip the step if its target is not there.
        pays: Marks the step of a proposal that pays, where that is not the last one.
    """

    method: str
    selector: str
    arguments: Sequence[str] = ()
    _: KW_ONLY
    expect: str | None = None
    repeat: int = 1
    within: str | None = None
    dialog: Literal["accept"] | None = None
    optional: bool = False
    pays: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.method, str) or self.method not in _ARGUMENTS:
            raise InvalidInput(f"action: method must be one of {', '.join(_ARGUMENTS)}.")
        check_text("action: selector", self.selector, max_length=MAX_SELECTOR_LENGTH)
        object.__setattr__(self, "arguments", self._checked_arguments())
        if self.expect is not None:
            check_text("action: expect", self.expect, max_length=MAX_EXPECT_LENGTH)
        if type(self.repeat) is not int or not 1 <= self.repeat <= MAX_REPEAT:
            raise InvalidInput(f"action: repeat must be a whole number from 1 to {MAX_REPEAT}.")
        if self.repeat > 1 and self.method != "click":
            raise InvalidInput("action: only click can be repeated.")
        if self.within is not None:
            check_text("action: within", self.within, max_length=MAX_WITHIN_LENGTH)
        if self.dialog not in (None, "accept"):
            raise InvalidInput('action: dialog must be "accept" or None.')
        if not (isinstance(self.optional, bool) and isinstance(self.pays, bool)):
            raise InvalidInput("action: optional and pays must be True or False.")

    def __repr__(self) -> str:
        # Without the defaults, since the idempotency keys of tool calls are made from it.
        given = self.to_dict() | {"arguments": self.arguments}
        return f"Action({', '.join(f'{name}={value!r}' for name, value in given.items())})"

    @property
    def may_submit(self) -> bool:
        """Whether it is a click or a key, by which a person sends a form."""
        return self.method in ("click", "press")

    @property
    def secret_names(self) -> list[str]:
        """The names of the secrets that the arguments refer to."""
        return [name for argument in self.arguments for name in SECRET.findall(argument)]

    def aimed_at(self, selector: str) -> Self:
        """Return the step with a selector that needs no ``within``, as a backend is given it.

        Args:
            selector: One that matches the step's element alone.
        """
        return replace(self, selector=selector, within=None)

    def to_dict(self) -> dict[str, Any]:
        """Return the step as plain JSON values, with its secrets not filled in."""
        step = {"method": self.method, "selector": self.selector, "arguments": list(self.arguments)}
        # Without the defaults, so that stored digests still match.
        options = {name: getattr(self, name) for name in OPTIONS}
        return step | {name: value for name, value in options.items() if value != OPTIONS[name]}

    def _checked_arguments(self) -> tuple[str, ...]:
        fewest, most, wanted = _ARGUMENTS[self.method]
        given = () if self.arguments is None else self.arguments
        wrong = InvalidInput(f"action: {self.method} takes a list with {wanted}.")
        if not isinstance(given, list | tuple) or not fewest <= len(given) <= most:
            raise wrong
        for each in given:
            check_text(
                "action: an argument", each, max_length=MAX_ARGUMENT_LENGTH, allow_blank=True
            )
            if self.method != "fill" and SECRET.search(each):
                raise InvalidInput("action: only fill can use a secret.")
            if self.method == "check" and each not in ("true", "false"):
                raise wrong
            if self.method == "press" and not _KEY.fullmatch(each):
                raise InvalidInput(
                    f"action: press takes one ASCII character or one of {', '.join(_NAMED_KEYS)}, "
                    f"which may follow {'+, '.join(_MODIFIERS)}+."
                )
        return tuple(given)


OPTIONS = {each.name: each.default for each in fields(Action) if each.kw_only}
"""The keyword arguments of an ``Action``, with their defaults."""


def parse_actions(values: object, *, name: str = "actions") -> tuple[Action, ...]:
    """Return a caller's list as actions. It may hold the dicts that ``inspect`` gives."""
    if not isinstance(values, list | tuple) or not 1 <= len(values) <= MAX_ACTIONS:
        raise InvalidInput(f"{name} must be a list of 1 to {MAX_ACTIONS} actions.")
    return tuple(_action(name, value) for value in values)


def parse_read_steps(values: object) -> tuple[Action, ...]:
    """Return the steps before a read. Nobody approves them, so they hand the site nothing."""
    steps = () if values in (None, (), []) else parse_actions(values, name="steps")
    if any(step.secret_names for step in steps):
        raise InvalidInput("steps cannot type a secret. To sign in, use login.")
    if any(step.method == "upload" for step in steps):
        raise InvalidInput("steps only read, so they cannot upload. Use propose().")
    if any(step.pays for step in steps):
        raise InvalidInput("steps only read, so none of them pays. Use propose().")
    return steps


def _action(name: str, value: object) -> Action:
    if isinstance(value, Mapping):
        options = {option: value[option] for option in OPTIONS if option in value}
        method, selector = value.get("method", ""), value.get("selector", "")
        return Action(method, selector, value.get("arguments", ()), **options)
    if not isinstance(value, Action):
        raise InvalidInput(f"{name} must hold Action values, not {type(value).__name__}.")
    return value


def record_of(actions: Sequence[Action], *, dispatched: int, done: int) -> list[dict[str, Any]]:
    """Return each step with its outcome, given how many were dispatched and how many are done."""
    outcomes = (
        ["done"] * done + ["unknown"] * (dispatched - done) + ["not_dispatched"] * len(actions)
    )
    return [
        a.to_dict() | {"outcome": outcome} for a, outcome in zip(actions, outcomes, strict=False)
    ]
