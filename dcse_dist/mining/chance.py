"""What the groups would have if the two sides of a pair were independent, and how many discoveries are then false.

A *rate* is the chance that one pair contains two given events. A group *votes* for them if clearly more of its pairs
do than that rate gives a group of its size. For a rare pair of events, one case is a vote. No group has two votes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import bdtrc, betainc, betaincinv

STEPS = 8  # *levels* of the rate in a halving. A rate counts as the level above it, which errs towards chance.
LEVELS = 64 * STEPS
_RATES = 2.0 ** (-np.arange(LEVELS) / STEPS)
_BINS_A_DOUBLING = 4  # of the groups' sizes
_CLEARLY = 1.25  # times the expected number of cases
_FEW_VOTES = 100
_DOUBT = 0.05  # on each side of the lift's interval
P_VALUES = np.concatenate([np.logspace(-300, -20, 15), np.logspace(-19, np.log10(0.05), 90)])


def level_of(rates: np.ndarray) -> np.ndarray:
    return np.asarray(np.clip(-STEPS * np.log2(np.maximum(rates, _RATES[-1])), 0, LEVELS - 1), np.int16)


@dataclass(frozen=True)
class Chance:
    bins: np.ndarray  # each group's, by its size
    sizes: np.ndarray  # each bin's mean number of pairs
    counts: np.ndarray  # and its number of groups

    @classmethod
    def of(cls, group_sizes: np.ndarray) -> "Chance":
        """`group_sizes` has each group's number of pairs."""
        steps = np.rint(_BINS_A_DOUBLING * np.log2(group_sizes + 0.01))
        _, bins, counts = np.unique(steps, return_inverse=True, return_counts=True)
        return cls(bins, np.bincount(bins, group_sizes) / counts, counts)

    @property
    def groups(self) -> int:
        """Those that have pairs."""
        return max(int(self.counts[self.sizes > 0].sum()), 1)

    @cached_property
    def _usual(self) -> np.ndarray:
        """(levels, bins): the most cases that are no vote."""
        return np.asarray(np.floor(_CLEARLY * _RATES[:, None] * self.sizes), np.int64)

    def is_vote(self, cases: np.ndarray, levels: np.ndarray, groups: np.ndarray) -> np.ndarray:
        return np.asarray(cases > self._usual[levels, self.bins[groups]])

    def _share(self, usual: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """For each rate, the share of the groups that have more cases than `usual`."""
        beyond = betainc(usual + 1, np.maximum(self.sizes - usual, 1e-12), np.minimum(rates, 1 - 1e-9)[:, None])
        return np.asarray((beyond * (self.sizes > usual)) @ self.counts / self.groups)

    @cached_property
    def shares(self) -> np.ndarray:
        """At each level, the share of the groups that vote by chance."""
        return self._share(self._usual, _RATES)

    def share_at(self, levels: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """The share of the groups that vote if the true rates are others than chance has."""
        return self._share(self._usual[levels], rates)

    def expected(self, rates: np.ndarray) -> np.ndarray:
        """How many groups have a case at all."""
        return np.interp(rates, _RATES[::-1], self.groups * self._share(np.zeros_like(self.counts), _RATES[::-1]))

    def p_value(self, votes: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """As if all groups were of one size, which can only overstate a small p (Hoeffding 1956)."""
        return binomial_tail(votes, self.groups, self.shares[levels])

    def lifts(self, votes: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """(3, n): the rate that the votes imply over the rate by chance; its lower bound; and its upper bound.

        The first two are shrunk towards 1 by a prior of one vote. The last is Clopper and Pearson's.
        """
        cases, places = np.unique(votes.astype(np.int64) * LEVELS + levels, return_inverse=True)
        votes, levels = np.divmod(cases, LEVELS)
        rest = np.maximum(self.groups - votes, 0.5)
        doubt = rest + 1 / np.maximum(self.shares[levels], 1e-30) - 1
        shrunk = [(votes + 1) / (votes + 1 + doubt), betaincinv(votes + 1, doubt, _DOUBT)]
        shares = np.log([*shrunk, betaincinv(votes + 1, rest, 1 - _DOUBT)])
        rates, grid = np.empty_like(shares), _RATES[::-2]
        usuals, owners = np.unique(self._usual, axis=0, return_inverse=True)
        for number in np.unique(owners[levels]):
            own = owners[levels] == number
            curve = np.log(np.maximum(self._share(usuals[number], grid), 1e-300)) + 1e-9 * np.arange(len(grid))
            rates[:, own] = np.exp(np.interp(shares[:, own], curve, np.log(grid)))
        lift, low, high = rates / _RATES[levels]
        return np.stack([lift, low, np.maximum(high, lift)])[:, places]

    @cached_property
    def _needed(self) -> np.ndarray:
        """(levels, P_VALUES): the fewest votes that reach each p-value."""
        levels = np.arange(LEVELS)[:, None]
        return _least(lambda votes: self.p_value(votes, levels) <= P_VALUES, self.groups + 1, (LEVELS, len(P_VALUES)))

    def flukes(self, fewest: int) -> np.ndarray:
        """(levels, P_VALUES): the chance of reaching each p-value with `fewest` votes or more.

        A rare pair of events seldom gets any votes, so this is far below the p-value.
        """
        return self.p_value(np.maximum(self._needed, fewest), np.arange(LEVELS)[:, None])


def q_values(p_values: np.ndarray, flukes: np.ndarray) -> np.ndarray:
    """The least share of false ones in a list that goes down to each (Benjamini and Hochberg 1995).

    `flukes` is the number that chance takes to each of `P_VALUES`.
    """
    logs = np.log(np.maximum(np.maximum.accumulate(flukes), 1e-300))
    expected = np.exp(np.interp(np.log(np.maximum(p_values, P_VALUES[0])), np.log(P_VALUES), logs))
    return np.where(p_values <= P_VALUES[-1], false_shares(expected), 1)


def q_among(tested: np.ndarray, p_values: np.ndarray) -> np.ndarray:
    """The q-values of those that are `tested`, if chance makes their p-values uniform; 1 for the others."""
    q = np.ones(len(p_values))
    q[tested] = false_shares(p_values[tested] * tested.sum())
    return q


def false_shares(expected: np.ndarray) -> np.ndarray:
    """For each finding, from the number of flukes to expect that are as surprising."""
    order, shares = np.argsort(expected, kind="stable"), np.empty(len(expected))
    shares[order] = np.minimum.accumulate((expected[order] / np.arange(1, len(order) + 1))[::-1])[::-1]
    return np.minimum(shares, 1)


def binomial_tail(successes: np.ndarray, trials: np.ndarray | int, chance: np.ndarray | float) -> np.ndarray:
    """The chance of that many or more."""
    return np.asarray(bdtrc(np.minimum(successes - 1, trials), trials, np.minimum(chance, 1)))


def sign_test(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The two-sided p-value of so uneven a vote between two orders that are equally likely."""
    return np.asarray(np.minimum(2 * binomial_tail(np.maximum(first, second), first + second, 0.5), 1))


def order_q_values(tested: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """As `q_among`, of the `sign_test`. A few votes can reach only some p-values, and so make fewer flukes.

    Only what has no order makes flukes. Its share is told by the large p-values (Storey, Taylor and Siegmund 2004).
    """
    p, q, sizes = sign_test(first, second)[tested], np.ones(len(tested)), (first + second)[tested]
    expected = p * np.sum(sizes > _FEW_VOTES)
    for size, count in zip(*np.unique(sizes[sizes <= _FEW_VOTES], return_counts=True), strict=True):
        reached = np.append(0, sign_test(fewer := np.arange(size // 2 + 1), size - fewer))
        expected += count * reached[np.searchsorted(reached, p, side="right") - 1]
    q[tested] = false_shares(expected * min(2 * (np.sum(p > 0.5) + 1) / max(len(p), 1), 1))
    return q


def _least(holds: Callable[[np.ndarray], np.ndarray], most: int, shape: tuple[int, ...]) -> np.ndarray:
    """By bisection, the least whole numbers for which something holds that holds of all greater ones."""
    low, high = np.zeros(shape, np.int64), np.full(shape, most)
    while (low < high).any():
        middle = (low + high) // 2
        enough = holds(middle)
        low, high = np.where(enough, low, np.minimum(middle + 1, high)), np.where(enough, middle, high)
    return high
