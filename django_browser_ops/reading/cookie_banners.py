"""Find the overlays that ask for consent to cookies."""

import re
from itertools import islice

from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MAX_OVERLAY_NODES = 3000
MAX_UNPINNED_CHARS = 1200

_TELLING_ATTRIBUTES = {"class", "id", "role", tree.PINNED}
_SUBJECT = re.compile(
    r"cookie|consent|gdpr|tracking technolog|personal data|your privacy|votre vie privée"
    r"|privatsphäre|einwillig|traceurs|ciasteczk|eväste|kakor|çerez|süti|куки|クッキー|쿠키",
    re.IGNORECASE,
)
_ANSWER = re.compile(
    r"\b(?:accept|agree|allow|reject|decline|deny|refus|got it|ok\b|okay|understand|understood"
    r"|dismiss|akzept|zustimm|ablehn|einverstanden|verstanden|erlauben|acept|rechaz|accett|rifiut"
    r"|aceit|akkoord|toestaan|akcept|zgadzam|godkänn|godta|hyväksy|kabul|elfogad|souhlas|приня"
    r"|соглас)|同意|接受|동의",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"\b(?:we|site|website) (?:also )?uses? (?:\w+ )?cookies|your consent", re.IGNORECASE
)
_NAMED = re.compile(
    r"(?:cookie|consent|gdpr)[-_]?(?:banner|bar|consent|dialog|modal|notice|overlay|popup)"
)


def consent_overlays(snapshot: Snapshot) -> set[Element]:
    """Return the elements that cover the page, mention cookies and ask for consent."""
    overlays: set[Element] = set()
    candidates = list(filter(_stands_over_page, snapshot.root.iter()))
    # Innermost first, because a fixed wrapper may hold both the banner and the page.
    for element in reversed(candidates):
        if _asks_consent(snapshot, element, overlays):
            overlays.add(element)
    return overlays


def _stands_over_page(element: Element) -> bool:
    present = element.keys()
    if tree.FLOW not in present or tree.HIDDEN in present:
        return False
    if element.tag in ("article", "body", "html", "main"):
        return False
    if element.tag != "dialog" and _TELLING_ATTRIBUTES.isdisjoint(present):
        return False
    names = f"{element.get('id', '')} {element.get('class', '')}".lower()
    # These tests are several times faster than the pattern, and nearly every element fails them.
    may_be_named = "cookie" in names or "consent" in names or "gdpr" in names
    return _is_pinned(element) or (may_be_named and bool(_NAMED.search(names)))


def _is_pinned(element: Element) -> bool:
    return element.get(tree.PINNED) is not None or _is_dialog(element)


def _asks_consent(snapshot: Snapshot, element: Element, overlays: set[Element]) -> bool:
    nodes = list(islice(snapshot.walk(element, skip=overlays), MAX_OVERLAY_NODES))
    text = tree.text_of(nodes)
    parts = [node for node in nodes if not isinstance(node, str)]
    if len(nodes) == MAX_OVERLAY_NODES or not _SUBJECT.search(text):
        return False
    if any(part.tag in ("article", "main") for part in parts) and not _is_dialog(element):
        return False
    if len(text) > MAX_UNPINNED_CHARS and not _is_pinned(element):
        return False
    if any(_is_answer(snapshot, part) for part in parts):
        return True
    is_page = len(text) > MAX_UNPINNED_CHARS or any(part.tag == "h1" for part in parts)
    return not is_page and _is_pinned(element) and bool(_NOTICE.search(text))


def _is_dialog(element: Element) -> bool:
    return element.tag == "dialog" or element.get("role") in ("alertdialog", "dialog")


def _is_answer(snapshot: Snapshot, element: Element) -> bool:
    if element.tag not in ("a", "button", "input") and element.get("role") != "button":
        return False
    label = snapshot.text(element) or element.get("value", "")
    return len(label) <= 40 and bool(_ANSWER.search(label))
