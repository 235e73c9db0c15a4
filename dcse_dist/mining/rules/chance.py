"""How many groups would contain two subtrees if the two sides of a pair were independent.

A *rate* is the chance that one pair contains both. A group counts once, however many of its pairs do, so
support grows ever more slowly with the rate: most books have "X look -> X see", by chance alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

_LOG_RATES = np.linspace(-46, 0, 921)
_BINS_PER_DOUBLING = 4


@dataclass(frozen=True)
class Chance:
    pairs: int
    groups: int
    log_supports: np.ndarray  # expected at each of _LOG_RATES

    @classmethod
    def of(cls, group_sizes: np.ndarray) -> "Chance":
        """`group_sizes` has each group's number of pairs."""
        sizes, counts = np.unique(group_sizes, return_counts=True)
        misses = np.log1p(-np.minimum(np.exp(_LOG_RATES), 1 - 1e-12))
        supports = [-np.expm1(miss * sizes) @ counts for miss in misses]
        return cls(int(group_sizes.sum()), len(group_sizes), np.log(supports))

    @classmethod
    def read(cls, arrays: Mapping[str, np.ndarray]) -> "Chance":
        pairs, groups = arrays["totals"].tolist()
        return cls(pairs, groups, arrays["log_supports"])

    def arrays(self) -> dict[str, np.ndarray]:
        return {"totals": np.array([self.pairs, self.groups]), "log_supports": self.log_supports}

    def rate(self, x_pairs: np.ndarray, y_pairs: np.ndarray) -> np.ndarray:
        """Under independence, from the numbers of pairs that contain each subtree."""
        return np.asarray(np.maximum(x_pairs, 1) / self.pairs * np.maximum(y_pairs, 1) / self.pairs)

    def expected(self, rates: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(np.interp(np.log(rates), _LOG_RATES, self.log_supports)))

    def rate_behind(self, support: np.ndarray) -> np.ndarray:
        """The inverse of `expected`. Support in all groups would take an endless rate, so half a group is left."""
        bounded = np.clip(support, 1e-9, self.groups - 0.5)
        return np.asarray(np.exp(np.interp(np.log(bounded), self.log_supports, _LOG_RATES)))

    def p_value(self, support: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """As if all groups were of one size, which can only overstate a small p (Hoeffding 1956)."""
        return binomial_tail(support, self.groups, self.expected(rates) / self.groups)

    def false_rules(self, x_pairs: np.ndarray, y_pairs: np.ndarray, least: int, levels: np.ndarray) -> np.ndarray:
        """Of all ways to pair these subtrees, how many chance takes to each p-value, with `least` support or more.

        Most ways are too rare ever to reach a level, so this is far below the level times their number.
        """
        x, y = (np.bincount(_bins(counts[counts >= least]), minlength=1) for counts in (x_pairs, y_pairs))
        ways = np.convolve(x, y)
        rates = np.minimum(2 ** (np.arange(len(ways)) / _BINS_PER_DOUBLING) / float(self.pairs) ** 2, 1)[:, None]
        low, high = (np.full((len(ways), len(levels)), bound) for bound in (least, max(least, self.groups + 1)))
        while (low < high).any():  # the smallest support that reaches the level
            middle = (low + high) // 2
            reaches = self.p_value(middle, rates) <= levels
            low, high = np.where(reaches, low, np.minimum(middle + 1, high)), np.where(reaches, middle, high)
        return np.asarray(ways @ self.p_value(high, rates))


def q_values(p_values: np.ndarray, levels: np.ndarray, false_rules: np.ndarray) -> np.ndarray:
    """The least share of false rules in a list that goes down to each one (Benjamini and Hochberg 1995)."""
    from scipy.stats import false_discovery_control  # slow to import, and no query needs it

    logs = np.interp(np.log(np.maximum(p_values, levels[0])), np.log(levels), np.log(np.maximum(false_rules, 1e-300)))
    # The procedure takes p times the number of tests for the false ones, so it is given the expected number that way.
    return np.asarray(false_discovery_control(np.minimum(np.exp(logs) / len(logs), 1))) if len(logs) else logs


def binomial_tail(successes: np.ndarray, trials: np.ndarray | int, chance: np.ndarray | float) -> np.ndarray:
    """The chance of that many or more."""
    return np.asarray(bdtrc(np.minimum(successes - 1, trials), trials, np.minimum(chance, 1)))


def _bins(counts: np.ndarray) -> np.ndarray:
    return np.asarray(np.rint(np.log2(counts) * _BINS_PER_DOUBLING), np.int64)
