"""Ranks the passages of stored pages by the words that they share with a question."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import snowballstemmer
from babel import Locale, UnknownLocaleError

from django_browser_ops.chunks import Chunk
from django_browser_ops.chunks.chunking import chunks_of
from django_browser_ops.values.result import Result

PASSAGE_CHARS = 700
# The usual constants of BM25: how soon a repeated word stops counting, and how much length does.
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5
_HEADING_WEIGHT = 2
_NEIGHBOUR_WEIGHT = 0.15
_SYNONYM_WEIGHT = 0.6

_LINK = re.compile(r"!?\[((?:\\.|[^\[\]\\]|\[[^\[\]]*\])*+)\]\((?:[^()\s]|\([^()\s]*\))*+\)")
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+")
_PART_OF_NAME = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
# A question is made of these, and a manual uses them rarely enough for them to seem telling.
_ASKING = frozenset(
    """a about am an and any are as at be but by can could do does doing for from get got had has
    have how i if in into is it its just like make me my need of on or our s should so some
    something t that the their them then there these they this to us want was way we were what
    when where which who why will with would you your""".split()  # noqa: SIM905
)

Stem = Callable[[str], str]
Term = dict[str, float]
"""The stems that count for one word of a question, each with its weight."""


@dataclass(frozen=True, slots=True)
class _Passage:
    """A chunk, and how often it and its heading have each word."""

    chunk: Chunk
    words: Counter[str]


def best_passages(results: Iterable[Result], query: str) -> list[Chunk]:
    """Return the passages with a word of the query or a synonym, best first, without links."""
    passages: list[_Passage] = []
    stems: dict[str, Stem] = {}
    for result in results:
        language = _language_of(result)
        stem = stems.setdefault(language, _stemmer(language))
        passages += _passages(result, stem)
    asked = [word for word in _words(query) if word not in _ASKING] or list(_words(query))
    terms = [_term(word, stems.values()) for word in dict.fromkeys(asked)]
    scores = _scores([each.words for each in passages], terms)
    # A definition and the sentence that answers are often in neighbouring passages.
    beside = map(max, [0.0, *scores], [*scores[1:], 0.0])
    totals = [
        own and own + _NEIGHBOUR_WEIGHT * near for own, near in zip(scores, beside, strict=False)
    ]
    ranked = sorted(range(len(passages)), key=lambda index: -totals[index])
    return [passages[index].chunk for index in ranked if totals[index]]


def _term(word: str, stems: Collection[Stem]) -> Term:
    others = _synonyms().get(_stemmer("english")(word), ())
    return dict.fromkeys(others, _SYNONYM_WEIGHT) | {stem(word): 1.0 for stem in stems}


@cache
def _synonyms() -> dict[str, set[str]]:
    """Return the stems that may stand for each stem."""
    stem = _stemmer("english")
    found: dict[str, set[str]] = defaultdict(set)
    for line in Path(__file__).with_name("synonyms.txt").read_text("utf-8").splitlines()[1:]:
        for each in (group := set(map(stem, line.split()))):
            found[each] |= group
    return dict(found)


def _stemmer(language: str) -> Stem:
    return cache(snowballstemmer.stemmer(language).stemWord)


def _passages(result: Result, stem: Stem) -> Iterator[_Passage]:
    # Line by line, so that the anchors still fit.
    lines = result.data.get("markdown", "").split("\n")
    plain = "\n".join(_LINK.sub(r"\1", line) if "](http" in line else line for line in lines)
    for chunk in chunks_of(
        plain, url=result.final_url or "", anchors=result.anchors, limit=PASSAGE_CHARS
    ):
        words = Counter(map(stem, _words(chunk.text)))
        for word in _words(" ".join(chunk.headings[-1:])):
            words[stem(word)] += _HEADING_WEIGHT
        yield _Passage(chunk, words)


def _scores(texts: Sequence[Counter[str]], terms: Iterable[Term]) -> list[float]:
    """Return each text's score by BM25. For each term, the stem that scores best counts."""
    lengths = [each.total() for each in texts]
    mean_length = sum(lengths) / max(len(texts), 1) or 1
    scores = [0.0] * len(texts)
    for term in terms:
        best: dict[int, float] = {}
        for word, weight in term.items():
            having = [index for index, each in enumerate(texts) if word in each]
            rarity = math.log(1 + (len(texts) - len(having) + 0.5) / (len(having) + 0.5))
            for index in having:
                count, length = texts[index][word], lengths[index] / mean_length
                damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length)
                score = weight * rarity * count / (count + damping)
                best[index] = max(score, best.get(index, 0))
        for index, score in best.items():
            scores[index] += score
    return scores


def _words(text: str) -> Iterator[str]:
    """Yield each word in lower case. A name such as ``select_related`` also gives its parts."""
    for word in _WORD.findall(text.replace("\\_", "_")):
        if _IS_UNSPACED.match(word):  # These scripts mark no words, so pairs stand in for them.
            yield from (word[at : at + 2] for at in range(max(len(word) - 1, 1)))
            continue
        yield word.lower()
        if not word.islower() or "_" in word:
            parts = _PART_OF_NAME.findall(word)
            yield from map(str.lower, parts if len(parts) > 1 else ())


def _language_of(result: Result) -> str:
    """Return the name of the stemmer for a page. Most pages that name no language are English."""
    tag = result.data.get("metadata", {}).get("language", "en").partition("-")[0]
    try:
        name = (Locale.parse(tag).english_name or "").lower()
    except (UnknownLocaleError, ValueError):
        return "english"
    return name if name in snowballstemmer.algorithms() else "english"
