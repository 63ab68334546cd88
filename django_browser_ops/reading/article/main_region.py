"""The main region of a page that has no article."""

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.outline import Part


def main_region(parts: list[Part], headline: Part | None) -> tuple[Part, set[Part]]:
    """Return ``<main>`` or else the page, and the menus, headers and footers inside it."""
    root = next((part for part in parts if part.text and labels.is_main(part)), parts[0])
    furniture = set()
    pending = list(root.children)
    while pending:
        part = pending.pop()
        if _is_furniture(part, root) and not (headline and part.holds(headline)):
            furniture.add(part)
        elif part.tag not in ("article", "code", "pre", "table"):
            pending += part.children
    leaves_text = sum(part.text for part in furniture) < root.text
    return root, furniture if leaves_text else set()


def _is_furniture(part: Part, root: Part) -> bool:
    if labels.is_landmark(part):
        return True
    # Inside <main>, a class such as "menu" or "promo" may well name the content.
    if labels.is_main(root) or 2 * (part.text - part.links) > root.text - root.links:
        return False
    return labels.is_surrounding(part) or (labels.is_header(part) and not _in_card(part))


def _in_card(part: Part) -> bool:
    return part.parent is not None and part.parent.tag in ("li", "section")
