"""What DCSE proposes: the subtrees that it kept, their parts, and the pairs of them that it extracted."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.mining.rules.containment import Trees, changes, find, spread
from dcse_dist.runtime.store.ids import mix

MOST_SUBTREES = 4_000_000  # every worker holds their keys; beyond that, those kept least often are left out
_BITS_PER_RULE, _MOST_BITS = 64, 2**30
_ONE = np.uint64(1)


class Catalogue(NamedTuple):
    """Subtrees in the order of their keys. With each it has all its parts."""

    keys: np.ndarray
    sizes: np.ndarray
    kept: np.ndarray  # the sides of extractions that hold it, whole or as a part
    larger: np.ndarray  # sorted keys; the subtree `smaller` is that one with one word less
    smaller: np.ndarray

    @classmethod
    def of(cls, subtrees: pa.Table, separator: str) -> "Catalogue":
        trees = Trees.of(subtrees, separator)
        parts = trees.contained()
        keys, firsts, places = np.unique(parts.keys, return_index=True, return_inverse=True)
        kept = np.bincount(places, subtrees["n_extractions"].to_numpy()[parts.trees]).astype(np.int64)
        rows, smaller = trees.one_word_less(parts.take(firsts))
        return cls(keys, parts.sizes[firsts], kept, keys[rows][smaller != 0], smaller[smaller != 0])

    def merged(self, other: "Catalogue") -> "Catalogue":
        keys, sizes, kept, larger, smaller = map(np.concatenate, zip(self, other, strict=True))
        order = np.argsort(keys, kind="stable")
        firsts = np.flatnonzero(changes(keys[order]))
        keys, sizes, kept = keys[order][firsts], sizes[order][firsts], np.add.reduceat(kept[order], firsts)
        if len(keys) > MOST_SUBTREES:
            rows = np.sort(np.lexsort((sizes, -kept))[:MOST_SUBTREES])
            keys, sizes, kept = keys[rows], sizes[rows], kept[rows]
        is_new = np.concatenate([np.ones(len(self.larger), bool), find(self.keys, other.larger) < 0])
        links = np.flatnonzero(is_new)[np.argsort(larger[is_new], kind="stable")]
        links = links[find(keys, larger[links]) >= 0]
        return Catalogue(keys, sizes, kept, larger[links], smaller[links])

    @property
    def is_bare(self) -> np.ndarray:
        """Flags the subtrees that have no word to lose: a verb, or one member of a set."""
        return ~np.isin(self.keys, self.larger)

    def one_word_less(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each word that one of the subtrees can lose: that subtree's place in `keys`, and what remains."""
        distinct, places = np.unique(keys, return_inverse=True)  # in order, for the cache's sake
        rows, links = spread(*(np.searchsorted(self.larger, distinct, side)[places] for side in ("left", "right")))
        return rows, self.smaller[links]


def rule_keys(x_keys: np.ndarray, y_keys: np.ndarray) -> np.ndarray:
    """A hash of two subtrees in their order. Its last bit is the direction."""
    # The 0 scrambles the first key: keys are sums, so without it two events could swap words and keep their hash.
    return np.asarray(mix(np.minimum(x_keys, y_keys), 0, np.maximum(x_keys, y_keys)) & ~_ONE | (x_keys > y_keys))


def keys_of_rules(rules: pa.Table) -> np.ndarray:
    return rule_keys(rules["x_key"].to_numpy(), rules["y_key"].to_numpy())


def either_way(keys: np.ndarray) -> np.ndarray:
    """A hash that a rule shares with its reverse."""
    return np.asarray(keys >> _ONE)


class Sieve(NamedTuple):
    """Lets through the keys of the rules, of those with one word less, and their reverses; and a few by accident."""

    bits: np.ndarray  # uint8

    @classmethod
    def of(cls, rules: Iterable[pa.Table], count: int, catalogue: Catalogue) -> "Sieve":
        """The tables have `x_key` and `y_key`, and about `count` rows in all."""
        sieve = cls(np.zeros(min(_MOST_BITS, 2 ** (count * _BITS_PER_RULE).bit_length()) // 8 or 1, np.uint8))
        for table in rules:
            x, y = table["x_key"].to_numpy(), table["y_key"].to_numpy()
            (x_rows, x_less), (y_rows, y_less) = catalogue.one_word_less(x), catalogue.one_word_less(y)
            for keys in (rule_keys(x, y), rule_keys(x_less, y[x_rows]), rule_keys(x[y_rows], y_less)):
                np.bitwise_or.at(sieve.bits, *sieve._places(keys))
        return sieve

    def passes(self, keys: np.ndarray) -> np.ndarray:
        places, bits = self._places(keys)
        return np.asarray(self.bits[places] & bits != 0)

    def _places(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        bits = np.uint8(1) << (keys >> np.uint64(61)).astype(np.uint8)
        return (keys >> np.uint64(24)).view(np.int64) & (len(self.bits) - 1), bits
