"""Puts the values of a filled form beside their labels."""

from collections.abc import Iterator

from liteparse.types import FormField, ParsedPage, TextItem

from django_browser_ops.reading.documents.pdf.blocks import Block
from django_browser_ops.reading.documents.pdf.lines import (
    Line,
    are_level,
    is_inside,
    letters,
    line_of,
)

VALUE_SIZE = 8

_PASSWORD_FLAG = 1 << 13
_BOXES = ("checkbox", "radio")


def with_values(page: ParsedPage, blocks: list[Block]) -> Iterator[Block]:
    """Yield a page's blocks with the values that liteparse's text lacks.

    Its text has the values that the file has drawn, but not the others, or the state of a box. A
    value with no text beside it follows the blocks, under the name of its field.
    """
    prose = [line for block in blocks if block.kind != "table" for line in block.lines]
    cells = [line for block in blocks for row in block.rows for cell in row for line in cell]
    apart = []
    for field in page.form_fields or ():
        if (box := field.rect) is None or not (text := _value(field)):
            continue
        value = TextItem(text, box.x, box.y, box.width, box.height, font_size=VALUE_SIZE)
        level = [line for line in (*prose, *cells) if are_level(line.items[0], value)]
        for line in level:
            line.is_broken = True
        drawn = [item for item in page.text_items if is_inside(item, box)]
        if field.type in _BOXES:
            # A drawn tick is a letter of a symbol font, such as "4".
            for item in drawn:
                item.text = item.text if len(item.text.strip()) > 1 else ""
        elif _is_drawn(text, [*drawn, *(item for line in level for item in line.items)]):
            continue
        if level:
            nearest = min(level, key=lambda line: _distance(line, value, field.type in _BOXES))
            nearest.add(value)
        else:
            value.text = f"{field.alternate_name or field.name or field.id}: {text}"
            apart.append(Block(kind="paragraph", page=page.page_num, lines=[line_of([value])]))
    yield from (*blocks, *apart)


def _value(field: FormField) -> str:
    if field.type in _BOXES:
        return "[x]" if field.checked else "[ ]"
    if field.type == "text" and field.field_flags & _PASSWORD_FLAG:
        return ""
    return " ".join((", ".join(field.selected_options) or field.value or "").split())


def _is_drawn(value: str, items: list[TextItem]) -> bool:
    return f" {_words(value)} " in f" {_words(' '.join(item.text for item in items))} "


def _words(text: str) -> str:
    return " ".join(map(letters, text.split()))


def _distance(line: Line, value: TextItem, is_box: bool) -> tuple[bool, float]:
    """Rank a line as a field's label. A text field's label is usually on its left."""
    gap = max(line.left - value.x - value.width, value.x - line.right, 0)
    return not is_box and line.left > value.x, gap
