"""Which words and subtrees get a learnt row.

A row's key tells that its one or two words occurred. So, like an exported rule, it needs two groups of documents.
"""

from typing import NamedTuple

import numpy as np

from dcse_dist.model.objectives.contrastive.trees import NO_KEY, Trees

_MOST_TALLIED = 2**20  # beyond this many keys the rarest are forgotten, so that memory is bounded


class Tally(NamedTuple):
    keys: np.ndarray
    counts: np.ndarray
    least_group: np.ndarray  # these two differ if the key occurs in two groups, wherever their pairs lie
    greatest_group: np.ndarray

    @classmethod
    def of(cls, trees: Trees, groups: np.ndarray) -> "Tally":
        """`groups` has an id for each pair."""
        keys, owners = trees.keys().ravel(), np.repeat(groups[trees.owners % max(trees.pairs, 1)], 2)
        keys, owners = keys[keys != NO_KEY], owners[keys != NO_KEY]
        return cls(keys, np.ones(len(keys), np.int64), owners, owners)._merged()

    def added(self, other: "Tally") -> "Tally":
        return Tally(*map(np.concatenate, zip(self, other, strict=True)))._merged().commonest(_MOST_TALLIED)

    def frequent(self, least_count: int, most_rows: int) -> "Tally":
        return self._take((self.counts >= least_count) & (self.least_group != self.greatest_group)).commonest(most_rows)

    def commonest(self, most: int) -> "Tally":
        return self._take(np.sort(np.argsort(-self.counts, kind="stable")[:most])) if len(self.keys) > most else self

    def _take(self, chosen: np.ndarray) -> "Tally":
        return Tally(*(column[chosen] for column in self))

    def _merged(self) -> "Tally":
        """With each key once, in order."""
        keys, counts, least, greatest = self._take(np.argsort(self.keys, kind="stable"))
        firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)])
        return Tally(
            keys[firsts],
            np.add.reduceat(counts, firsts),
            np.minimum.reduceat(least, firsts),
            np.maximum.reduceat(greatest, firsts),
        )


class Rows(NamedTuple):
    keys: np.ndarray  # in order
    rarity: np.ndarray  # for each row, and last for a word without one: about 1 for a middling word

    @classmethod
    def of(cls, frequent: Tally, least_count: int, pairs: int) -> "Rows":
        counts = np.append(frequent.counts, least_count / 2)
        return cls(frequent.keys, ((np.log1p(2 * pairs / counts) / 8) ** 2).astype(np.float32))

    def joined(self, other: "Rows") -> "Rows":
        """Where both have a row, the rarity is the other's."""
        keys, firsts = np.unique(np.concatenate([other.keys, self.keys]), return_index=True)
        return Rows(keys, np.append(np.concatenate([other.rarity[:-1], self.rarity[:-1]])[firsts], other.rarity[-1]))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's row, or the number of rows if it has none."""
        places = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, NO_KEY)[places] == keys, places, len(self.keys))
