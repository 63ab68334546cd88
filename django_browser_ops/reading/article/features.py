"""Features of each line: its words, its ancestors, its place on the page and its neighbours.

Every feature is one byte. After any change here, the classifier must be trained again.
"""

from collections import Counter
from itertools import accumulate

from django_browser_ops.reading.article import labels, wording
from django_browser_ops.reading.article.outline import Block
from django_browser_ops.reading.article.page import Page, magnitude, share

# Similar tags are next to each other, so that one split can tell them from the rest.
_TAG_ORDER = "a button label span figcaption div td th li dd dt blockquote pre p h6 h5 h4 h3 h2 h1"
_TAGS = {tag: place for place, tag in enumerate(_TAG_ORDER.split(), 1)}
_HEADING = labels.mask("heading")
_MIDDLE = 128  # The byte that stands for zero in a feature that has a sign.


def line_features(page: Page) -> tuple[list[bytes], list[int]]:
    """Return a row of features for each line, and a number that lines of one template share."""
    inherited, paths = _ancestry(page)
    templates = [paths[block.index] for block in page.lines]
    repeats = Counter(block.line for block in page.lines)
    looks = [_look(block, repeats[block.line], block in page.article) for block in page.lines]
    blank = [bytes(len(looks[0]))] * 2
    padded = blank + looks + blank
    columns = (
        looks,
        page.wordings,
        [inherited[block.index] for block in page.lines],
        _groups(page),
        _places(page),
        _templates(page, templates),
        _sections(page),
        _topics(page),
        padded[1:-3],
        padded[3:-1],
        padded[4:],
    )
    return list(map(b"".join, zip(*columns, strict=True))), templates


def _look(block: Block, repeats: int, is_in_article: bool) -> bytes:
    size = block.line_size
    return bytes(
        (
            _TAGS.get(block.tag, 0),
            (size * size).bit_length(),
            share(block.line_links, size),
            block.line_jumps > 0,
            2 * block.line_bold > size,
            repeats.bit_length(),
            is_in_article,
        )
    )


def _ancestry(page: Page) -> tuple[list[bytes], list[int]]:
    """Return what each block inherits from its ancestors, and a hash of their tags and classes.

    A label counts for less the more of the page its element holds, as a wrapper's name says little.
    Two more bytes tell how much the nearest ancestors around the headline and the body hold.
    """
    count, whole = len(labels.NAMES), page.root.text - page.root.links + 1
    inherited = [bytes(count + 2)] * len(page.blocks)
    paths = [0] * len(page.blocks)
    around_headline = set(page.headline.lineage()) if page.headline else set()
    around_body = set(page.body.lineage())
    for block in page.blocks:
        if not block.text or not (parent := block.parent):
            continue
        row = inherited[parent.index]
        if block.labels or block in around_headline or block in around_body:
            changed = bytearray(row)
            strength = 33 - 32 * (block.text - block.links) // whole
            for place in labels.places(block.labels):
                changed[place] = strength
            if block in around_headline:
                changed[count] = strength
            if block in around_body:
                changed[count + 1] = 1 + share(page.body.text, block.text)
            row = bytes(changed)
        inherited[block.index] = row
        paths[block.index] = hash((paths[parent.index], block.style))
    return inherited, paths


def _groups(page: Page) -> list[bytes]:
    """Return, for each line, a description of its three nearest ancestors that hold more text."""
    root, groups = page.root, page.groups
    members = [block for block in page.blocks if block.text and block.parent]
    twins = Counter([(block.parent, block.style) for block in members])
    # A card is repeated at the level of its outermost wrapper, which its inner ones inherit.
    alike = [0] * len(page.blocks)
    for block in members:
        parent = block.parent or root
        is_wrapped = parent.text == block.text
        alike[block.index] = alike[parent.index] if is_wrapped else twins[parent, block.style]
    own = _describe(page, root, 0)
    described = {root: own * 3}
    for block in members:
        group = groups[block.index]
        if group not in described:
            outer = described[groups[group.index]][: 2 * len(own)]
            described[group] = _describe(page, group, alike[group.index]) + outer
    return [
        described.get(groups[block.index], described[root])
        + bytes((alike[block.index].bit_length(),))
        for block in page.lines
    ]


def _describe(page: Page, group: Block, twins: int) -> bytes:
    text = group.text
    return bytes(
        (
            magnitude(text),
            magnitude(text // group.lines),
            share(group.links, text),
            32 * group.prose // text,
            share(group.prose, page.root.prose),
            twins.bit_length(),
            group.headings.bit_length(),
            group.images.bit_length(),
            group.fields > 0,
            page.headline is not None and group.holds(page.headline),
        )
    )


def _places(page: Page) -> list[bytes]:
    """Return where each line is, measured from the page's start, its headline and its body."""
    lines, body = page.lines, page.body
    prose = [0, *accumulate(block.line_prose for block in lines)]
    start = sum(block.index < body.index for block in lines)
    end = start + body.lines
    top = sum(block.index < page.headline.index for block in lines) if page.headline else start
    count, whole = len(lines), prose[-1] + 1
    rows = []
    for n in range(count):
        from_top, from_body = n - top, n - start if n < start else n - end + 1 if n >= end else 0
        prose_from_top = prose[n] - prose[top]
        rows.append(
            bytes(
                (
                    32 * n // count,
                    32 * prose[n] // whole,
                    _signed(from_top),
                    _signed(prose_from_top),
                    _signed(from_body),
                    (end - n).bit_length() if start <= n < end else 0,
                )
            )
        )
    return rows


def _signed(distance: int) -> int:
    steps = (distance * distance).bit_length()
    return _MIDDLE + steps if distance > 0 else _MIDDLE - steps


def _templates(page: Page, templates: list[int]) -> list[bytes]:
    """Return, for each line, a description of all the lines that have the same ancestry."""
    totals: dict[int, list[int]] = {template: [0, 0, 0] for template in templates}
    for template, block in zip(templates, page.lines, strict=True):
        total = totals[template]
        total[0] += 1
        total[1] += block.line_size
        total[2] += block.line_links
    whole = page.root.text - page.root.links
    described = {
        template: bytes(
            (
                count.bit_length(),
                magnitude(text // count),
                share(links, text),
                share(max(text - links, 0), whole),
            )
        )
        for template, (count, text, links) in totals.items()
    }
    return [described[template] for template in templates]


def _sections(page: Page) -> list[bytes]:
    """Return, for each line, the wording and the look of the heading that it stands under."""
    topics = [wording.NAMES.index(name) for name in wording.TOPICS]
    none = bytes(len(topics) + 2)
    open_sections = [(len(page.blocks), none)]
    rows = []
    for block, words in zip(page.lines, page.wordings, strict=True):
        while open_sections[-1][0] <= block.index:
            open_sections.pop()
        if block.labels & _HEADING:
            group = page.groups[block.index]
            if group.text < 2 * block.text + 40:
                group = page.groups[group.index]
            look = (_TAGS.get(block.tag, 0), 2 * block.links > block.text)
            open_sections.append((group.end, bytes((*look, *(words[n] for n in topics)))))
        rows.append(open_sections[-1][1])
    return rows


def _topics(page: Page) -> list[bytes]:
    """Return, for each line, how many words it shares with the title and with the description."""
    title, description = (
        {word for word in wording.first_words(text) if len(word) > 3}
        for text in (page.title, page.description)
    )
    return [
        bytes(
            (
                8 * len(title.intersection(words)) // len(title) if title else 0,
                8 * len(description.intersection(words)) // len(description) if description else 0,
            )
        )
        for words in page.words
    ]
