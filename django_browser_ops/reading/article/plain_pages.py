"""The main content of a page with too few lines for the classifier to judge."""

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.clutter import uncluttered_lines
from django_browser_ops.reading.article.outline import Block
from django_browser_ops.reading.article.page import Page

_MAIN, _HEADER = labels.mask("main"), labels.mask("header")
_MIN_ARTICLE_SHARE = 0.7


def plain_content(page: Page) -> set[Block]:
    """Return the lines of ``<main>`` or the page, without the site's own. There may be none.

    If they are nearly all prose, the page is an article, and loses its clutter too.
    """
    region = next((b for b in page.blocks if b.text and b.labels & _MAIN), page.root)
    lines = set()
    pending = [region]
    while pending:
        block = pending.pop()
        if block is region or not _belongs_to_site(page, block, region):
            lines.update([block] if block.line else [])
            pending += block.children
    prose, text = sum(b.line_prose for b in lines), sum(b.line_size for b in lines)
    has_teasers = sum(b.is_heading and b.line_links > 0 for b in lines) > 1
    if prose > _MIN_ARTICLE_SHARE * text and not has_teasers:
        return lines & uncluttered_lines(page.blocks, region)
    return lines


def _belongs_to_site(page: Page, block: Block, region: Block) -> bool:
    if block.holds(page.headline or page.body) or block.holds(page.body):
        return False
    if block.labels & labels.LANDMARKS:
        return True
    # Inside <main>, a class such as "menu" or "promo" may well name the content.
    if region.labels & _MAIN:
        return False
    in_card = block.parent is not None and block.parent.tag in ("article", "li", "section")
    return bool(block.labels & labels.SURROUNDINGS or (block.labels & _HEADER and not in_card))
