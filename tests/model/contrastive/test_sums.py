"""The sum over subtrees, its gradient and its largest term, against enumeration."""

import numpy as np
import pytest
from dcse_dist.model.objectives.contrastive.sums import MOST_LISTED, Shape, likeliest, log_sum, new_scratch

from tests.model.contrastive.slow import enumerate_pair, random_parents, subtrees


def compute(terms, x, y, hollow=(False, False)):
    """The log sum, its gradient, and the likeliest subtrees as rows of 0 and 1."""
    parents, padded, both = np.array(x + y, np.int8), np.zeros((64, 64)), np.zeros((64, 64))
    padded[: len(x), : len(y)] = terms
    shapes = Shape(0, len(x), hollow[0]), Shape(len(x), len(y), hollow[1])
    total = log_sum(padded, parents, *shapes, both, *new_scratch.py_func())
    masks = likeliest(padded, parents, *shapes, *new_scratch.py_func())
    s, t = (
        np.array([int(mask) >> node & 1 for node in range(len(tree))]) for mask, tree in zip(masks, (x, y), strict=True)
    )
    return total, both[: len(x), : len(y)], s, t


def test_the_sum_is_exact_when_one_tree_is_small():
    rng = np.random.default_rng(0)
    for _ in range(150):
        x, y = (random_parents(rng, size) for size in rng.permutation([rng.integers(1, 8), rng.integers(1, 10)]))
        hollow = tuple(bool(len(tree) > 1 and rng.random() < 0.4) for tree in (x, y))
        terms = rng.choice([0.3, 3.0]) * rng.standard_normal((len(x), len(y)))
        xs, ys = subtrees(x, hollow[0]), subtrees(y, hollow[1])
        total, both, s, t = compute(terms, x, y, hollow)
        wanted, chances, largest = enumerate_pair(terms, xs, ys)
        assert total == pytest.approx(wanted)
        assert both == pytest.approx(chances, abs=1e-9)
        assert s @ terms @ t == pytest.approx(largest)
        assert s.tolist() in xs.tolist()
        assert t.tolist() in ys.tolist()


@pytest.mark.parametrize("hollow", [False, True])
def test_two_large_trees_get_a_close_lower_bound(hollow):
    rng, star, found = np.random.default_rng(1), [-1, *[0] * 8], 0
    every = subtrees(star, hollow)
    assert len(every) > MOST_LISTED
    for _ in range(20):
        terms = 0.15 * rng.standard_normal((9, 9))
        total, both, s, t = compute(terms, star, star, (hollow, hollow))
        wanted, chances, largest = enumerate_pair(terms, every, every)
        assert wanted - 0.1 < total <= wanted
        assert both == pytest.approx(chances, abs=0.05)
        found += s @ terms @ t == pytest.approx(largest)
    assert found >= 18


def test_huge_terms_do_not_overflow():
    chain = list(range(-1, 63))
    for sign, kept in ((1, 64), (-1, 2)):
        total, both, s, t = compute(np.full((64, 64), sign * 50.0), chain, chain, (True, True))
        assert total == pytest.approx(sign * 50.0 * kept**2)
        assert both.sum() == pytest.approx(kept**2)
        assert s.sum() == t.sum() == kept
