"""Fit the classifier's forests in turn, each on the cross-validated output of those before it."""

import numpy as np

from django_browser_ops.reading.article.classifier import kind_features
from django_browser_ops.reading.article.features import line_features
from django_browser_ops.reading.article.kinds import KINDS, page_features
from django_browser_ops.reading.article.smoothing import smoothing_features
from tests.benchmarks.training.boosting import FOLDS, fit, matrix

KIND = {"num_iterations": 100, "num_leaves": 4, "learning_rate": 0.1, "min_data_in_leaf": 8}
LINE = {"learning_rate": 0.12, "min_data_in_leaf": 60, "lambda_l2": 30}
FIRST_PASS = LINE | {"num_iterations": 90, "num_leaves": 20}
SECOND_PASS = LINE | {"num_iterations": 50, "num_leaves": 16}
SOURCE_WEIGHTS = {"pages": 1.0, "articles": 1.5, "manuals": 0.7}
# Most lines are menu items that weigh next to nothing, so those lighter than this are sampled.
LIGHTEST = 1 / 300


def fit_classifier(examples):
    """Return the weights, and each example's cross-validated chances of kinds and of lines."""
    folds = np.array([example.site // 3 % FOLDS for example in examples])
    weights, kinds = _fit_kinds(examples, folds)
    sizes = [len(example.shares) for example in examples]
    features = [line_features(example.page) for example in examples]
    described = zip(features, map(kind_features, kinds), strict=True)
    table = matrix([row + kind for (rows, _), kind in described for row in rows])
    labels = np.concatenate([example.shares for example in examples])
    lines = labels, _sampled(np.concatenate(list(map(_importance, examples)))), folds.repeat(sizes)

    def by_page(chances):
        return [page.tolist() for page in np.split(chances, np.cumsum(sizes)[:-1])]

    weights["first_pass"], chances = fit(table, *lines, FIRST_PASS)
    around = [
        row
        for example, (_, templates), first in zip(examples, features, by_page(chances), strict=True)
        for row in smoothing_features(example.page, templates, first)
    ]
    weights["second_pass"], chances = fit(np.hstack([table, matrix(around)]), *lines, SECOND_PASS)
    return weights, list(zip(kinds, by_page(chances), strict=True))


def _fit_kinds(examples, folds):
    table = matrix([page_features(example.page) for example in examples])
    weights, chances = {}, {}
    for kind in KINDS:
        labels = np.array([float(example.kind == kind) for example in examples])
        weights[kind], chances[kind] = fit(table, labels, np.ones(len(table)), folds, KIND)
    return weights, [{kind: chances[kind][n] for kind in KINDS} for n in range(len(examples))]


def _importance(example):
    """Return how much a mistake on each line would cost its page's score."""
    sizes = np.array([block.line_size + 10 for block in example.page.lines])
    found = sizes @ example.shares
    # An answer that is mostly not on the page, as when a script draws it, teaches nothing.
    if found < 0.4 * len(example.wanted) or not found:
        return np.zeros(len(sizes))
    return SOURCE_WEIGHTS[example.source] * np.minimum(sizes / max(found, 1500), 0.1)


def _sampled(importance):
    weights = importance / LIGHTEST
    is_drawn = np.random.default_rng(0).random(len(weights)) < weights
    return np.maximum(weights, 1) * is_drawn
