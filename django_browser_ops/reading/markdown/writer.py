"""Lay paragraphs out as lines, inside their lists and quotes."""

from django_browser_ops.reading.markdown.escaping import escape_heading, escape_line
from django_browser_ops.reading.markdown.inline import Run, Style, render_line

MAX_INDENTS = 16
QUOTE = "> "

_PAUSES = tuple(".,:;!?。，：；！？、")


class Writer:
    """Collects text into paragraphs, and indents them inside the open lists and quotes.

    With ``single_line``, as in a table's cell, semicolons stand for the line breaks.
    """

    def __init__(self, *, single_line: bool = False) -> None:
        self._single_line = single_line
        self.heading = 0
        self._lines: list[str] = []
        self._runs: list[Run] = []
        self._paragraph: list[str] = []
        # The whole indent of the page, and of each item and quote that is open.
        self._indents = [""]
        # The markers of the open items and quotes that have no line yet: always the innermost.
        self._markers: list[str] = []
        self._after_item = False
        self._checkbox = ""
        self._awaits_label = False

    @property
    def line_count(self) -> int:
        return len(self._lines)

    def add(self, text: str, style: Style) -> None:
        if self._checkbox and text.strip():
            self._write_checkbox()
        if self._runs or not text.isspace():
            self._runs.append((style, text))

    def add_checkbox(self, mark: str, *, has_label: bool) -> None:
        """Write a checkbox's state if its line has text, or else before its label's text."""
        self._checkbox, self._awaits_label = mark, has_label
        if self._runs or self._single_line:
            self._write_checkbox()

    def _write_checkbox(self) -> None:
        self._runs.append((Style(verbatim=True), f" {self._checkbox} "))
        self._checkbox = ""

    def end_line(self) -> None:
        if self._runs:
            self._paragraph.append(render_line(self._runs))
            self._runs = []

    def end_paragraph(self) -> None:
        if not self._awaits_label:
            self._checkbox = ""
        if not self._runs and not self._paragraph:
            return
        self.end_line()
        lines, self._paragraph = self._paragraph, []
        if self._single_line:
            self._lines += filter(None, lines)
        elif self.heading:
            self.add_block([f"{'#' * self.heading} {escape_heading(' '.join(lines))}"])
        else:
            self.add_block(list(map(escape_line, lines)))

    def add_block(self, lines: list[str]) -> None:
        """Write lines that are markdown already."""
        if not lines:
            return
        outer, indent = self._indents[-1 - len(self._markers)], self._indents[-1]
        markers = "".join(self._markers)
        continues_list = self._after_item and markers and not markers.startswith(QUOTE)
        if self._lines and not continues_list:
            self._lines.append(outer.rstrip())
        prefix = outer + markers
        for line in lines:
            self._lines.append(prefix + line if line else prefix.rstrip())
            prefix = indent
        self._markers.clear()
        self._after_item = bool(indent.replace(QUOTE, ""))

    def open(self, marker: str) -> None:
        """Start a quote, or a list item with this marker."""
        self.end_paragraph()
        if len(self._indents) > MAX_INDENTS:
            marker = ""
        self._markers.append(marker)
        self._indents.append(self._indents[-1] + (QUOTE if marker == QUOTE else " " * len(marker)))

    def close(self) -> None:
        self.end_paragraph()
        self._indents.pop()
        if self._markers:
            self._markers.pop()

    def separate(self) -> None:
        """Keep the next list item from being written straight under the last."""
        self.end_paragraph()
        self._after_item = False

    def finish(self) -> str:
        self.end_paragraph()
        if self._single_line:
            ended = (line if line.endswith(_PAUSES) else f"{line};" for line in self._lines[:-1])
            return " ".join([*ended, *self._lines[-1:]])
        return "\n".join(self._lines)
