"""The training pairs' subtrees in a chain. They stay in the workspace, and only the tasks that move them see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import and_

import numpy as np

from dcse_dist.model.items.forest import Forest
from dcse_dist.model.sampler.coordinator import Sum
from dcse_dist.model.sampler.half_sweep import Request, half_sweep
from dcse_dist.model.shards import Shard, forests_of, space_and_forests
from dcse_dist.model.workspace import Arrays, Loader, MaskStore, Workspace
from dcse_dist.runtime.store.folder import DamagedError

FINAL = "subtree"  # the name under which each shard's last ones are kept


class Subtrees:
    """The coordinator's `Shards`."""

    def __init__(self, workspace: Workspace, shards: Sequence[Shard], start: str, seed: int) -> None:
        self._workspace, self._shards = workspace, shards
        self._history = _History(workspace.mask_store(), start, seed)

    def __len__(self) -> int:
        return len(self._shards)

    def half_sweep(self, request: Request, sweep: int, keys: list[int]) -> Sum:
        move = partial(_move, self._history, self._shards[0].shared, request, sweep)
        tasks = [(shard.number, shard.arrays, key) for shard, key in zip(self._shards, keys, strict=True)]
        return Sum(*self._workspace.reduce(move, tasks, Sum.added))

    def are_whole(self, sweep: int) -> bool:
        return not sweep or self._workspace.reduce(partial(self._history.has, sweep), range(len(self)), and_)

    def keep(self, sweep: int, uses: dict[str, object]) -> list[Loader]:
        """For each shard, the `masks` (2, n) after this sweep."""
        return self._workspace.keep_each(FINAL, uses, partial(self._history.of_shard, sweep), self._shards)

    def joined(self, sweep: int) -> np.ndarray:
        """(2, N), for the serial chain."""
        return np.hstack([self._history.of_shard(sweep, shard)["masks"] for shard in self._shards])

    def write_joined(self, sweep: int, masks: np.ndarray) -> None:
        for number, own in enumerate(np.hsplit(masks, np.cumsum([shard.size for shard in self._shards])[:-1])):
            for side in (0, 1):
                self._history.store.write((sweep, side, number), own[side])


@dataclass(frozen=True)
class _History:
    """The subtrees of the start are not stored, since they follow from the trees."""

    store: MaskStore
    start: str
    seed: int

    def read(self, sweeps: Sequence[int], shard: int, forests: Sequence[Forest]) -> tuple[np.ndarray, np.ndarray]:
        """`sweeps` has one for each side."""
        rng = np.random.default_rng([self.seed, 2**33, shard])
        first = {"whole": Forest.whole, "root": Forest.roots, "random": lambda forest: forest.random(rng)}[self.start]
        firsts = [] if all(sweeps) else list(map(first, forests))
        x, y = (self.store.read((sweep, side, shard)) if sweep else firsts[side] for side, sweep in enumerate(sweeps))
        return x, y

    def of_shard(self, sweep: int, shard: Shard) -> Arrays:
        forests = () if sweep else forests_of(shard.arrays())
        return {"masks": np.stack(self.read((sweep, sweep), shard.number, forests))}

    def has(self, sweep: int, shard: int) -> bool:
        try:
            self.read((sweep, sweep), shard, ())
        except DamagedError:
            return False
        return True


def _move(history: _History, shared: Loader, request: Request, sweep: int, task: tuple[int, Loader, int]) -> Sum:
    (number, arrays, key), before = task, max(sweep - 1, 0)
    space, forests = space_and_forests(shared, arrays())
    masks = history.read((sweep if request.side else before, before), number, forests)
    part = half_sweep(space, forests, masks, request, key)
    if sweep:
        history.store.write((sweep, request.side, number), part.masks)
    return Sum.of(part)
