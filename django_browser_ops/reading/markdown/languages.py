"""Finds the language of a code block in the names that highlighters and manuals give it."""

import re
from itertools import islice

from django_browser_ops.reading.snapshot.tree import Element

MAX_WRAPPERS = 4
MAX_CLASS_CHARS = 500

_COMMON_NAMES = """
    asm awk bash bat c c# c++ clojure cmake console cpp cs csharp css csv dart diff django docker
    dockerfile elixir elm erlang fortran go golang graphql groovy haskell hcl html http ini ipython3
    java javascript jinja js json jsx julia kotlin kt latex lisp lua make makefile markdown matlab
    md nginx nix objc ocaml perl php powershell proto py pycon python python3 r rb rs rst ruby rust
    sass scala scheme scss sh shell sql swift tex toml ts tsx typescript vue xml yaml yml zig zsh
"""
# Where a name might mean something else, as in class="python" or lang="en", only these count.
_COMMON = frozenset(_COMMON_NAMES.split())
_UNSTATED = {"auto", "default", "nohighlight", "none", "null", "undefined", "unknown"}
_NAME = re.compile(r"[a-z][\w+#.-]{0,29}", re.ASCII)
_HUMAN = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?")
_STATED = re.compile(
    r"""(?<!\S)
    (?: (?:mw-highlight-)?lang(?:uage)?-(\S+)  # HTML's own convention
      | highlight-(?:source|text)-([^\s-]+)  # GitHub
      | highlight-(\S+)(?=\ notranslate)  # Sphinx
      | brush:\ ?([^\s;]+)  # SyntaxHighlighter, MDN
      | sourcecode\ (?:numbersource\ )?(\S+)  # Pandoc
    )""",
    re.VERBOSE,
)
_HINT_PREFIX = re.compile(r"^(?:highlight|hl|src)-")
_ATTRIBUTES = (
    "data-language",
    "data-lang",
    "data-code-language",
    "data-tagsearch-lang",
    "language",
)


def language_of(block: Element) -> str:
    """Return the language that a code block or its wrappers name, or an empty string."""
    own = dict.fromkeys([*islice(block.iter("code", "pre"), MAX_WRAPPERS), block])
    wrappers = [
        each
        for each in islice(block.iterancestors(), MAX_WRAPPERS)
        if each.tag not in ("article", "body", "html", "main", "section")
    ]
    for element in (*own, *wrappers):
        classes = element.get("class", "")[:MAX_CLASS_CHARS].lower()
        stated = [element.get(name, "").lower() for name in _ATTRIBUTES]
        stated += ["".join(groups) for groups in _STATED.findall(classes)]
        for name in filter(_NAME.fullmatch, stated):
            if name in _COMMON or not (name in _UNSTATED or _HUMAN.fullmatch(name)):
                return name
        names = classes.split()
        hints = [
            _HINT_PREFIX.sub("", name)
            for name in names
            if element in own or "highlight" in names or _HINT_PREFIX.match(name)
        ]
        hints += [element.get("lang", "").lower()] if element in own else []
        if name := next(filter(_COMMON.__contains__, hints), ""):
            return name
    return ""
