"""Many items as flat arrays, and their parts as 64-bit masks over an item's nodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dcse_dist.runtime.compiled import ONE, ZERO, bit, compiled, count_bits, inlined, lowest_bit

MAX_NODES = 64
HOLLOW = -2  # in place of a word, at the root of a set: it only holds the members together
TINY = 1e-9  # a squared length below this is the zero vector


class Forest(NamedTuple):
    """One side of some pairs. A content word is a node that has a vector.

    In a tree, a node's `links` are its children, and the root links to itself too. Any other item, such as a graph,
    hangs from a hollow root that links to nothing, and its other nodes have the links that its kind gives them.
    """

    offsets: np.ndarray  # int64 (n + 1): tree i has the nodes offsets[i] to offsets[i + 1]
    parents: np.ndarray  # int8 a node: its parent within the tree, -1 at the root
    links: np.ndarray  # uint64 a node: a mask
    words: np.ndarray  # int32 a node: its row in the word table, -1 if it has no vector, or HOLLOW
    content: np.ndarray  # uint64 (n): the mask of the content words
    gram_offsets: np.ndarray  # int64 (n + 1)
    gram: np.ndarray  # float32: the lower triangle of each tree's content words' inner products

    @classmethod
    def build(
        cls,
        offsets: np.ndarray,
        parents: np.ndarray,
        words: np.ndarray,
        vectors: np.ndarray,
        links: np.ndarray | None = None,
    ) -> "Forest":
        offsets, parents, words = offsets.astype(np.int64), parents.astype(np.int8), words.astype(np.int32)
        links = tree_links(offsets, parents) if links is None else links.astype(np.uint64)
        return cls(offsets, parents, links, words, *_inner_products(offsets, words, np.array(vectors, np.float32)))

    @classmethod
    def concatenate(cls, forests: Sequence["Forest"]) -> "Forest":
        def join(name: str) -> np.ndarray:
            parts = [getattr(forest, name) for forest in forests]
            if name.endswith("offsets"):
                return np.cumsum(np.concatenate([[0], *map(np.diff, parts)]))
            return np.concatenate(parts)

        return cls(*map(join, cls._fields))

    @property
    def size(self) -> int:
        return len(self.content)

    def whole(self) -> np.ndarray:
        return ~ZERO >> (MAX_NODES - np.diff(self.offsets)).astype(np.uint64)

    def roots(self) -> np.ndarray:
        """The smallest subtrees. That of a set has its first member too."""
        return self._filled(self._bare_roots())

    def random(self, rng: np.random.Generator) -> np.ndarray:
        """Subtrees in which a kept word's child is kept with probability 1/2. An item that is no tree stays whole."""
        coins = np.where(self.are_trees(), rng.integers(0, 2**64, self.size, dtype=np.uint64), ~ZERO)
        return self._filled(_reachable(self.offsets, self.parents, coins | self._bare_roots()))

    def are_trees(self) -> np.ndarray:
        return np.asarray(self.links[self.parents == -1] != 0)

    def significant(self) -> np.ndarray:
        """The nodes that are chosen: the root and the content words, but all nodes of an item that is no tree."""
        return np.where(self.are_trees(), self.content | self._bare_roots(), self.whole())

    def _bare_roots(self) -> np.ndarray:
        return ONE << (np.flatnonzero(self.parents == -1) - self.offsets[:-1]).astype(np.uint64)

    def _filled(self, masks: np.ndarray) -> np.ndarray:
        empty = (self.words[self.parents == -1] == HOLLOW) & (masks & self.content == 0)
        return np.where(empty, masks | (self.content & (~self.content + ONE)), masks)

    def words_kept(self, masks: np.ndarray) -> np.ndarray:
        return np.bitwise_count(masks & self.content).astype(np.int64)

    def sum_vectors(self, masks: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """(n, d): the sum of each subtree's word vectors, which points where their mean (Eq. 12) does."""
        return _sums(self, masks, np.array(vectors, np.float64))


class Item(NamedTuple):
    """One tree of a forest, as the sampler sees it."""

    parents: np.ndarray
    links: np.ndarray
    whole: np.uint64  # the nodes that a part may have
    required: np.uint64  # a part has one of these at least, so that of a set is never empty


@inlined
def all_nodes(size: int) -> np.uint64:
    return ~ZERO >> np.uint64(MAX_NODES - size)


@inlined
def item_of(forest: Forest, tree: int) -> Item:
    start, stop, content = forest.offsets[tree], forest.offsets[tree + 1], forest.content[tree]
    required = content if content and forest.words[start] == HOLLOW else all_nodes(stop - start)
    return Item(forest.parents[start:stop], forest.links[start:stop], all_nodes(stop - start), required)


@inlined
def is_tree(item: Item) -> bool:
    return item.parents[0] >= 0 or item.links[0] != 0


def node_places(offsets: np.ndarray) -> np.ndarray:
    """Each node's place in its tree."""
    return (np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))).astype(np.uint64)


def nodes_kept(offsets: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """A flag a node."""
    return np.asarray(np.repeat(masks, np.diff(offsets)) >> node_places(offsets) & ONE != 0)


def tree_links(offsets: np.ndarray, parents: np.ndarray) -> np.ndarray:
    places, links = node_places(offsets), np.zeros(len(parents), np.uint64)
    heads = np.repeat(offsets[:-1], np.diff(offsets)) + np.where(parents < 0, places.astype(np.int64), parents)
    np.add.at(links, heads, ONE << places)
    return links


@inlined
def kept_ancestor(parents: np.ndarray, mask: np.uint64, node: int) -> int:
    """The nearest node above this one that is in `mask`, which has the root; -1 for the root."""
    above = int(parents[node])
    while above >= 0 and not mask & bit(above):
        above = int(parents[above])
    return above


@inlined
def inverse_length(forest: Forest, tree: int, mask: np.uint64) -> float:
    """1 over the length of the sum of the subtree's word vectors; 0 if it has none."""
    content = forest.content[tree]
    square, rows = 0.0, mask & content
    while rows:
        row = count_bits(content & (bit(lowest_bit(rows)) - ONE))
        start = forest.gram_offsets[tree] + row * (row + 1) // 2
        square += forest.gram[start + row]
        rows &= rows - ONE
        others = mask & content & ~rows
        while others & (others - ONE):
            square += 2 * forest.gram[start + count_bits(content & (bit(lowest_bit(others)) - ONE))]
            others &= others - ONE
    return 1 / np.sqrt(square) if square > TINY else 0.0


@inlined
def add_rows(forest: Forest, tree: int, mask: np.uint64, table: np.ndarray, weight: float, out: np.ndarray) -> None:
    """out += weight * the sum of the table's rows for the subtree's words."""
    nodes, factor = mask & forest.content[tree], np.float32(weight)
    while nodes:
        word = forest.words[forest.offsets[tree] + lowest_bit(nodes)]
        for column in range(len(out)):
            out[column] += factor * table[word, column]
        nodes &= nodes - ONE


@inlined
def dot_row(table: np.ndarray, word: int, vector: np.ndarray) -> np.float32:
    total = np.float32(0)
    for column in range(len(vector)):
        total += table[word, column] * vector[column]
    return total


@compiled
def _inner_products(offsets: np.ndarray, words: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, ...]:
    content = np.zeros(len(offsets) - 1, np.uint64)
    starts = np.zeros(len(offsets), np.int64)
    for tree in range(len(content)):
        for node in range(offsets[tree + 1] - offsets[tree]):
            if words[offsets[tree] + node] >= 0:
                content[tree] |= bit(node)
        count = count_bits(content[tree])
        starts[tree + 1] = starts[tree] + count * (count + 1) // 2
    gram = np.empty(starts[-1], np.float32)
    place = 0
    for tree in range(len(content)):
        for row in range(offsets[tree], offsets[tree + 1]):
            for column in range(offsets[tree], row + 1):
                if words[row] >= 0 and words[column] >= 0:
                    gram[place] = dot_row(vectors, words[row], vectors[words[column]])
                    place += 1
    return content, starts, gram


@compiled
def _reachable(offsets: np.ndarray, parents: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    masks = np.zeros(len(allowed), np.uint64)
    for tree in range(len(allowed)):
        for node in range(offsets[tree + 1] - offsets[tree]):
            above = node
            while above >= 0 and allowed[tree] & bit(above):
                above = parents[offsets[tree] + above]
            if above < 0:
                masks[tree] |= bit(node)
    return masks


@compiled
def _sums(forest: Forest, masks: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(masks), vectors.shape[1]))
    for tree in range(len(masks)):
        add_rows(forest, tree, masks[tree], vectors, 1.0, sums[tree])
    return sums
