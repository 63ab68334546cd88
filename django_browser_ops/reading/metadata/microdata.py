"""What microdata states about the page's article or product."""

from collections.abc import Iterator

from django_browser_ops.reading.metadata.vocabulary import MAX_AUTHORS, PROPERTIES, byline, subjects
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element


def statements(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    items = snapshot.root.findall(".//*[@itemtype]")
    for place in subjects([item.get("itemtype", "") for item in items]):
        if tree.is_framed(items[place]):
            continue
        properties = _properties(items[place])
        for name, field in PROPERTIES.items():
            elements = properties.get(name, [])[:MAX_AUTHORS]
            texts = [text for element in elements if (text := _value(snapshot, element, field))]
            if field == "author":
                texts = [byline(texts)]
            yield from ((field, text) for text in texts)


def _properties(item: Element) -> dict[str, list[Element]]:
    """Return an item's own properties, without those of the items inside it."""
    found: dict[str, list[Element]] = {}
    pending = list(reversed(item))
    while pending:
        element = pending.pop()
        for name in element.get("itemprop", "").split():
            found.setdefault(name, []).append(element)
        if element.get("itemscope") is None and element.tag not in tree.FRAMES:
            pending += reversed(element)
    return found


def _value(snapshot: Snapshot, element: Element, field: str) -> str | None:
    if element.get("itemscope") is not None:
        inner = _properties(element)
        names = ("contentUrl", "url") if field == "image" else ("name",)
        if not (found := [inner[name][0] for name in names if name in inner]):
            return None
        element = found[0]
    if field == "image":
        return element.get("content") or element.get("src") or element.get("href")
    if stated := element.get("content") or element.get("datetime"):
        return stated
    return snapshot.text(element) if snapshot.is_visible(element) else None
