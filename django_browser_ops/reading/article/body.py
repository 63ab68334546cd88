"""Find the block that would hold the text if the page were an article."""

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.outline import Block

_DECAY = 0.6  # The share of a group's weight that its parent receives.
_LINK_COST = 0.3
_SURROUNDED = 0.25  # The odds of an article inside a sidebar, a footer or comments.
_NAMED_BODY = 1.4
_BEFORE_HEADLINE = 0.5
_FAR = 3000  # This many characters of prose between headline and block halve the odds.
_WORTH_WIDENING = 0.1
_MAX_LINK_SHARE = 0.3
_STORY_BODY = labels.mask("story_body")


def find_body(blocks: list[Block], headline: Block | None) -> Block:
    """Return the block with the most prose of its own, widened to the rest of the article."""
    holders = [block for block in blocks if block.prose]
    if not holders:
        return blocks[0]
    weights, odds = _weights(holders), _odds(holders, headline)
    return _widen(max(reversed(holders), key=lambda block: weights[block] * odds[block]))


def _weights(holders: list[Block]) -> dict[Block, float]:
    """Return each block's weight: its prose less its links, discounted at each branching level."""
    weights = dict.fromkeys(holders, 0.0)
    for block in reversed(holders):
        inner = [child for child in block.children if child.prose]
        links = block.links - sum(child.links for child in inner)
        weights[block] += block.line_prose - _LINK_COST * links
        if block.parent and not block.labels & labels.SURROUNDINGS:
            fades = len(inner) > 1 and block.tag not in ("blockquote", "ol", "ul", "table", "tr")
            weights[block.parent] += weights[block] * (_DECAY if fades else 1)
    return weights


def _odds(holders: list[Block], headline: Block | None) -> dict[Block, float]:
    """Return how likely each block is to be the article, judging by its position and its name.

    An article lies outside menus, sidebars and comments, and starts soon after its headline.
    """
    inherited: dict[Block | None, float] = {None: 1}
    odds = {}
    passed = 0
    for block in holders:
        is_apart = block.labels & labels.SURROUNDINGS and not (headline and block.holds(headline))
        inherited[block] = chance = inherited[block.parent] * (_SURROUNDED if is_apart else 1)
        if headline and block.end <= headline.index:
            chance *= _BEFORE_HEADLINE
        elif headline and block.index > headline.index:
            chance /= 1 + passed / _FAR
            passed += block.line_prose
        odds[block] = chance * (_NAMED_BODY if block.labels & _STORY_BODY else 1)
    return odds


def _widen(body: Block) -> Block:
    """Return an ancestor of the body, if the article continues in similar sibling blocks."""
    for block in list(body.lineage()):
        if not block.parent or block.labels & (labels.SURROUNDINGS | labels.REGIONS):
            break
        siblings = block.parent.children
        others = [b for b in siblings if b is not block and not b.labels & labels.SURROUNDINGS]
        more = sum(other.text - other.links for other in others if _continues(other, block))
        is_piece = (block is body and block.is_fragment) or _is_chapter(block, others)
        if is_piece or more >= _WORTH_WIDENING * body.prose:
            body = block.parent
        elif sum(other.prose for other in others) > body.prose:
            break
    return body


def _continues(other: Block, block: Block) -> bool:
    if other.links >= _MAX_LINK_SHARE * other.text:
        return False
    if other.tag in ("dl", "p", "pre", "table"):
        return True
    is_like = other.tag == block.tag and other.names == block.names and other.prose > 0
    return is_like and bool(block.names or other.tag == "section" or _opening(other))


def _is_chapter(block: Block, others: list[Block]) -> bool:
    """Return whether the block is one of several sections with headings of the same rank."""
    opening = _opening(block)
    return opening is not None and any(
        _opening(other) == opening and other.links < _MAX_LINK_SHARE * other.text
        for other in others
    )


def _opening(block: Block) -> tuple[int, str] | None:
    first = next((child for child in block.children if child.text), None)
    if first is None or not first.is_heading or first.links:
        return None
    return block.style, first.tag
