"""Builds things from microdata and RDFa Lite, which differ only in their attributes' names."""

from collections.abc import Container
from typing import cast

from django_browser_ops.reading.embedded.things import Thing, Value, term
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

# Properties can nest, so their texts are read only until this many characters or elements.
MAX_READ = 2_000_000

# The attributes that start a thing (the last names its types), and the one that names a property.
_MICRODATA = (("itemscope", "itemtype"), "itemprop")
_RDFA = (("typeof",), "property")

_VALUE_ATTRIBUTES = {
    "link": "href",
    "img": "src",
    "source": "src",
    "time": "datetime",
    "data": "value",
    "meter": "value",
    "input": "value",
}
_LINKS = {"url", "image", "contenturl", "availability", "itemcondition", "sameas", "item"}


def microdata_things(snapshot: Snapshot) -> list[Thing]:
    """Return the outermost things of the page's microdata."""
    return _Reader(snapshot).things(*_MICRODATA)


def typed_microdata_things(snapshot: Snapshot, only: Container[str]) -> list[Thing]:
    """Return every thing that has a type, nested ones too, with ``only`` the named values."""
    # Most pages have no microdata, and this test is several times faster than the reader's.
    if not snapshot.root.xpath("boolean(descendant-or-self::*/@itemtype)"):
        return []
    reader = _Reader(snapshot, only)
    reader.things(*_MICRODATA)
    return [thing for thing in reader.by_element.values() if thing.types]


def microdata_types_around(element: Element) -> set[str]:
    """Return the types of the things that an element is inside."""
    return {name for ancestor in element.iterancestors() for name in _types(ancestor, "itemtype")}


def rdfa_things(snapshot: Snapshot) -> list[Thing]:
    """Return the outermost things of the page's RDFa."""
    return _Reader(snapshot).things(*_RDFA)


def _types(element: Element, attribute: str) -> frozenset[str]:
    return frozenset(map(term, element.get(attribute, "").split()))


class _Reader:
    """Reads the things of one page once, within ``MAX_READ``."""

    def __init__(self, snapshot: Snapshot, only: Container[str] | None = None) -> None:
        self.snapshot = snapshot
        self.only = only
        self.left = MAX_READ
        self.by_element: dict[Element, Thing] = {}
        self._stray = Thing()
        # The thing that each element's children belong to, or None inside a frame.
        self._owners: dict[Element, Thing | None] = {}

    def things(self, scope_attributes: tuple[str, ...], name_attribute: str) -> list[Thing]:
        """Return the outermost things. Properties outside any go to a last one with no type."""
        things, stray = [], self._stray
        has_any = " or ".join(f"@{name}" for name in (*scope_attributes, name_attribute))
        marked = self.snapshot.root.xpath(f"descendant-or-self::*[{has_any}]")
        for element in cast("list[Element]", marked):
            if (owner := self._owner(element)) is None:
                continue
            names = element.get(name_attribute, "").split()
            entry: Thing | Value | None = None
            if any(element.get(attribute) is not None for attribute in scope_attributes):
                types = _types(element, scope_attributes[-1])
                entry = self.by_element[element] = Thing(types=types)
                if not names or owner is stray:
                    things.append(entry)
            elif self._wants(names) and not (name_attribute == "property" and owner is stray):
                entry = self._value(element, term(names[0]))
            if entry:
                for name in names:
                    owner.add(name, entry)
        return [*things, stray]

    def _wants(self, names: list[str]) -> bool:
        return any(self.only is None or term(name) in self.only for name in names)

    def _owner(self, element: Element) -> Thing | None:
        """Return the nearest thing around an element, or ``None`` if it is inside a frame."""
        owner: Thing | None = self._stray
        unvisited = []
        for ancestor in element.iterancestors():
            if ancestor in self._owners:
                owner = self._owners[ancestor]
                break
            unvisited.append(ancestor)
        for ancestor in reversed(unvisited):
            owner = None if ancestor.tag in tree.FRAMES else self.by_element.get(ancestor, owner)
            self._owners[ancestor] = owner
        return owner

    def _value(self, element: Element, name: str) -> Value | None:
        attribute = "href" if name in _LINKS and element.tag == "a" else None
        for source in ("content", attribute or _VALUE_ATTRIBUTES.get(element.tag)):
            if source and (text := element.get(source, "").strip()):
                return Value(text=text, element=element)
        if self.left <= 0:
            return None
        text = self.snapshot.text(element)
        self.left -= len(text) + sum(1 for _ in element.iter())
        if not text or tree.is_struck(element) or element.tag in ("del", "s", "strike"):
            return None
        return Value(text=text, element=element, is_for_machines=False)
