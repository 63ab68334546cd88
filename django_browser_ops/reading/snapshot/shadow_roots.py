"""Declarative shadow DOM: what a host and its slots draw in place of their own children."""

from collections import defaultdict

from selectolax.lexbor import LexborNode

from django_browser_ops.reading.snapshot import tree

_HOSTS = {
    *("article", "aside", "blockquote", "body", "div", "footer", "header", "main", "nav"),
    *("p", "section", "span", *tree.HEADINGS),
}


class ShadowRoots:
    """The shadow roots of one document. Its nodes must be visited from the outside in."""

    def __init__(self) -> None:
        self._hosts = 0
        self._homes: dict[int, str] = {}
        self._assigned: dict[int, list[LexborNode]] = {}
        self._unslotted: set[int] = set()

    def is_unslotted(self, element: LexborNode) -> bool:
        """Return whether the element is a host's child that no slot draws."""
        return element.mem_id in self._unslotted

    def visit(self, element: LexborNode, tag: str) -> tuple[str, list[LexborNode]]:
        """Return the element's annotations, as XML, and the nodes to write inside it."""
        marks = self._homes.pop(element.mem_id, "")
        if assigned := self._assigned.pop(element.mem_id, None):
            return marks, assigned
        children = list(element.iter(include_text=True))
        may_host = tag in _HOSTS or "-" in tag
        template = next(filter(_shadow_mode, children), None) if may_host else None
        if template is None:
            return marks, children
        children = [child for child in children if child.mem_id != template.mem_id]
        if _shadow_mode(template) == "closed":
            return marks, children  # A browser lets no script read it either.
        self._hosts += 1
        content = self._fill_slots(template.template_fragments()[0], children)
        return f'{marks} {tree.HOST}="{self._hosts}"', content

    def _fill_slots(self, shadow: LexborNode, children: list[LexborNode]) -> list[LexborNode]:
        """Return the shadow root's nodes, then those of the host's elements that find no slot."""
        elements = [child for child in children if child.is_element_node]
        for place, child in enumerate(elements):
            self._homes[child.mem_id] = f' {tree.HOME}="{self._hosts} {place}"'
        waiting = defaultdict[str, list[LexborNode]](list)
        for child in children:
            if not child.is_comment_node:
                waiting[child.attributes.get("slot") or ""].append(child)
        for slot in shadow.css("slot"):
            self._assigned[slot.mem_id] = waiting.pop(slot.attributes.get("name") or "", [])
        left = [child for nodes in waiting.values() for child in nodes if child.is_element_node]
        self._unslotted.update(child.mem_id for child in left)
        return [*shadow.iter(include_text=True), *left]


def _shadow_mode(node: LexborNode) -> str | None:
    if node.tag != "template":
        return None
    mode = (node.attributes.get("shadowrootmode") or "").lower()
    return mode if mode in ("open", "closed") else None
