"""The real differences between two readings of a page's data. A new order is not one."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django_browser_ops.schemas.pointers import json_pointer
from django_browser_ops.watching.amounts import is_amount
from django_browser_ops.watching.noise import Noise

Path = tuple[str | int, ...]


class Difference(NamedTuple):
    """One value that differs. ``item`` is the key of the list's item that it is or lies in."""

    path: Path
    before: Any
    after: Any
    item: Any = None


def data_diff(
    before: Any, after: Any, *, key: str | None = None, noise: Noise | None = None
) -> list[dict[str, Any]]:
    """Return the ``pointer``, ``before``, ``after`` and any ``item`` of each value that differs.

    A pointer leads into ``after``, or into ``before`` for what is gone. What is absent is ``None``.
    """
    return [
        {"pointer": json_pointer(path), "before": old, "after": new}
        | ({} if item is None else {"item": item})
        for path, old, new, item in DataDiffer(key, noise or Noise()).differences(before, after)
    ]


@dataclass(frozen=True, slots=True)
class DataDiffer:
    """Compares data.

    Attributes:
        key: The property that identifies a list's items. Without it, their first text does.
        noise: What is left out of each text.
        guesses: Whether the items that nothing identifies are paired in order.
    """

    key: str | None = None
    noise: Noise = field(default_factory=Noise)
    guesses: bool = True

    def differences(
        self, old: Any, new: Any, path: Path = (), item: Any = None
    ) -> Iterator[Difference]:
        is_item = bool(path) and isinstance(path[-1], int)
        if not is_item and isinstance(either := new if old is None else old, dict | list):
            old, new = (type(either)() if each is None else each for each in (old, new))
        if isinstance(old, dict) and isinstance(new, dict):
            for name in {**new, **old}:
                yield from self.differences(old.get(name), new.get(name), (*path, name), item)
        elif isinstance(old, list) and isinstance(new, list):
            for index, was, now in self.paired(old, new):
                key = self._key_of(was if now is None else now)
                yield from self.differences(was, now, (*path, index), item if key is None else key)
        elif self.identity(old) != self.identity(new):
            yield Difference(path, old, new, item)

    def identity(self, value: Any) -> str:
        """Return a text that equal values share. Only a list of amounts has an order."""
        if isinstance(value, dict):
            present = (f"{n!r}:{self.identity(v)}" for n, v in value.items() if v is not None)
            return f"{{{','.join(sorted(present))}}}"
        if isinstance(value, list):
            items = map(self.identity, value)
            return f"[{','.join(items if all(map(is_amount, value)) else sorted(items))}]"
        if isinstance(value, str):
            return repr(self.noise.removed_from(value))
        return repr(int(value) if isinstance(value, float) and value.is_integer() else value)

    def paired(self, old: list[Any], new: list[Any]) -> Iterator[tuple[int, Any, Any]]:
        """Yield the index, the old item and the new one, for each item that may differ."""
        if len(old) == len(new) and all(map(is_amount, (*old, *new))):
            yield from zip(range(len(old)), old, new, strict=True)
            return
        gone, added = dict(enumerate(old)), dict(enumerate(new))
        groups: list[Callable[[Any], str]] = [self.identity, self._name_of]
        if self.guesses:
            groups.append(lambda item: self.identity(self._key_of(item)))
        for group in groups:
            places: dict[str, deque[int]] = defaultdict(deque)
            for index, item in gone.items():
                places[group(item)].append(index)
            for index, item in list(added.items()):
                if alike := places[group(item)]:
                    was, now = gone.pop(alike.popleft()), added.pop(index)
                    if group is not groups[0]:
                        yield index, was, now
        yield from ((index, None, item) for index, item in added.items())
        yield from ((index, item, None) for index, item in gone.items())

    def _key_of(self, item: Any) -> Any:
        return item.get(self.key) if self.key and isinstance(item, dict) else None

    def _name_of(self, item: Any) -> str:
        if (key := self._key_of(item)) is None and isinstance(item, dict):
            key = next((v for v in item.values() if isinstance(v, str) and not is_amount(v)), None)
        return self.identity(key)
