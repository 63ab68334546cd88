"""Renders a formula as TeX between dollar signs, from its source or else from its MathML."""

import re
from itertools import cycle, islice

from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.from_html import parse_html
from django_browser_ops.reading.snapshot.tree import Element

MAX_DEPTH = 50
MAX_NODES = 5000
MAX_CHARS = 100_000

# These libraries draw a formula with boxes or a picture, and keep MathML or TeX beside it.
_TYPESET = {"katex", "MathJax", "MathJax_CHTML", "MathJax_SVG", "mwe-math-element"}
_UNTYPESET = {"arithmatex", "math"}
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]")
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}")
# TeX ignores spaces, and markdown can form no tag, entity, link or definition across one.
_MARKUP = re.compile(r"<(?! )|&(?=[#\w])|\](?=[(:])")
_DOLLAR = re.compile(r"(\\.)|\$")
_SPECIAL = str.maketrans(
    {character: f"\\{character}" for character in "#%&_{}"}
    | {"\\": r"\backslash ", "\u2061": " "}
    | dict.fromkeys("\u2062\u2063\u2064", "")  # Invisible operators.
)
_SCRIPTS = {
    **dict.fromkeys(("msub", "munder"), "_"),
    **dict.fromkeys(("msup", "mover"), "^"),
    **dict.fromkeys(("msubsup", "munderover"), "_^"),
}
_ACCENTS = {"^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde", "¯": "bar", "‾": "bar"} | {
    "→": "vec",
    "\u20d7": "vec",
    "˙": "dot",
}


def formula(element: Element) -> str | None:
    """Return the markdown of an element that is one formula, or ``None`` if it is not."""
    names = element.get("class", "").split()
    if element.tag in ("math", "mjx-container") or not _TYPESET.isdisjoint(names):
        tex = _source(element)
    elif not _UNTYPESET.isdisjoint(names) and not len(element):
        found = _DELIMITED.fullmatch(tree.collapse(element.text or ""))
        tex = (found[1] or found[2] or "") if found else ""
    else:
        return None
    tex = tree.collapse(tex)
    if wrapped := _STYLE_WRAPPER.fullmatch(tex):
        tex = wrapped[1].strip()
    tex = _DOLLAR.sub(lambda found: found[1] or r"\$", tex.replace("`", "'").rstrip("\\ "))
    tex = _MARKUP.sub(r"\g<0> ", tex).strip()
    return f"${tex}$" if tex else None


def _source(element: Element) -> str:
    math = next(element.iter("math"), None)
    if math is None and (markup := element.get("data-mathml")):
        parsed = parse_html(markup, max_nodes=MAX_NODES, max_chars=MAX_CHARS, is_page=False)
        math = parsed.root.find(".//math")
    if math is None:
        return next(filter(None, (e.get("data-latex") for e in islice(element.iter(), 3))), "")
    for annotation in math.iter("annotation"):
        if "tex" in annotation.get("encoding", "").lower().replace("text/", "") and annotation.text:
            return re.sub(r"(?<!\\)%.*", "", annotation.text)  # A comment ends with its line.
    alternative = math.get("alttext", "")
    return alternative if "\\" in alternative else _tex(math, 0)


def _tex(element: Element, depth: int) -> str:
    """Return the TeX for an element of presentation MathML."""
    tag = element.tag
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not len(element) or depth > MAX_DEPTH:
        text = tree.text_of(element.itertext()).translate(_SPECIAL)
        if tag == "mi" and len(text) > 1 and text.isalpha():
            return rf"\mathrm{{{text}}}"
        return rf"\text{{ {text} }}" if tag == "mtext" and text else text
    parts = [_tex(child, depth + 1) for child in element]
    match tag, parts:
        case "mfrac", [above, below]:
            is_ruled = not re.fullmatch(r"0[a-z]*", element.get("linethickness", ""))
            return rf"\frac{{{above}}}{{{below}}}" if is_ruled else rf"{{{above} \atop {below}}}"
        case "msqrt", _:
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mroot", [base, index]:
            return rf"\sqrt[{index}]{{{base}}}"
        case "mover", [base, accent] if accent in _ACCENTS:
            return rf"\{_ACCENTS[accent]}{{{base}}}"
        case _, [base, *scripts] if tag in _SCRIPTS:
            marked = zip(_SCRIPTS[tag], map(_group, scripts), strict=False)
            return (_group(base) if len(element[0]) else base) + "".join(map("".join, marked))
        case "mmultiscripts", [base, *scripts]:
            split = next((i for i, e in enumerate(element) if e.tag == "mprescripts"), len(parts))
            before, after = _script_pairs(scripts[split:]), _script_pairs(scripts[: split - 1])
            return before + base + after.removeprefix("{}")
        case "mfenced", _:
            inside = element.get("separators", ",")[:1].join(parts)
            return f"{element.get('open', '(')}{inside}{element.get('close', ')')}"
        case "mtable", _:
            return r"\begin{matrix} " + r" \\ ".join(parts) + r" \end{matrix}"
        case "mtr" | "mlabeledtr", _:
            return " & ".join(parts)
    return "".join(parts)


def _script_pairs(scripts: list[str]) -> str:
    """Return the TeX for scripts that are lowered and raised by turns. Any may be empty."""
    marked = [mark + _group(tex) if tex else "" for mark, tex in zip(cycle("_^"), scripts)]
    return "".join("{}" + "".join(marked[i : i + 2]) for i in range(0, len(marked), 2))


def _group(tex: str) -> str:
    return tex if len(tex) == 1 else f"{{{tex}}}"
