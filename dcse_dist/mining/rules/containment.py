"""Which subtrees a tree contains: those that pruning it can give, with the same text.

A subtree is known by its *key*, a polynomial hash of its words in order, which follows from its text and
equally from the labels of its nodes. Its *size* is the number of words chosen beside the root; attached
function words come with their heads and do not count. The empty set has the key 0.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.columns import split_labels
from dcse_dist.runtime.store.ids import hash_texts

LARGEST = 5  # the size beyond which a subtree is not looked for: it has up to 2 ** size parts
_BASE, _ONE = np.uint64(0x9E3779B97F4A7C15), np.uint64(1)
_BLOCK = 4096  # trees that are searched at a time


class Subtrees(NamedTuple):
    """Arrays with an item a subtree."""

    trees: np.ndarray
    masks: np.ndarray  # uint64, over the tree's nodes
    keys: np.ndarray
    sizes: np.ndarray

    def take(self, rows: np.ndarray) -> "Subtrees":
        return Subtrees(*(array[rows] for array in self))


@dataclass(frozen=True)
class Trees:
    offsets: np.ndarray  # tree i has the nodes offsets[i] to offsets[i + 1]
    labels: pa.ChunkedArray
    separator: str
    roots: np.ndarray  # each tree's mask of its root, with what is attached to that
    choice_offsets: np.ndarray  # the same for the words that may be chosen, in which a head precedes its dependants
    brings: np.ndarray  # the mask of such a word, with what is attached to it
    needs: np.ndarray  # the mask of its head
    links: np.ndarray | None = None  # in a sequence or a graph, of the nodes of which it must join one

    @classmethod
    def of(cls, events: pa.Table, separator: str) -> "Trees":
        """`events` has `parents`, `labels` and `attached`. `separator` stands between the labels in an event's text."""
        lengths = pc.list_value_length(events["parents"]).to_numpy()
        offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        local, attached = (pc.list_flatten(events[name]).to_numpy() for name in ("parents", "attached"))
        trees, nodes = np.repeat(np.arange(len(events)), lengths), np.arange(offsets[-1])
        heads, bits = offsets[trees] + local, _ONE << (nodes - offsets[trees]).astype(np.uint64)
        owners, depths = nodes.copy(), np.zeros(len(nodes), np.int64)
        climbing = above = np.flatnonzero(local >= 0)
        while len(climbing):
            carried = climbing[attached[owners[climbing]]]
            owners[carried] = heads[owners[carried]]
            depths[climbing] += 1
            going_on = local[heads[above]] >= 0
            climbing, above = climbing[going_on], heads[above][going_on]
        brings = np.zeros(len(nodes), np.uint64)
        np.add.at(brings, owners, bits)
        choices = np.flatnonzero((local >= 0) & ~attached)
        choices = choices[np.argsort(trees[choices] << 8 | depths[choices], kind="stable")]
        starts = np.searchsorted(trees[choices], np.arange(len(offsets)))
        labels = pc.list_flatten(events["labels"])
        links = np.asarray(pc.list_flatten(events["links"]))[choices] if "links" in events.column_names else None
        return cls(offsets, labels, separator, brings[local < 0], starts, brings[choices], bits[heads[choices]], links)

    @cached_property
    def _hashed(self) -> tuple[np.ndarray, np.ndarray]:
        """For each node: the hash of its label, and the base to the power of the label's length."""
        return _hash(self.labels, self.separator)

    @property
    def bare(self) -> np.ndarray:
        """Each tree's mask of its root; or where that is hollow, as in a log, of its first word too."""
        firsts, nodes = (
            self.choice_offsets[:-1],
            self.offsets[:-1] + np.bitwise_count((self.roots ^ self.roots - _ONE) >> _ONE),
        )
        hollow = (np.asarray(pc.binary_length(self.labels))[nodes] == 0) & (firsts < self.choice_offsets[1:])
        return np.asarray(self.roots | np.append(self.brings, _ONE)[firsts] * hollow)

    def keys(self, trees: np.ndarray, masks: np.ndarray) -> np.ndarray:
        keys, powers = np.zeros(len(trees), np.uint64), np.ones(len(trees), np.uint64)
        rows, starts, (hashes, shifts) = np.arange(len(trees)), self.offsets[trees], self._hashed
        while len(rows):
            rest = masks & (masks - _ONE)
            nodes = starts + np.bitwise_count((masks ^ rest) - _ONE)
            keys[rows] += powers * hashes[nodes]
            left = np.flatnonzero(rest)
            rows, starts, masks, powers = rows[left], starts[left], rest[left], (powers * shifts[nodes])[left]
        return keys

    def contained(self, known: np.ndarray | None = None) -> Subtrees:
        """Each tree's subtrees whose keys are `known`, or all, in the trees' order. A key comes once a tree.

        `known` is sorted, and has the parts of all that it has: subtrees are grown a word at a time.
        """
        trees = np.arange(len(self.roots))
        blocks = (self._grow(trees[start : start + _BLOCK], known) for start in range(0, len(trees) or 1, _BLOCK))
        return Subtrees(*map(np.concatenate, zip(*blocks, strict=True)))

    def _grow(self, trees: np.ndarray, known: np.ndarray | None) -> Subtrees:
        masks, following, levels = self.roots[trees], self.choice_offsets[trees], []
        for size in range(LARGEST + 1):
            keys = self.keys(trees, masks)
            if known is not None:
                rows = np.flatnonzero(find(known, keys) >= 0)
                trees, masks, following, keys = trees[rows], masks[rows], following[rows], keys[rows]
            levels.append((trees, masks, keys, np.full(len(keys), size, np.int8)))
            if size < LARGEST and self.links is not None:
                trees, masks = self._with_a_neighbour(trees, masks, self.links)
                following = trees
            elif size < LARGEST:
                rows, choices = spread(following, self.choice_offsets[trees + 1])
                joined = masks[rows] & self.needs[choices] != 0
                rows, choices = rows[joined], choices[joined]
                trees, masks, following = trees[rows], masks[rows] | self.brings[choices], choices + 1
        found = Subtrees(*map(np.concatenate, zip(*levels, strict=True)))
        found = found.take(np.lexsort((found.keys, found.trees)))
        return found.take(np.flatnonzero(changes(found.trees) | changes(found.keys)))

    def _with_a_neighbour(self, trees: np.ndarray, masks: np.ndarray, links: np.ndarray) -> tuple[np.ndarray, ...]:
        rows, choices = spread(self.choice_offsets[trees], self.choice_offsets[trees + 1])
        own, brings = masks[rows], self.brings[choices]
        joined = (own & brings == 0) & ((own & links[choices] != 0) | (own == _ONE))
        trees, masks = trees[rows[joined]], (own | brings)[joined]
        order = np.lexsort((masks, trees))
        order = order[changes(trees[order]) | changes(masks[order])]
        return trees[order], masks[order]

    def one_word_less(self, subtrees: Subtrees) -> tuple[np.ndarray, np.ndarray]:
        """For each word that one of the subtrees can lose: that subtree's row, and the key of what remains."""
        rows, choices = spread(self.choice_offsets[subtrees.trees], self.choice_offsets[subtrees.trees + 1])
        kept = subtrees.masks[rows] & self.brings[choices] != 0
        rows, choices = rows[kept], choices[kept]
        needed = np.zeros(len(subtrees.masks), np.uint64)
        np.bitwise_or.at(needed, rows, self.needs[choices])
        leaves = needed[rows] & self.brings[choices] == 0
        rows, choices = rows[leaves], choices[leaves]
        return rows, self.keys(subtrees.trees[rows], subtrees.masks[rows] ^ self.brings[choices])


def text_keys(events: pa.ChunkedArray, separator: str) -> np.ndarray:
    return _hash(events, separator)[0]


def _hash(texts: pa.ChunkedArray, separator: str) -> tuple[np.ndarray, np.ndarray]:
    distinct = texts.combine_chunks().dictionary_encode()
    split = split_labels(distinct.dictionary, separator)
    words, offsets = split.flatten().dictionary_encode(), split.offsets.to_numpy()
    lengths = np.where(pc.binary_length(distinct.dictionary).to_numpy() > 0, np.diff(offsets), 0)
    places = np.arange(len(words)) - np.repeat(offsets[:-1], np.diff(offsets))
    terms = hash_texts(words.dictionary.to_pylist())[words.indices.to_numpy()] * _BASE ** places.astype(np.uint64)
    hashes, rows = np.add.reduceat(terms, offsets[:-1]) * (lengths > 0), distinct.indices.to_numpy()
    return hashes[rows], (_BASE ** lengths.astype(np.uint64))[rows]


def find(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place in the sorted `known`, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    order, places = np.argsort(keys), np.empty(len(keys), np.int64)
    places[order] = np.minimum(np.searchsorted(known, keys[order]), len(known) - 1)  # in order, for the cache's sake
    return np.where(known[places] == keys, places, -1)


def spread(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value of each range, after the number of its range."""
    lengths = stops - starts
    rows = np.repeat(np.arange(len(starts)), lengths)
    return rows, np.arange(len(rows)) + (stops - np.cumsum(lengths))[rows]


def changes(values: np.ndarray) -> np.ndarray:
    """Flags the first value of each run of equals."""
    flags = np.ones(len(values), bool)
    flags[1:] = values[1:] != values[:-1]
    return flags
