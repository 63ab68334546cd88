"""The one ranking: BM25 over the words, added to the model's likeness if there is one."""

import heapq
import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

from django_browser_ops.search.word_index import places_of
from django_browser_ops.search.words import Term, terms_of

MAX_LIMIT = 1_000

# The usual constants of BM25: how soon a repeated word stops counting, and how much length does.
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5
_WORDS_WEIGHT = 0.4
"""What a perfect match of words adds to a likeness, which is a cosine."""
_LEAST_LIKENESS = 0.15
"""Below this, a passage that has none of the words is no answer."""
_NEIGHBOUR_WEIGHT = 0.15
_FURTHER_WEIGHTS = (1.0, 0.9, 0.8, 0.75)
"""For a page's best passage, its second, third and the rest, so that other pages get a place."""


class Place(NamedTuple):
    """A passage: the operation that read its page, and its number there."""

    operation_id: UUID
    number: int


class Ranking:
    """Takes in pages one at a time, and keeps only what concerns the query."""

    def __init__(self, query: str) -> None:
        self._query = query
        self._terms: dict[str, list[Term]] = {}
        self._stems: dict[str, set[str]] = {}
        self._pages: list[UUID] = []
        self._starts: list[int] = []
        self._lengths: list[int] = []
        self._places: dict[str, list[int]] = defaultdict(list)
        """For each stem of the query, a passage's index for each time that it counts there."""

    def add(self, operation_id: UUID, *, language: str, stems: str, lengths: str) -> None:
        """Take in a page, given by the columns of its ``PageIndex``."""
        if language not in self._stems:
            self._terms[language] = terms = terms_of(self._query, language)
            self._stems[language] = {stem for term in terms for stem in term}
        start = len(self._lengths)
        self._pages.append(operation_id)
        self._starts.append(start)
        self._lengths += map(int, lengths.split())
        for stem in self._stems[language]:
            if places := places_of(stem, stems):
                self._places[stem] += [start + number for number in places]

    def best(self, likenesses: list[float] | None) -> list[Place]:
        """Return the passages that match, best first. ``likenesses`` has one for each passage."""
        scores = self._word_scores()
        if likenesses is not None:
            scores = [
                max(likeness, 0) + _WORDS_WEIGHT * score
                if score or likeness >= _LEAST_LIKENESS
                else 0
                for likeness, score in zip(likenesses, scores, strict=True)
            ]
        totals = self._with_neighbours(scores)
        ranked: dict[Place, float] = {}
        taken: Counter[int] = Counter()
        for index in heapq.nlargest(MAX_LIMIT, totals, key=totals.__getitem__):
            page = bisect_right(self._starts, index) - 1
            weight = _FURTHER_WEIGHTS[min(taken[page], len(_FURTHER_WEIGHTS) - 1)]
            ranked[Place(self._pages[page], index - self._starts[page])] = weight * totals[index]
            taken[page] += 1
        return sorted(ranked, key=ranked.__getitem__, reverse=True)

    def _word_scores(self) -> list[float]:
        """Return each passage's BM25, as a share of the most that the query could give."""
        scores, most = [0.0] * len(self._lengths), 0.0
        for in_each_language in zip(*self._terms.values(), strict=True):
            term = {stem: weight for each in in_each_language for stem, weight in each.items()}
            best: dict[int, float] = {}
            for stem, weight in term.items():
                for index, score in self._bm25(stem, weight):
                    if score > best.get(index, 0):
                        best[index] = score
            for index, score in best.items():
                scores[index] += score
            most += max(best.values(), default=self._rarity(0))
        return [score / most for score in scores] if most else scores

    def _bm25(self, stem: str, weight: float) -> Iterator[tuple[int, float]]:
        if counts := Counter(self._places.get(stem, ())):
            lengths, weight = self._lengths, weight * self._rarity(len(counts))
            mean_length = sum(lengths) / len(lengths)
            for index, count in counts.items():
                length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths[index] / mean_length
                yield index, weight * count / (count + _SATURATION * length)

    def _rarity(self, having: int) -> float:
        return math.log(1 + (len(self._lengths) - having + 0.5) / (having + 0.5))

    def _with_neighbours(self, scores: list[float]) -> dict[int, float]:
        """A definition and the sentence that answers are often in neighbouring passages."""
        edges = {*self._starts, len(scores)}
        totals = {}
        for index, score in enumerate(scores):
            if score:
                before = 0 if index in edges else scores[index - 1]
                after = 0 if index + 1 in edges else scores[index + 1]
                totals[index] = score + _NEIGHBOUR_WEIGHT * max(before, after)
        return totals
