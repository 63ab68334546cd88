"""Things from microdata and RDFa Lite, which differ only in the names of their attributes."""

from django_browser_ops.reading.embedded.things import Thing, Value, term
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

# Properties can nest, so their texts are read only until this many characters or elements.
MAX_READ = 2_000_000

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
    return _Reader(snapshot).things(("itemscope", "itemtype"), "itemprop")


def rdfa_things(snapshot: Snapshot) -> list[Thing]:
    return _Reader(snapshot).things(("typeof",), "property")


class _Reader:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.left = MAX_READ

    def things(self, scope_attributes: tuple[str, ...], name_attribute: str) -> list[Thing]:
        """Return the outermost things. Properties outside any go to a last one with no type."""
        things, stray = [], Thing()
        owners: dict[Element | None, Thing] = {}
        for element in tree.main_document(self.snapshot.root, "*"):
            owner = owners[element] = owners.get(element.getparent(), stray)
            names = element.get(name_attribute, "").split()
            entry: Thing | Value | None = None
            if any(element.get(attribute) is not None for attribute in scope_attributes):
                types = frozenset(map(term, element.get(scope_attributes[-1], "").split()))
                entry = owners[element] = Thing(types=types)
                if not names or owner is stray:
                    things.append(entry)
            elif names and not (name_attribute == "property" and owner is stray):
                entry = self._value(element, term(names[0]))
            if entry:
                for name in names:
                    owner.add(name, entry)
        return [*things, stray]

    def _value(self, element: Element, name: str) -> Value | None:
        attribute = "href" if name in _LINKS and element.tag == "a" else None
        for source in ("content", attribute or _VALUE_ATTRIBUTES.get(element.tag)):
            if source and (text := element.get(source, "").strip()):
                return Value(text=text, element=element)
        if self.left <= 0:
            return None
        text = self.snapshot.text(element)
        self.left -= len(text) + sum(1 for _ in element.iter())
        layout = self.snapshot.layout(element)
        if not text or (layout and layout.struck) or element.tag in ("del", "s", "strike"):
            return None
        return Value(text=text, element=element, is_for_machines=False)
