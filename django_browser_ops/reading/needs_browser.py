"""Tells from a page's plain HTML whether its scripts or frames would add to what it shows.

A wrong yes only costs time, and a wrong no loses text, so every doubt is a yes.
"""

import re

from django_browser_ops.reading.obstacles import is_bot_challenge
from django_browser_ops.reading.obstacles.empty_pages import LOADING_NOTICE
from django_browser_ops.reading.obstacles.short_page import ShortPage, size_of
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

MIN_PROSE_BYTES = 400
"""A page with scripts and less text than this, beside its menus and links, is taken for a shell."""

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
_UNFILLED = "@aria-busy='true' or @v-cloak or @ng-cloak or @x-cloak or @hx-trigger='load'"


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
    """Return whether there is little prose, or a notice or a template where text should be."""
    prose = 0
    pending = [(page.root, True)]
    while pending:
        element, is_prose = pending.pop()
        for node in page.content(element):
            if not isinstance(node, str):
                if node.tag not in _CODE:
                    pending.append((node, is_prose and node.tag not in _SURROUNDINGS))
                elif is_prose:
                    prose += sum(map(len, node.itertext()))
            elif is_prose and (text := node.strip()):
                if _is_stand_in(text, element):
                    return True
                prose += size_of(text)
    return prose < MIN_PROSE_BYTES


def _is_stand_in(text: str, element: Element) -> bool:
    if "{{" in text and _PLACEHOLDER.search(text):
        return True
    # "Loading" is also a heading, or a word of a sentence that is set in italics.
    is_a_line = element.get(tree.FLOW) or text.endswith(("...", "…"))
    is_alone = len(text) < 60 and is_a_line and element.tag not in tree.HEADINGS
    return bool(is_alone and _NOTICE.fullmatch(text))


def _has_unfilled_part(page: Snapshot) -> bool:
    """Return whether the markup has a place that a script is meant to fill."""
    if page.root.xpath(f"boolean(.//*[{_UNFILLED}][not(@{tree.HIDDEN})])"):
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
