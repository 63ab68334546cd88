"""Links that are not written as links: a URL in an ``onclick``, a ``data-href`` or a jump menu."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from django_browser_ops.reading.links import web_url_of_any_length
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

_HANDLERS = ("onclick", "ondblclick", "onmousedown", "onmouseup")
_ATTRIBUTES = (*_HANDLERS, "onchange", "data-href", "data-url", "data-link")
_CANDIDATES = [
    *(etree.XPath(f"descendant::*/@{name}") for name in _ATTRIBUTES),
    etree.XPath("descendant::a/@href[starts-with(., 'javascript:')]"),
]
_LEAVES = r"\blocation(?:\.href)?\s*=(?!=)|\b(?:location\.(?:assign|replace)|window\.open)\s*\("
_GOES = r"\b(?:(?:go|navigate|redirect)(?:to)?|open|visit|router\.push)(?:_?(?:page|url|link))?"
_WHOLE_TEXT = (
    r"""\s*(?:'([^'\\]*(?:\\/[^'\\]*)*)'|"([^"\\]*(?:\\/[^"\\]*)*)"|`([^`$\\]*)`)(?!\s*[+.])"""
)
_DESTINATION = re.compile(
    # Any function's argument may be an id or a name, so it counts only if it is written as a URL.
    rf"""(?:{_LEAVES}|{_GOES}\s*\((?=\s*['"`](?:https?:|[./?]|[\w/-]+\.(?:html?|php|aspx?)\b)))"""
    + _WHOLE_TEXT,
    re.I,
)
_BUILDS_A_URL = re.compile(rf"(?:{_LEAVES})\s*(?:'(?:[./?\w-][^':]*)'\s*\+|`[./?\w-][^`:]*\$\{{)")
_OPENS_A_RECORD = re.compile(r"\b(?:go|navigate|open|view)\w*\(\s*['\"]?[\w-]*\d", re.I)
_ADDRESS = re.compile(r"https?://|[./?]|[\w/-]+\.(?:html?|php|aspx?)\b")


def script_links(page: Snapshot) -> dict[Element, str]:
    """Return the elements that lead to a page by a script which states its URL, with that URL."""
    written = (link for element in _candidates(page) for link in _written_urls(element))
    urls = ((each, web_url_of_any_length(page, each, text.strip())) for each, text in written)
    return {each: url for each, url in urls if url}


def has_unreadable_links(page: Snapshot) -> bool:
    """Return whether a page has rows or tiles that open pages whose URLs a script works out."""
    rows = [
        element.getparent()
        for element in _candidates(page)
        if (script := _script_of(element))
        and (
            _BUILDS_A_URL.search(script) or (element.tag == "tr" and _OPENS_A_RECORD.search(script))
        )
        and not _DESTINATION.search(script)
        and not any(each.get("href", "#")[:1] != "#" for each in element.iterdescendants("a"))
    ]
    return len(set(rows)) < len(rows)


def _candidates(page: Snapshot) -> list[Element]:
    # One query for each attribute is much quicker than a test of each element.
    values: list[Any] = [query(page.root) for query in _CANDIDATES]
    return list(dict.fromkeys(value.getparent() for found in values for value in found))


def _written_urls(element: Element) -> Iterator[tuple[Element, str]]:
    if found := _DESTINATION.search(_script_of(element)):
        yield element, (found[1] or found[2] or found[3] or "").replace("\\/", "/")
    elif element.tag == "select" and re.search(_LEAVES, element.get("onchange", "")):
        if "+" not in element.get("onchange", ""):
            options = ((each, each.get("value", "")) for each in element.iter("option"))
            yield from (option for option in options if _ADDRESS.match(option[1]))
    elif element.tag not in ("img", "link", "script", "style", "form", *tree.FIELDS):
        # On a button or a widget, data-url is mostly where a script sends or fetches data.
        is_row = element.tag == "tr" or tree.role_of(element) in ("link", "row")
        names = ("data-href", "data-url", "data-link") if is_row else ("data-href",)
        if url := next(filter(_ADDRESS.match, (element.get(name, "") for name in names)), None):
            yield element, url


def _script_of(element: Element) -> str:
    href = element.get("href", "")
    scripts = [*map(element.get, _HANDLERS), href if href.startswith("javascript:") else None]
    return ";".join(filter(None, scripts))
