"""What an event is, learnt from counts: the prior over subtrees under which events are extracted.

A subtree is *complete* if each of its words that mostly has a complement keeps it. A word's complement is the first
content word after it that hangs from it. A subtree *recurs* if three groups have its words.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.events.columns import node_offsets, nodes
from dcse_dist.model.features.content_trees import ContentTrees, node_hashes
from dcse_dist.model.features.node_vectors import find_keys
from dcse_dist.model.items.moves import list_subtrees
from dcse_dist.runtime.compiled import ONE, ZERO, compiled, inlined, lowest_bit
from dcse_dist.runtime.store.ids import mix
from dcse_dist.runtime.store.schemas import SIDES

WORDING_COLUMNS = [f"{side}_{name}" for side in SIDES for name in ("parents", "labels", "attached")]
MOST_COUNTS = 2**17
COUNTED_SUBTREES = 32  # a tree's smallest
_UNSEEN = 4.0  # occurrences without a complement that every word is credited with
_NEEDING_SHARES = 0.7, 0.85  # of a word's occurrences that have a complement: no need below, and full need above
_INSEPARABLE = 1e3  # the log odds for a word that is written whenever its parent is


class Wording(NamedTuple):
    """An entry for each node of some `ContentTrees`."""

    keys: np.ndarray  # of all that is written with it. A subtree's key is the sum of its nodes'.
    is_attached: np.ndarray
    is_complement: np.ndarray
    head_keys: np.ndarray  # under which it is counted, as a root or as an argument

    @classmethod
    def of(cls, pairs: pa.Table, trees: ContentTrees) -> "Wording":
        labels = np.concatenate([node_hashes(pairs, side, "labels") for side in SIDES])
        parents, attached = (
            np.concatenate([nodes(pairs, side, name).to_numpy(zero_copy_only=False) for side in SIDES])
            for name in ("parents", "attached")
        )
        sizes = np.concatenate([np.diff(node_offsets(pairs, side)) for side in SIDES])
        starts, owners = np.cumsum(sizes) - sizes, np.arange(len(labels))
        heads = np.repeat(starts, sizes) + parents
        while len(carried := np.flatnonzero(attached[owners] & (parents[owners] >= 0))):
            owners[carried] = heads[owners[carried]]
        keys, found = np.zeros(len(labels), np.uint64), starts[trees.owners] + trees.places
        np.add.at(keys, owners, labels)
        follows = trees.places > trees.places[trees.heads]
        follows[1:] &= ~(follows[:-1] & (trees.heads[1:] == trees.heads[:-1]))  # siblings lie together, in order
        is_attached = (owners[found] != found) & (owners[found] == owners[found[trees.heads]])
        return cls(keys[found], is_attached, follows, mix(trees.labels, trees.parents < 0, 5))

    def counted(self, trees: ContentTrees) -> tuple[np.ndarray, np.ndarray]:
        """A tree and a key for each word, each word that has a complement, and each of the smaller subtrees."""
        owners, keys = _subtree_keys(trees.offsets, trees.links, self.keys)
        heads = trees.heads[self.is_complement]
        return (
            np.concatenate([trees.owners, trees.owners[heads], owners]),
            np.concatenate([self.head_keys, mix(self.head_keys[heads], 6), keys]),
        )


class EventCounts(NamedTuple):
    """Of those of `Wording.counted` that three groups have."""

    keys: np.ndarray  # in order
    counts: np.ndarray  # float32

    def only(self, kept: np.ndarray) -> "EventCounts":
        return EventCounts(self.keys[kept], self.counts[kept])

    def of(self, keys: np.ndarray) -> np.ndarray:
        return np.asarray(np.append(self.counts, 0)[find_keys(self.keys, keys)])


class Recurrence(NamedTuple):
    """As compiled code takes it."""

    node_keys: np.ndarray
    keys: np.ndarray
    bonuses: np.ndarray


@dataclass(frozen=True)
class EventPrior:
    own: EventCounts
    background: EventCounts  # a built-in model's, scaled down. They are kept apart, since they may always be shared.
    completeness: float  # the log odds for keeping the complement of a word that needs one
    recurrence: float  # a subtree's prior weight is this power of 1 + its count

    @cached_property
    def counts(self) -> EventCounts:
        keys, counts = map(np.concatenate, zip(self.own, self.background, strict=True))
        keys, places = np.unique(keys, return_inverse=True)
        return EventCounts(keys, np.bincount(places, counts, len(keys)))

    def gains(self, wording: Wording, trees: ContentTrees) -> np.ndarray:
        """What each node adds to a subtree's log prior. A word loses what its complement gives back."""
        keys = wording.head_keys[trees.heads]
        share = self.counts.of(mix(keys, 6)) / (self.counts.of(keys) + _UNSEEN)
        needs = self.completeness * np.interp(share, _NEEDING_SHARES, (0, 1)) ** 2 * wording.is_complement
        needs = np.where(wording.is_attached, _INSEPARABLE, needs)
        return np.asarray(needs - np.bincount(trees.heads, needs, len(needs)))

    def recurring(self, wording: Wording) -> Recurrence:
        bonuses = self.recurrence * np.log1p(self.counts.counts, dtype=np.float64)
        return Recurrence(wording.keys, np.array(self.counts.keys), bonuses)


@inlined
def _key_of(node_keys: np.ndarray, mask: np.uint64) -> np.uint64:
    key = ZERO
    while mask:
        key, mask = key + node_keys[lowest_bit(mask)], mask & (mask - ONE)
    return key


@inlined
def recurrence_bonus(recurrence: Recurrence, mask: np.uint64) -> float:
    if not len(recurrence.keys):
        return 0.0
    key = _key_of(recurrence.node_keys, mask)
    place = min(np.searchsorted(recurrence.keys, key), len(recurrence.keys) - 1)
    return recurrence.bonuses[place] if recurrence.keys[place] == key else 0.0


@compiled
def _subtree_keys(offsets: np.ndarray, links: np.ndarray, node_keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    listed, count = np.zeros((4, COUNTED_SUBTREES), np.uint64), 0
    owners, keys = (
        np.empty(len(offsets) * COUNTED_SUBTREES, np.int64),
        np.empty(len(offsets) * COUNTED_SUBTREES, np.uint64),
    )
    for tree in range(len(offsets) - 1):
        first, own = count, slice(offsets[tree], offsets[tree + 1])
        for place in range(list_subtrees(links[own], 0, COUNTED_SUBTREES, listed)[0]):
            owners[count], keys[count] = tree, _key_of(node_keys[own], listed[0, place])
            count += keys[count] not in keys[first:count]
    return owners[:count], keys[:count]
