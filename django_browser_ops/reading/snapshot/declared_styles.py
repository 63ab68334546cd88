"""The styles that an element has without any style sheet: HTML's defaults and its attributes."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from django_browser_ops.reading.snapshot.tree import Element

Declarations: TypeAlias = tuple[tuple[str, str], ...]
Attributes: TypeAlias = Mapping[str, str | None]

_DEFAULT_SHEET = {
    "display: block": """
        address article aside blockquote body center dd details dialog dir div dl dt fieldset
        figcaption figure footer foreignobject form frame frameset h1 h2 h3 h4 h5 h6 header hgroup
        hr html legend li listing main menu nav ol optgroup option p plaintext pre search section
        summary ul xmp br caption col colgroup table tbody tfoot thead tr mtr
    """,
    "display: none": """
        annotation annotation-xml base basefont datalist head link meta noembed noframes
        param rp script style template title
    """,
    "display: table-cell": "mtd td th",
    "display: inline-block": """
        button input marquee meter progress select textarea math mfrac mi mn mo mover mroot mrow ms
        msqrt mstyle msub msubsup msup mtable mtext munder munderover semantics
    """,
    "display: contents": "slot",
    "padding: 6px": "button input select textarea",
    "position: absolute": "dialog",
    "visibility: hidden": "mphantom",
    "font-family: monospace": "code kbd listing plaintext pre samp textarea tt xmp",
    "white-space: pre": "listing plaintext pre textarea xmp",
    "white-space: normal": "nobr option",
    "text-decoration-line: line-through": "del s strike",
}
DEFAULTS: dict[str, dict[str, str]] = {}
for _rule, _tags in _DEFAULT_SHEET.items():
    for _tag in _tags.split():
        DEFAULTS.setdefault(_tag, {}).update([_rule.partition(": ")[::2]])

# The attributes that style any element, and the elements that have more of them.
STYLING_ATTRIBUTES = frozenset(("hidden", "popover", "style"))
STYLED_BY_ATTRIBUTES = frozenset(("details", "dialog", "font", "iframe", "img", "input", "math"))

_MAX_VALUE_CHARS = 200
# These may hold a semicolon that ends no declaration.
_OPAQUE = re.compile(r"""/\*.*?(?:\*/|$)|url\([^)]*\)?|"[^"]*"?|'[^']*'?""", re.DOTALL)
_IMPORTANT = re.compile(r"!\s*important\s*$")
_DISPLAY = re.compile(
    r"none|contents|initial|unset|list-item|flow-root|math|(?:table|ruby)[a-z-]*"
    r"|(?:-webkit-)?(?:inline-)?(?:box|flex)|(?:inline-)?(?:block|grid|table)"
    r"|(?:inline|block)(?: [a-z-]+)?"
)
_SYNONYMS = {
    "background-color": "background",
    "flex-flow": "flex-direction",
    "text-decoration": "text-decoration-line",
    "white-space-collapse": "white-space",
    "-webkit-background-clip": "background-clip",
    "-webkit-text-fill-color": "color",
    "-webkit-user-select": "user-select",
}
_PROPERTY_NAMES = """
    animation animation-name clip clip-path column-gap content-visibility display float font
    font-family font-size gap height left margin margin-left margin-right max-height max-width
    opacity overflow overflow-x overflow-y padding padding-bottom padding-left padding-right
    padding-top position scale text-indent text-shadow top transform transition vertical-align
    visibility width
"""
_PROPERTIES = {*_PROPERTY_NAMES.split(), *_SYNONYMS.values()}
_FONT = re.compile(r"(?:^| )(0|[\d.]+(?:[a-z]+|%))(?: ?/ ?\S+)? (.+)")


def style_of(tag: str, attributes: Attributes) -> str:
    """Return an element's ``style``, after the declarations that its other attributes stand for."""
    style = attributes.get("style") or ""
    if "hidden" in attributes:
        is_findable = (attributes["hidden"] or "").lower() == "until-found"
        style = f"{'content-visibility:hidden' if is_findable else 'display:none'};{style}"
    if "popover" in attributes:
        style = f"display:none;position:fixed;{style}"
    if tag in ("img", "iframe"):
        for side in ("width", "height"):
            if (size := attributes.get(side)) in ("0", "1", "2"):
                style = f"{side}:{size}px;{style}"
    elif tag == "input" and (attributes.get("type") or "").lower() == "hidden":
        style = "display:none"
    elif tag == "dialog" and "open" not in attributes:
        style = f"display:none;{style}"
    elif tag == "details" and "open" not in attributes:
        style = f"content-visibility:hidden;{style}"
    elif tag == "math" and attributes.get("display") == "block":
        style = f"display:block;{style}"
    elif tag == "font" and (face := attributes.get("face")):
        style = f"font-family:{face.replace(';', '')};{style}"
    return style


def declarations(style: str) -> Declarations:
    """Return the winning value of each property that bears on how text is read."""
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in _OPAQUE.sub(_without_semicolons, style.lower()).split(";"):
        name, _, value = declaration.partition(":")
        name = _SYNONYMS.get(name := name.strip(), name)
        if name not in _PROPERTIES:
            continue
        value, is_important = _IMPORTANT.subn("", value[:_MAX_VALUE_CHARS])
        value, found = " ".join(value.split()), important if is_important else normal
        if name == "font" and (font := _FONT.search(value)):
            found["font-size"], found["font-family"] = font.groups()
        elif value and (name != "display" or _DISPLAY.fullmatch(value)):
            found[name] = value
    return tuple((normal | important).items())


def is_hidden_by_markup(element: Element) -> bool:
    """Return whether the element's own tag or attributes hide it."""
    style = DEFAULTS.get(element.tag, {}).copy()
    if not STYLING_ATTRIBUTES.isdisjoint(element.keys()) or element.tag in STYLED_BY_ATTRIBUTES:
        attributes = {str(name): str(value) for name, value in element.items()}
        style.update(declarations(style_of(element.tag, attributes)))
    return style.get("display") == "none" or element.get("hidden") == "until-found"


def _without_semicolons(found: re.Match[str]) -> str:
    return " " if found[0].startswith("/*") else found[0][:_MAX_VALUE_CHARS].replace(";", "")
