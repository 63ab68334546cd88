"""Find the heading that repeats a page's title."""

import re

from django_browser_ops.reading.article.outline import Block

MAX_HEADLINE_CHARS = 400
MAX_HEADLINE_BLOCKS = 20
MIN_TITLE_SHARE = 0.4

_WORD = re.compile(r"\w+")


def find_headline(title: str, blocks: list[Block]) -> Block | None:
    """Return the heading that is most like the title, or else the first ``<h1>``."""
    wanted = _words(title)
    headings = [block for block in blocks if block.tag in ("h1", "h2", "h3") and _is_short(block)]

    def likeness(heading: Block) -> float:
        words = _heading_words(heading, blocks)
        return len(words & wanted) / (len(words | wanted) or 1)

    if alike := [heading for heading in headings if likeness(heading) >= MIN_TITLE_SHARE]:
        return max(alike, key=lambda heading: (heading.tag == "h1", likeness(heading)))
    firsts = [heading for heading in headings if heading.tag == "h1"]
    # A heading that is a link is more often the site's name than the page's.
    return min(firsts, key=lambda heading: heading.links > 0, default=None)


def repeats_title(title: str, heading: Block, blocks: list[Block]) -> bool:
    """Return whether most of the heading's words are in the page's title."""
    words = _heading_words(heading, blocks)
    return 2 * len(words & _words(title)) > len(words)


def _is_short(heading: Block) -> bool:
    is_small = heading.end - heading.index <= MAX_HEADLINE_BLOCKS
    return is_small and 0 < heading.text <= MAX_HEADLINE_CHARS


def _heading_words(heading: Block, blocks: list[Block]) -> set[str]:
    return _words(" ".join(block.line for block in blocks[heading.index : heading.end]))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text[:MAX_HEADLINE_CHARS].casefold()))
