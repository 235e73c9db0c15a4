"""Pairs as the contrastive objective sees them: each tree's root and content words, with the keys of their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from dcse_dist.events.columns import nodes
from dcse_dist.model.items.forest import HOLLOW, MAX_NODES, Forest, kept_ancestor, node_places, nodes_kept
from dcse_dist.runtime.compiled import ONE, bit, compiled
from dcse_dist.runtime.store.ids import hash_texts, mix
from dcse_dist.runtime.store.schemas import SIDES

_BY_NODE = ("parents", "links", "places", "words", "labels")


@dataclass(frozen=True)
class ContentTrees:
    """Of n pairs, tree i is pair i's x and tree n + i its y. A root comes first, and a node after its parent."""

    offsets: np.ndarray  # int64 (2n + 1)
    parents: np.ndarray  # int8 a node: its nearest ancestor that is a node here; -1 at the root
    links: np.ndarray  # as in `Forest`
    places: np.ndarray  # int8 a node: its place in the forest's tree
    words: np.ndarray  # int32 a node: its row in the word table; negative if it has no vector
    labels: np.ndarray  # uint64 a node: the hash of its label

    @classmethod
    def of(cls, pairs: pa.Table, forests: tuple[Forest, Forest]) -> "ContentTrees":
        """`pairs` has the labels of the forests' nodes."""
        forest = Forest.concatenate(forests)
        labels = np.concatenate([node_hashes(pairs, side, "labels") for side in SIDES])
        places = node_places(forest.offsets).astype(np.int8)
        whole = cls(forest.offsets, forest.parents, forest.links, places, forest.words, labels)
        return whole.cut(forest.significant())

    @classmethod
    def read(cls, arrays: Mapping[str, np.ndarray]) -> "ContentTrees":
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

    @cached_property
    def heads(self) -> np.ndarray:
        """Each node's parent among all nodes. A root is its own."""
        return np.asarray(self.offsets[self.owners] + np.maximum(self.parents, 0))

    def row_keys(self) -> tuple[np.ndarray, np.ndarray]:
        """Nodes, and keys of the rows that they may have: first each node's word, then the word with a neighbour.

        A root and an argument have different rows. The members of a set have no row with its hollow root.
        """
        below = np.flatnonzero((self.parents >= 0) & (self.words[self.heads] != HOLLOW))
        linked, keys = link_keys(self.offsets, self.parents, self.links, self.labels)
        edges = edge_keys(self.labels[self.heads[below]], self.labels[below])
        return (
            np.concatenate([np.arange(len(self.words)), below, linked]),
            np.concatenate([word_keys(self.labels, self.parents), edges, keys]),
        )

    def copied(self) -> np.ndarray:
        """Of sequences or graphs: each node's chance that the other side has it too, with the same neighbours."""
        surroundings, (ends, keys) = self.labels.copy(), link_keys(self.offsets, self.parents, self.links, self.labels)
        np.add.at(surroundings, ends, keys)
        sides, pairs = np.divmod(self.owners, self.pairs)
        kinds = np.unique(mix(surroundings, pairs), return_inverse=True)[1]
        counts = np.bincount(2 * kinds + sides, minlength=2 * len(kinds))
        return np.asarray(
            np.minimum(counts[2 * kinds + 1 - sides] / counts[2 * kinds + sides], 1) * (self.parents >= 0)
        )

    def take(self, pairs: np.ndarray) -> "ContentTrees":
        return self._take_trees(np.concatenate([pairs, pairs + self.pairs]))

    def mismatched(self) -> "ContentTrees":
        """Each x with the y that lies half of the pairs away."""
        pairs = np.arange(self.pairs)
        return self._take_trees(np.concatenate([pairs, np.roll(pairs, self.pairs // 2) + self.pairs]))

    @classmethod
    def join(cls, parts: Sequence["ContentTrees"]) -> "ContentTrees":
        """The pairs of all `parts`, whose `words` index one table."""
        offsets = np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)]))
        joined = cls(offsets, *(np.concatenate([getattr(part, name) for part in parts]) for name in _BY_NODE))
        sides = np.concatenate([np.repeat([0, 1], part.pairs) for part in parts])
        return joined._take_trees(np.argsort(sides, kind="stable"))

    def _take_trees(self, trees: np.ndarray) -> "ContentTrees":
        sizes = np.diff(self.offsets)[trees]
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        found = np.repeat(self.offsets[trees] - offsets[:-1], sizes) + np.arange(offsets[-1])
        return ContentTrees(offsets, *(getattr(self, name)[found] for name in _BY_NODE))

    def cut(self, masks: np.ndarray) -> "ContentTrees":
        """The nodes in `masks`, which have the roots, as trees of their own."""
        offsets, parents, links, found = _cut(self.offsets, self.parents, self.links, masks)
        return ContentTrees(offsets, parents, links, self.places[found], self.words[found], self.labels[found])

    def masks(self) -> np.ndarray:
        """(2, n): these nodes as masks over the forests' trees."""
        return np.bitwise_or.reduceat(ONE << self.places.astype(np.uint64), self.offsets[:-1]).reshape(2, -1)


def word_keys(labels: np.ndarray, parents: np.ndarray) -> np.ndarray:
    return mix(labels, parents >= 0)


def edge_keys(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return mix(above, below, 2)


def link_keys(
    offsets: np.ndarray, parents: np.ndarray, links: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of items that are no trees: both ends of each link, and a key for each that tells the link's direction too."""
    tails = np.flatnonzero(np.repeat(links[parents < 0] == 0, np.diff(offsets)))
    places = node_places(offsets)[tails]
    rows, ends = np.divmod(np.flatnonzero(nodes_kept(np.arange(len(tails) + 1) * MAX_NODES, links[tails])), MAX_NODES)
    tails, tips = tails[rows], tails[rows] - places[rows].astype(np.int64) + ends
    one_way = links[tips] >> places[rows] & ONE == 0
    keys = [mix(labels[tips], labels[tails], 3), mix(labels[tails], labels[tips], 4)[one_way]]
    return np.concatenate([tails, tips[one_way]]), np.concatenate(keys)


def node_hashes(pairs: pa.Table, side: str, column: str) -> np.ndarray:
    encoded = nodes(pairs, side, column).fill_null("").dictionary_encode()
    return np.asarray(hash_texts(encoded.dictionary.to_pylist())[encoded.indices.to_numpy()])


@compiled
def _cut(offsets: np.ndarray, parents: np.ndarray, links: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, ...]:
    """The new offsets, parents and links, and where each node was."""
    starts, count, heads = np.zeros(len(offsets), np.int64), 0, np.empty(MAX_NODES, np.int64)
    new_parents, new_links, found = np.empty_like(parents), np.zeros_like(links), np.empty(len(parents), np.int64)
    for tree in range(len(masks)):
        first, start, own = offsets[tree], starts[tree], parents[offsets[tree] : offsets[tree + 1]]
        for node in range(len(own)):
            heads[node] = kept_ancestor(own, masks[tree], node) if masks[tree] & bit(node) else -1
            if own[node] < 0:
                new_parents[count], new_links[count], found[count], count = -1, ONE, first + node, count + 1
        done = start
        while done < count:
            for node in range(len(own)):
                if heads[node] == found[done] - first:
                    new_links[done] |= bit(count - start)
                    new_parents[count], found[count], count = done - start, first + node, count + 1
            done += 1
        if not links[found[start]]:  # it is no tree, and keeps the links that it has
            for tail in range(start, count):
                new_links[tail] = 0
                for tip in range(start, count):
                    if links[found[tail]] & bit(found[tip] - first):
                        new_links[tail] |= bit(tip - start)
        starts[tree + 1] = count
    return starts, new_parents[:count], new_links[:count], found[:count]
