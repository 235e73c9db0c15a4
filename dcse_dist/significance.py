"""The share of false discoveries that any list of claims may have, and the test that holds a list to it."""

import numpy as np
import scipy  # which loads its submodules when they are first used; a query seldom needs them

MOST_Q = 0.05


def benjamini_hochberg(p: np.ndarray, tests: int) -> np.ndarray:
    """The q-values of the best of so many `tests`. Those that are not listed count as having a p of 1."""
    return np.atleast_1d(scipy.stats.false_discovery_control(np.fmin(p * tests / max(len(p), 1), 1)))
