"""Tells an empty page from one that is very short, or that shows only a picture."""

import re

from lxml import etree

from django_browser_ops.reading.obstacles.short_page import ShortPage, names_of
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

MAX_NOTICE_BYTES = 200
MIN_PICTURE_PIXELS = 16
MAX_SPINNER_PIXELS = 200

LOADING_NOTICE = (
    r"((still|now|page|app|content|wird|se) )?"
    r"(loading|please wait|one moment"
    r"|(connecting|initiali[sz]ing|starting|fetching|running|waiting)(?=.*(\.\.\.|…))"
    r"|l[äa]dt|laden|geladen|bitte warten|chargement|veuillez patienter|cargando|carregando"
    r"|aguarde|caricamento|ładowanie|laddar|yükleniyor|загрузка|(正在)?加载中?|載入中|読み込み中"
    r"|로딩 ?중)"
    r"(,? please wait| en cours| in corso|.{0,40}(\.\.\.|…))?[ .…!]*(\d+ ?%)?"
)
"""A whole line that says only that content is to come. JavaScript reads this pattern too."""
LOADING_NAME = (
    r"spinner|skeleton|shimmer|splash.?screen|throbber|(^|[^a-z]|pre)load(er|ing)([^a-z]|$)"
)
"""What markup calls an element that stands in for content. JavaScript reads this pattern too."""

_NOTICE = re.compile(
    rf"{LOADING_NOTICE}|(please |you (need to|must) )?(enable|turn on) javascript\b.{{0,50}}",
    re.IGNORECASE,
)
_STAND_IN = re.compile(LOADING_NAME, re.IGNORECASE)
_MAIN_ROLES = etree.XPath("descendant::*/@role[. = 'main']")
_PICTURES = ("img", "svg", "canvas", "video", "embed", "object")


def is_empty(snapshot: Snapshot) -> bool:
    """Return whether a page shows nothing, or only a spinner or a notice such as "Loading…".

    The menus around a main region are not content, since they remain when an app fails to start.
    """
    has_main = _has_main(snapshot.root)
    page = ShortPage.of(
        snapshot,
        max_bytes=MAX_NOTICE_BYTES,
        is_mute=lambda element: _is_spinner_drawing(element) or (has_main and _is_menu(element)),
    )
    if page is None or not all(map(_NOTICE.fullmatch, page.lines)):
        return False
    return not any(_is_content(snapshot, element) for element in page.elements)


def _has_main(root: Element) -> bool:
    return root.find(".//main") is not None or bool(_MAIN_ROLES(root))


def _is_menu(element: Element) -> bool:
    """Return whether an element is a menu, header or footer outside main, without a headline."""
    return element.tag in ("nav", "header", "footer") and not element.xpath(
        "boolean(.//h1 | .//main | ancestor::main | ancestor::*[@role='main'])"
    )


def _is_spinner_drawing(element: Element) -> bool:
    if (element.text or "").strip():
        return False
    is_named = _STAND_IN.search(names_of(element)) or tree.role_of(element) == "progressbar"
    return bool(is_named) and not any(text.strip() for text in element.itertext())


def _is_content(snapshot: Snapshot, element: Element) -> bool:
    if element.tag in (*tree.FIELDS, "audio"):
        return True
    if element.tag in tree.FRAMES:
        # A browser's snapshot has what the frame shows. Without one, that is not known.
        return snapshot.layout(element) is None
    is_picture = element.tag in _PICTURES or "url(" in element.get("style", "")
    if not is_picture:
        return False
    # A picture has no size until it arrives, nor without a browser.
    size = max(box.width, box.height) if (box := snapshot.layout(element)) else 0
    if _is_spinner_drawing(element):
        return size > MAX_SPINNER_PIXELS
    return not 0 < size < MIN_PICTURE_PIXELS
