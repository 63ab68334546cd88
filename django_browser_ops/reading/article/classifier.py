"""Estimate a page's kind, and then the chance that each of its lines is main content."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Self

from django_browser_ops.reading.article.features import line_features
from django_browser_ops.reading.article.forest import Forest, Tree
from django_browser_ops.reading.article.kinds import KINDS, page_features
from django_browser_ops.reading.article.page import Page
from django_browser_ops.reading.article.smoothing import smoothing_features


@dataclass(frozen=True, slots=True, kw_only=True)
class Classifier:
    """One forest for each kind of page, and two that judge lines one after the other."""

    kinds: Mapping[str, Forest]
    first_pass: Forest
    second_pass: Forest

    @classmethod
    def from_weights(cls, weights: Mapping[str, Any]) -> Self:
        """Build a classifier from the contents of a weights file."""
        return cls(
            kinds={kind: _forest(weights[kind]) for kind in KINDS},
            first_pass=_forest(weights["first_pass"]),
            second_pass=_forest(weights["second_pass"]),
        )

    def kinds_of(self, page: Page) -> dict[str, float]:
        """Return the chance of each kind. The page must have a line."""
        row = page_features(page)
        return {kind: forest.chance(row) for kind, forest in self.kinds.items()}

    def line_chances(self, page: Page, kinds: Mapping[str, float]) -> list[float]:
        """Return the chance that each line is main content, given the chance of each kind."""
        rows, templates = line_features(page)
        kind_row = kind_features(kinds)
        rows = [row + kind_row for row in rows]
        around = smoothing_features(page, templates, self.first_pass.chances(rows))
        return self.second_pass.chances(list(map(bytes.__add__, rows, around)))


def kind_features(kinds: Mapping[str, float]) -> bytes:
    """Return the chance of each kind in coarse steps, too coarse to tell one page from another."""
    return bytes(int(6 * kinds[kind] + 0.5) for kind in KINDS)


@cache
def trained_classifier() -> Classifier:
    """Return the classifier that comes with the package."""
    weights = files(__package__).joinpath("weights.json").read_text(encoding="utf-8")
    return Classifier.from_weights(json.loads(weights))


def _forest(weights: Mapping[str, Any]) -> Forest:
    return Forest(bias=weights["bias"], trees=list(map(_tree, weights["trees"])))


def _tree(node: int | list[Any]) -> Tree:
    if isinstance(node, int):
        return node
    column, limit, low, high = node
    return (column, limit), _tree(low), _tree(high)
