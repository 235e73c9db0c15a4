"""The kernel that knows the tree: how a node's vector is made of its word's feature and of learnt rows."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from dcse_dist.model.features.content_trees import ContentTrees
from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.subtree_features import Space, features
from dcse_dist.model.items.forest import Forest

# A node's vector: its own worth, how early it comes, two halves that turn with the order, and the rest.
WORTH, EARLINESS, TURNING = 0, 1, 2
# The scalars: the measures of likeness for each of root and root, root and argument, and two arguments.
MEASURES = 4
INTERCEPT, LENGTH, TOPIC, SCALARS = range(3 * MEASURES, 3 * MEASURES + 4)


class Parameters(NamedTuple):
    """All that is learnt."""

    blocks: np.ndarray  # float32 (2, k + 1, width): for roots and for arguments, the map of a feature and of 1
    rows: np.ndarray  # float32 (rows, width)
    signs: np.ndarray  # float32 (width): 1 or -1 in the symmetric dimensions, else 0
    scalars: np.ndarray
    topics: np.ndarray  # float32 (k, some): from a feature to the main directions of the vectors as they came


class Weighting(NamedTuple):
    """The constants of the score. See `FitSettings`."""

    temperature: float
    argument_weight: float
    root_damping: float


class LearntRows(NamedTuple):
    """The words, and words with a neighbour, that have a row. A row's key tells that its words occurred."""

    keys: np.ndarray  # in order
    rarity: np.ndarray  # for each row, and last for a word without one: about 1 for a middling word

    @classmethod
    def of(cls, keys: np.ndarray, counts: np.ndarray, least_count: int, pairs: int) -> "LearntRows":
        return cls(keys, ((np.log1p(2 * pairs / np.append(counts, least_count / 2)) / 8) ** 2).astype(np.float32))

    def joined(self, other: "LearntRows") -> "LearntRows":
        """Where both have a row, the rarity is the other's."""
        keys, firsts = np.unique(np.concatenate([other.keys, self.keys]), return_index=True)
        rarity = np.concatenate([other.rarity[:-1], self.rarity[:-1]])[firsts]
        return LearntRows(keys, np.append(rarity, other.rarity[-1]))


def find_keys(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place in the sorted `known`, or their number if it has none."""
    places = np.searchsorted(known, keys)
    return np.where(np.append(known, np.uint64(0))[places] == keys, places, len(known))


def word_features(space: Space, vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """(V, k): each word's feature under the kernel, less `centre`, times the length of its vector."""
    lengths = np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True).astype(np.float64)
    if space.kind == COSINE:
        return np.asarray(space.table - lengths * centre)
    alone = Forest.build(np.arange(len(vectors) + 1), np.full(len(vectors), -1), np.arange(len(vectors)), vectors)
    return np.asarray(lengths * (features(space, alone, alone.whole()) - centre))


class Nodes(NamedTuple):
    """`ContentTrees`, with all about their nodes that no parameter changes."""

    offsets: np.ndarray
    parents: np.ndarray
    links: np.ndarray
    labels: np.ndarray
    hollow: np.ndarray  # bool a tree: its root has no vector, so a subtree must have another node too
    weights: np.ndarray  # float32 a node
    rarity: np.ndarray  # float32 a node
    term_offsets: np.ndarray  # int32 (nodes + 1), into `terms`
    terms: np.ndarray  # int32: the rows of `table` that add up to a node's vector, its word's first
    words: np.ndarray  # rows of the word table, or -1 for no vector: the roots' distinct words, then the arguments'
    root_words: np.ndarray  # (1): how many are the roots'
    rows: np.ndarray  # the learnt rows that occur

    @classmethod
    def of(cls, trees: ContentTrees, rows: LearntRows, weighting: Weighting) -> "Nodes":
        arguments, sizes, words = trees.parents >= 0, np.diff(trees.offsets), np.maximum(trees.words, -1)
        own_terms = np.empty(len(words), np.int64)
        root_words, own_terms[~arguments] = np.unique(words[~arguments], return_inverse=True)
        argument_words, places = np.unique(words[arguments], return_inverse=True)
        own_terms[arguments] = len(root_words) + places
        owners, keys = trees.row_keys()
        found = find_keys(rows.keys, keys)
        used, places = np.unique(found[found < len(rows.keys)], return_inverse=True)
        owners = np.concatenate([np.arange(len(words)), owners[found < len(rows.keys)]])
        terms = np.concatenate([own_terms, len(root_words) + len(argument_words) + places])
        size = sizes[trees.owners].astype(np.float32)
        argument_weights = weighting.argument_weight / np.sqrt(np.maximum(size - 1, 1))
        return cls(
            trees.offsets,
            trees.parents,
            trees.links,
            trees.labels,
            hollow=(words[~arguments] < 0) & (sizes > 1),
            weights=np.where(arguments, argument_weights, size**-weighting.root_damping).astype(np.float32),
            rarity=rows.rarity[found[: len(words)]],
            term_offsets=np.append(0, np.cumsum(np.bincount(owners))).astype(np.int32),
            terms=terms[np.argsort(owners, kind="stable")].astype(np.int32),
            words=np.concatenate([root_words, argument_words]),
            root_words=np.array([len(root_words)]),
            rows=used,
        )

    def features(self, table: np.ndarray) -> np.ndarray:
        """From the word `table` (V, k), a float32 row for each of `words`."""
        if not len(table):
            return np.zeros((len(self.words), table.shape[1]), np.float32)
        found = table.take(self.words, axis=0).astype(np.float32, copy=False)
        found[self.words < 0] = 0
        return found

    def table(self, features: np.ndarray, parameters: Parameters) -> np.ndarray:
        """float32: a vector for each of `words`, and then for each of `rows`."""
        by_block = zip(np.split(features, self.root_words), parameters.blocks, strict=True)
        mapped = [rows @ block[:-1] + block[-1] for rows, block in by_block]
        return np.concatenate([*mapped, parameters.rows[self.rows]], dtype=np.float32)

    def mean_terms(self) -> sparse.csr_array:
        """(trees, rows of `table`): what gives each tree's mean vector, if every other argument is kept."""
        weights = np.repeat(np.where(self.parents < 0, self.weights, self.weights / 2), np.diff(self.term_offsets))
        shape = len(self.hollow), len(self.words) + len(self.rows)
        return sparse.csr_array((weights, self.terms, self.term_offsets[self.offsets]), shape)

    def by_block(self, features: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The transpose of the blocks' part in `table`: from a row of `values` a word to (2 (k + 1), width)."""
        pieces = zip(*(np.split(rows, self.root_words) for rows in (features, values[: len(features)])), strict=True)
        return np.concatenate([np.vstack([rows.T @ part, part.sum(axis=0)]) for rows, part in pieces])
