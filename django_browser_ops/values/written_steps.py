"""Reads a step as a person writes it on one line, such as ``fill '#q' 'green tea'``."""

import re
import shlex
from typing import Any

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.action import Action

_OPTION = re.compile(
    r"""\s(?:(?P<name>repeat|within|expect|dialog)=(?P<value>'[^']*'|"[^"]*"|[^\s'"\]]+)"""
    r"|optional=true)$"
)
_EXAMPLE = """such as "click .more repeat=5" or "fill '#q' 'green tea'\""""


def parse_step(text: str) -> Action:
    options: dict[str, Any] = {}
    step = text.strip()
    while found := _OPTION.search(step):
        name, value = found["name"] or "optional", found["value"]
        options[name] = _unquoted(value) if value else True
        step = step[: found.start()].rstrip()
    if re.fullmatch(r"\d{1,9}", options.get("repeat", "")):
        options["repeat"] = int(options["repeat"])
    method, _, rest = step.partition(" ")
    try:
        words = shlex.split(rest)
    except ValueError as error:
        raise InvalidInput(f"The step {text.strip()!r:.80}: {error}.") from None
    if not words:
        raise InvalidInput(f"A step needs a method and a selector, {_EXAMPLE}.")
    # Where the selector is all that follows, it needs no quotes, and keeps those that it has.
    if method in ("click", "hover", "wait") and not rest.lstrip().startswith(("'", '"')):
        words = [rest.strip()]
    return Action(method, words[0], words[1:], **options)


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] in "'\"" else value
