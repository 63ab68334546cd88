"""Limits the work of reading lists, whose items may all refer to one huge thing."""

from django_browser_ops.reading.embedded.things import Thing, Value

MAX_ENTRIES = 2_000_000
# The longest path from a list's entry to a value: item, offers, priceSpecification, price.
_REACH = 4


class ListLimit:
    """Counts the entries that one page's lists reach, up to ``MAX_ENTRIES``."""

    def __init__(self) -> None:
        self._left = MAX_ENTRIES
        self._weights: dict[tuple[Thing, int], int] = {}

    def affordable(self, items: list[Thing | Value]) -> list[Thing | Value]:
        """Return the leading items that may still be read, and always the first."""
        for index, item in enumerate(items):
            if index and self._left <= 0:
                return items[:index]
            self._left -= self._weight(item, _REACH)
        return items

    def _weight(self, entry: Thing | Value, reach: int) -> int:
        if isinstance(entry, Value) or not reach:
            return 1
        if (entry, reach) not in self._weights:
            inner = (one for entries in entry.properties.values() for one in entries)
            self._weights[entry, reach] = 1 + sum(self._weight(one, reach - 1) for one in inner)
        return self._weights[entry, reach]
