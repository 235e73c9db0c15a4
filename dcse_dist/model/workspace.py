"""Where a fit runs its tasks and keeps what they make: partitions of a store, under work/."""

import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dcse_dist.model.items.forest import Forest
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.executor.sums import Item
from dcse_dist.runtime.store.folder import DamagedError, Folder, array_bytes, arrays_bytes, checksum
from dcse_dist.runtime.store.lease import Lease
from dcse_dist.runtime.store.partitions import Output, Receipt, Store
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.schemas import SIDES

Arrays = Mapping[str, np.ndarray]
Loader = Callable[[], Mapping[str, Any]]  # gives what was kept, in any task
_MakeBatch = Callable[[Sequence[Any]], Iterable[Arrays]]
FINAL_MASKS = "subtree"  # the name under which each shard's last ones are kept
SWEEPS_KEPT = 3  # those of two checkpoints, and the one under way
_CHECKPOINTS, _MASKS = "work/chain", "work/masks"
_OURS = re.compile(r".*/[0-9a-f]{32}-\d{9}(/[xy]-\d{5})?\.npz")  # a user may have put other files beside them


class Workspace:
    """A result `uses` some settings beyond those of the results before it, and is made again if one changes.

    `recipe` is the stage's, with the pairs and the vectors as its input. A fit resumes only if that has its `sweeps`.
    """

    def __init__(self, store: Store, executor: Executor, recipe: Recipe) -> None:
        self.receipts: list[Receipt] = []
        self.reduce, self.log, self.progress = executor.reduce, executor.progress.log, executor.progress.step
        self._store, self._executor, self._sweeps = store, executor, recipe.settings.get("sweeps")
        self._recipe, self._chain = replace(recipe, settings={}), recipe.without("sweeps").fingerprint

    @classmethod
    def in_memory(cls) -> "Workspace":
        return cls(Store.in_memory(), IN_PROCESS, Recipe())

    def share(self, name: str, uses: Mapping[str, Any], make: Callable[[], Mapping[str, Any]]) -> Loader:
        """Keep arrays and Arrow tables that many tasks read, and none writes to."""

        def write(output: Output) -> None:
            for key, value in make().items():
                if isinstance(value, pa.Table):
                    output.write_table(f"work/fit/{name}-{key}.parquet", value, value.schema)
                else:
                    output.write(f"work/fit/{name}-{key}.npy", array_bytes(value))

        self.receipts.append(self._store.ensure(f"fit/{name}", self._using(uses), write))
        return SharedFiles.of(self._store.folder, self.receipts[-1])

    def keep_each(
        self, name: str, uses: Mapping[str, Any], make: Callable[[Item], Arrays], items: Sequence[Item]
    ) -> list[Loader]:
        """Keep some arrays for each item, which tasks make."""
        return self.keep_batches(name, uses, partial(map, make), [[item] for item in items])

    def keep_batches(
        self, name: str, uses: Mapping[str, Any], make: _MakeBatch, batches: Sequence[Sequence[Any]]
    ) -> list[Loader]:
        """The same, where a task makes those of several items at once."""
        # By the files' checksums too: a shared partition that was made again may differ from the lost one.
        recipe = self._using(uses).of(self._recipe.inputs, [receipt.files for receipt in self.receipts[:1]])
        *firsts, count = accumulate(map(len, batches), initial=0)
        tasks = list(zip(firsts, batches, strict=True))
        self.receipts += self._executor.gather(f"{name}s", partial(_keep, self._store, recipe, name, make), tasks)
        return [kept(self._store.folder, name, number) for number in range(count)]

    def mask_store(self, start: str, seed: int) -> "MaskStore":
        return MaskStore(self._store.lease, self._chain, start, seed)

    def checkpoint(self, sweep: int, state: Arrays) -> None:
        """Keep all that the fit needs to go on after `sweep`. The one before stays too, in case this is damaged."""
        folder = self._store.folder
        self._store.lease.check()
        folder.write(self._checkpoint(sweep), arrays_bytes(state))
        for name in filter(_OURS.fullmatch, folder.names(_CHECKPOINTS)):
            if name not in (self._checkpoint(sweep), self._checkpoint(sweep - 1)):
                folder.remove(name)
        wanted = [_masks_folder(self._chain, sweep - age) for age in range(SWEEPS_KEPT)]
        for name in folder.names(_MASKS):
            if name not in wanted and _OURS.fullmatch(f"{name}.npz"):
                for file in filter(_OURS.fullmatch, folder.names(name)):
                    folder.remove_file(file)
                folder.remove_if_empty(name)

    def resume(self, is_whole: Callable[[int], bool]) -> Arrays | None:
        """The state of the latest checkpoint whose sweep `is_whole`."""
        if self._sweeps is None:
            return None
        for name in reversed(self._store.folder.names(_CHECKPOINTS)):
            if self._checkpoint(0) <= name <= self._checkpoint(self._sweeps):
                with suppress(DamagedError):
                    state = self._store.folder.read_arrays(name)
                    if is_whole(int(name.removesuffix(".npz").rpartition("-")[2])):
                        return state
        return None

    def _checkpoint(self, sweep: int) -> str:
        return f"{_CHECKPOINTS}/{self._chain}-{sweep:09}.npz"

    def _using(self, settings: Mapping[str, Any]) -> Recipe:
        self._recipe = replace(self._recipe, settings={**self._recipe.settings, **settings})
        return self._recipe


def _numbered(name: str, number: int) -> str:
    return f"{name}-{number:05}"


def kept(folder: Folder, name: str, number: int) -> Loader:
    """What `keep_each` left in a run."""
    return _File(folder, f"work/fit/{_numbered(name, number)}.npz")


@dataclass(frozen=True)
class _File:
    folder: Folder
    name: str

    def __call__(self) -> Arrays:
        return self.folder.read_arrays(self.name)


def _masks_folder(chain: str, sweep: int) -> str:
    return f"{_MASKS}/{chain}-{sweep:09}"


@dataclass(frozen=True)
class MaskStore:
    """The subtrees after each of the latest sweeps, which any task can read and write.

    No name is used for two sweeps, so a worker that was given up for dead and writes late spoils nothing.
    """

    lease: Lease
    chain: str
    start: str  # the subtrees of sweep 0 are not stored, since they follow from the trees
    seed: int

    def read(self, shard: int, forests: Sequence[Forest], sweeps: Sequence[int]) -> list[np.ndarray]:
        """`sweeps` has one for each side."""
        rng = np.random.default_rng([self.seed, 2**33, shard])
        first = {"whole": Forest.whole, "root": Forest.roots, "random": lambda forest: forest.random(rng)}[self.start]
        firsts = [] if all(sweeps) else list(map(first, forests))
        return [
            self.lease.folder.read_arrays(self._name(sweep, side, shard))["masks"] if sweep else firsts[side]
            for side, sweep in enumerate(sweeps)
        ]

    def has(self, sweep: int, shard: int) -> bool:
        with suppress(DamagedError):
            return bool(self.read(shard, (), (sweep, sweep)))
        return False

    def write(self, shard: int, side: int, sweep: int, masks: np.ndarray) -> None:
        """It also removes the shard's oldest: the coordinator would take long over those of thousands."""
        self.lease.check()
        self.lease.folder.write(self._name(sweep, side, shard), arrays_bytes({"masks": masks}))
        if sweep > SWEEPS_KEPT:
            self.lease.folder.remove(self._name(sweep - SWEEPS_KEPT, side, shard))

    def _name(self, sweep: int, side: int, shard: int) -> str:
        return f"{_masks_folder(self.chain, sweep)}/{SIDES[side]}-{shard:05}.npz"


def _keep(store: Store, recipe: Recipe, name: str, make: _MakeBatch, task: tuple[int, Sequence[Any]]) -> Receipt:
    first, batch = task

    def write(output: Output) -> None:
        for number, arrays in enumerate(make(batch), first):
            output.write(f"work/fit/{_numbered(name, number)}.npz", arrays_bytes(arrays))

    return store.ensure(f"fit/{_numbered(name, first)}", recipe, write)


@dataclass(frozen=True)
class SharedFiles:
    """The loader of what `Workspace.share` kept."""

    folder: Folder
    prefix: str
    files: tuple[tuple[str, str], ...]  # with their checksums

    @classmethod
    def of(cls, folder: Folder, receipt: Receipt) -> "SharedFiles":
        return cls(folder, f"work/{receipt.name}-", tuple(receipt.files.items()))

    def __call__(self) -> Mapping[str, Any]:
        return _read(self.folder.location, self.prefix, self.files)


@lru_cache(maxsize=4)
def _read(location: str, prefix: str, files: tuple[tuple[str, str], ...]) -> dict[str, Any]:
    """Checked once a process. A local array is then mapped, so that a machine's workers share one copy."""
    folder, values = Folder(location), {}
    for name, expected in files:
        content = folder.read(name)
        if checksum(content) != expected:
            raise folder.damaged(name, "its checksum is wrong")
        key, _, suffix = name.removeprefix(prefix).rpartition(".")
        if suffix == "parquet":
            values[key] = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
        else:
            array = np.load(folder.path(name), mmap_mode="r") if folder.is_local else np.load(io.BytesIO(content))
            values[key] = np.asarray(array)
    return values
