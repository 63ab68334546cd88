"""What a person reads around a control before using it, without what changes by itself."""

import re
from itertools import islice, takewhile

from django_browser_ops.reading import tree
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.tree import Element

MAX_WRAPPERS = 8
MAX_TOTALS = 20
MAX_TOTAL_CHARS = 80

FIELDS = ("input", "select", "textarea")
_PAGE_WIDE = {"html", "body", "main"}
_CARDS = {"article", "dialog", "fieldset", "li", "section", "tr"}
_RESTLESS_TAGS = {*FIELDS, "aside", "frame", "iframe", "marquee"}
_RESTLESS_ROLES = {"complementary", "marquee", "timer"}
_RESTLESS_NAMES = re.compile(
    r"(^|[\s_-])(ads?|advert\w*|sponsor\w*|clock|countdown|timer)($|[\s_-])", re.IGNORECASE
)
# With seconds only: "14:30" may be the appointment that is being booked.
_CLOCK = re.compile(r"\b\d{1,2}:\d\d:\d\d(\.\d+)?")
_PRICE = re.compile(r"[$€£¥₹₽₩₺] ?\d|\d ?([$€£¥₹₽₩₺円元]|kr\b|zł)|\d[.,]\d\d\b")
_TOTAL = re.compile(
    r"\b((sub)?total[e]?|totaal|totalt|gesamt\w*|summe|amount due|to pay|à payer|razem|итого)\b"
    r"|合計|合计|总计",
    re.IGNORECASE,
)


def is_editable(element: Element) -> bool:
    return element.get("contenteditable") in ("", "true", "plaintext-only")


def text_around(snapshot: Snapshot, element: Element, form: Element | None) -> str:
    """The text of the form or card. A form with no price in it takes in the card that has one."""
    start = element if form is None else form
    own = _steady_text(snapshot, start)
    if form is not None and _PRICE.search(own):
        return own
    chosen = None if form is None else own
    boxes = takewhile(lambda box: box.tag not in _PAGE_WIDE, start.iterancestors())
    for box in islice(boxes, MAX_WRAPPERS):
        text = _steady_text(snapshot, box)
        if text != own and (chosen is None or _PRICE.search(text)):
            chosen = text
        if _PRICE.search(text) or (box.tag in _CARDS and text != own):
            break
    return own if chosen is None else chosen


def totals_of(snapshot: Snapshot) -> str:
    """Short lines that name a total and give a figure. A summary often stands beside its form."""
    lines: dict[str, None] = {}
    for element in snapshot.elements(snapshot.root):
        if len(lines) < MAX_TOTALS and _names_a_total(element):
            nearby = (snapshot.text(box) for box in (element, *islice(element.iterancestors(), 2)))
            line = next((text for text in nearby if re.search(r"\d", text)), "")
            if 0 < len(line) <= MAX_TOTAL_CHARS:
                lines[_CLOCK.sub("", line)] = None
    return "; ".join(lines)


def _names_a_total(element: Element) -> bool:
    texts = (element.text, *(child.tail for child in element))
    return any(_TOTAL.search(text) for text in texts if text and len(text) <= 2 * MAX_TOTAL_CHARS)


def _steady_text(snapshot: Snapshot, box: Element) -> str:
    if box.tag in FIELDS or is_editable(box):
        return ""
    restless = {element for element in box.iterdescendants() if _is_restless(element)}
    nodes = snapshot.walk(box, skip=restless)
    return _CLOCK.sub("", tree.collapse("".join(node for node in nodes if isinstance(node, str))))


def _is_restless(element: Element) -> bool:
    """Clocks and adverts change by themselves. The values of fields are compared apart."""
    if element.tag in _RESTLESS_TAGS or tree.role_of(element) in _RESTLESS_ROLES:
        return True
    names = f"{element.get('id', '')} {element.get('class', '')}"
    return is_editable(element) or bool(_RESTLESS_NAMES.search(names))
