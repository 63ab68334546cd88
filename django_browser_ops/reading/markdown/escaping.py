"""Keep a page's text from being read as markup, and otherwise leave it as it is."""

import re
from urllib.parse import quote

# Most texts and URLs need no escaping, and these simple patterns find that out much faster.
_SUSPECT_IN_TEXT = re.compile(r"[\\`*_~<&\]]")
_SUSPECT_IN_URL = re.compile(r"[\s<>`\\|\"()]")
_INLINE = re.compile(
    r"""
    (?=[\\`*_~<&(:])        # A quick test before the slow ones.
    (?: \\(?![^\W_])        # A backslash, unless a letter or digit follows.
      | `
      | (?<!\ )\* | \*(?!\ )
      | (?<!\w)_++(?!\ ) | (?<![\ _])_++(?!\w)   # All of a run, or the rest is emphasis.
      | ~(?=~) | (?<=~)~
      | (?<=[^\W_])~ | (?<!\ )~(?![^\W_])         # One that could end a strike-through.
      | <(?=[A-Za-z/!?]|$)
      | &(?=\#?\w{1,32};)
      | (?<=\])[(:]         # No link and no link definition can form without these.
    )
    """,
    re.VERBOSE,
)
# Not every markdown dialect honours a backslash before these two.
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
_BLOCK_START = re.compile(
    r"(?=#{1,6}(?: |$)|>|[-+*](?: |$)|[-=|:][-=|: ]*$)|\d{1,9}(?=[.)](?: |$))"
)
_TASK = re.compile(r"\[[ xX]\](?: |$)")
_UNSAFE_IN_URL = re.compile(r"[\s<>`\\|\"]")
_SIMPLE_PARENTHESES = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")


def escape_text(text: str, *, in_link: bool = False) -> str:
    if _SUSPECT_IN_TEXT.search(text):
        text = _INLINE.sub(_escaped, text)
    return text.replace("[", r"\[").replace("]", r"\]") if in_link else text


def _escaped(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or "".join(f"\\{character}" for character in found[0])


def escape_heading(text: str) -> str:
    """Keep a last "#" from being taken for the heading's closing mark."""
    rest = text.rstrip("#")
    return f"{rest}\\{text[len(rest) :]}" if rest != text and rest[-1:] in ("", " ") else text


def escape_line(line: str) -> str:
    """Keep a line from starting a heading, a quote, a list or a rule."""
    found = _BLOCK_START.match(line)
    return f"{found[0]}\\{line[found.end() :]}" if found else line


def escape_task(line: str) -> str:
    """Keep a line's own "[x]" from being taken for the checkbox of a list's item."""
    return f"\\{line}" if _TASK.match(line) else line


def escape_url(url: str) -> str:
    if not _SUSPECT_IN_URL.search(url):
        return url
    url = _UNSAFE_IN_URL.sub(lambda found: quote(found[0]), url)
    if _SIMPLE_PARENTHESES.fullmatch(url):
        return url
    return url.replace("(", "%28").replace(")", "%29")


def fence_for(code: str, *, shortest: int) -> str:
    """Return more backticks than the code has in a row."""
    if "`" not in code:
        return "`" * shortest
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])
