"""``includePaths`` and ``excludePaths``: regular expressions, as the globs that a crawl takes.

No client's expression is ever run, so none can hold up a worker.
"""

import re
from glob import escape

from django_browser_ops.errors import InvalidInput
from django_browser_ops.http_api.firecrawl.options import Options
from django_browser_ops.values.crawl_plan import MAX_GLOB_LENGTH, MAX_GLOBS, parse_globs

_ATOM = re.compile(
    r"(?:\((?:\?:)?(?P<group>[^()]*)\)|(?P<set>\[[^\[\]\\]+\])|(?P<one>\\d|\\\W|\\_|[^\\\[()*+?{|]))"
    r"(?P<times>\{\d{1,2}\}|[*+]\??|\?|)"
)
_BAR = re.compile(r"(?<!\\)\|(?![^()]*\))")
_SUPPORTED = (
    "A path may use ^, $, ., .*, .+, \\d, [sets], ?, {n} and (a|b), with other repeats only at an "
    f"open end, and may stand for at most {MAX_GLOBS} alternatives."
)


def take_paths(options: Options, name: str) -> tuple[str, ...]:
    """Take a list of expressions, and return the globs that match the same paths."""
    globs: list[str] = []
    for index, pattern in enumerate(options.take(name, list, [])):
        if not isinstance(pattern, str) or len(pattern) > MAX_GLOB_LENGTH or index >= MAX_GLOBS:
            raise InvalidInput(
                f"{options.name(name)} must hold at most {MAX_GLOBS} texts of at most "
                f"{MAX_GLOB_LENGTH:,} characters."
            )
        try:
            for branch in _BAR.split(pattern.strip()):
                globs += _globs_of(branch)
        except ValueError:
            options.refuse(f"{name}[{index}]", _SUPPORTED)
    return parse_globs(options.name(name), sorted({*globs}))


def _globs_of(branch: str) -> list[str]:
    globs = []
    for middle in _expand(branch, is_last=True):
        start = middle[1:] if middle.startswith("^") else f"*{middle}"
        # A glob is matched against the query too.
        globs += [start[:-1], f"{start[:-1]}[?]*"] if start.endswith("$") else [f"{start}*"]
    if any(re.search(r"(?<!\[)[$^]", glob) for glob in globs):
        raise ValueError("An anchor stands in the middle.")
    return [re.sub(r"\*+", "*", glob) for glob in globs]


def _expand(pattern: str, *, is_last: bool) -> list[str]:
    """Return the alternatives that an expression stands for, as globs with its anchors."""
    globs, position = [""], 0
    while position < len(pattern):
        if not (atom := _ATOM.match(pattern, position)):
            raise ValueError("No glob says this.")
        position = atom.end()
        choices = _repeated(atom, is_last=is_last and pattern[position:] in ("", ".*", ".*$"))
        if len(globs) * len(choices) > MAX_GLOBS:
            raise ValueError("There are too many alternatives.")
        globs = [glob + choice for glob in globs for choice in choices]
    return globs


def _repeated(atom: re.Match[str], *, is_last: bool) -> list[str]:
    once, times = _once(atom), atom["times"]
    if times in ("", "?"):
        return [*once, ""] if times else once
    if times.startswith("{") and len(once) == 1:
        return [once[0] * int(times[1:-1])]
    if times[0] in "*+" and (is_last or once == ["?"]):
        return [f"{each}*" for each in once] if times[0] == "+" else ["*"]
    raise ValueError("A glob cannot repeat this.")


def _once(atom: re.Match[str]) -> list[str]:
    if atom["group"] is not None:
        return [glob for each in atom["group"].split("|") for glob in _expand(each, is_last=False)]
    if atom["set"]:
        return [atom["set"].replace("[^", "[!")]
    special = {".": "?", r"\d": "[0-9]", r"\$": "[$]", r"\^": "%5E"}
    return [special.get(atom["one"]) or escape(atom["one"][-1])]
