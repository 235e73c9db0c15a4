"""The kernel that knows the tree: how a node's vector is made of its word's feature and of learnt rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.subtree_features import Space
from dcse_dist.model.features.subtree_features import features as subtree_features
from dcse_dist.model.items.forest import Forest
from dcse_dist.model.objectives.contrastive import loss
from dcse_dist.model.objectives.contrastive.rows import Rows
from dcse_dist.model.objectives.contrastive.trees import Trees


class Parameters(NamedTuple):
    """All that is learnt. Vectors have the dimensions that `loss` lists."""

    blocks: np.ndarray  # float32 (2, k + 1, width): for roots and for arguments, the map of a feature and of 1
    rows: np.ndarray  # float32 (rows, width)
    signs: np.ndarray  # float32 (width): 1 or -1 in the symmetric dimensions, else 0
    scalars: np.ndarray


class Prior(NamedTuple):
    """The constants of the score. See `FitSettings`."""

    prior_cost: float
    temperature: float
    argument_weight: float
    root_damping: float


def word_features(space: Space, vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """(V, k): each word's feature under the kernel, less `centre`, times the length of its vector."""
    lengths = np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True).astype(np.float64)
    if space.kind == COSINE:
        return np.asarray(space.table - lengths * centre)
    alone = Forest.build(np.arange(len(vectors) + 1), np.full(len(vectors), -1), np.arange(len(vectors)), vectors)
    return np.asarray(lengths * (subtree_features(space, alone, alone.whole()) - centre))


@dataclass(frozen=True)
class Design:
    """Some pairs, with all about them that no parameter changes. `loss.Nodes` describes most of it."""

    offsets: np.ndarray
    parents: np.ndarray
    labels: np.ndarray
    parts: np.ndarray  # into `root_words`, `argument_words`, `rows` and a row of zeros, laid end to end
    weights: np.ndarray
    rarity: np.ndarray
    hollow: np.ndarray
    priors: np.ndarray
    expected: np.ndarray  # float32 a node: its weight, times its chance of being kept under the prior
    root_words: np.ndarray  # rows of the word table; -1 for no vector
    argument_words: np.ndarray
    rows: np.ndarray  # the learnt rows that occur

    @classmethod
    def of(cls, trees: Trees, rows: Rows, prior: Prior) -> "Design":
        arguments, sizes = trees.parents >= 0, np.diff(trees.offsets)
        words, found = np.maximum(trees.words, -1), rows.find(trees.keys())
        parts = np.empty((len(words), 3), np.int32)
        root_words, parts[~arguments, 0] = np.unique(words[~arguments], return_inverse=True)
        argument_words, places = np.unique(words[arguments], return_inverse=True)
        parts[arguments, 0] = len(root_words) + places
        used = np.union1d(found, [len(rows.keys)])
        parts[:, 1:] = len(root_words) + len(argument_words) + np.searchsorted(used, found)

        size = sizes[trees.owners].astype(np.float32)
        weights = np.where(
            arguments, prior.argument_weight / np.sqrt(np.maximum(size - 1, 1)), size**-prior.root_damping
        ).astype(np.float32)
        hollow = (words[~arguments] < 0) & (sizes > 1)
        priors, chances = loss.priors(trees.offsets, trees.parents, hollow, float(prior.prior_cost))
        expected = (weights * chances).astype(np.float32)
        return cls(
            trees.offsets, trees.parents, trees.labels, parts, weights, rows.rarity[found[:, 0]], hollow, priors,
            expected, root_words, argument_words, used[:-1],
        )  # fmt: skip

    @property
    def pairs(self) -> int:
        return len(self.hollow) // 2

    def features(self, table: np.ndarray) -> np.ndarray:
        """From the word `table` (V, k), float32 rows for `root_words` and then for `argument_words`."""
        words = np.concatenate([self.root_words, self.argument_words])
        features = np.zeros((len(words), table.shape[1]), np.float32)
        features[words >= 0] = table[words[words >= 0]]
        return features

    def nodes(self, features: np.ndarray) -> loss.Nodes:
        lengths = np.sqrt(np.einsum("ij,ij->i", features, features)) + np.float32(1e-6)
        return loss.Nodes(
            self.offsets, self.parents, self.labels, self.parts, self.weights, self.rarity, self.hollow, self.priors,
            features, lengths,
        )  # fmt: skip

    def field(self, features: np.ndarray, parameters: Parameters, prior: Prior) -> loss.Field:
        """`parameters.rows` are those of `self.rows` alone."""
        by_block = zip(np.split(features, [len(self.root_words)]), parameters.blocks, strict=True)
        parts = [*(rows @ block[:-1] + block[-1] for rows, block in by_block), parameters.rows]
        table = np.concatenate([*parts, np.zeros((1, len(parameters.signs)))], dtype=np.float32)
        turning = (np.count_nonzero(parameters.signs == 0) - loss.TURNING) // 2
        # Copies, since numba would compile again for the read-only arrays that Dask delivers.
        signs, scalars = np.array(parameters.signs), np.array(parameters.scalars)
        return loss.Field(table, signs, int(turning), scalars, float(prior.prior_cost), float(prior.temperature))

    def by_block(self, features: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The transpose of the blocks' part in `field`: from a row of `values` for each word to (2 (k + 1), width)."""
        cut = [len(self.root_words)]
        pieces = zip(np.split(features, cut), np.split(values[: len(features)], cut), strict=True)
        return np.concatenate([np.vstack([rows.T @ part, part.sum(axis=0)]) for rows, part in pieces])
