"""Find what is inside an article's element but is not its text, such as share buttons."""

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.outline import Part

MAX_LINK_SHARE = 0.7

_VERBATIM = {"blockquote", "code", "pre", "table"}
_LISTS = {"ol", "ul"}


def find_clutter(parts: list[Part], body: Part) -> set[Part]:
    """Return the parts inside the body that should be left out."""
    quoting = _holders(parts, body, {"blockquote", "pre", "table"})
    clutter = set()
    pending = [(child, body) for child in body.children]
    while pending:
        part, block = pending.pop()
        # Whatever it is called, an element that holds most of the text is the article.
        is_bulk = 2 * part.prose > body.prose
        if not is_bulk and _is_clutter(part, block, quotes=part in quoting):
            clutter.add(part)
        elif is_bulk or part.tag not in _VERBATIM:
            pending += [(child, part if part.is_block else block) for child in part.children]
    return clutter | _orphaned_headings(clutter)


def _is_clutter(part: Part, block: Part, *, quotes: bool) -> bool:
    if labels.is_surrounding(part) and (part.is_block or not _in_sentence(part, block)):
        return True
    if quotes:
        return False
    if labels.is_detail(part):
        return part.is_block or not _in_sentence(part, block)
    return _is_link_block(part)


def _in_sentence(part: Part, block: Part) -> bool:
    """Return whether the part is a small piece of a line, such as a name or a date in it."""
    return block.line >= 2 * part.text > 0 and not labels.is_control(part)


def _is_link_block(part: Part) -> bool:
    if not part.is_block or part.tag == "li" or part.is_heading:
        return False
    if part.tag in _LISTS:
        return part.links > MAX_LINK_SHARE * part.text
    return part.links > MAX_LINK_SHARE * part.text and not part.prose


def _orphaned_headings(clutter: set[Part]) -> set[Part]:
    """Return the headings that had only clutter under them, such as that of a list of links."""
    orphans: set[Part] = set()
    for parent in {part.parent for part in clutter if part.parent}:
        heading, emptied = None, False
        for child in parent.children:
            if child.is_heading:
                orphans.update([heading] if heading and emptied else [])
                heading, emptied = child, False
            elif child in clutter:
                emptied = emptied or bool(child.links)
            elif child.text:
                heading = None
        orphans.update([heading] if heading and emptied and not parent.line else [])
    return orphans


def _holders(parts: list[Part], body: Part, tags: set[str]) -> set[Part]:
    """Return the parts whose text is mostly in elements with these tags."""
    held = dict.fromkeys(parts[body.index : body.end], 0)
    for part in reversed(held):
        if part.tag in tags:
            held[part] = part.text
        if part.parent in held:
            held[part.parent] += held[part]
    return {part for part, size in held.items() if 2 * size > part.text}
