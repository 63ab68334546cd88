"""Reads a step as a person writes it on one line, such as ``fill '#q' 'green tea'``."""

import re
import shlex

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.action import Action

_REPEAT = re.compile(r"\s+repeat=(\d{1,9})$")
_EXAMPLE = """such as "click .more repeat=5" or "fill '#q' 'green tea'\""""


def parse_step(text: str) -> Action:
    repeat = _REPEAT.search(text := text.strip())
    method, _, rest = _REPEAT.sub("", text).partition(" ")
    try:
        words = shlex.split(rest)
    except ValueError as error:
        raise InvalidInput(f"The step {text!r:.80}: {error}.") from None
    if not words:
        raise InvalidInput(f"A step needs a method and a selector, {_EXAMPLE}.")
    # Where the selector is all that follows, it needs no quotes, and keeps those that it has.
    if method in ("click", "hover", "wait") and not rest.lstrip().startswith(("'", '"')):
        words = [rest.strip()]
    return Action(method, words[0], words[1:], repeat=int(repeat[1]) if repeat else 1)
