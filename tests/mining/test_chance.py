import numpy as np
import pytest
from scipy.stats import binom, binomtest, false_discovery_control

from dcse_dist.mining.chance import P_VALUES, STEPS, Chance, level_of, order_q_values, q_values, sign_test

SIZES = np.array([0, 1, 1, 5, 40, 40, 300, 2000, 9000] * 20)
CHANCE = Chance.of(SIZES)


def vote_chances(level, rate):
    """Each group's, by trying every number of cases."""
    cases = np.arange(SIZES.max() + 1)
    votes = [CHANCE.is_vote(cases, np.full(len(cases), level), np.full(len(cases), group)) for group in range(9)]
    return np.tile([binom.pmf(cases, SIZES[group], rate) @ votes[group] for group in range(9)], 20)


def test_a_rate_is_rounded_up_by_less_than_a_tenth():
    rates = np.logspace(-15, 0, 200)
    ratios = 2.0 ** (-level_of(rates) / STEPS) / rates
    assert ratios.min() > 0.999 and ratios.max() < 1.1


@pytest.mark.parametrize("halvings", [20, 13, 6])
def test_expectations_are_exact_and_small_p_values_are_never_understated(halvings):
    level, rate = halvings * STEPS, 2.0**-halvings
    chances, exact = vote_chances(level, rate), np.ones(1)
    assert CHANCE.shares[level] * CHANCE.groups == pytest.approx(chances.sum())
    assert CHANCE.expected(np.array([rate]))[0] == pytest.approx(np.sum(1 - (1 - rate) ** SIZES))
    for chance in chances:
        exact = np.convolve(exact, [1 - chance, chance])
    tails = np.cumsum(exact[::-1])[::-1]
    votes = np.flatnonzero((tails < 0.05) & (tails > 1e-200))
    assert (CHANCE.p_value(votes, np.full(len(votes), level)) >= 0.99 * tails[votes]).all()


@pytest.mark.parametrize("halvings", [18, 13, 8])
@pytest.mark.parametrize("lift", [1, 2, 10])
def test_the_interval_covers_the_true_lift(halvings, lift):
    level = halvings * STEPS
    chances = vote_chances(level, lift * 2.0**-halvings)
    votes = (np.random.default_rng(0).random((1000, len(SIZES))) < chances).sum(axis=1)
    middle, low, high = CHANCE.lifts(votes, np.full(len(votes), level))
    assert np.mean((low <= lift) & (lift <= high)) >= 0.89
    assert ((low < middle) & (middle <= high)).all()
    assert halvings == 18 or np.median(middle) == pytest.approx(lift, rel=0.3)


@pytest.mark.parametrize("halvings", [16, 10])
def test_flukes_are_a_few_more_than_chance_gives(halvings):
    level = halvings * STEPS
    votes = (np.random.default_rng(0).random((20_000, len(SIZES))) < vote_chances(level, 2.0**-halvings)).sum(axis=1)
    found = np.mean((votes >= 3) & (CHANCE.p_value(votes, np.full(len(votes), level)) <= P_VALUES[-1]))
    assert 0.95 * found <= CHANCE.flukes(3)[level, -1] <= min(3 * found, P_VALUES[-1])


def test_q_values_are_benjamini_and_hochbergs_if_p_is_uniform():
    p = np.random.default_rng(0).random(50) ** 4 / 20
    assert q_values(p, 50 * P_VALUES) == pytest.approx(false_discovery_control(p))


def test_the_sign_test_is_the_binomial_one():
    votes = np.array([[6, 0], [2, 9], [5, 5], [40, 21]])
    assert sign_test(*votes.T) == pytest.approx([binomtest(a, a + b).pvalue for a, b in votes.tolist()])


def test_an_orders_q_is_the_number_of_flukes_to_expect_over_the_number_found():
    first, second = np.array([[6, 0], [9, 1], [12, 0], [4, 3], [70, 50], [8, 2]]).T
    p, sizes = sign_test(first, second), first + second

    def flukes(level):
        own = [binom.pmf(k := np.arange(n + 1), n, 0.5) @ (sign_test(k, n - k) <= level) for n in sizes if n <= 100]
        return (sum(own) + level) * (1 + 1) / 3  # one of the six p-values is above a half

    expected = [min(min(1, flukes(other) / (p <= other).sum()) for other in p if other >= one) for one in p]
    assert order_q_values(np.ones(len(p), bool), first, second) == pytest.approx(expected)
