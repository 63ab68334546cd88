"""Fit boosted trees with LightGBM, and write them in the form that ``Forest`` reads."""

import lightgbm
import numpy as np

from django_browser_ops.reading.article.forest import MAX_SCORE, SCALE

FOLDS = 4

_SETTINGS = {
    "objective": "cross_entropy",
    "num_threads": 1,
    "seed": 0,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
    "max_bin": 63,
    "feature_fraction": 0.3,
}


def matrix(rows):
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)


def fit(table, labels, weights, folds, settings):
    """Return a forest's weights, and each row's chance by a forest that never saw its fold.

    Rows whose weight is zero are judged, but not learned from.
    """

    def train(chosen):
        chosen = chosen & (weights > 0)
        data = lightgbm.Dataset(table[chosen], labels[chosen], weight=weights[chosen])
        return lightgbm.train(_SETTINGS | settings, data)

    chances = np.zeros(len(table))
    for fold in range(FOLDS):
        chances[folds == fold] = train(folds != fold).predict(table[folds == fold], num_threads=1)
    return _weights(train(folds >= 0)), chances


def _weights(booster):
    trees, bias, highest = [], 0, 0
    for tree in booster.dump_model()["tree_info"]:
        leaves = list(_leaves(tree["tree_structure"]))
        trees.append(_tree(tree["tree_structure"], min(leaves)))
        bias += min(leaves)
        highest += max(leaves) - min(leaves)
    if highest > MAX_SCORE:
        raise ValueError(f"The leaves add up to {highest}, but a lane holds only {MAX_SCORE}.")
    return {"bias": bias, "trees": trees}


def _leaves(node):
    if "leaf_value" in node:
        yield round(SCALE * node["leaf_value"])
    else:
        yield from _leaves(node["left_child"])
        yield from _leaves(node["right_child"])


def _tree(node, lowest):
    if "leaf_value" in node:
        return round(SCALE * node["leaf_value"]) - lowest
    branches = (_tree(node[side], lowest) for side in ("left_child", "right_child"))
    return [node["split_feature"], int(node["threshold"]), *branches]
