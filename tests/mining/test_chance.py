import numpy as np
import pytest
from dcse_dist.mining.rules.chance import Chance, q_values

SIZES = np.array([1, 1, 5, 40, 40, 300, 2000, 9000] * 5)


@pytest.mark.parametrize("rate", [1e-7, 1e-4, 0.01])
def test_expected_support_and_its_inverse(rate):
    chance, exact = Chance.of(SIZES), np.sum(1 - (1 - rate) ** SIZES)
    assert chance.expected(np.array([rate]))[0] == pytest.approx(exact, rel=1e-3)
    assert chance.rate_behind(np.array([exact]))[0] == pytest.approx(rate, rel=1e-2)


@pytest.mark.parametrize("rate", [1e-6, 1e-4, 0.01])
def test_small_p_values_are_never_understated(rate):
    exact = np.ones(1)
    for size in SIZES:
        exact = np.convolve(exact, [(1 - rate) ** size, 1 - (1 - rate) ** size])
    tails = np.cumsum(exact[::-1])[::-1]
    support = np.flatnonzero(tails < 0.05)
    assert (Chance.of(SIZES).p_value(support, np.full(len(support), rate)) >= 0.99 * tails[support]).all()


def test_false_rules_are_a_few_more_than_independent_pairs_give():
    rng, levels = np.random.default_rng(0), np.array([1e-3, 1e-2])
    x, y = np.minimum(rng.zipf(1.2, (2, 200_000)), 2000)
    chance, (x_pairs, y_pairs) = Chance.of(np.full(2000, 100)), map(np.bincount, (x, y))
    cells, support = np.unique(np.unique((x * 4096 + y) * 4096 + np.arange(len(x)) // 100) // 4096, return_counts=True)
    p = chance.p_value(support, chance.rate(x_pairs[cells // 4096], y_pairs[cells % 4096]))[support >= 3]
    found, expected = np.array([(p <= one).sum() for one in levels]), chance.false_rules(x_pairs, y_pairs, 3, levels)
    # On the safe side: a fluke of rare subtrees raises the margins that it is judged by.
    assert (found <= expected).all()
    assert (expected < 2 * found).all()


def test_q_values_are_benjamini_and_hochbergs_if_p_is_uniform():
    p, levels = np.random.default_rng(0).random(50) ** 4, np.logspace(-12, 0, 13)
    expected = [min(min(1, 50 * other / (p <= other).sum()) for other in p if other >= one) for one in p]
    assert q_values(p, levels, 50 * levels) == pytest.approx(expected)
