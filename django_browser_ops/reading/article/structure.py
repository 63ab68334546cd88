"""Rules that hold whatever the classifier says. Each yields blocks to keep, or to leave out."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from django_browser_ops.reading.article import labels, wording
from django_browser_ops.reading.article.outline import Block
from django_browser_ops.reading.article.selection import Selection
from django_browser_ops.reading.markdown.code import code_parts

_CREDIT = re.compile(
    r"©|\b(?:credits?|photo(?:graph)?|image|picture)(?::| by| courtesy| credit)", re.IGNORECASE
)
_COMMENT = labels.mask("comment")
_BOXES = labels.mask("aside", "related", "sidebar")
_PRICE = wording.NAMES.index("price")
_PRICE_REACH = 8  # How many lines under the headline a price is looked for in.
_MAX_PRICE_LINE = 60


def manual(selection: Selection) -> Iterator[Block]:
    """Yield the whole region of a manual's page from its headline on, with its boxes of prose."""
    selection = selection.adding(headline_and_price(selection))
    for block in selection.content_of(selection.region()):
        yield block
        for box in block.children:
            if box.labels & _BOXES and 2 * box.prose > box.text and selection.is_furniture(box):
                yield from selection.content_of(box)


def comments(selection: Selection) -> Iterator[Block]:
    """Yield the blocks named as comments that follow a body which is no comment itself."""
    page = selection.page
    if not page.body.prose or any(block.labels & _COMMENT for block in page.body.lineage()):
        return
    done = 0
    for block in page.blocks[page.body.end :]:
        if block.labels & _COMMENT and block.index >= done:
            done = block.end
            yield from page.subtree(block)


def structures(selection: Selection) -> Iterator[Block]:
    """Yield the code and footnotes among the content, and the rest of its tables and quotations."""
    page = selection.page
    done = 0
    for block in selection.content_of(selection.region()):
        if block.index < done or selection.size(block) == block.text:
            continue
        is_code = block.is_code or code_parts(page.snapshot, block.element)
        if is_code or _is_wanted_whole(selection, block):
            yield from page.subtree(block)
            done = block.end
        elif block.labels & labels.NOTE:
            yield from selection.content_of(block)
            done = block.end


def _is_wanted_whole(selection: Selection, block: Block) -> bool:
    """Return whether the block is a quotation or a table of data that belongs to the content."""
    if block.tag not in ("blockquote", "table") or block.headings:
        return False
    is_partly_kept = 4 * selection.size(block) > block.text
    if block.tag == "blockquote":
        return is_partly_kept
    rows = [row.children for row in block.children if len(row.children) > 1]
    if len(rows) < 2:
        return False
    has_header = all(cell.tag == "th" for cell in rows[0])
    is_amid_content = selection.is_mostly_kept(selection.page.groups[block.index])
    return is_partly_kept or (has_header and (is_amid_content or selection.size(block) > 0))


def captions(selection: Selection) -> Iterator[Block]:
    """Yield the captions of the figures among kept paragraphs, but not photographers' credits."""
    groups = selection.page.groups
    holders = {groups[block.index] for block in selection.kept if block.tag == "p"}
    done = 0
    for block in selection.content_of(selection.region()):
        if block.tag == "figcaption" and block.index >= done and block.parent:
            done = block.end
            if groups[block.parent.index] in holders:
                yield from (b for b in selection.content_of(block) if not _CREDIT.search(b.line))


def headings(selection: Selection) -> Iterator[Block]:
    """Yield the heading of each section whose first line is kept, or is such a heading."""
    allowed = set(selection.content_of(selection.root()))
    opened = None
    for first, heading in pairwise(reversed(selection.page.lines)):
        opens = heading.is_heading and not (first.is_heading and first.tag <= heading.tag)
        if opens and (first in selection.kept or first is opened) and heading in allowed:
            opened = heading
            yield heading


def orphaned_headings(selection: Selection) -> Iterator[Block]:
    """Yield the headings of the sections that had only links, all of which were left out."""
    page = selection.page
    heading, had_links = None, False
    for block in (*page.lines, None):
        if block is None or block.is_heading:
            is_closed = heading and (block is None or block.tag <= heading.tag)
            if heading and is_closed and had_links:
                yield heading
            is_plain = block and not block.line_links and block is not page.headline
            heading, had_links = block if is_plain else None, False
        elif block in selection.kept:
            heading = None
        elif heading and page.groups[heading.index].holds(block):
            had_links = had_links or block.line_links > 0


def headline_and_price(selection: Selection) -> Iterator[Block]:
    """Yield the headline and the first price under it, which a product's page is read for."""
    page, headline = selection.page, selection.page.headline
    # A linked headline in a menu is the site's name.
    if not headline or (headline.links and any(map(selection.is_furniture, headline.lineage()))):
        return
    yield from page.subtree(headline)
    lines = zip(page.lines, page.wordings, strict=True)
    under = ((block, words) for block, words in lines if block.index >= headline.end)
    for block, words in islice(under, _PRICE_REACH):
        if words[_PRICE] and block.line_size <= _MAX_PRICE_LINE and not block.line_links:
            yield block
            return
