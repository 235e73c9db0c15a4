"""Small sets of pairs, held both as the reference wants them and as the sampler does."""

from copy import deepcopy
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.kernel import Kernel
from dcse_dist.model.features.subtree_features import Encoded, Space
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.forest import Forest
from dcse_dist.model.items.moves import choose, grow_or_shrink, moves_of, proposal
from dcse_dist.model.objectives.hsic import draw_field
from dcse_dist.model.sampler.coordinator import add_sums
from dcse_dist.model.sampler.kernel_field import KernelField, Moments, Moving
from dcse_dist.model.sampler.serial import SerialField
from dcse_dist.runtime.compiled import bit
from tests.model import reference

KERNELS = ("cosine", "gaussian", "laplacian")
BANDWIDTH = 0.8  # not 1, where h and h^2 could be confused


def forest_of(trees, vectors):
    offsets = np.cumsum([0] + [len(tree.parents) for tree in trees])
    parents, words = (np.concatenate([getattr(tree, name) for tree in trees]) for name in ("parents", "words"))
    return Forest.build(offsets, parents, words, vectors)


class State(NamedTuple):
    moments: Moments
    masks: list  # for x and for y, an array a shard
    sweep: int = 0


@proposal
def without_hastings(links, mask, bits):
    """The paper's moves, as if each had as many ways back as there were ways out."""
    moves = moves_of(links, mask)
    return (mask ^ bit(choose(moves, bits)), 1.0) if moves else (mask, 0.0)


class Problem:
    """By default the factorization spans every subtree, so the sampler's kernel is the true one."""

    def __init__(self, xs, ys, vectors, kernel, shards=1, rank=None, propose=grow_or_shrink):
        self.kind = replace(kind_of("trees"), propose=propose)
        self.trees, self.vectors, self.kernel, self.size = (xs, ys), vectors, kernel, len(xs)
        pool = [
            tree.unit(subtree, vectors)
            for tree in dict.fromkeys((*xs, *ys))
            for subtree in ([tree.nodes, {tree.root}] if rank else tree.subtrees())
        ]
        rng = np.random.default_rng(0)
        self.mapping = CholeskyMap.fit(Kernel(kernel, BANDWIDTH), np.array(pool), rank or len(pool), rng)
        self.space = Space.of(self.mapping, self.mapping.word_table(vectors))
        self._rows = np.array_split(np.arange(self.size), shards)
        self.shards = [
            tuple(forest_of([side[row] for row in rows], vectors) for side in self.trees) for rows in self._rows
        ]
        self.forests = tuple(Forest.concatenate(side) for side in zip(*self.shards, strict=True))

    @classmethod
    def random(cls, kernel, pairs, nodes, seed=0, words=20, dimension=8, **options):
        """Trees of between `nodes[0]` and `nodes[1]` nodes. The vectors share a direction, as real ones do."""
        rng = np.random.default_rng(seed)
        xs, ys = (
            [reference.random_tree(rng, size, words) for size in rng.integers(*nodes, pairs, endpoint=True)]
            for _ in range(2)
        )
        return cls(xs, ys, rng.standard_normal((words, dimension)) + 0.5, kernel, **options)

    def encoded(self, forests=None):
        return Encoded(self.kind, self.space, forests or self.forests, self.vectors)

    def start(self, masks=None):
        """`masks` has an array a side; by default, the whole trees."""
        masks, rank = [forest.whole() for forest in self.forests] if masks is None else masks, self.mapping.rank
        state = State(Moments(np.zeros((rank, rank)), np.zeros((2, rank)), np.zeros(2, int)), self._cut(masks))
        for side in (0, 1):
            state = self.move(state, side, state.moments.cross, Moving(0, 0.0), np.random.default_rng(0))
        return state

    def move(self, state, side, matrix, moving, rng):
        field, masks = (
            KernelField(side, matrix, state.moments.means[1 - side], moving, None, None, 0),
            deepcopy(state.masks),
        )
        tasks = zip(self.shards, zip(*masks, strict=True), rng.integers(0, 2**63, len(self.shards)), strict=True)
        sums = reduce(add_sums, [field.move(self.encoded(forests), own, key) for forests, own, key in tasks])
        return State(state.moments.after(side, sums), masks, state.sweep)

    def sweep(self, chain, state, lam, word_cost=0.0, seed=0, field=draw_field):
        rng = np.random.default_rng([seed, state.sweep])
        if chain == "serial":
            masks, key = np.stack([np.concatenate(side) for side in state.masks]), rng.integers(2**64, dtype=np.uint64)
            sums = SerialField(state.moments, lam, word_cost, key, None, 0).move(self.encoded(), masks)
            return State(sums["moments"], self._cut(masks), state.sweep + 1)
        for side in (0, 1):
            matrix = field(state.moments.cross, lam, rng)
            state = self.move(state, side, matrix.T if side else matrix, Moving(8, word_cost), rng)
        return state._replace(sweep=state.sweep + 1)

    def _cut(self, masks):
        return [[side[rows] for rows in self._rows] for side in masks]

    def units(self, side, subtrees):
        return np.array([tree.unit(kept, self.vectors) for tree, kept in zip(self.trees[side], subtrees, strict=True)])

    def gram(self, left, right):
        return reference.gram(self.kernel, BANDWIDTH, left, right)

    def hsic(self, xs, ys):
        x, y = self.units(0, xs), self.units(1, ys)
        return reference.hsic(self.gram(x, x), self.gram(y, y))


def subtrees_of(state):
    """A list of sets for each side."""
    return [[reference.to_set(mask) for shard in side for mask in shard] for side in state.masks]
