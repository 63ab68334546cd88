"""Build a snapshot's tree without a browser, from HTML's default styles."""

import re
from itertools import dropwhile

from lxml import etree
from w3lib.encoding import html_to_unicode

from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.values.text import storable

NOSCRIPT_PAGE_CHARS = range(500, 1_000_001)

_BLOCKS = """
    address article aside blockquote body br caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav
    ol option p pre search section summary table tbody tfoot thead tr ul
"""
DEFAULT_FLOWS = dict.fromkeys(_BLOCKS.split(), "block") | dict.fromkeys(
    ("td", "th", "button", "select", "textarea"), "cell"
)
_EMPTIED = {"iframe", "noscript", "script", "style", "template"}
_UNDISPLAYED = {"base", "datalist", "head", "link", "meta", "title"} | _EMPTIED
_DISPLAY_NONE = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE)
_KEEPS_SPACES = re.compile(r"white-space\s*:\s*pre", re.IGNORECASE)
_MONOSPACED = re.compile(r"mono|courier", re.IGNORECASE)
_NOT_XML = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NAME = re.compile(r"[a-z][\w.-]*", re.ASCII)


def decode_html(body: bytes, charset: str | None) -> str:
    """Return a response's HTML as text, given the charset that its header names, if any."""
    return html_to_unicode(charset and f"text/html; charset={charset}", body)[1]


def xml_text(text: str) -> str:
    """Replace the characters that lxml or a database would refuse."""
    return _NOT_XML.sub(" ", storable(text))


def parse_html(html: str, *, max_nodes: int) -> tuple[Element, bool]:
    """Return the root element, and whether elements past ``max_nodes`` were cut."""
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(xml_text(html).encode() + b" ", parser)
    if root is None:
        return etree.Element("html"), False
    _end_head_in_time(root)
    noscripts = {each: _noscript_facts(each) for each in root.iter("noscript")}
    for emptied in list(root.iter(*_EMPTIED)):
        if "json" not in emptied.get("type", "").lower():
            emptied.text = None
        del emptied[:]
    elements = list(root.iter())
    for element in elements[:max_nodes]:
        _annotate(element)
    for noscript, facts in noscripts.items():
        noscript.attrib.update(list(facts.items()))
    for element in reversed(elements[max_nodes:]):
        if (parent := element.getparent()) is not None:
            parent.remove(element)
    return root, len(elements) > max_nodes


def _noscript_facts(noscript: Element) -> dict[str, str]:
    """Return what is kept of a ``<noscript>``'s content, as snapshot.js keeps it."""
    facts = {}
    if (image := noscript.find(".//img[@src]")) is not None:
        facts[tree.IMAGE] = image.get("src", "")
    if next(noscript.iterancestors("noscript"), None) is None:
        inner = (etree.tostring(each, method="html", encoding="unicode") for each in noscript)
        if len(markup := "".join(inner)) in NOSCRIPT_PAGE_CHARS:
            facts[tree.MARKUP] = markup
    return facts


def _end_head_in_time(root: Element) -> None:
    """Move content out of the head. Without <body>, libxml2 leaves HTML5 elements there."""
    head = root.find("head")
    if head is None or not (content := list(dropwhile(lambda e: e.tag in _UNDISPLAYED, head))):
        return
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    content[-1].tail, body.text = (content[-1].tail or "") + (body.text or ""), None
    body.extend([*content, *body])


def _annotate(element: Element) -> None:
    if not _NAME.fullmatch(element.tag):
        element.tag = tree.UNNAMED
    for name in [name for name in element.attrib if str(name).startswith("_")]:
        del element.attrib[name]
    if element.get("type", "").lower() == "password":
        element.attrib.pop("value", "")
    if flow := DEFAULT_FLOWS.get(element.tag):
        element.set(tree.FLOW, flow)
    if _KEEPS_SPACES.search(style := element.get("style", "")):
        element.set(tree.SPACING, "code" if _MONOSPACED.search(style) else "lines")
    if is_closed_details(element):
        element.set(tree.MUTE, "")
    if _is_undisplayed(element):
        element.set(tree.HIDDEN, "none")


def is_closed_details(element: Element) -> bool:
    return element.tag == "details" and element.get("open") is None


def is_hidden_by_markup(element: Element) -> bool:
    """Return whether the element's own tag or attributes hide it."""
    return (
        element.tag in _UNDISPLAYED
        or element.get("hidden") is not None
        or (element.tag == "dialog" and element.get("open") is None)
        or (element.tag == "input" and element.get("type", "").lower() == "hidden")
        or bool(_DISPLAY_NONE.search(element.get("style", "")))
    )


def _is_undisplayed(element: Element) -> bool:
    parent = element.getparent()
    return (
        is_hidden_by_markup(element)
        or (parent is not None and not tree.is_visible(parent))
        or (parent is not None and is_closed_details(parent) and element.tag != "summary")
    )
