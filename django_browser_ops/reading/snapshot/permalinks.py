"""Hides the marks, such as ``¶``, by which a heading links to itself.

A style sheet shows them only under the mouse, or draws them itself. So they would be text without a
browser and none with one.
"""

import re
from typing import cast
from urllib.parse import urljoin

from lxml import etree

from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.values.permalinks import MARK

_TO_A_FRAGMENT = etree.XPath("descendant::a[substring-after(@href, '#')]")
_NAMED = re.compile(r"head(er|ing)[-_]?(link|anchor)|hash-?link|anchor(js)?-link|permalink", re.I)
_WORDS = re.compile(r"[^\W_]")


def hide_permalinks(root: Element, url: str) -> None:
    for link in cast("list[Element]", _TO_A_FRAGMENT(root)):
        if _is_a_mark(link) and _stays_on(url, link.get("href", "")):
            for part in link.iter():
                part.set(tree.HIDDEN, "none")
                part.set(tree.SELF_HIDDEN, "")
        else:  # A link around the whole heading may draw its mark.
            for side in (tree.BEFORE, tree.AFTER):
                if MARK.fullmatch(link.get(side, "")) and _is_in_heading(link):
                    del link.attrib[side]


def _is_a_mark(link: Element) -> bool:
    text, names = tree.text_of(link.itertext()), link.get("class", "")
    if MARK.fullmatch(text):
        return True
    if not _NAMED.search(names) or link.find(".//img") is not None:
        return False
    # Sphinx and MkDocs let a site choose any label, which then follows the heading's own words.
    is_label = "headerlink" in names.split() and _has_text_before(link)
    return is_label or not _WORDS.search(text)


def _has_text_before(link: Element) -> bool:
    parent = link.getparent()
    return link.getprevious() is not None or bool(
        parent is not None and (parent.text or "").strip()
    )


def _is_in_heading(link: Element) -> bool:
    return next(link.iterancestors(*tree.HEADINGS), None) is not None


def _stays_on(url: str, href: str) -> bool:
    try:
        return urljoin(url, href).partition("#")[0] == url.partition("#")[0]
    except ValueError:
        return False
