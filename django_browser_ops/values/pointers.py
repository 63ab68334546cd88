"""JSON Pointers (RFC 6901)."""

from collections.abc import Iterable
from typing import Any


def json_pointer(path: Iterable[str | int]) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def follow_pointer(document: Any, pointer: str) -> Any:
    """Return the value at a JSON Pointer, or raise ``LookupError``."""
    for step in pointer.split("/")[1:]:
        if isinstance(document, dict):
            document = document[step.replace("~1", "/").replace("~0", "~")]
        elif isinstance(document, list) and step.isdecimal() and len(step) < 10:
            document = document[int(step)]
        else:
            raise LookupError(pointer)
    return document
