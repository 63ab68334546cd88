"""Choose the element that holds the article's text."""

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.outline import Part

MIN_ARTICLE_PROSE = 200

_DECAY = 0.6  # The share of a group's weight that its parent receives.
_LINK_COST = 0.3
_SURROUNDED = 0.25  # The odds of an article inside a sidebar, a footer or comments.
_NAMED_BODY = 1.4
_BEFORE_HEADLINE = 0.5
_FAR = 3000  # This many characters of prose between headline and part halve the odds.
_WORTH_WIDENING = 0.1
_MAX_LINK_SHARE = 0.3
# These are never a whole article, and some lose their meaning without their parent.
_FRAGMENTS = {"blockquote", "dd", "dl", "li", "ol", "p", "pre", "table", "tbody", "tr", "ul"}


def find_body(parts: list[Part], headline: Part | None) -> Part | None:
    """Return the part with the most prose of its own, widened to the rest of the article."""
    apart = {part for part in parts if part.text and labels.is_surrounding(part)}
    weights = _weights(parts, apart)
    odds = _odds(parts, apart, headline)
    candidates = [part for part in parts if part.prose >= MIN_ARTICLE_PROSE]
    if not candidates:
        return None
    best = max(
        reversed(candidates),
        key=lambda p: weights[p.index] * odds[p.index] * (_NAMED_BODY if labels.is_body(p) else 1),
    )
    return _widen(best, apart) if weights[best.index] > 0 else None


def _weights(parts: list[Part], apart: set[Part]) -> list[float]:
    """Return each part's weight: its prose less its links, discounted at each branching level."""
    weights = [0.0] * len(parts)
    for part in reversed(parts):
        weights[part.index] += part.line_prose - _LINK_COST * part.line_links
        if part.parent and part not in apart:
            is_group = sum(bool(child.prose) for child in part.children) > 1
            fades = is_group and part.tag not in ("blockquote", "ol", "ul", "tbody", "tr")
            weights[part.parent.index] += weights[part.index] * (_DECAY if fades else 1)
    return weights


def _odds(parts: list[Part], apart: set[Part], headline: Part | None) -> list[float]:
    """Return how likely each part is to be the article, judging by its position.

    An article lies outside menus, sidebars and comments, and starts soon after its headline.
    """
    inherited = [1.0] * len(parts)
    odds = []
    passed = 0
    for part in parts:
        around = inherited[part.parent.index] if part.parent else 1
        holds_headline = headline and part.holds(headline)
        chance = around * (_SURROUNDED if part in apart and not holds_headline else 1)
        inherited[part.index] = chance
        if headline and part.end <= headline.index:
            chance *= _BEFORE_HEADLINE
        elif headline and part.index > headline.index:
            chance /= 1 + passed / _FAR
            passed += part.line_prose
        odds.append(chance)
    return odds


def _widen(body: Part, apart: set[Part]) -> Part:
    """Return an ancestor of the body, if the article continues in similar sibling elements."""
    for part in list(body.lineage()):
        if not part.parent or part in apart or part.tag == "article" or labels.is_main(part):
            break
        others = [p for p in part.parent.children if p is not part and p not in apart]
        more = sum(p.text - p.links for p in others if _continues(p, part))
        is_piece = (part is body and part.tag in _FRAGMENTS) or _is_chapter(part, others)
        if is_piece or more >= _WORTH_WIDENING * body.prose:
            body = part.parent
        elif sum(p.prose for p in others) > body.prose:
            break
    return body


def _continues(other: Part, part: Part) -> bool:
    if other.links >= _MAX_LINK_SHARE * other.text:
        return False
    if other.tag in ("dl", "p", "pre", "table"):
        return True
    names = part.element.get("class")
    is_like = other.tag == part.tag and other.element.get("class") == names
    return is_like and bool(other.prose) and (bool(names) or _is_section(other))


def _is_chapter(part: Part, others: list[Part]) -> bool:
    """Return whether the part is one of several sections with headings of the same rank."""
    opening = _opening(part)
    return opening is not None and any(
        _opening(other) == opening and other.links < _MAX_LINK_SHARE * other.text
        for other in others
    )


def _opening(part: Part) -> tuple[str, str | None, str] | None:
    first = next((child for child in part.children if child.text), None)
    if first is None or not first.is_heading or first.links:
        return None
    return part.tag, part.element.get("class"), first.tag


def _is_section(part: Part) -> bool:
    return part.tag == "section" or _opening(part) is not None
