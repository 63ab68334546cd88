"""Whether a change meets a watch's ``when``."""

from collections.abc import Iterator
from typing import Any

from django_browser_ops.watching.amounts import number_in
from django_browser_ops.watching.data_diffs import DataDiffer, Difference


def is_met(when: dict[str, Any], before: Any, after: Any, *, key: str) -> bool:
    """Return whether a property that has changed meets its condition, in any item."""
    differences = DataDiffer(key, guesses=False).differences(before, after)
    return any(
        _holds(when[name], old, new)
        for difference in differences
        for path, old, new, _ in _single_values(difference)
        for name in path
        if isinstance(name, str) and name in when
    )


def _single_values(difference: Difference) -> Iterator[Difference]:
    """Yield a difference, or one for each value of an item that is new."""
    path, _, new, _ = difference
    if isinstance(new, dict | list):
        for part, value in new.items() if isinstance(new, dict) else enumerate(new):
            yield from _single_values(Difference((*path, part), None, value))
    else:
        yield difference


def _holds(condition: Any, before: Any, after: Any) -> bool:
    old, new = number_in(before), number_in(after)
    match condition:
        case {"becomes": str(text)} if isinstance(after, str):
            return after.strip().casefold() == text.strip().casefold()
        case {"becomes": value}:
            return bool(after == value) and isinstance(after, bool) == isinstance(value, bool)
        case {"below": limit}:
            return new is not None and new < limit
        case {"above": limit}:
            return new is not None and new > limit
    if old is None or new is None:
        return False
    return new < old if condition == "falls" else new > old
