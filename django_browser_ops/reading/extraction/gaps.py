"""Finds the properties that a schema asks for and that the extracted data lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django_browser_ops.reading.extraction.shapes import Shape, shapes_of
from django_browser_ops.reading.extraction.unmatched import Unmatched

# A message names this many properties, and counts the rest.
MAX_NAMED = 12


def describe_gaps(data: Any, schema: dict[str, Any], unmatched: Sequence[Unmatched]) -> list[str]:
    """Return one sentence on the properties that were not found, and one on those some items lack.

    A property whose selector matched nothing has a warning of its own, and is left out.
    """
    asked: Counter[str] = Counter()
    lacking: dict[str, list[str]] = defaultdict(list)
    for pattern, pointer, is_found in _properties(data, shapes_of(schema), "", ""):
        asked[pattern] += 1
        if not is_found:
            lacking[pattern].append(pointer)
    absent, partial = [], []
    for pattern, pointers in lacking.items():
        if any(f"{each.pattern}/".startswith(f"{pattern}/") for each in unmatched):
            continue
        if len(pointers) == asked[pattern]:
            absent.append(pattern)
        else:
            share = f"{len(pointers):,} of {asked[pattern]:,}"
            partial.append(f"{pattern} in {share}, first at {pointers[0]}")
    sentences = {"No value was found for": absent, "Some items have no value:": partial}
    return [f"{start} {_listed(parts)}." for start, parts in sentences.items() if parts]


def _properties(
    value: Any, shapes: list[Shape], pattern: str, pointer: str
) -> Iterator[tuple[str, str, bool]]:
    """Yield the pattern and the pointer of each property, and whether it has a value."""
    shape = next((shape for shape in shapes if _fits(value, shape)), None)
    if shape is None:
        return
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _properties(item, shape.item(index), f"{pattern}/*", f"{pointer}/{index}")
        return
    for name, tail in shape.pointers.items():
        inner = value.get(name)
        yield pattern + tail, pointer + tail, inner not in (None, [])
        yield from _properties(inner, shape.properties[name], pattern + tail, pointer + tail)


def _fits(value: Any, shape: Shape) -> bool:
    """Return whether an array or an object can have come from this branch of a union."""
    if isinstance(value, dict):
        return shape.type == "object" and shape.required <= value.keys() <= shape.properties.keys()
    return isinstance(value, list) and shape.type == "array"


def _listed(parts: list[str]) -> str:
    rest = len(parts) - MAX_NAMED
    named = [part[:150] for part in parts[:MAX_NAMED]]
    return "; ".join([*named, f"and {rest:,} more"] if rest > 0 else named)
