"""Features for the second pass: what the first pass made of the lines around each line."""

from itertools import accumulate

from django_browser_ops.reading.article.page import Page

_STEPS = 64  # A probability is a whole number up to this.
_NEAR, _FAR = 3, 12  # How many lines on each side are averaged.


def smoothing_features(page: Page, templates: list[int], chances: list[float]) -> list[bytes]:
    """Return, for each line, the mean chance of its neighbours, ancestors and template."""
    lines, groups = page.lines, page.groups
    own = [int(_STEPS * chance) for chance in chances]
    gains = [chance * block.line_size for chance, block in zip(own, lines, strict=True)]
    # The sums before each line, padded so that a window may reach past either end.
    gained = [0] * _FAR + [0, *accumulate(gains + [0] * _FAR)]
    sizes = [0] * _FAR + [0, *accumulate([block.line_size for block in lines] + [0] * _FAR)]
    whole = gained[-1] + 1

    by_block = [0] * len(page.blocks)
    by_template = dict.fromkeys(templates, 0)
    template_sizes = dict.fromkeys(templates, 0)
    for block, template, gain in zip(lines, templates, gains, strict=True):
        by_block[block.index] = gain
        by_template[template] += gain
        template_sizes[template] += block.line_size
    before = [0, *accumulate(by_block)]

    described = {page.root: bytes((whole // page.root.text, _STEPS)) * 4}
    for block in page.blocks:
        if block.text and (group := groups[block.index]) not in described:
            gain = before[group.end] - before[group.index]
            outer = described[groups[group.index]][:6]
            described[group] = bytes((gain // group.text, _STEPS * gain // whole)) + outer

    def window(start: int, end: int) -> list[int]:
        start, end = _FAR + start, _FAR + end
        spans = zip(gained[start:], gained[end:], sizes[start:], sizes[end:], own, strict=False)
        return [(high - low) // (last - first or 1) for low, high, first, last, _ in spans]

    best = max(own) or 1
    columns = (
        own,
        [_STEPS * chance // best for chance in own],
        [0, *own[:-1]],
        [*own[1:], 0],
        window(-_NEAR, 0),
        window(1, 1 + _NEAR),
        window(-_FAR, 0),
        window(1, 1 + _FAR),
        [_STEPS * gain // whole for gain in gained[_FAR : _FAR + len(lines)]],
        [by_template[template] // template_sizes[template] for template in templates],
        [(whole // _STEPS).bit_length()] * len(lines),
    )
    return [
        bytes(row) + described[groups[block.index]]
        for block, row in zip(lines, zip(*columns, strict=True), strict=True)
    ]
