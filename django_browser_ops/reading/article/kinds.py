"""Features of a whole page, from which the classifier tells its kind."""

from collections import Counter

from django_browser_ops.reading.article import labels, wording
from django_browser_ops.reading.article.page import Page, magnitude, share

KINDS = ("article", "documentation", "forum", "listing", "collection", "product", "service")

_OPENING_LINES = 10  # How many lines under the headline are described apart.
_STORY_BODY = labels.mask("story_body")


def page_features(page: Page) -> bytes:
    """Return what the page declares itself to be, and what its text is made of."""
    root, body = page.root, page.body
    labelled = Counter(block.labels for block in page.blocks if block.labels and block.text)
    label_counts = [0] * len(labels.NAMES)
    for bits, count in labelled.items():
        for place in labels.places(bits):
            label_counts[place] += count
    words = b"".join(page.wordings)
    width = len(wording.NAMES)
    headings = [block for block in page.blocks if block.headings and block.is_heading]
    article = [block for block in page.article if block.line_prose]
    top = page.headline.index if page.headline else body.index
    opening = [block for block in page.lines if block.index > top][:_OPENING_LINES]
    start = page.lines.index(opening[0]) if opening else 0
    opening_words = b"".join(page.wordings[start : start + _OPENING_LINES])
    paragraphs = sum(block.line_prose for block in page.lines if block.tag == "p")
    return bytes(
        (
            *page.declared.features,
            *(sum(opening_words[n::width]) for n in range(width)),
            magnitude(sum(block.line_prose for block in opening)),
            magnitude(len(article)),
            magnitude(sum(block.line_prose for block in article) // (len(article) or 1)),
            magnitude(sum(top < block.index < body.index for block in page.lines)),
            magnitude(max(Counter(page.groups[b.index] for b in article).values(), default=0)),
            share(len({page.groups[block.index] for block in article}), len(article)),
            share(sum(block.line_prose for block in article), root.prose),
            any(block.labels & _STORY_BODY for block in body.lineage()),
            any(block.tag == "article" for block in body.lineage()),
            *map(magnitude, label_counts),
            *(magnitude(64 * sum(words[n::width]) // root.lines) for n in range(width)),
            *map(magnitude, (root.text, root.prose, root.lines, root.images, root.fields)),
            *map(magnitude, (body.text, body.lines, body.headings, body.images, len(headings))),
            magnitude(sum(2 * heading.links > heading.text for heading in headings)),
            magnitude(sum(block.is_code for block in page.lines)),
            magnitude(sum(1 for _ in page.snapshot.root.iter("code", "tt"))),
            magnitude(sum(block.line_jumps > 0 for block in page.lines)),
            magnitude(page.headline.text if page.headline else 0),
            share(root.links, root.text),
            share(root.prose, root.text),
            share(paragraphs, root.prose),
            share(body.prose, root.prose),
            share(body.links, body.text),
            share(body.prose, body.text),
        )
    )
