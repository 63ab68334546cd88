"""Pickles snapshots, so that another process can read them. lxml's elements refuse to be."""

import io
import pickle
from collections.abc import Callable
from functools import cache
from typing import Any

from lxml import etree

from django_browser_ops.reading.snapshot.tree import Element

_CACHED_FUNCTION = type(cache(len))


def dumps(value: object) -> bytes:
    """Return a pickle of a value that may hold snapshots or elements. ``pickle.loads`` opens it."""
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()


class _Tree:
    """Stands for a tree in a pickle, and is loaded as the list of its elements."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._positions: dict[Element, int] = {root: 0}

    def position(self, element: Element) -> int:
        if element not in self._positions:
            self._positions = {each: index for index, each in enumerate(self._root.iter())}
        return self._positions[element]

    def __reduce__(self) -> tuple[Callable[[bytes], list[Element]], tuple[bytes]]:
        return _elements, (etree.tostring(self._root, encoding="utf-8", with_tail=False),)


class _Pickler(pickle.Pickler):
    """Writes each tree once, as XML, and each element as its position in its tree."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._trees: dict[Element, _Tree] = {}

    def reducer_override(self, value: Any) -> Any:
        if etree.iselement(value):
            root = [value, *value.iterancestors()][-1]
            tree = self._trees.setdefault(root, _Tree(root))
            return list.__getitem__, (tree, tree.position(value))
        if isinstance(value, _CACHED_FUNCTION):
            return cache, (value.__wrapped__,)
        return NotImplemented


def _elements(xml: bytes) -> list[Element]:
    parser = etree.XMLParser(huge_tree=True, resolve_entities=False, collect_ids=False)
    return list(etree.fromstring(xml, parser).iter())
