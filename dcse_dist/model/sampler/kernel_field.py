"""A field between the kernel's features, at work: move one side's subtrees under it, and sum their part of C."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.subtree_features import Encoded, Space, columns
from dcse_dist.model.items.forest import MAX_NODES, Forest, add_rows, dot_row, inverse_length, item_of
from dcse_dist.model.sampler.coordinator import Sums, add_sums
from dcse_dist.model.sampler.walk import kernel_scratch, subkernel, walk
from dcse_dist.model.shards import Shard
from dcse_dist.model.workspace import MaskStore, Workspace
from dcse_dist.runtime.compiled import ONE, compiled, draw, inlined, lowest_bit

_BLOCK = 512  # rows of dense features at a time, for the kernels that are not linear


class Moments(NamedTuple):
    """Of the present subtrees of all training pairs."""

    cross: np.ndarray  # C, (k, k), x by y
    means: np.ndarray  # (2, k)
    words: np.ndarray  # content words kept on each side

    def after(self, side: int, sums: Sums) -> "Moments":
        means, words = self.means.copy(), self.words.copy()
        means[side], words[side] = sums["total"] / sums["pairs"], sums["words"]
        return Moments(np.array(sums["cross"].T if side else sums["cross"], np.float64, order="C"), means, words)


class Moving(NamedTuple):
    steps: int  # proposals per subtree
    word_cost: float


@dataclass(frozen=True)
class KernelField:
    """Subtree i of the `side` that moves has the log weight a^T matrix b_i, where b_i is its partner's, centred."""

    side: int
    matrix: np.ndarray  # (k, k)
    other_mean: np.ndarray
    moving: Moving
    keys: np.ndarray  # a shard's randomness
    store: MaskStore
    sweep: int  # 0 only sums the subtrees of the start

    def sums(self, shard: Shard) -> Sums:
        encoded, before = shard.load(), max(self.sweep - 1, 0)
        masks = self.store.read(shard.number, encoded.forests, (self.sweep if self.side else before, before))
        sums = self.move(encoded, masks, self.keys[shard.number])
        if self.sweep:
            self.store.write(shard.number, self.side, self.sweep, masks[self.side])
        return sums

    def move(self, encoded: Encoded, masks: Sequence[np.ndarray], key: int) -> Sums:
        """Changes the side's `masks`. Over all shards, `cross` adds up to C and `total` to the sum of the a_i."""
        side, other = self.side, 1 - self.side
        forests, masks = (encoded.forests[side], encoded.forests[other]), (masks[side], masks[other])
        run, tally = self._cosine if encoded.space.kind == COSINE else self._radial, np.zeros(2, np.int64)
        cross, total = run(encoded.kind.propose(), encoded.space, forests, masks, np.uint64(key), tally)
        counts = {"pairs": len(masks[0]), "words": int(forests[0].words_kept(masks[0]).sum())}
        return {"cross": cross.astype(np.float64), "total": total, **counts, "proposed": tally[0], "accepted": tally[1]}

    def _cosine(
        self, propose: Any, space: Space, forests: Any, masks: Any, key: np.uint64, tally: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A feature is a sum of table rows, so both matrix products are taken once a word, not once a pair."""
        pulled = space.table @ self.matrix.astype(np.float32).T if self.moving.steps else space.table
        means = np.stack([self.other_mean, self.matrix @ self.other_mean]).astype(np.float32)
        partners, weights = _cosine_loop(propose, space, forests, masks, pulled, means, self.moving, key, tally)
        return space.table.T @ partners, (weights.astype(np.float32) @ space.table).astype(np.float64)

    def _radial(
        self, propose: Any, space: Space, forests: Any, masks: Any, key: np.uint64, tally: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Works on kernel columns, with L^-1 folded into the field. It is ill-conditioned, hence float64."""
        inverse = space.inverse
        matrix, other_mean = inverse.T @ self.matrix @ inverse, np.linalg.solve(inverse, self.other_mean)
        cross, total = np.zeros_like(matrix), np.zeros(len(matrix))
        for first in range(0, len(masks[0]), _BLOCK):
            block, partners = (side[first : first + _BLOCK] for side in masks)
            b = columns(space, forests[1], partners, first) - other_mean
            if self.moving.steps:
                key = np.uint64(
                    _radial_loop(propose, space, forests[0], block, first, b @ matrix.T, self.moving, key, tally)
                )
            a = columns(space, forests[0], block, first)
            cross, total = cross + a.T @ b, total + a.sum(axis=0)
        return inverse @ cross @ inverse.T, inverse @ total


def start_moments(workspace: Workspace, shards: Sequence[Shard], store: MaskStore, rank: int) -> Moments:
    """The first pass finds x's mean, the second y's and C."""
    moments, keys = Moments(np.zeros((rank, rank)), np.zeros((2, rank)), np.zeros(2, np.int64)), np.zeros(len(shards))
    for side in (0, 1):
        field = KernelField(side, moments.cross, moments.means[1 - side], Moving(0, 0.0), keys, store, 0)
        moments = moments.after(side, workspace.reduce(field.sums, shards, add_sums))
    return moments


@inlined
def _move(
    propose: Any, space: Space, forest: Forest, tree: int, mask: np.uint64, pull: np.ndarray,
    moving: Moving, key: np.uint64, scratch: tuple[np.ndarray, ...], tally: np.ndarray,
) -> np.uint64:  # fmt: skip
    """The number of steps must not depend on the state. It is odd or even by chance, or a tree might only flip."""
    item, kernel = item_of(forest, tree), subkernel(space, forest, tree, moving.word_cost, scratch)
    steps = moving.steps - np.int64(key & ONE) if len(item.links) > 1 else 0
    mask, _, accepted = walk(propose, item, mask, pull, steps, key, kernel)
    tally[0] += steps
    tally[1] += accepted
    return mask


@compiled
def _cosine_loop(
    propose: Any, space: Space, forests: tuple[Forest, Forest], masks: tuple[np.ndarray, np.ndarray],
    pulled: np.ndarray, means: np.ndarray, moving: Moving, key: np.uint64, tally: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """For each word: the sum of the partners b_i of the subtrees that keep it, and of its weights in them."""
    (forest, other), (moved, given), table, rank = forests, masks, space.table, space.table.shape[1]
    partners, weights, scratch = np.zeros(table.shape, np.float32), np.zeros(len(table)), kernel_scratch(space)
    b, force, pull = np.empty(rank, np.float32), np.empty(rank, np.float32), np.zeros(MAX_NODES)
    for tree in range(len(moved)):
        start, other_scale = forest.offsets[tree], inverse_length(other, tree, given[tree])
        for column in range(rank):
            b[column], force[column] = -means[0, column], -means[1, column]
        add_rows(other, tree, given[tree], table, other_scale, b)
        if moving.steps:
            add_rows(other, tree, given[tree], pulled, other_scale, force)
            for node in range(forest.offsets[tree + 1] - start):
                if forest.words[start + node] >= 0:
                    pull[node] = dot_row(table, forest.words[start + node], force)
            key, bits = draw(key)
            moved[tree] = _move(propose, space, forest, tree, moved[tree], pull, moving, bits, scratch, tally)
        scale, kept = np.float32(inverse_length(forest, tree, moved[tree])), moved[tree] & forest.content[tree]
        while kept:
            word, kept = forest.words[start + lowest_bit(kept)], kept & (kept - ONE)
            weights[word] += scale
            for column in range(rank):
                partners[word, column] += scale * b[column]
    return partners, weights


@compiled
def _radial_loop(
    propose: Any, space: Space, forest: Forest, masks: np.ndarray, first: int,
    pulls: np.ndarray, moving: Moving, key: np.uint64, tally: np.ndarray,
) -> np.uint64:  # fmt: skip
    scratch = kernel_scratch(space)
    for row in range(len(masks)):
        key, bits = draw(key)
        masks[row] = _move(propose, space, forest, first + row, masks[row], pulls[row], moving, bits, scratch, tally)
    return key
