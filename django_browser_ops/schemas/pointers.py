"""JSON Pointers (RFC 6901)."""

from collections.abc import Iterable
from typing import Any


def json_pointer(path: Iterable[str | int]) -> str:
    return "".join("/" + str(token).replace("~", "~0").replace("/", "~1") for token in path)


def follow_pointer(document: Any, pointer: str) -> Any:
    """Return the value at a JSON Pointer, or raise ``LookupError``."""
    for token in pointer.split("/")[1:]:
        if isinstance(document, dict):
            document = document[token.replace("~1", "/").replace("~0", "~")]
        elif isinstance(document, list) and token.isdecimal() and len(token) < 10:
            document = document[int(token)]
        else:
            raise LookupError(pointer)
    return document
