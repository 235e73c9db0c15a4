"""Pairs as the objective sees them: each tree's root and content words, with the keys of their learnt rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from dcse_dist.events.columns import nodes
from dcse_dist.model.items.forest import HOLLOW, MAX_NODES, Forest
from dcse_dist.runtime.compiled import ONE, ZERO, bit, compiled
from dcse_dist.runtime.store.ids import hash_texts, mix
from dcse_dist.runtime.store.schemas import SIDES

NO_KEY = ZERO
_BY_NODE = ("parents", "places", "words", "labels")


@dataclass(frozen=True)
class Trees:
    """Of n pairs, tree i is pair i's x and tree n + i its y. A root comes first, and a node after its parent."""

    offsets: np.ndarray  # int64 (2n + 1)
    parents: np.ndarray  # int8 a node: its nearest ancestor that is a node here; -1 at the root
    places: np.ndarray  # int8 a node: its place in the forest's tree
    words: np.ndarray  # int32 a node: its row in the word table; negative for a root without a vector
    labels: np.ndarray  # uint64 a node: the hash of its label

    @classmethod
    def of(cls, pairs: pa.Table, forests: tuple[Forest, Forest]) -> "Trees":
        """`pairs` has the labels of the forests' nodes."""
        forest = Forest.concatenate(forests)
        offsets, parents, places = _content_trees(forest.offsets, forest.parents, forest.content)
        found = np.repeat(forest.offsets[:-1], np.diff(offsets)) + places
        labels = np.concatenate([node_hashes(pairs, side, "labels") for side in SIDES])
        return cls(offsets, parents, places, forest.words[found], labels[found])

    @classmethod
    def read(cls, arrays: Mapping[str, np.ndarray]) -> "Trees":
        return cls(arrays["offsets"], *(arrays[name] for name in _BY_NODE))

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in ("offsets", *_BY_NODE)}

    @property
    def pairs(self) -> int:
        return len(self.offsets) // 2

    @cached_property
    def owners(self) -> np.ndarray:
        """The tree of each node."""
        return np.repeat(np.arange(2 * self.pairs), np.diff(self.offsets))

    def keys(self) -> np.ndarray:
        """(nodes, 2): of the word's row, and of the row of the subtree that it forms with its parent.

        A root and an argument have different rows. The items of a set form no subtrees with its hollow root.
        """
        above = self.offsets[self.owners] + np.maximum(self.parents, 0)
        linked = (self.parents >= 0) & (self.words[above] != HOLLOW)
        edges = np.where(linked, edge_keys(self.labels[above], self.labels), NO_KEY)
        return np.column_stack([word_keys(self.labels, self.parents), edges])

    def take(self, pairs: np.ndarray) -> "Trees":
        return self._take_trees(np.concatenate([pairs, pairs + self.pairs]))

    def mismatched(self) -> "Trees":
        """Each x with the y that lies half of the pairs away."""
        pairs = np.arange(self.pairs)
        return self._take_trees(np.concatenate([pairs, np.roll(pairs, self.pairs // 2) + self.pairs]))

    @classmethod
    def join(cls, parts: Sequence["Trees"]) -> "Trees":
        """The pairs of all `parts`, whose `words` index one table."""
        offsets = np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)]))
        joined = cls(offsets, *(np.concatenate([getattr(part, name) for part in parts]) for name in _BY_NODE))
        sides = np.concatenate([np.repeat([0, 1], part.pairs) for part in parts])
        return joined._take_trees(np.argsort(sides, kind="stable"))

    def _take_trees(self, trees: np.ndarray) -> "Trees":
        sizes = np.diff(self.offsets)[trees]
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        found = np.repeat(self.offsets[trees] - offsets[:-1], sizes) + np.arange(offsets[-1])
        return Trees(offsets, *(getattr(self, name)[found] for name in _BY_NODE))

    def cut(self, kept: np.ndarray) -> "Trees":
        """The subtrees whose nodes are flagged in `kept`, as trees of their own."""
        before = np.concatenate([[0], np.cumsum(kept)])
        starts = self.offsets[self.owners]
        parents = np.where(self.parents < 0, -1, before[starts + self.parents] - before[starts]).astype(np.int8)
        return Trees(before[self.offsets], parents[kept], self.places[kept], self.words[kept], self.labels[kept])

    def masks(self) -> np.ndarray:
        """(2, n): these nodes as masks over the forests' trees."""
        return np.bitwise_or.reduceat(ONE << self.places.astype(np.uint64), self.offsets[:-1]).reshape(2, -1)


def word_keys(labels: np.ndarray, parents: np.ndarray) -> np.ndarray:
    return mix(labels, parents >= 0)


def edge_keys(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return mix(above, below, 2)


def node_hashes(pairs: pa.Table, side: str, column: str) -> np.ndarray:
    encoded = nodes(pairs, side, column).fill_null("").dictionary_encode()
    return np.asarray(hash_texts(encoded.dictionary.to_pylist())[encoded.indices.to_numpy()])


@compiled
def _content_trees(offsets: np.ndarray, parents: np.ndarray, content: np.ndarray) -> tuple[np.ndarray, ...]:
    starts, count = np.zeros(len(offsets), np.int64), 0
    new_parents, places = np.empty(len(parents), np.int8), np.empty(len(parents), np.int8)
    heads = np.empty(MAX_NODES, np.int64)
    for tree in range(len(content)):
        first, size = offsets[tree], offsets[tree + 1] - offsets[tree]
        for node in range(size):
            above = np.int64(parents[first + node])
            if above < 0:
                new_parents[count], places[count], count = -1, node, count + 1
            while above >= 0 and not content[tree] & bit(above) and parents[first + above] >= 0:
                above = np.int64(parents[first + above])
            heads[node] = above if content[tree] & bit(node) else -1
        done = starts[tree]
        while done < count:
            for node in range(size):
                if heads[node] == places[done]:
                    new_parents[count], places[count], count = done - starts[tree], node, count + 1
            done += 1
        starts[tree + 1] = count
    return starts, new_parents[:count], places[:count]
