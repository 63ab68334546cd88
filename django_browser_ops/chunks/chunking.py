"""Groups the blocks of a markdown text into sections, and each section into chunks."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from django_browser_ops.chunks.blocks import MAX_HEADING_LENGTH, Block, blocks_of
from django_browser_ops.chunks.splitting import split_block

PAGE_ANCHOR = "page="
"""What stands before the number in the anchor of a PDF's page."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Chunk:
    """A piece of a page's markdown that can be indexed and cited by itself.

    Attributes:
        text: The markdown. The first chunk of a section starts with its heading.
        headings: The page's title, if it has one, and then the headings that the chunk stands
            under, outermost first, as plain text.
        url: The page's URL, with the anchor of the nearest of those headings that has one.
            For a PDF, the anchor is ``page=N``: the page on which the chunk starts.
    """

    text: str
    headings: list[str]
    url: str


class _Heading(NamedTuple):
    """One heading on the path down to a chunk."""

    level: int
    title: str
    anchor: str


def chunks_of(
    markdown: str, *, url: str, title: str = "", anchors: Mapping[int, str], limit: int
) -> list[Chunk]:
    """Return the chunks of a text. ``anchors`` has those of headings and pages, by line index."""
    chunks = []
    title = " ".join(title.split())[:MAX_HEADING_LENGTH]
    path: list[_Heading] = []
    pages = {line: name for line, name in anchors.items() if name.startswith(PAGE_ANCHOR)}
    page = ""
    for section in _sections(markdown, pages):
        first = section[0]
        page = pages.get(first.number, page)
        if first.kind == "heading":
            path = [heading for heading in path if heading.level < first.level]
            anchor = anchors.get(first.number, path[-1].anchor if path else "")
            path.append(_Heading(first.level, first.title, anchor))
        cited = _with_anchor(url, page or (path[-1].anchor if path else ""))
        headings = [each.title for each in path]
        if title and headings[:1] != [title]:
            headings.insert(0, title)
        for text in _texts(section, limit):
            chunks.append(Chunk(text=text, headings=[*headings], url=cited))
    return chunks


def _sections(markdown: str, page_starts: Container[int]) -> list[list[Block]]:
    """Return the blocks in groups, each of which starts at a heading or at a PDF's page."""
    sections: list[list[Block]] = []
    for block in blocks_of(markdown):
        if block.kind == "heading" or block.number in page_starts or not sections:
            sections.append([])
        sections[-1].append(block)
    return sections


def _texts(section: list[Block], limit: int) -> Iterator[str]:
    """Yield texts of as many whole blocks as fit, and the pieces of those that never would."""
    text, outdent = "", 0
    for index, block in enumerate(section):
        # A chunk that starts deep in a list is moved left, or it would be read as indented code.
        outdent = min(outdent, block.indent)
        addition = block.gap + block.outdented(outdent).text
        if text and len(text) + len(addition) <= limit:
            text += addition
            continue
        outdent = block.indent
        alone = block.outdented(outdent)
        lead = text + block.gap
        if len(alone.text) <= limit:
            pieces = [text, alone.text]
        elif index == 1 and section[0].kind == "heading" and len(lead) <= limit // 4:
            # The block must be split in any case, so its heading need not stand alone.
            first, *rest = split_block(alone, limit - len(lead))
            pieces = [lead + first, *rest]
        else:
            pieces = [text, *split_block(alone, limit)]
        if len(alone.text) > limit:
            outdent = limit  # The last piece has no list marker for the next block to stand under.
        *full, text = pieces
        yield from filter(None, full)
    if text:
        yield text


def _with_anchor(url: str, anchor: str) -> str:
    page, _, fragment = url.partition("#")
    if fragment.startswith(("/", "!")):
        return url  # The fragment is a single-page app's route, and names the page itself.
    return f"""{page}#{quote(anchor, safe="!$&'()*+,/:;=?@")}""" if anchor else page
