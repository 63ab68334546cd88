"""Whether a change meets a watch's ``when``."""

from collections.abc import Iterator
from typing import Any

from django_browser_ops.watching.amounts import is_amount, number_in
from django_browser_ops.watching.data_diffs import DataDiffer, Difference, Path

MAX_GONE_ITEMS = 1_000
"""How many of the items that have left a list are remembered."""


class Conditions:
    """A watch's ``when``. Its differ must pair only the items that something identifies."""

    def __init__(self, when: dict[str, Any], differ: DataDiffer) -> None:
        self._when, self._differ = when, differ

    def met(self, before: Any, after: Any, *, last_seen: Any = None) -> set[Path]:
        """Return the paths of the changed values that meet their condition.

        ``last_seen`` is ``before`` as ``filled`` gave it, so that a price can fall while absent.
        """
        earlier = {
            path: (old, is_in_new_item)
            for path, old, _, is_in_new_item in self._changed(last_seen or before, after)
        }
        return {
            path
            for path, _, new, _ in self._changed(before, after)
            for name in path
            if isinstance(name, str) and name in self._when
            if _holds(self._when[name], new, *earlier.get(path, (new, False)))
        }

    def filled(self, earlier: Any, now: Any) -> Any:
        """Return data with the earlier value of each item, field and number that it has lost."""
        if isinstance(earlier, dict) and isinstance(now, dict):
            return {name: self.filled(earlier.get(name), now.get(name)) for name in earlier | now}
        if isinstance(earlier, list) and isinstance(now, list):
            items, gone = list(now), []
            for index, old, new in self._differ.paired(earlier, now):
                if new is None:
                    gone.append(old)
                else:
                    items[index] = self.filled(old, new)
            return items + gone[:MAX_GONE_ITEMS]
        return earlier if now is None or (is_amount(earlier) and number_in(now) is None) else now

    def _changed(self, before: Any, after: Any) -> Iterator[tuple[Path, Any, Any, bool]]:
        """Yield each value's path, both its sides, and whether its item has joined others."""
        for difference in self._differ.differences(before, after):
            is_new_item = isinstance(difference.after, dict) and _has_items(before)
            for path, old, new, _ in _single_values(difference):
                yield path, old, new, is_new_item


def _has_items(data: Any) -> bool:
    if isinstance(data, dict):
        return any(map(_has_items, data.values()))
    return isinstance(data, list) and any(isinstance(each, dict) for each in data)


def _single_values(difference: Difference) -> Iterator[Difference]:
    """Yield a difference, or one for each value of an item that is new."""
    path, _, new, _ = difference
    if isinstance(new, dict | list):
        for part, value in new.items() if isinstance(new, dict) else enumerate(new):
            yield from _single_values(Difference((*path, part), None, value))
    else:
        yield difference


def _holds(condition: Any, after: Any, last_seen: Any, is_in_new_item: bool) -> bool:
    old, new = number_in(last_seen), number_in(after)
    match condition:
        case {"becomes": str(text)} if isinstance(after, str):
            return after.strip().casefold() == text.strip().casefold()
        case {"becomes": bool(value)}:  # A new or renamed product has not returned to stock.
            return after is value and not is_in_new_item
        case {"becomes": value}:
            return bool(after == value) and not isinstance(after, bool)
        case {"below": limit}:
            return new is not None and new < limit
        case {"above": limit}:
            return new is not None and new > limit
    if old is None or new is None:
        return False
    return new < old if condition == "falls" else new > old
