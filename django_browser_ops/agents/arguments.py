"""The typed arguments of the tools. Their docstrings are written for the model."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal

from django_browser_ops.values.action import Action


@dataclass
class Step:
    """One step, on a CSS selector. fill takes the text, select the option and press the key.

    expect is the target's name, for one that an earlier step brings. repeat clicks "Load more".
    within is words of the target's row. dialog accepts its confirm(). optional, in a read, skips a
    missing target. pays marks the step that pays, unless it is the last.
    """

    method: Literal["click", "fill", "select", "check", "press", "hover", "wait"]
    selector: str
    arguments: list[str] = field(default_factory=list)
    expect: str | None = None
    repeat: int = 1
    within: str | None = None
    dialog: Literal["accept"] | None = None
    optional: bool = False
    pays: bool = False


@dataclass
class Money:
    """A sum, such as 25.00 USD."""

    amount: float
    currency: str


def actions_of(steps: Any) -> Any:
    """Return steps as actions. What is no list of steps is left for the request to refuse."""
    if not isinstance(steps, list | tuple):
        return steps
    return [Action(**vars(each)) if isinstance(each, Step) else each for each in steps]


def total_of(money: Any) -> Any:
    """Return a sum as ``max_total`` takes it. A framework may pass it as a dict."""
    given = vars(money) if isinstance(money, Money) else money
    return (given.get("amount"), given.get("currency")) if isinstance(given, dict) else given


def naming_logins(tool: Callable[..., Any], logins: Sequence[str]) -> Callable[..., Any]:
    """Return a tool whose ``login`` argument lists its choices, if it has both."""
    signature = inspect.signature(tool)
    if not logins or "login" not in signature.parameters:
        return tool

    @wraps(tool)
    def named(*args: Any, **kwargs: Any) -> Any:
        return tool(*args, **kwargs)

    choices = Literal[tuple(logins)] | None  # type: ignore[valid-type]
    parameters = dict(signature.parameters)
    parameters["login"] = parameters["login"].replace(annotation=choices)
    named.__signature__ = signature.replace(parameters=[*parameters.values()])  # type: ignore[attr-defined]
    named.__annotations__ = tool.__annotations__ | {"login": choices}
    return named
