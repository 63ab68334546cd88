"""A step in the words of the person who approves it."""

from django_browser_ops.values.action import SECRET, Action
from django_browser_ops.values.target import Target


def describe(action: Action, target: Target | None) -> tuple[str, str]:
    """Return what is done, and apart from that the value, which may be long or hold anything."""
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
