"""Lay paragraphs out as lines, inside their lists and quotes."""

from dataclasses import dataclass

from django_browser_ops.reading.markdown.escaping import escape_line
from django_browser_ops.reading.markdown.inline import Run, Style, render_line

MAX_INDENTS = 16


@dataclass(slots=True)
class _Container:
    marker: str
    indent: str
    started: bool = False


class Writer:
    def __init__(self, *, single_line: bool = False) -> None:
        self._single_line = single_line
        self.heading = 0
        self._lines: list[str] = []
        self._runs: list[Run] = []
        self._paragraph: list[str] = []
        self._containers: list[_Container] = []
        self._after_item = False

    def add(self, text: str, style: Style) -> None:
        if self._runs or not text.isspace():
            self._runs.append((style, text))

    def end_line(self) -> None:
        if self._runs:
            self._paragraph.append(render_line(self._runs))
            self._runs = []

    def end_paragraph(self) -> None:
        self.end_line()
        if not self._paragraph:
            return
        lines, self._paragraph = self._paragraph, []
        if self._single_line:
            self._lines.append(" ".join(lines))
        elif self.heading:
            self.add_block([f"{'#' * self.heading} {' '.join(lines)}"])
        else:
            self.add_block([escape_line(line) for line in lines])

    def add_block(self, lines: list[str]) -> None:
        """Write lines that are markdown already."""
        if not lines:
            return
        containers = self._containers[:MAX_INDENTS]
        if self._lines and not self._continues_list(containers):
            self._lines.append("".join([c.indent for c in containers if c.started]).rstrip())
        self._after_item = any(container.indent.isspace() for container in containers)
        for line in lines:
            prefix = "".join([c.indent if c.started else c.marker for c in containers])
            self._lines.append(prefix + line if line else prefix.rstrip())
            for container in containers:
                container.started = True

    def open(self, marker: str, indent: str) -> None:
        self.end_paragraph()
        self._containers.append(_Container(marker, indent))

    def close(self) -> None:
        self.end_paragraph()
        self._containers.pop()

    def separate(self) -> None:
        """Keep the next list item from being written straight under the last."""
        self.end_paragraph()
        self._after_item = False

    def finish(self) -> str:
        self.end_paragraph()
        return "\n".join(self._lines)

    def _continues_list(self, containers: list[_Container]) -> bool:
        new = next((container for container in containers if not container.started), None)
        return self._after_item and new is not None and new.indent.isspace()
