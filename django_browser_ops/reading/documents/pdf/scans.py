"""Tells the pages whose words are only a picture."""

from collections.abc import Iterable, Mapping, Sequence

from liteparse import LiteParse
from liteparse.types import PageComplexityStats

from django_browser_ops.reading.documents.pdf.blocks import Block
from django_browser_ops.reading.documents.pdf.lines import letters

MAX_STAMP_LENGTH = 150
MAX_STAMP_SIZE = 16
MIN_PICTURE_SHARE = 0.4

_UNREADABLE = {"garbled", "vector-text"}


def scanned_pages(content: bytes, pages: Mapping[int, Sequence[Block]]) -> list[int]:
    """Return the numbers of the pages that are a picture, with no more text than a stamp.

    A picture with a title on it is a cover or a slide. Letters that are drawn as shapes, or whose
    font does not say which they are, count as a picture.
    """
    sparse = [str(number) for number, blocks in pages.items() if _is_stamp(blocks)]
    if not sparse:
        return []
    parser = LiteParse(
        ocr_enabled=False, quiet=True, max_pages=len(pages), target_pages=",".join(sparse)
    )
    return [facts.page_number for facts in parser.is_complex(content) if _is_picture(facts)]


def _is_stamp(blocks: Sequence[Block]) -> bool:
    lines = [line for block in blocks for line in block.lines]
    length = sum(len(letters(line.text)) for line in lines[:MAX_STAMP_LENGTH])
    return length <= MAX_STAMP_LENGTH and all(line.size <= MAX_STAMP_SIZE for line in lines)


def _is_picture(facts: PageComplexityStats) -> bool:
    is_covered = facts.full_page_image or facts.image_coverage >= MIN_PICTURE_SHARE
    return is_covered or not _UNREADABLE.isdisjoint(facts.reasons)


def page_ranges(numbers: Iterable[int]) -> str:
    """Return rising page numbers as people write them: "2-4, 7"."""
    ranges: list[list[int]] = []
    for number in numbers:
        if ranges and ranges[-1][-1] == number - 1:
            ranges[-1][1:] = [number]
        else:
            ranges.append([number])
    return ", ".join("-".join(map(str, each)) for each in ranges)
