from itertools import product
from math import log

import numpy as np
import pytest
from scipy import sparse

from dcse_dist.evaluation import baselines
from tests.model.reference import phsic

EVENTS = 9  # the last is never seen in training
RNG = np.random.default_rng(0)
TRAINING = RNG.integers(EVENTS - 1, size=(60, 2))
PAIRS = list(map(tuple, TRAINING.tolist()))
COUNTS = sparse.csr_array((np.ones(len(PAIRS), np.int64), tuple(TRAINING.T)), shape=(EVENTS, EVENTS))
TEST = list(product(range(EVENTS), repeat=2))
X, Y = np.array(TEST).T


def occurrences(side, event):
    return sum(pair[side] == event for pair in PAIRS)


def test_pmi_is_equation_14():
    def pmi(x, y):
        return log(len(PAIRS) * PAIRS.count((x, y)) / (occurrences(0, x) * occurrences(1, y)))

    expected = [pmi(*pair) if pair in PAIRS else baselines.UNSEEN for pair in TEST]
    assert baselines.pmi(COUNTS, X, Y) == pytest.approx(expected)


def test_conditional_is_equation_15():
    expected = [
        log(PAIRS.count(pair) / occurrences(0, pair[0])) if pair in PAIRS else baselines.UNSEEN for pair in TEST
    ]
    assert baselines.conditional(COUNTS, X, Y) == pytest.approx(expected)


def test_pmi_does_not_overflow_on_large_counts():
    assert baselines.pmi(COUNTS * 10**12, X, Y) == pytest.approx(baselines.pmi(COUNTS, X, Y))


def test_fixed_phsic_is_equation_5_under_the_kernel_of_equation_16():
    vectors, slots = np.random.default_rng(1).standard_normal((EVENTS, 4)), np.arange(EVENTS) % 2
    vectors[2] = 0  # a verb without a vector

    def kernel(i, j):
        lengths = np.linalg.norm(vectors[i]) * np.linalg.norm(vectors[j])
        return -1 if slots[i] != slots[j] else vectors[i] @ vectors[j] / (lengths or 1)

    def gram(left, right):
        return np.array([[kernel(i, j) for j in right] for i in left])

    xs, ys = TRAINING.T
    expected = phsic(gram(X, xs), gram(xs, xs), gram(Y, ys), gram(ys, ys))
    assert baselines.fixed_phsic(COUNTS, vectors, slots, X, Y) == pytest.approx(expected)
    assert baselines.fixed_phsic(COUNTS, vectors, slots, np.tile(X, 120), np.tile(Y, 120)) == pytest.approx(
        np.tile(expected, 120)
    )
