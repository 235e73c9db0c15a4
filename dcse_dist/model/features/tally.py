"""How often keys occur, and whether enough groups have them for a model to hold them."""

from typing import NamedTuple

import numpy as np

FEWEST_GROUPS = 3  # what fewer groups have does not leave a run
_MOST_KEYS = 2**20  # beyond this many the rarest are forgotten, so that memory is bounded


class Tally(NamedTuple):
    """In the order of the keys, a row for each of a key's first `FEWEST_GROUPS` groups. The last counts all others."""

    keys: np.ndarray
    groups: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, groups: np.ndarray) -> "Tally":
        """From a key and a group for each occurrence."""
        return cls(keys, groups, np.ones(len(keys), np.int64))._merged()

    def __add__(self, other: "Tally") -> "Tally":  # type: ignore[override]
        both = Tally(*map(np.concatenate, zip(self, other, strict=True)))._merged()
        keys, rows, counts = both._totals()
        return both._take(np.repeat(_largest(counts, _MOST_KEYS), rows)) if len(keys) > _MOST_KEYS else both

    def common(self, least_count: int = 1, most: int = _MOST_KEYS) -> tuple[np.ndarray, np.ndarray]:
        """The `most` frequent of the keys that enough groups have, in order, and their counts."""
        keys, rows, counts = self._totals()
        chosen = np.flatnonzero((rows == FEWEST_GROUPS) & (counts >= least_count))
        chosen = chosen[_largest(counts[chosen], most)]
        return keys[chosen], counts[chosen]

    def _totals(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each key, its number of rows, and its count."""
        firsts = np.flatnonzero(_changes(self.keys))
        return self.keys[firsts], np.diff(firsts, append=len(self.keys)), np.add.reduceat(self.counts, firsts)

    def _take(self, rows: np.ndarray) -> "Tally":
        return Tally(*(column[rows] for column in self))

    def _merged(self) -> "Tally":
        keys, groups, counts = self._take(np.lexsort((self.groups, self.keys)))
        firsts = np.flatnonzero(_changes(keys) | _changes(groups))
        firsts = firsts[_changes(keys[firsts], FEWEST_GROUPS)]
        return Tally(keys[firsts], groups[firsts], np.add.reduceat(counts, firsts))


def _changes(values: np.ndarray, most: int = 1) -> np.ndarray:
    """Flags the first `most` of each run of equal values."""
    flags = np.ones(len(values), bool)
    flags[most:] = values[most:] != values[:-most]
    return flags


def _largest(counts: np.ndarray, most: int) -> np.ndarray:
    flags = np.zeros(len(counts), bool)
    flags[np.argsort(-counts, kind="stable")[:most]] = True
    return flags
