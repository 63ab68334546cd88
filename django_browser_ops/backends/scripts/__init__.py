"""The scripts that run inside pages."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def source(name: str) -> str:
    return files(__name__).joinpath(f"{name}.js").read_text(encoding="utf-8")


def call(name: str, /, **arguments: Any) -> str:
    """An expression that calls the function in a script. Arguments travel as JSON."""
    return f"({source(name)}\n)({json.dumps(arguments)})"
