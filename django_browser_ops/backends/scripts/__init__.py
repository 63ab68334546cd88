"""The scripts that run inside pages."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def source(name: str) -> str:
    return files(__name__).joinpath(f"{name}.js").read_text(encoding="utf-8")


def call(name: str, /, **arguments: Any) -> str:
    """Return JavaScript that calls a script's function, with the arguments as one JSON object."""
    return f"({source(name)}\n)({json.dumps(arguments)})"
