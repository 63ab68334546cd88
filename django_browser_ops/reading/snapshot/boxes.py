"""How an element would be drawn, as far as its styles tell without a layout.

The rules are those of ``snapshot.js``, which asks the browser.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from math import nan
from typing import NamedTuple, TypeAlias

from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.declared_styles import DEFAULTS, Declarations

Style: TypeAlias = Mapping[str, str]

_FAR = -999  # An offset that puts a box where no scrolling reaches it.
_FALLBACK_HOLDERS = {"audio", "canvas", "meter", "progress", "video"}
_MEDIA = {"canvas", "embed", "iframe", "img", "object", "svg", "video"}
_CONTROLS = {"button", *tree.FIELDS}
_PHRASING_TAGS = "a b bdi button code del em i img ins label s small span strong sub sup svg time"
_PHRASING = {*_PHRASING_TAGS.split()}
_DRAWN_TEXT = {"text", "foreignobject"}
_UNDRAWN = {"clippath", "defs", "mask", "pattern", "symbol"}
_SCRIPTS = {"super": "sup", "sub": "sub"}
_KEPT_SPACES = {
    **dict.fromkeys(("pre", "pre-wrap", "break-spaces", "preserve"), "all"),
    **dict.fromkeys(("pre-line", "preserve-breaks"), "breaks"),
    **dict.fromkeys(("normal", "nowrap", "collapse", "initial"), ""),
}
_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))(px|pt|r?em|%|vw|vh|)")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "%": 12, "vw": 12, "vh": 7}
_MONOSPACED = re.compile("mono|courier")
_CLEAR = re.compile(r"transparent|(?:rgb|hsl)a?\((?:[^,]+,[^,]+,[^,]+,|[^/]+/) ?0(?:\.0+)? ?\)")
_EMPTY_CLIP_PATH = re.compile(r"inset\((?:[5-9]\d|100)%\)|(?:circle|ellipse)\(0(?:px|%)?[ )]")
_NO_SCALE = re.compile(r"scale\(0(?:, ?0)?\)")


class Edge(IntEnum):
    """What the side of a box puts between the texts before and after it."""

    NOTHING = 0
    SEAM = 1  # Two elements meet, and a style sheet that was not read may set them apart.
    CHIP = 2
    GAP = 3
    LINE_BREAK = 4


class Inherited(NamedTuple):
    """What an element hands down to its children."""

    hidden: str = ""
    shut: str = ""  # "all" if no child is drawn, "details" if only a summary is.
    is_invisible: bool = False
    is_clipped: bool = False
    is_tiny: bool = False
    is_indented_away: bool = False
    is_inkless: bool = False
    is_struck: bool = False
    is_monospaced: bool = False
    kept_spaces: str = ""
    items: str = ""  # "row", "spaced row" or "blocks" in a flex or grid container.
    in_drawing: bool = False  # In an <svg>, and outside its texts.
    in_pre: bool = False


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Box:
    """An element's annotations, as XML, and what the writer needs to choose among them."""

    inherited: Inherited
    marks: str
    text_marks: str  # Its marks if it has text of its own.
    empty_marks: str | None  # Its marks if nothing in it is seen, where that hides it.
    edge: Edge
    is_legible: bool
    is_shown: bool  # It is seen even without text.
    in_drawing: bool
    is_shape: bool  # It is a part of a drawing, of which only the texts are kept.
    is_code: bool
    is_unselectable: bool


@lru_cache(maxsize=4096)
def box_of(tag: str, declared: Declarations, parent: Inherited) -> Box:
    """Return the box of an element with these declarations of its own."""
    style = DEFAULTS.get(tag, {}) | dict(declared)
    if parent.in_drawing and tag in _DRAWN_TEXT | _UNDRAWN:
        style.setdefault("display", "none" if tag in _UNDRAWN else "block")
    is_undisplayed = style.get("display") == "none"
    is_unseen = style.get("display") != "contents" and _is_unseen(style)
    is_shut_out = parent.shut == "all" or (parent.shut and tag != "summary")
    hidden = parent.hidden or ("none" if is_undisplayed or is_shut_out else "unseen" * is_unseen)
    flow = None if is_undisplayed else _flow(tag, style, parent)
    own = _inherit(tag, style, parent, hidden, flow)

    is_blank = own.is_invisible or own.is_clipped or _is_speck(tag, style)
    is_faint = own.is_tiny or own.is_indented_away or own.is_inkless
    is_mute = is_blank or is_faint or bool(own.shut)
    is_shown = not (hidden or is_blank) and (tag in _MEDIA or tag in _CONTROLS)
    is_code = own.kept_spaces == "all" and own.is_monospaced
    hides = is_unseen or _collapses(style) or (own.is_invisible and not parent.is_invisible)
    hides = hides or is_undisplayed

    always = _xml({tree.FLOW: flow, tree.MOVED: parent.in_drawing})
    spacing = _xml({tree.SPACING: own.kept_spaces and ("code" if is_code else "lines")})
    if_hidden = _xml(
        {
            tree.HIDDEN: hidden or "unseen",
            tree.SELF_HIDDEN: hides or is_faint or tag in _FALLBACK_HOLDERS,
            tree.FLOATING: hides and _is_positioned(style),
        }
    )
    if_seen = _xml(
        {tree.PINNED: style.get("position") in ("fixed", "sticky"), tree.STRUCK: own.is_struck}
    )
    script = _SCRIPTS.get(style.get("vertical-align", "")) if tag == "span" else None
    if_text = "" if hidden else _xml({tree.MUTE: is_mute, tree.SCRIPT: script})
    marks = always + (if_hidden if hidden else if_seen)
    may_vanish = is_blank or (is_mute and tag not in ("a", "details", "summary"))
    return Box(
        inherited=own,
        marks=marks,
        text_marks=marks + spacing + if_text,
        empty_marks=always + spacing + if_hidden if may_vanish and not hidden else None,
        edge=Edge.NOTHING if hidden else _edge(tag, style, parent, flow),
        is_legible=not (hidden or is_mute),
        is_shown=is_shown,
        in_drawing=own.in_drawing,
        is_shape=parent.in_drawing and own.in_drawing,
        is_code=is_code and not hidden,
        is_unselectable=style.get("user-select") == "none",
    )


def default_flow(tag: str) -> str | None:
    """Return the flow of an element that has no style of its own."""
    style = DEFAULTS.get(tag, {})
    return None if style.get("display") == "none" else _flow(tag, style, Inherited())


def _xml(marks: Mapping[str, str | bool | None]) -> str:
    return "".join(f' {name}="{"" if v is True else v}"' for name, v in marks.items() if v)


def _inherit(tag: str, style: Style, parent: Inherited, hidden: str, flow: str | None) -> Inherited:
    shut = ""
    if tag in _FALLBACK_HOLDERS or (flow and style.get("content-visibility") == "hidden"):
        shut = "details" if tag == "details" else "all"
    visibility = style.get("visibility", "inherit")
    family, indent = style.get("font-family", "inherit"), style.get("text-indent")
    return Inherited(
        hidden=hidden,
        shut=shut,
        is_invisible=visibility in ("hidden", "collapse")
        or (parent.is_invisible and visibility not in ("visible", "initial")),
        is_clipped=_collapses(style) or (parent.is_clipped and style.get("position") != "fixed"),
        is_tiny=_is_tiny(style.get("font-size"), parent.is_tiny and tag not in _CONTROLS),
        is_indented_away=_pixels(indent) <= _FAR if indent and flow else parent.is_indented_away,
        is_inkless=_is_inkless(style) if "color" in style else parent.is_inkless and tag != "a",
        is_struck=parent.is_struck or "line-through" in style.get("text-decoration-line", ""),
        is_monospaced=parent.is_monospaced
        if family == "inherit"
        else bool(_MONOSPACED.search(family)),
        kept_spaces=_KEPT_SPACES.get(style.get("white-space", ""), parent.kept_spaces),
        items=_items(style, parent),
        in_drawing=tag == "svg" or (parent.in_drawing and tag not in _DRAWN_TEXT),
        in_pre=parent.in_pre or tag == "pre",
    )


def _flow(tag: str, style: Style, parent: Inherited) -> str | None:
    display = style.get("display", "inline")
    if tag in ("br", "option"):
        return "block"
    if display == "contents":
        return None
    is_lifted = _is_positioned(style) or style.get("float", "none") != "none"
    if not (is_lifted or parent.items):
        if display in ("inline", "initial", "unset") or display.startswith("ruby"):
            return "chip" if tag in _CONTROLS else None
        if "inline" in display or display == "math":
            return "chip"
        if display == "table-cell":
            return "cell"
    # Flex rows and floats make blocks of words that a person still reads as one line.
    return "chip" if tag in _PHRASING and (is_lifted or "row" in parent.items) else "block"


def _items(style: Style, parent: Inherited) -> str:
    display = style.get("display", "")
    if display.endswith("flex") and "column" not in style.get("flex-direction", ""):
        return "spaced row" if _pixels(style.get("column-gap", style.get("gap"))) > 2 else "row"
    if display.endswith(("flex", "grid")):
        return "blocks"
    return parent.items if display == "contents" else ""


def _edge(tag: str, style: Style, parent: Inherited, flow: str | None) -> Edge:
    if flow in ("block", "cell"):
        return Edge.LINE_BREAK
    sides = [
        style.get(f"{name}-{side}") or _horizontal(style.get(name, "0"))
        for name in ("margin", "padding")
        for side in ("left", "right")
    ]
    is_spaced = parent.items == "spaced row" or any(_pixels(side) > 2 for side in sides)
    if is_spaced or style.get("float") == "right" or (tag in _MEDIA and not _is_speck(tag, style)):
        return Edge.GAP
    return Edge.CHIP if flow else Edge.NOTHING


def _horizontal(shorthand: str) -> str:
    return shorthand.split()[:2][-1]


def _pixels(length: str | None) -> float:
    """Return roughly a length in pixels. If it is unknown, no comparison with it holds."""
    found = _LENGTH.fullmatch(length or "")
    return float(found[1]) * _PIXELS[found[2]] if found else nan


def _is_positioned(style: Style) -> bool:
    return style.get("position") in ("absolute", "fixed")


def _is_unseen(style: Style) -> bool:
    """Return whether a box is faded, clipped or pushed out of sight, with all that is in it."""
    if _pixels(style.get("opacity")) < 0.02 and not _awaits_reveal(style):
        return True
    if _EMPTY_CLIP_PATH.match(style.get("clip-path", "")):
        return True
    if _NO_SCALE.search(style.get("transform", "")) or style.get("scale") == "0":
        return True
    if not _is_positioned(style):
        return _pixels(style.get("margin-left")) <= 9 * _FAR
    edges = re.split("[ ,]+", style.get("clip", "").removeprefix("rect(").strip(" )"))
    top, right, bottom, left = map(_pixels, edges) if len(edges) == 4 else [nan] * 4
    is_far = _pixels(style.get("left")) <= _FAR or _pixels(style.get("top")) <= _FAR
    return is_far or bottom - top <= 1 or right - left <= 1


def _awaits_reveal(style: Style) -> bool:
    """Return whether a transparent box is content that fades in, rather than a hidden one."""
    signs = ("animation", "animation-name", "transform", "transition")
    return not _is_positioned(style) and any(style.get(sign, "none") != "none" for sign in signs)


def _collapses(style: Style) -> bool:
    clips = any(style.get(f"overflow{axis}", "visible") != "visible" for axis in ("", "-x", "-y"))
    # A box with no height but with padding is not collapsed: it keeps a video's proportions.
    is_padded = any(_pixels(style.get(f"padding-{side}")) > 1 for side in ("top", "bottom"))
    sizes = ("width", "max-width") if is_padded else ("width", "max-width", "height", "max-height")
    return clips and any(0 <= _pixels(style.get(size)) <= 1 for size in sizes)


def _is_speck(tag: str, style: Style) -> bool:
    """Return whether a picture or a frame is too small to see, as those that track visitors are."""
    width, height = _pixels(style.get("width")), _pixels(style.get("height"))
    return width <= 2 and height <= 2 and (tag == "iframe" or (tag == "img" and width > 0))


def _is_tiny(size: str | None, is_parent_tiny: bool) -> bool:
    if size in (None, "inherit", "unset", "smaller", "larger"):
        return is_parent_tiny
    found = _LENGTH.fullmatch(size or "")
    if found and found[2] in ("em", "%"):
        return is_parent_tiny or float(found[1]) * (16 if found[2] == "em" else 0.16) < 2
    return 0 <= _pixels(size) < 2


def _is_inkless(style: Style) -> bool:
    """Return whether text has no colour, or that of its own box. Other boxes may lie behind it."""
    if "text-shadow" in style or "text" in style.get("background-clip", ""):
        return False
    ink = style["color"]
    is_on_own_colour = ink == style.get("background") and ink not in ("inherit", "initial", "unset")
    return is_on_own_colour or bool(_CLEAR.fullmatch(ink))
