import random
from math import exp

import pytest

from django_browser_ops.reading.article.classifier import trained_classifier
from django_browser_ops.reading.article.forest import MAX_SCORE, SCALE, Forest


def random_tree(chance, depth):
    if not depth or chance.random() < 0.2:
        return chance.randrange(500)
    split = (chance.randrange(5), chance.choice([0, 1, 127, 128, 254]))
    return split, random_tree(chance, depth - 1), random_tree(chance, depth - 1)


def leaf(tree, row):
    if isinstance(tree, int):
        return tree
    (column, limit), low, high = tree
    return leaf(high if row[column] > limit else low, row)


def leaves_of(tree):
    return [tree] if isinstance(tree, int) else leaves_of(tree[1]) + leaves_of(tree[2])


@pytest.mark.parametrize("count", [0, 1, 2500])
def test_all_rows_at_once_get_what_each_would_get_alone(count):
    chance = random.Random(count)
    trees = [random_tree(chance, 3) for _ in range(6)]
    rows = [bytes(chance.choices([0, 1, 2, 127, 128, 255], k=5)) for _ in range(count)]
    scores = [sum(leaf(tree, row) for tree in trees) - 1500 for row in rows]
    expected = [1 / (1 + exp(-score / SCALE)) for score in scores]
    forest = Forest(bias=-1500, trees=trees)
    assert forest.chances(rows) == list(map(forest.chance, rows)) == pytest.approx(expected)


def test_no_score_of_the_trained_forests_can_overflow_its_lane():
    classifier = trained_classifier()
    for forest in (classifier.first_pass, classifier.second_pass, *classifier.kinds.values()):
        leaves = list(map(leaves_of, forest.trees))
        assert min(map(min, leaves)) >= 0
        assert sum(map(max, leaves)) <= MAX_SCORE
