"""Describing steps in plain words, for the person who approves them."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Any

from django_browser_ops.admin.presentation import badge
from django_browser_ops.values.action import SECRET, Action
from django_browser_ops.values.result import Result
from django_browser_ops.values.target import Target


def step_rows(
    actions: Sequence[Action], targets: Sequence[Target], receipt: Result | None
) -> list[dict[str, Any]]:
    """Return a table row for each step, with its target and its outcome where they are known."""
    outcomes = (
        [each["outcome"] for each in receipt.data["steps"]] if receipt and receipt.data else []
    )
    rows = [_row(*step) for step in zip_longest(actions, targets, outcomes)]
    # The steps in one form name its destination once, at the last of them.
    for row, following in pairwise(rows):
        if row["destination"] == following["destination"]:
            row["destination"] = ""
    return rows


def _row(action: Action, target: Target | None, outcome: str | None) -> dict[str, Any]:
    words, value = _describe(action, target)
    return {
        "target": target,
        "words": words,
        "value": value,
        "destination": target.destination if target else "",
        "outcome": badge(outcome) if outcome else "",
    }


def _describe(action: Action, target: Target | None) -> tuple[str, str]:
    """Return a step's description and, separately, its value, which may be long or untrusted."""
    where = f"the {target.description}" if target else action.selector
    match action.method, list(action.arguments):
        case "fill", [""]:
            return f"Empty {where}", ""
        case "fill", [text]:
            return f"Type into {where}", SECRET.sub(r"‹the secret “\1”›", text)
        case "select", options:
            return f"Choose in {where}", target.choice if target else ", ".join(options)
        case "check", arguments:
            return f"{'Untick' if arguments == ['false'] else 'Tick'} {where}", ""
        case "press", [key]:
            return f"Press a key in {where}", key
        case _:
            return f"Click {where}", ""
