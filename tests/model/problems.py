"""Small sets of pairs, held both as the reference wants them and as the sampler does."""

from dataclasses import dataclass, fields

import numpy as np
from dcse_dist.model.sampler.half_sweep import half_sweep

from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.kernel import Kernel
from dcse_dist.model.features.subtree_features import Space
from dcse_dist.model.items.forest import Forest
from dcse_dist.model.sampler import coordinator, serial
from dcse_dist.model.sampler.coordinator import State, Sum
from dcse_dist.runtime.executor.sums import add_up
from tests.model import reference

KERNELS = ("cosine", "gaussian", "laplacian")
BANDWIDTH = 0.8  # not 1, where h and h^2 could be confused


def forest_of(trees, vectors):
    offsets = np.cumsum([0] + [len(tree.parents) for tree in trees])
    parents, words = (np.concatenate([getattr(tree, name) for tree in trees]) for name in ("parents", "words"))
    return Forest.build(offsets, parents, words, vectors)


@dataclass(frozen=True)
class WholeState(State):
    masks: list  # for x and for y, an array a shard


@dataclass
class Shards:
    problem: "Problem"
    masks: list

    def __len__(self):
        return len(self.problem.shards)

    def half_sweep(self, request, sweep, keys):
        tasks = zip(self.problem.shards, *self.masks, keys, strict=True)
        parts = [half_sweep(self.problem.space, forests, (x, y), request, key) for forests, x, y, key in tasks]
        self.masks[request.side] = [part.masks for part in parts]
        return add_up(Sum.of, parts, Sum.added)


class Problem:
    """By default the factorization spans every subtree, so the sampler's kernel is the true one."""

    def __init__(self, xs, ys, vectors, kernel, shards=1, rank=None):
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

    def start(self, masks=None):
        """`masks` has an array a side; by default, the whole trees."""
        masks = [forest.whole() for forest in self.forests] if masks is None else masks
        shards = Shards(self, [[side[rows] for rows in self._rows] for side in masks])
        return WholeState(**vars(coordinator.start(self.mapping.rank, shards)), masks=shards.masks)

    def sweep(self, chain, state, objective, word_cost=0.0, seed=0, steps=8):
        shards, bare = Shards(self, list(state.masks)), State(*(vars(state)[field.name] for field in fields(State)))
        if chain == "serial":
            masks = np.stack([np.concatenate(side) for side in state.masks])
            after, _ = serial.sweep(bare, self.space, self.forests, masks, objective.lam, word_cost, seed)
            return WholeState(**vars(after), masks=[[side[rows] for rows in self._rows] for side in masks])
        after, _ = coordinator.sweep(bare, objective, steps, word_cost, seed, shards)
        return WholeState(**vars(after), masks=shards.masks)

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
