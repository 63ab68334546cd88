"""Decide which elements make up a page's main content."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from django_browser_ops.reading.article.choice import choose
from django_browser_ops.reading.article.classifier import trained_classifier
from django_browser_ops.reading.article.outline import Block
from django_browser_ops.reading.article.page import Page
from django_browser_ops.reading.article.selection import Selection
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.tree import Element


@dataclass(frozen=True, slots=True, kw_only=True)
class MainContent:
    """A page's main content: everything inside ``root``, except the subtrees in ``skip``."""

    root: Element
    skip: Set[Element]


def main_content(snapshot: Snapshot, skip: Set[Element] = frozenset()) -> MainContent:
    """Return the page's main content, which has text if the page has any outside ``skip``."""
    page = Page(snapshot, skip)
    if not page.lines:
        return MainContent(root=snapshot.root, skip=skip)
    classifier = trained_classifier()
    kinds = classifier.kinds_of(page)
    selection = choose(page, kinds, lambda: classifier.line_chances(page, kinds))
    root = selection.root()
    return MainContent(root=root.element, skip={*page.skip, *_left_out(selection, root)})


def _left_out(selection: Selection, root: Block) -> Iterator[Element]:
    """Yield the outermost elements inside the root that have nothing to keep.

    The classifier judges only text. What has none, such as an image, goes with what is around it.
    """
    pending = [root]
    while pending:
        block = pending.pop()
        shows_images = selection.is_mostly_kept(block)
        shown = []
        for child in block.children:
            if selection.size(child):
                pending.append(child)
                shown.append(child)
            elif _is_empty_cell(child) or (shows_images and _is_picture(selection, child)):
                yield from (inner.element for inner in selection.page.subtree(child) if inner.line)
                shown.append(child)
            else:
                yield child.element
        if block not in selection.kept and (block.line or not shows_images):
            yield from _inline_elements(selection.page.snapshot, block, shown)


def _is_empty_cell(block: Block) -> bool:
    return block.tag in ("td", "th") and not block.text


def _is_picture(selection: Selection, block: Block) -> bool:
    """Return whether the block has no text, or is a figure that may be shown without its text."""
    is_figure = block.tag == "figure" and not block.line and not block.links
    return (is_figure or not block.text) and not selection.is_furniture(block)


def _inline_elements(snapshot: Snapshot, block: Block, shown: list[Block]) -> Iterator[Element]:
    """Yield the outermost elements of a block's own line that hold none of the shown blocks."""
    ends = {child.element for child in block.children}
    order, parents = [block.element], {}
    for element in order:
        if element not in ends:
            children = snapshot.children(element)
            order += children
            parents.update(dict.fromkeys(children, element))
    needed = {block.element, *(child.element for child in shown)}
    for element in reversed(parents):
        if element in needed:
            needed.add(parents[element])
    return (each for each, parent in parents.items() if each not in needed and parent in needed)
