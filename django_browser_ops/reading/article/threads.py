"""Keep every post of a thread, however short, since one answer may be all that a reader needs."""

from collections.abc import Iterator
from itertools import takewhile

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.outline import Block
from django_browser_ops.reading.article.selection import Selection

_MESSAGE = labels.mask("message")
_ANSWER = labels.mask("comment", "questions")
_APART = labels.SURROUNDINGS & ~_ANSWER | labels.mask("button", "byline", "form", "profile")


def replies(selection: Selection) -> Iterator[Block]:
    """Yield the posts that are marked up as the page's longest is, such as a question's answers."""
    page = selection.page
    wrappers = takewhile(lambda block: block.text == page.body.text, page.body.lineage())
    inner = (block for block in page.subtree(page.body) if block.prose == page.body.prose)
    posts = {(b.tag, b.names) for b in (*wrappers, *inner) if b.names and b.labels & _MESSAGE}
    if not posts or not selection.is_mostly_kept(page.body):
        return
    done = 0
    for block in selection.content_of(page.root):
        if block.index >= done and (block.tag, block.names) in posts:
            done = block.end
            if not (block.holds(page.body) or page.body.holds(block) or block.headings):
                yield from filter(_is_text, selection.content_of(block))


def declared_posts(selection: Selection) -> Iterator[Block]:
    """Yield the question and the answers of a page that says it is a thread.

    These are each ``text`` in microdata, and the paragraphs from the headline to the end of the
    last block that is named as an answer or a comment.
    """
    page = selection.page
    blocks = list(_outside_furniture(selection))
    start = page.headline.index if page.headline else 0
    end = max((block.end for block in blocks if block.labels & _ANSWER), default=0)
    for block in blocks:
        is_paragraph = (block.tag == "p" or block.line_prose) and _is_text(block)
        if _is_marked_text(block):
            yield from page.subtree(block)
        elif is_paragraph and start <= block.index < end:
            yield block


def _outside_furniture(selection: Selection) -> Iterator[Block]:
    """Yield the blocks with text, except furniture and what is inside the text of a post."""
    pending = [selection.page.root]
    while pending:
        block = pending.pop()
        if _is_marked_text(block):
            yield block
        elif block.text and (not block.labels & _APART or selection.is_mostly_kept(block)):
            yield block
            pending += reversed(block.children)


def _is_marked_text(block: Block) -> bool:
    return "text" in block.element.get("itemprop", "").split()


def _is_text(block: Block) -> bool:
    return 2 * block.line_links < block.line_size
