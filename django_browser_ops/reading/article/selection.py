"""The lines of a page that are kept, and what that makes of the blocks around them."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.outline import Block
from django_browser_ops.reading.article.page import Page

_FURNITURE = labels.SURROUNDINGS | labels.mask("button", "share", "unseen")


class Selection:
    """The kept lines of a page, of which there is at least one. It never changes."""

    def __init__(self, page: Page, kept: Iterable[Block]) -> None:
        self.page = page
        self.kept = {block for block in kept if block.line}
        sizes = [block.line_size if block in self.kept else 0 for block in page.blocks]
        self._before = [0, *accumulate(sizes)]

    def adding(self, blocks: Iterable[Block]) -> "Selection":
        more = set(blocks) - self.kept
        return Selection(self.page, self.kept | more) if more else self

    def removing(self, blocks: Iterable[Block]) -> "Selection":
        fewer = self.kept.intersection(blocks)
        return Selection(self.page, self.kept - fewer) if fewer else self

    def size(self, block: Block) -> int:
        """Return how much of a block's text is kept."""
        return self._before[block.end] - self._before[block.index]

    def is_mostly_kept(self, block: Block) -> bool:
        return 2 * self.size(block) > block.text

    def is_furniture(self, block: Block) -> bool:
        """Return whether a block's labels set it apart, and most of its text is not kept."""
        is_named = block.labels & _FURNITURE and not block.labels & labels.NOTE
        return (
            bool(is_named or block.is_menu) and not block.is_code and not self.is_mostly_kept(block)
        )

    def root(self) -> Block:
        """Return the innermost block that holds all the kept lines and is not a fragment."""
        whole = self.size(self.page.root)
        first = next(block for block in self.page.lines if block in self.kept)
        return next(b for b in first.lineage() if self.size(b) == whole and not b.is_fragment)

    def region(self) -> Block:
        """Return the nearest ``<article>`` or ``<main>`` around the kept lines, or their root."""
        root = self.root()
        return next((block for block in root.lineage() if block.labels & labels.REGIONS), root)

    def content_of(self, region: Block) -> Iterator[Block]:
        """Yield the blocks of a region that have text, except its furniture."""
        index = region.index
        while index < region.end:
            block = self.page.blocks[index]
            if not block.text or (block is not region and self.is_furniture(block)):
                index = block.end
            else:
                yield block
                index += 1
