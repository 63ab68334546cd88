"""Turns a passage or a question into the stems that are compared."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import snowballstemmer
from babel import Locale, UnknownLocaleError

from django_browser_ops.chunks import Chunk
from django_browser_ops.values.result import Result

_SYNONYM_WEIGHT = 0.6
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+")
_PART_OF_NAME = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
# A question is made of these, and a manual uses them rarely enough for them to seem telling.
ASKING = frozenset(
    """a about am an and any are as at be but by can could do does doing for from get got had has
    have how i if in into is it its just like make me my need of on or our s should so some
    something t that the their them then there these they this to us want was way we were what
    when where which who why will with would you your""".split()  # noqa: SIM905
)

Term = dict[str, float]
"""The stems that count for one word of a question, each with its weight."""


def stems_of_passage(passage: Chunk, language: str) -> list[str]:
    """Return the stems of a passage and its headings. The nearest heading counts twice."""
    text = " ".join([passage.text, *passage.headings, *passage.headings[-1:]])
    return [_stem(word, language) for word in _words(text)]


def terms_of(query: str, language: str) -> list[Term]:
    """Return a term for each word of a question that says what it is about."""
    words = list(dict.fromkeys(_words(query)))
    synonyms = _synonyms() if language == "english" else {}
    stems = (_stem(word, language) for word in [w for w in words if w not in ASKING] or words)
    return [dict.fromkeys(synonyms.get(stem, ()), _SYNONYM_WEIGHT) | {stem: 1.0} for stem in stems]


def language_of(result: Result) -> str:
    """Return the name of the stemmer for a page. Most pages that name no language are English."""
    metadata = result.data.get("metadata", {}) if isinstance(result.data, dict) else {}
    try:
        locale = Locale.parse(metadata.get("language", "en").partition("-")[0])
    except (UnknownLocaleError, ValueError):
        return "english"
    name = (locale.english_name or "").lower()
    return name if name in snowballstemmer.algorithms() else "english"


@cache
def _synonyms() -> dict[str, set[str]]:
    """Return the stems that may stand for each stem."""
    found: dict[str, set[str]] = defaultdict(set)
    for line in Path(__file__).with_name("synonyms.txt").read_text("utf-8").splitlines()[1:]:
        for each in (group := {_stem(word, "english") for word in line.split()}):
            found[each] |= group
    return dict(found)


@lru_cache(maxsize=50_000)
def _stem(word: str, language: str) -> str:
    # A stemmer keeps its place in the word, so threads cannot share one.
    stem: str = snowballstemmer.stemmer(language).stemWord(word)
    return stem or word


def _words(text: str) -> Iterator[str]:
    """Yield each word in lower case. A name such as ``select_related`` also gives its parts."""
    for word in _WORD.findall(unicodedata.normalize("NFKC", text).replace("\\_", "_")):
        if _IS_UNSPACED.match(word):  # These scripts mark no words, so pairs stand in for them.
            yield from (word[at : at + 2] for at in range(max(len(word) - 1, 1)))
            continue
        yield word.lower()
        if not word.islower() or "_" in word:
            parts = _PART_OF_NAME.findall(word)
            yield from map(str.lower, parts if len(parts) > 1 else ())
