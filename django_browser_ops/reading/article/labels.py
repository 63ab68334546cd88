"""Classify an element by its tag, role, id and class names."""

import re
from functools import lru_cache

from django_browser_ops.reading.article.outline import Part
from django_browser_ops.reading.snapshot import tree

MAX_NAME_CHARS = 300

_LANDMARK_TAGS = {"aside", "dialog", "footer", "nav", "search"}
_LANDMARK_ROLES = {
    *("alertdialog", "banner", "complementary", "contentinfo", "dialog"),
    *("menu", "menubar", "navigation", "search"),
}
_CONTROLS = {"button", "input", "label", "select", "textarea"}
_DETAIL_PROPERTIES = {"author", "dateModified", "datePublished", "keywords", "publisher"}

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A class such as "has-sidebar" or "tag-ads" names a state or a topic, not the element's purpose.
_MODIFIER = re.compile(r"(?:^|[-_])(?:has|no|with|without)[-_]|^(?:category|tag|is)-")
_SURROUNDINGS = re.compile(
    r"\b(?:comments?|commentlist|disqus|replies|respond|sidebar|rail|footer|related\w*|recommend\w*"
    r"|popular|trending|newsletter\w*|subscri\w+|signup|promo\w*|sponsor\w*|advert\w*|ads?"
    r"|breadcrumbs?|nav|navbar|navigation|menu|modal|popup|cookies?|teasers?|recirc\w*)\b"
)
_DETAILS = re.compile(
    r"\b(?:shar(?:e|es|ing)|share\w+|social|byline|authors?|bio|meta|date|timestamp|time|tags"
    r"|caption|credits?|copyright|disclaimer|disclosure|gallery|slideshow|carousel|pagination|pager"
    r"|toolbar|print|rating|likes?|follow|cta|banner|more|next|prev|previous|btn|button|login"
    r"|categories|nocontent|sr only|visually ?hidden|screen reader)\b"
)
_HEADER = re.compile(r"(?:^|, |site )(?:header|masthead)(?:,|$)")
_BODY = re.compile(r"\b(?:article|entry|post|story|news|blog) ?(?:body|content|text)\b")


def is_landmark(part: Part) -> bool:
    """Return whether the tag or role sets the element apart from the main content."""
    return part.tag in _LANDMARK_TAGS or tree.role_of(part.element) in _LANDMARK_ROLES


def is_surrounding(part: Part) -> bool:
    """Return whether the element belongs to the site, as comments, menus and adverts do."""
    return is_landmark(part) or bool(_SURROUNDINGS.search(_words(part)))


def is_detail(part: Part) -> bool:
    """Return whether the element accompanies the text, as bylines, captions and buttons do."""
    return (
        is_control(part)
        or part.tag in ("figcaption", "form")
        or (part.tag == "header" and not _opens_section(part))
        or part.element.get("itemprop") in _DETAIL_PROPERTIES
        or bool(_DETAILS.search(_words(part)))
    )


def is_control(part: Part) -> bool:
    return part.tag in _CONTROLS


def is_header(part: Part) -> bool:
    return part.tag == "header" or bool(_HEADER.search(_words(part)))


def is_body(part: Part) -> bool:
    return "articleBody" in part.element.get("itemprop", "") or bool(_BODY.search(_words(part)))


def is_main(part: Part) -> bool:
    return part.tag == "main" or tree.role_of(part.element) == "main"


def _opens_section(part: Part) -> bool:
    return [child.tag for child in part.children if child.text] in (["h2"], ["h3"], ["h4"])


def _words(part: Part) -> str:
    if part.tag in ("article", "body", "html", "main"):
        return ""
    names = part.element.get("class", "")
    # The id of a heading or a section is made from its title, which may be about anything.
    is_titled = bool(part.children) and part.children[0].is_heading
    if part.tag in ("div", "form", "ol", "ul") and not (is_titled and names == "section"):
        names = f"{part.element.get('id', '')} {names}"
    return _split(names[:MAX_NAME_CHARS])


@lru_cache(maxsize=4096)
def _split(names: str) -> str:
    kept = [name for name in names.split() if not _MODIFIER.search(name)]
    return ", ".join(" ".join(_WORD.findall(name)).lower() for name in kept)
