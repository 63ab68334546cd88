"""Describing steps in plain words, for the person who approves them."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from django_browser_ops.admin.presentation import badge
from django_browser_ops.values.action import PARAMETER, SECRET, Action
from django_browser_ops.values.parameters import record_varies
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import Result
from django_browser_ops.values.target import Target

_DOUBTS = {
    "hidden": _("It was in the page, but hidden. An earlier step must show it."),
    "later": _("Not previewed: it was not in the page yet. It must have this name, on this site."),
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
            following.update(record="", record_rule=gettext("In the same record."))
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
        words = {"words": _with_parameters(action.within, request)}
        if target and target.text:
            return (
                _("In the one record that holds the words “%(words)s”, under this heading:") % words
            )
        return _("In the one record that holds the words “%(words)s”.") % words
    if not (target and target.text):
        return ""
    if action.within:
        return gettext("In the one record that holds this. The rest of its text may change:")
    sums_vary = request.flow.max_total or (request.flow.total is not None and not target.is_listed)
    if sums_vary:
        return gettext("Its record must still say this, apart from sums, clocks and counters:")
    return gettext("Its record must still say this, apart from clocks and counters:")


def _remarks(action: Action) -> list[tuple[bool, str]]:
    return [
        (action.pays, gettext("This is the step that pays.")),
        (
            action.dialog == "accept",
            gettext("If the browser asks to confirm this, the answer is OK."),
        ),
        (action.optional, gettext("It is skipped if its target is not there.")),
    ]


def _describe(action: Action, target: Target | None, request: Request) -> tuple[str, str]:
    """Return a step's description and, separately, its value, which may be long or untrusted."""
    where = _("the %(element)s") % {"element": target.description} if target else action.selector
    names = {"target": where, "selector": action.selector, "count": action.repeat}
    match action.method, list(action.arguments):
        case "fill", [""]:
            return _("Empty %(target)s") % names, ""
        case "fill", [text]:
            shown = SECRET.sub(
                lambda found: _("‹the secret “%(name)s”›") % {"name": found[1]}, text
            )
            return _("Type into %(target)s") % names, shown
        case "select", options:
            choice = (target and target.choice) or ", ".join(options)
            return _("Choose in %(target)s") % names, choice
        case "check", ["false"]:
            return _("Untick %(target)s") % names, ""
        case "check", _:
            return _("Tick %(target)s") % names, ""
        case "press", [key]:
            return _("Press a key in %(target)s") % names, key
        case "upload", keys:
            files = request.flow.files or {}
            return _("Upload to %(target)s") % names, ", ".join(files[key]["name"] for key in keys)
        case "hover", _:
            return _("Point at %(target)s") % names, ""
        case "wait", _:
            return _("Wait for %(selector)s") % names, ""
        case _ if action.repeat > 1:
            return _("Click %(target)s until it is gone, %(count)s times at most") % names, ""
        case _:
            return _("Click %(target)s") % names, ""


def _with_parameters(text: str, request: Request) -> str:
    if not request.flow.uses:
        return text
    params = request.params or {}
    unset = _("‹the parameter %(name)s›")
    return PARAMETER.sub(lambda found: params.get(found[1], unset % {"name": found[1]}), text)
