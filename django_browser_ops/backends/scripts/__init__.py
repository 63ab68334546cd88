"""The scripts that run inside pages."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def source(name: str) -> str:
    """Return a script without its indentation and comment lines, since each page is sent it anew.

    A string in a script must therefore not span lines.
    """
    lines = files(__name__).joinpath(f"{name}.js").read_text(encoding="utf-8").split("\n")
    return "\n".join(line for line in map(str.strip, lines) if line and not line.startswith("//"))


def call(name: str, /, **arguments: Any) -> str:
    """Return JavaScript that calls a script's function, with the arguments as one JSON object."""
    return f"({source(name)}\n)({json.dumps(arguments)})"
