"""Find what stands inside an article's element without being its text."""

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.outline import Part
from django_browser_ops.reading.snapshot import Snapshot

_VERBATIM = {"code", "pre", "table"}


def find_clutter(snapshot: Snapshot, body: Part) -> set[Part]:
    clutter = set()
    pending = list(body.children)
    while pending:
        part = pending.pop()
        if 2 * part.prose > body.prose:
            pending += part.children
        elif _is_clutter(part):
            clutter.add(part)
        elif part.tag not in _VERBATIM:
            pending += part.children
    return clutter


def _is_clutter(part: Part) -> bool:
    if labels.is_surrounding(part) or labels.is_detail(part):
        return True
    return part.is_block and part.tag != "li" and part.links > 0.7 * part.text and not part.prose
