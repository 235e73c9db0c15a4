"""The words and subtrees that have a learnt row. A row's key tells that its one or two words occurred."""

from typing import NamedTuple

import numpy as np

from dcse_dist.model.objectives.contrastive.trees import NO_KEY


class Rows(NamedTuple):
    keys: np.ndarray  # in order
    rarity: np.ndarray  # for each row, and last for a word without one: about 1 for a middling word

    @classmethod
    def of(cls, keys: np.ndarray, counts: np.ndarray, least_count: int, pairs: int) -> "Rows":
        return cls(keys, ((np.log1p(2 * pairs / np.append(counts, least_count / 2)) / 8) ** 2).astype(np.float32))

    def joined(self, other: "Rows") -> "Rows":
        """Where both have a row, the rarity is the other's."""
        keys, firsts = np.unique(np.concatenate([other.keys, self.keys]), return_index=True)
        return Rows(keys, np.append(np.concatenate([other.rarity[:-1], self.rarity[:-1]])[firsts], other.rarity[-1]))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's row, or the number of rows if it has none."""
        places = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, NO_KEY)[places] == keys, places, len(self.keys))
