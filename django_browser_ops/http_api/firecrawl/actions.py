"""The protocol's ``actions`` and ``waitFor``, as steps that only read."""

import math
from typing import Any

from django_browser_ops.errors import InvalidInput
from django_browser_ops.http_api.firecrawl.options import Options
from django_browser_ops.values.action import MAX_ACTIONS, Action

MAX_PAUSE_MILLISECONDS = 10_000

# An optional step is skipped once its target has not been shown for a second.
_ONE_SECOND = Action("wait", ":not(*)", optional=True)


def take_actions(options: Options) -> dict[str, Any]:
    """Take ``waitFor`` and ``actions``, and return the arguments ``steps`` and ``scroll``."""
    steps, scroll, focused, typed = _pause(options, "waitFor"), 0, "", ""
    actions = options.typed_list("actions")
    if len(actions) > MAX_ACTIONS:
        raise InvalidInput(f"{options.name('actions')} may hold at most {MAX_ACTIONS} actions.")
    for kind, action in actions:
        if scroll and kind in ("click", "write", "press"):
            action.refuse(kind, "It cannot follow a scroll. A click scrolls to its own target.")
        if kind in ("click", "press"):
            typed = ""
        match kind:
            case "wait":
                steps += _pause(action, "milliseconds")
                if selector := action.take("selector", str, ""):
                    steps.append(Action("wait", selector))
            case "click":
                action.ignore({"all": (False,)})
                steps.append(Action("click", focused := action.take("selector", str, "")))
            case "write" if focused:
                typed += action.take("text", str, "")  # A write appends, and a fill replaces.
                steps.append(fill := Action("fill", focused, [typed]))
                if fill.secret_names:
                    action.refuse("text", "It may not name one of the host's secrets.")
            case "write":
                action.refuse(kind, "Click the field first.")
            case "press":
                steps.append(
                    Action("press", focused or "body", [key := action.take("key", str, "")])
                )
                focused = "" if key.endswith("Tab") else focused
            case "scroll":
                action.ignore({"direction": ("down",)})
                scroll += 1
            case _:
                action.refuse(
                    kind or "type", "The actions are wait, click, write, press and scroll."
                )
        action.finish()
    return {"steps": steps, "scroll": scroll}


def _pause(options: Options, name: str) -> list[Action]:
    return [_ONE_SECOND] * math.ceil((options.number(name, 0, MAX_PAUSE_MILLISECONDS) or 0) / 1000)
