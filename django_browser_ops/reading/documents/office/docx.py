"""Reads a Word document, with mammoth."""

import io
import re
from typing import Any

import mammoth

from django_browser_ops.reading.documents.office.output import Output
from django_browser_ops.reading.documents.office.package import Package, attribute
from django_browser_ops.reading.snapshot import Element

_READ_BY_MAMMOTH = ("styles", "numbering", "footnotes", "endnotes", "comments")
_STYLE_MAP = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Intense Quote'] => blockquote > p:fresh
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Preformatted Text'] => pre:separator('\\n')
p[style-name='Source Code'] => pre:separator('\\n')
"""
_BLOCK_START = re.compile(r"(?=<(?:p|tr|li|h[1-6])[ >])")
_UNREAD = {"oMath": "equations", "altChunk": "inserted documents"}
_MAX_STYLE_DEPTH = 20
_BODY_TEXT = 9
"""The outline level of a paragraph that is no heading."""


def write(package: Package, main: str, output: Output) -> None:
    _check_parts(package, main)
    styles = package.related(main, "styles")
    levels = _heading_levels(package.tree(styles)) if package.has(styles) else {}

    def as_heading(paragraph: Any) -> Any:
        level = levels.get(paragraph.style_id)
        return paragraph.copy(style_id=f"Heading{level}", style_name=None) if level else paragraph

    result = mammoth.convert_to_html(
        io.BytesIO(package.content),
        style_map=_STYLE_MAP,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=lambda image: [],
        transform_document=mammoth.transforms.paragraph(as_heading),
    )
    for element, what in _UNREAD.items():
        if any(element in each.message for each in result.messages):
            output.leave_out(f"The document's {what} were not read.")
    for block in _BLOCK_START.split(result.value):
        output.write(block)


def _check_parts(package: Package, main: str) -> None:
    """Hold the parts to the package's limits, since mammoth opens them by itself."""
    parts = {main, "word/document.xml"}
    for kind in _READ_BY_MAMMOTH:
        parts |= {package.related(main, kind), f"word/{kind}.xml"}
    parts |= {name for name in package.names if name.endswith((".rels", "[Content_Types].xml"))}
    for name in filter(package.has, parts):
        package.open(name).close()


def _heading_levels(styles: Element) -> dict[str, int]:
    """Return the level of each style that Word shows in its outline, whatever it is called."""
    by_id = {attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
    levels = {}
    for style_id in by_id:
        inherited = style_id
        for _ in range(_MAX_STYLE_DEPTH):
            if (style := by_id.get(inherited)) is None:
                break
            if stated := attribute(style.find("{*}pPr/{*}outlineLvl"), "val"):
                if int(stated) < _BODY_TEXT:
                    levels[style_id] = min(int(stated) + 1, 6)
                break
            inherited = attribute(style.find("{*}basedOn"), "val")
    return levels
