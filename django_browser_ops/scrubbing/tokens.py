"""Tells a credential from other text, by its name and by its shape."""

import re
from collections.abc import Iterator
from typing import Any

from django_browser_ops.values.secrets import SHORTEST_COOKIE

_CREDENTIAL = (
    r"(?:access|refresh|id|auth(?:entication|orization)?|bearer|session|security|api|user|jwt)"
    r"[_.-]?token|(?:api|secret|private|access|session)[_.-]?key"
    r"|secret|jwt|password|authorization|bearer"
)
_CREDENTIAL_NAME = re.compile(f"(?:{_CREDENTIAL})$", re.I)
_TOKEN_NAME = re.compile(r"(?:token|sess(?:ion)?[_-]?id)$", re.I)
# These say where a list goes on.
_CURSOR_NAME = re.compile(r"(?:page|next|prev|previous|continuation|pagination|sync)[_-]?t", re.I)
_NOT_A_TOKEN = re.compile(
    r"[^\W\d_]{1,15}|[A-Z_]{1,30}|[\d.,:/TZ +-]{1,30}|https?://.*|/[a-z0-9/._-]*"
)
_JWT = r"eyJ[\w-]{5,4000}+\.[\w-]{2,}+\.[\w-]*+"
# Keys that say what they are: Stripe's and OpenAI's, GitHub's, GitLab's, Slack's and Google's.
_PREFIXED = (
    r"(?:[sr]k_(?:live|test)_|sk-(?:proj|ant)-|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|ya29\.)"
)
_SELF_EVIDENT = re.compile(rf"{_JWT}|{_PREFIXED}[\w-]{{16,}}", re.ASCII)
_ASSIGNED = re.compile(
    r"""(?i:token|key|secret|jwt|password|authorization|bearer|id)
        (?P<sign> = | ["']?[ ]{0,3}[:=]\s{0,3}["'] | (?<=Bearer)[ ] ) (?:(?:Bearer|Basic|Token)[ ])?
        (?P<value> [\w.~+/%|:-]{8,}+ ={0,2} )""",
    re.VERBOSE | re.ASCII,
)
_NAME_BEFORE = re.compile(r"([?&#;]?)([\w.-]*)$")
_LONGEST_NAME = 40
UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.I)
_RUN = re.compile(r"[A-Za-z0-9]+")
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def is_self_evident(text: str) -> bool:
    """Return whether a text is a JWT, or a key whose prefix says that it is one."""
    return bool(_SELF_EVIDENT.fullmatch(text))


def is_opaque(text: str) -> bool:
    """Return whether a text looks random, as no word, slug, product code or address does."""
    if UUID.search(text) or _SELF_EVIDENT.search(text):
        return True
    runs = _RUN.findall(text)
    if any(_is_random(run, is_alone=run == text.rstrip("=")) for run in runs):
        return True
    # Base64, which its own signs may break into short runs.
    changes = len(_SYLLABLE.findall(text)) - len(runs)
    is_mixed = text not in (text.lower(), text.upper())
    return is_mixed and " " not in text and len(text) >= 16 and changes >= len(text) / 5


def _is_random(run: str, *, is_alone: bool) -> bool:
    syllables = len(_SYLLABLE.findall(run))
    if run.isdigit():
        return len(run) >= 20
    if run.isalpha():
        vowels = sum(map(run.lower().count, "aeiou"))
        is_unspeakable = len(run) >= 16 and vowels < len(run) / 4
        return len(run) >= 32 or is_unspeakable or (len(run) >= 12 and syllables > len(run) / 3)
    if len(run) >= 16:
        return syllables > 2 or len(run) >= 24 or is_alone
    return is_alone and len(run) >= 10 and syllables > 3 and not run.isupper()


def is_named_token(name: str, value: str) -> bool:
    """Return whether a value is a credential, going by a name such as ``access_token``."""
    if len(value) < SHORTEST_COOKIE or " " in value:
        return False
    if _CREDENTIAL_NAME.search(name):
        is_long_number = value.isdigit()
        return is_long_number or not _NOT_A_TOKEN.fullmatch(value) or _is_opaque_word(value)
    if not _TOKEN_NAME.search(name) or _CURSOR_NAME.search(name):
        return False
    has_digits = any(map(str.isdigit, value)) and not _NOT_A_TOKEN.fullmatch(value)
    return has_digits or _is_opaque_word(value)


def _is_opaque_word(value: str) -> bool:
    return "://" not in value and is_opaque(value)


def token_spans(text: str, *, in_links_too: bool = False) -> list[tuple[int, int]]:
    """Return where a text has credentials that show what they are, as ``?access_token=`` does.

    Args:
        text: Prose, a URL or source code.
        in_links_too: Whether a URL's bare ``token`` counts. In a page's link it usually signs the
            address of one file, which is of no use without it.
    """
    spans = [found.span() for found in _SELF_EVIDENT.finditer(text)]
    position = 0
    while found := _ASSIGNED.search(text, position):
        position = found.start("sign")
        before = _NAME_BEFORE.search(text[max(position - _LONGEST_NAME, 0) : position])
        assert before
        is_in_link, name = before.groups()
        counts = in_links_too or not is_in_link or _CREDENTIAL_NAME.search(name)
        if counts and is_named_token(name, found["value"]):
            spans.append(found.span("value"))
            position = found.end()
    return spans


def named_tokens(value: Any, name: str = "") -> Iterator[str]:
    """Yield the credentials in JSON data that are named as such, or that show what they are."""
    match value:
        case str():
            bare = re.sub(r"^(?:Bearer|Basic|Token) ", "", value)
            if is_named_token(name, bare):
                yield bare
            else:
                yield from (value[start:end] for start, end in token_spans(value))
        case list():
            for each in value:
                yield from named_tokens(each, name.removesuffix("s"))
        case dict():
            for key, each in value.items():
                yield from named_tokens(each, member_name(key, value, name))


def member_name(key: str, members: dict[str, Any], name: str) -> str:
    """Return what a member is called. A ``value`` goes by its object's name or its neighbour's."""
    if key not in ("value", "data", "key", "token"):
        return key
    labels = [members.get(each) for each in ("key", "name", "id") if each != key]
    names = (each for each in (*labels, name.removesuffix("s")) if isinstance(each, str))
    return next(filter(_names_a_token, names), key)


def _names_a_token(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name) or _TOKEN_NAME.search(name))
