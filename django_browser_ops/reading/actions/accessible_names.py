"""Computes a control's accessible name, much as a screen reader does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MAX_NAME_CHARS = 120


def accessible_name(snapshot: Snapshot, element: Element, labels: Sequence[Element] = ()) -> str:
    names = map(tree.collapse, _names(snapshot, element, labels))
    return next(filter(None, names), "")[:MAX_NAME_CHARS]


def name_in_markup(snapshot: Snapshot, element: Element, labels: Sequence[Element] = ()) -> str:
    """Return a name that counts hidden text too, and so survives the opening of a menu."""
    own = "" if element.tag in tree.FIELDS else tree.text_of(element.itertext())
    parts = [tree.text_of(label.itertext()) for label in labels]
    parts += [element.get("aria-label", ""), own]
    name = tree.collapse(" ".join(parts))
    if not name and element.tag not in tree.FIELDS:
        pictures = islice(element.iter(), 20)
        return " ".join(filter(None, (e.get("alt") or e.get("title") for e in pictures)))
    return name[:MAX_NAME_CHARS] or accessible_name(snapshot, element)


def _names(snapshot: Snapshot, element: Element, labels: Sequence[Element]) -> Iterator[str]:
    if labels:
        yield " ".join(_label_text(snapshot, label) for label in labels)
    yield element.get("aria-label", "")
    if element.tag not in tree.FIELDS:
        yield snapshot.text(element)
    elif (kind := element.get("type", "").lower()) in ("button", "reset", "submit"):
        yield element.get("value", kind.title())
    for part in islice(element.iter(), 20):
        if tree.is_visible(part):
            yield part.get("alt") or part.get("aria-label") or part.get("title", "")
    yield element.get("placeholder", "")
    yield element.get("name", "")


def _label_text(snapshot: Snapshot, label: Element) -> str:
    """Return a label's words without those of the field that it wraps."""
    if not tree.is_visible(label):
        return snapshot.text(label)
    nodes = islice(snapshot.walk(label, skip=set(label.iter(*tree.FIELDS))), MAX_NAME_CHARS)
    return tree.text_of(nodes)


class Labels:
    """Finds the elements that label a control. An id counts only in its own document."""

    def __init__(self, root: Element) -> None:
        self._root = root

    def of(self, element: Element) -> list[Element]:
        if element.get("aria-labelledby", "").strip():
            return self.referred_to(element, "aria-labelledby")
        if element.tag not in tree.FIELDS:
            return []
        explicit = self._by_target.get((_scope(element), element.get("id")), [])
        return explicit[:8] or list(islice(element.iterancestors("label"), 1))

    def referred_to(self, element: Element, attribute: str) -> list[Element]:
        """Return the elements whose ids an attribute lists."""
        keys = [(_scope(element), each) for each in element.get(attribute, "").split()[:8]]
        return [self._by_id[key] for key in keys if key in self._by_id]

    @cached_property
    def _by_id(self) -> dict[tuple[Element | None, str | None], Element]:
        return {(_scope(e), e.get("id")): e for e in reversed(self._root.findall(".//*[@id]"))}

    @cached_property
    def _by_target(self) -> dict[tuple[Element | None, str | None], list[Element]]:
        labels = defaultdict(list)
        for label in self._root.iterfind(".//label[@for]"):
            labels[_scope(label), label.get("for")].append(label)
        return labels


def _scope(element: Element) -> Element | None:
    return next(element.iterancestors(tree.SHADOW, *tree.FRAMES), None)
