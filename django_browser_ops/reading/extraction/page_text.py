"""A page's visible text as one string, with the span of each element in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from django_browser_ops.reading.snapshot import Element, Snapshot, tree

Span = tuple[int, int]


class PageText:
    """A page's visible text, and the way from a position in it to an element and back.

    A line break stands at each edge of a block, and no white space is doubled. A span is a start
    and an end in the text. A run is one text node.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.spans: dict[Element, Span] = {}
        # Where each run of text starts, and the element that it lies directly in.
        self.starts: list[int] = []
        self.owners: list[Element] = []
        self._parts: list[str] = []
        self._length = 0
        self._gap = ""
        self._read(snapshot)
        self.text = "".join(self._parts)
        self._breaks = [-1, *(m.start() for m in re.finditer("\n", self.text)), len(self.text)]

    def span(self, element: Element) -> Span:
        """Return an element's span, which is empty if it shows no text."""
        start, end = self.spans.get(element, (0, 0))
        return start + (start < end and self.text[start] in " \n"), end

    def of(self, element: Element, limit: int) -> str:
        """Return an element's text, or "" if it is longer than the limit."""
        start, end = self.span(element)
        return self.text[start:end].replace("\n", " ") if end - start <= limit else ""

    def line(self, position: int) -> Span:
        """Return the span of the line that holds a position."""
        index = min(bisect_left(self._breaks, position), len(self._breaks) - 1)
        return self._breaks[index - 1] + 1, self._breaks[index]

    def lines(self) -> Iterator[Span]:
        return (
            (start + 1, end) for start, end in zip(self._breaks, self._breaks[1:], strict=False)
        )

    def run(self, position: int) -> int:
        """Return the index of the run that holds a position."""
        return max(bisect_right(self.starts, position) - 1, 0)

    def run_end(self, run: int) -> int:
        return self.starts[run + 1] if run + 1 < len(self.starts) else len(self.text)

    def owner(self, position: int) -> Element:
        """Return the element that directly holds the text at a position."""
        return self.owners[self.run(position)]

    def holder(self, start: int, end: int) -> Element:
        """Return the innermost element that holds a whole span."""
        element = self.owner(start)
        while self.span(element)[1] < end and (parent := element.getparent()) is not None:
            element = parent
        return element

    def _read(self, snapshot: Snapshot) -> None:
        stack = [(snapshot.root, 0, iter(snapshot.content(snapshot.root)))]
        while stack:
            element, start, content = stack[-1]
            node = next(content, None)
            if isinstance(node, str):
                self._write(node, element)
                continue
            if node is None:
                self.spans[element] = (start, self._length)
                stack.pop()
            else:
                stack.append((node, self._length, iter(snapshot.content(node))))
            if (element if node is None else node).get(tree.FLOW) in ("block", "cell"):
                self._gap = "\n"

    def _write(self, text: str, owner: Element) -> None:
        if text[:1].isspace():
            self._gap = self._gap or " "
        if words := tree.collapse(text):
            gap = self._gap if self._length else ""
            self.starts.append(self._length + len(gap))
            self.owners.append(owner)
            self._parts.append(gap + words)
            self._length += len(gap) + len(words)
            self._gap = " " if text[-1].isspace() else ""
