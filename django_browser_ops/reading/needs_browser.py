"""Tells from a page's plain HTML whether its scripts or frames would add to what it shows.

A wrong yes only costs time, and a wrong no loses text, so every doubt is a yes.
"""

import re

from lxml import etree
from lxml.html import defs

from django_browser_ops.reading.obstacles import is_bot_challenge
from django_browser_ops.reading.obstacles.empty_pages import LOADING_NOTICE
from django_browser_ops.reading.obstacles.short_page import ShortPage, size_of
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

MIN_PROSE_BYTES = 400
"""A page with scripts and less text than this, beside its menus and links, is taken for a shell."""
MAX_INTRODUCTION_BYTES = 2_000
"""Beside this much text, an empty box may be for the main thing. Beside more, it is for an ad."""

_SCRIPT_TYPES = re.compile(r"|module|.*(java|ecma)script.*|text/babel", re.IGNORECASE)
_SURROUNDINGS = {"nav", "header", "footer", "aside", "a", "button", "select", "label", "dialog"}
_CODE = {"pre", "code", "samp", "kbd", "tt", "textarea"}
_NOTICE = re.compile(rf"\s*({LOADING_NOTICE})\s*", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\{\{[^{}]{1,200}\}\}")
_MOUNT_POINT = re.compile(
    r"_*((react|vue|app|page|main)[-_]?)?(root|app|next|nuxt|gatsby|content|main|results)"
    r"|.*[-_](root|app|mount)",
    re.IGNORECASE,
)
_UNFILLED = etree.XPath(
    "boolean(.//*[@aria-busy='true' or @v-cloak or @ng-cloak or @x-cloak or @hx-trigger["
    "contains(., 'load') or contains(., 'revealed') or contains(., 'intersect')]]"
    f"[not(@{tree.HIDDEN})]"
    # React streams a late part as a hidden box, and a script moves it to this mark.
    " | .//template[starts-with(@id, 'B:')])"
)
_BINDINGS = {
    "ng-bind",
    "ng-bind-html",
    "ng-view",
    "ui-view",
    "v-html",
    "v-text",
    "x-html",
    "x-text",
}
_CONTAINERS = {"div", "ol", "section", "table", "ul"}
_EXTRA = re.compile(
    r"(?<![a-z])(ads?|fb|gpt)(?![a-z])|advert|alert|announce|banner|captcha|consent|cookie|menu"
    r"|modal|notif|overlay|popup|share|social|toast|track",
    re.IGNORECASE,
)
_HTML_TAGS = {*defs.tags, *tree.FRAMES, "bdi", "data", "main", "picture", "search", "slot"}


def needs_browser(page: Snapshot) -> bool:
    """Return whether a browser is likely to show more of a page than its HTML holds."""
    if _has_frames_of_its_own(page):
        return True
    if not has_scripts(page):
        return False
    return _is_unfinished(page) or _has_unfilled_part(page) or is_bot_challenge(page)


def has_scripts(page: Snapshot) -> bool:
    scripts = (each.get("type", "").strip() for each in page.root.iter("script"))
    body = page.root.find("body")
    return any(map(_SCRIPT_TYPES.fullmatch, scripts)) or (
        body is not None and body.get("onload") is not None
    )


def scripts_and_styles(page: Snapshot) -> list[str]:
    """Return what could make a browser show a page differently, as names that like pages share."""
    names = set()
    for element in page.root.iter("script", "style", "link"):
        if element.tag == "script" and not _SCRIPT_TYPES.fullmatch(element.get("type", "").strip()):
            continue
        if element.tag == "link" and "stylesheet" not in element.get("rel", "").lower().split():
            continue
        source = element.get("src") or element.get("href") or element.tag
        names.add(source.partition("?")[0].rpartition("/")[2])
    return sorted(names) or ["script"] * has_scripts(page)


def is_only_frames(page: Snapshot) -> bool:
    """Return whether a page has frames that were not loaded, and no text of its own."""
    if not any(_unloaded_frames(page)):
        return False
    return ShortPage.of(page, max_bytes=0) is not None


def _unloaded_frames(page: Snapshot) -> list[str]:
    frames = (each for each in page.root.iter(*tree.FRAMES) if page.is_visible(each))
    sources = (each.get("src", "").strip() for each in frames if not len(each))
    urls = (page.absolute(source) or "" for source in sources if source)
    return [url for url in urls if url.startswith(("http://", "https://"))]


def _has_frames_of_its_own(page: Snapshot) -> bool:
    """Return whether a frame holds content. On a full page, another site's is a video or an ad."""
    if not (urls := _unloaded_frames(page)):
        return False
    home = page.absolute("/") or ""
    return any(url.startswith(home) for url in urls) or _is_unfinished(page)


def _is_unfinished(page: Snapshot) -> bool:
    """Return whether there is little prose, or a notice, template or gap where text should be."""
    prose, wanted = 0, MIN_PROSE_BYTES
    pending = [(page.root, True)]
    while pending:
        element, is_prose = pending.pop()
        content = page.content(element)
        if is_prose and all(map(_is_blank, content)):
            if not _BINDINGS.isdisjoint(element.keys()):
                return True
            if _may_be_filled(element):
                wanted = MAX_INTRODUCTION_BYTES
        for node in content:
            if not isinstance(node, str):
                if node.tag not in _CODE:
                    pending.append((node, is_prose and node.tag not in _SURROUNDINGS))
                elif is_prose:
                    prose += sum(map(len, node.itertext()))
            elif is_prose and (text := node.strip()):
                if _is_stand_in(text, element):
                    return True
                prose += size_of(text)
    return prose < wanted


def _is_blank(node: Element | str) -> bool:
    return isinstance(node, str) and node.isspace()


def _may_be_filled(empty: Element) -> bool:
    """Return whether an empty element is a script's own, or a box that a script can find."""
    if _EXTRA.search(f"{empty.tag} {empty.get('id', '')[:100]}"):
        return False
    if empty.tag in _CONTAINERS:
        return empty.get("id") is not None or empty.find("template") is not None
    return empty.tag not in _HTML_TAGS and empty.tag != tree.UNNAMED


def _is_stand_in(text: str, element: Element) -> bool:
    if "{{" in text and _PLACEHOLDER.search(text):
        return True
    # "Loading" is also a heading, or a word of a sentence that is set in italics.
    is_a_line = element.get(tree.FLOW) or text.endswith(("...", "…"))
    is_alone = len(text) < 60 and is_a_line and element.tag not in tree.HEADINGS
    return bool(is_alone and _NOTICE.fullmatch(text))


def _has_unfilled_part(page: Snapshot) -> bool:
    """Return whether the markup has a place that a script is meant to fill."""
    if _UNFILLED(page.root):
        return True
    candidates = page.root.iter("main", "div", "section", "tbody", "app-root")
    return any(
        page.is_visible(each) and not any(text.strip() for text in each.itertext())
        for each in candidates
        if len(each) < 3 and (each.tag in ("main", "tbody", "app-root") or _is_mount_point(each))
    )


def _is_mount_point(element: Element) -> bool:
    name = element.get("id", "")
    return len(name) < 40 and bool(_MOUNT_POINT.fullmatch(name)) and not name.startswith("fb-")
