"""Find what is inside an article's block but is not its text, such as share buttons."""

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.outline import Block

MAX_LINK_SHARE = 0.7

_DETAILS = labels.mask(
    *("button", "byline", "caption", "carousel", "form", "header", "share", "tags", "unseen")
)
_CONTENTS = labels.mask("contents")


def uncluttered_lines(blocks: list[Block], body: Block) -> set[Block]:
    """Return the body's lines, except those of surroundings, details and blocks of links."""
    quoting = _quoting(blocks, body)
    lines = set()
    pending = [body]
    while pending:
        block = pending.pop()
        # Whatever it is called, a block that holds most of the text is the article.
        is_bulk = block is body or 2 * block.prose > body.prose
        if not is_bulk and _is_clutter(block, quotes=block in quoting):
            continue
        if not is_bulk and (_is_verbatim(block) or block.labels & _CONTENTS):
            lines.update(blocks[block.index : block.end])
        else:
            lines.add(block)
            pending += block.children
    return {block for block in lines if block.line}


def _is_verbatim(block: Block) -> bool:
    return block.is_code or block.tag in ("blockquote", "table")


def _is_clutter(block: Block, *, quotes: bool) -> bool:
    if block.labels & labels.NOTE or block.is_code:
        return False
    if block.labels & labels.SURROUNDINGS:
        return True
    if quotes or block.labels & _CONTENTS:
        return False
    if block.labels & _DETAILS and not _opens_section(block):
        return True
    if block.tag == "li" or block.is_heading:
        return False
    is_linked = block.links > MAX_LINK_SHARE * block.text
    return is_linked and (block.tag in ("ol", "ul") or not block.prose)


def _opens_section(block: Block) -> bool:
    return block.headings == block.lines == 1 and not block.links


def _quoting(blocks: list[Block], body: Block) -> set[Block]:
    """Return the blocks whose text is mostly in quotations, code or tables."""
    held: dict[Block, int] = {}
    for block in reversed(blocks[body.index : body.end]):
        if _is_verbatim(block):
            held[block] = block.text
        if block.parent and block in held:
            held[block.parent] = held.get(block.parent, 0) + held[block]
    return {block for block, size in held.items() if 2 * size > block.text}
