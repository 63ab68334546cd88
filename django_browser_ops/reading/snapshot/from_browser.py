"""Join the payloads of a page's frames into one tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree

from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.tree import Element


@dataclass(frozen=True, slots=True)
class SerializedFrame:
    """What ``snapshot.js`` returned for a frame, and for its child frames by their index."""

    payload: str
    frames: Mapping[int, "SerializedFrame"] = field(default_factory=dict)


class Assembly:
    """Joins serialized frames into one tree, in which each element has its DOM parent."""

    def __init__(self, frame: SerializedFrame) -> None:
        self.truncated = False
        self.has_generated_text = False
        self.slotted: dict[Element, Element] = {}
        self.document = self._parse(frame)
        self.root = self._root_of(self.document)
        pending = [(frame, self.root)]
        while pending:
            pending += self._graft_frames(*pending.pop())

    def _parse(self, frame: SerializedFrame) -> Element:
        parser = etree.XMLParser(huge_tree=True, resolve_entities=False, collect_ids=False)
        document = etree.fromstring(frame.payload.encode(), parser)
        self.truncated |= document.get("truncated") == "true"
        self.has_generated_text |= any(name in frame.payload for name in (tree.BEFORE, tree.AFTER))
        if f' {tree.HOST}="' in frame.payload:
            self._restore_shadow_roots(document)
        return document

    def _root_of(self, document: Element) -> Element:
        root = document[0] if len(document) else text_page(document.text or "")
        root.set(tree.URL, document.get("base", ""))
        # In lxml a detached element keeps its old document, so the root is built anew.
        page = etree.Element(root.tag)
        page.attrib.update(root.items())
        page.text = root.text
        page.extend(root)
        return page

    def _graft_frames(
        self, frame: SerializedFrame, root: Element
    ) -> list[tuple[SerializedFrame, Element]]:
        grafted = []
        for owner in list(root.iter(*tree.FRAMES)) if frame.frames else ():
            if child := frame.frames.get(int(owner.get(tree.FRAME, "-1"))):
                owner.append(self._root_of(self._parse(child)))
                grafted.append((child, owner[-1]))
        return grafted

    def _restore_shadow_roots(self, document: Element) -> None:
        """Move slotted children back to their hosts, so that CSS matches as it does in the page."""
        hosts = {host.get(tree.HOST): host for host in document.iterfind(f".//*[@{tree.HOST}]")}
        children: dict[str | None, dict[int, Element]] = {number: {} for number in hosts}
        for child in document.findall(f".//*[@{tree.HOME}]"):
            number, place = child.get(tree.HOME, "").split()
            if number in hosts:
                children[number][int(place)] = child
                self._leave_stand_in(child)
        for key, host in hosts.items():
            shadow = etree.Element(tree.SHADOW)
            for fact in (tree.HIDDEN, tree.MUTE, tree.SPACING):
                if (value := host.get(fact)) is not None:
                    shadow.set(fact, value)
            shadow.text, host.text = host.text, None
            shadow.extend(list(host))
            host.extend([child for _, child in sorted(children[key].items())])
            host.append(shadow)

    def _leave_stand_in(self, child: Element) -> None:
        stand_in = etree.Element(tree.SLOTTED)
        stand_in.tail, child.tail = child.tail, None
        parent = child.getparent()
        assert parent is not None
        parent.replace(child, stand_in)
        self.slotted[stand_in] = child


def text_page(text: str) -> Element:
    """Return the tree of a page that shows only this plain text."""
    root = etree.Element("html")
    body = etree.SubElement(root, "body", {tree.FLOW: "block"})
    etree.SubElement(body, "pre", {tree.FLOW: "block"}).text = text
    return root
