"""Describing steps in plain words, for the person who approves them."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Any

from django_browser_ops.admin.presentation import badge
from django_browser_ops.values.action import PARAMETER, SECRET, Action
from django_browser_ops.values.parameters import record_varies
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import Result
from django_browser_ops.values.target import Target

_DOUBTS = {
    "hidden": "It was in the page, but hidden. An earlier step must show it.",
    "later": "Not previewed: it was not in the page yet. It must have this name, on this site.",
}


def step_rows(
    actions: Sequence[Action], targets: Sequence[Target], receipt: Result | None, request: Request
) -> list[dict[str, Any]]:
    """Return a table row for each step, with its target and its outcome where they are known."""
    outcomes = (
        [each["outcome"] for each in receipt.data["steps"]] if receipt and receipt.data else []
    )
    rows = [_row(*step, request) for step in zip_longest(actions, targets, outcomes)]
    # The steps in one form name its destination once, at the last of them.
    for row, following in pairwise(rows):
        if row["destination"] == following["destination"]:
            row["destination"] = ""
    for row, following in reversed(list(pairwise(rows))):
        if row["record"] and row["record"] == following["record"]:
            following.update(record="", record_rule="In the same record.")
    return rows


def _row(
    action: Action, target: Target | None, outcome: str | None, request: Request
) -> dict[str, Any]:
    words, value = _describe(action, target, request)
    return {
        "target": target,
        "words": words,
        "value": _with_parameters(value, request),
        "record": target.text if target else "",
        "record_rule": _record_rule(action, target, request),
        "remarks": [text for applies, text in _remarks(action) if applies],
        "doubt": _DOUBTS.get(target.seen, "") if target and action.method != "wait" else "",
        "destination": target.destination if target else "",
        "outcome": badge(outcome) if outcome else "",
    }


def _record_rule(action: Action, target: Target | None, request: Request) -> str:
    """Return what the record of a step's target is held to."""
    if action.within and (record_varies(action) or not (target and target.text)):
        words = _with_parameters(action.within, request)
        where = ", under this heading:" if target and target.text else "."
        return f"In the one record that holds the words “{words}”{where}"
    if not (target and target.text):
        return ""
    if action.within:
        return "In the one record that holds this. The rest of its text may change:"
    sums_vary = request.flow.max_total or (request.flow.total is not None and not target.is_listed)
    moving = "sums, clocks and counters" if sums_vary else "clocks and counters"
    return f"Its record must still say this, apart from {moving}:"


def _remarks(action: Action) -> list[tuple[bool, str]]:
    return [
        (action.pays, "This is the step that pays."),
        (action.dialog == "accept", "If the browser asks to confirm this, the answer is OK."),
        (action.optional, "It is skipped if its target is not there."),
    ]


def _describe(action: Action, target: Target | None, request: Request) -> tuple[str, str]:
    """Return a step's description and, separately, its value, which may be long or untrusted."""
    where = f"the {target.description}" if target else action.selector
    match action.method, list(action.arguments):
        case "fill", [""]:
            return f"Empty {where}", ""
        case "fill", [text]:
            return f"Type into {where}", SECRET.sub(r"‹the secret “\1”›", text)
        case "select", options:
            return f"Choose in {where}", (target and target.choice) or ", ".join(options)
        case "check", arguments:
            return f"{'Untick' if arguments == ['false'] else 'Tick'} {where}", ""
        case "press", [key]:
            return f"Press a key in {where}", key
        case "upload", keys:
            files = request.flow.files or {}
            return f"Upload to {where}", ", ".join(files[key]["name"] for key in keys)
        case "hover", _:
            return f"Point at {where}", ""
        case "wait", _:
            return f"Wait for {action.selector}", ""
        case _:
            again = f" until it is gone, {action.repeat} times at most" if action.repeat > 1 else ""
            return f"Click {where}{again}", ""


def _with_parameters(text: str, request: Request) -> str:
    if not request.flow.uses:
        return text
    params = request.params or {}
    return PARAMETER.sub(lambda found: params.get(found[1], f"‹the parameter {found[1]}›"), text)
