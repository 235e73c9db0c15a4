"""The training pairs in shards, as tasks take them.

A task reads its shard each time. So a worker holds nothing that could be lost with it, and any can take any shard.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.model.features.subtree_features import Encoded, Space
from dcse_dist.model.features.vocabulary import TREE_COLUMNS, build_forests, count_words
from dcse_dist.model.items.forest import Forest
from dcse_dist.model.workspace import Arrays, Loader, Shared, kept
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.partitions import Receipt
from dcse_dist.runtime.store.schemas import SIDES

# Dask spends milliseconds on a task, and each task moves two k x k matrices: shards must not be small or many.
SHARD_PAIRS = 32_768


class Pairs(Protocol):
    """Some rows of a pairs table, wherever they lie."""

    @property
    def size(self) -> int: ...

    def read(self, columns: Sequence[str]) -> pa.Table: ...


@dataclass(frozen=True)
class PairsInMemory:
    table: pa.Table

    @property
    def size(self) -> int:
        return len(self.table)

    def read(self, columns: Sequence[str]) -> pa.Table:
        return self.table.select(columns)


def in_memory(pairs: pa.Table) -> list[PairsInMemory]:
    """Cut into shards of about equal size."""
    size = -(-len(pairs) // -(-len(pairs) // SHARD_PAIRS))
    return [PairsInMemory(pairs.slice(start, size)) for start in range(0, len(pairs), size)]


@dataclass(frozen=True)
class Shard:
    number: int
    pairs: Pairs
    arrays: Loader  # of `encode`
    shared: Loader  # of `factorization.factorize`

    @property
    def size(self) -> int:
        return self.pairs.size

    def rows(self) -> np.ndarray:
        """The rows of the training vocabulary that the forests' words stand for."""
        return np.asarray(self.arrays()["vocabulary"])

    def forests(self) -> tuple[Forest, Forest]:
        return forests_of(self.arrays())

    def load(self) -> Encoded:
        arrays, shared = self.arrays(), self.shared()
        rows = arrays["vocabulary"]
        words = shared["words"]["word"].take(rows).combine_chunks()
        return Encoded(words, _space(self.shared, rows), forests_of(arrays), shared["vectors"][rows])


def encode(shared: Loader, pairs: Pairs) -> Arrays:
    """The forests of `pairs`, over their own part of the training vocabulary."""
    trees, words = pairs.read(TREE_COLUMNS), shared()["words"]["word"].combine_chunks()
    rows = np.flatnonzero(pc.is_in(words, count_words([trees])["word"]).to_numpy(zero_copy_only=False))
    forests = build_forests(trees, words.take(rows), shared()["vectors"][rows])
    return {"vocabulary": rows} | {
        f"{side}_{name}": array
        for side, forest in zip(SIDES, forests, strict=True)
        for name, array in forest._asdict().items()
    }


def space_and_forests(shared: Loader, arrays: Arrays) -> tuple[Space, tuple[Forest, Forest]]:
    return _space(shared, arrays["vocabulary"]), forests_of(arrays)


def join(shards: Sequence[Shard]) -> tuple[Space, tuple[Forest, Forest]]:
    """All training trees in one process, over the whole vocabulary, for the serial chain."""
    sides: tuple[list[Forest], list[Forest]] = ([], [])
    for shard in shards:
        rows = shard.rows().astype(np.int32)
        for side, forest in zip(sides, shard.forests(), strict=True):
            words = forest.words.copy()
            words[words >= 0] = rows[words[words >= 0]]
            side.append(forest._replace(words=words))
    shared = shards[0].shared
    return _space(shared, np.arange(len(shared()["table"]))), (
        Forest.concatenate(sides[0]),
        Forest.concatenate(sides[1]),
    )


def forests_of(arrays: Arrays) -> tuple[Forest, Forest]:
    x, y = (Forest(*(arrays[f"{side}_{name}"] for name in Forest._fields)) for side in SIDES)
    return x, y


def _space(shared: Loader, rows: np.ndarray) -> Space:
    found = shared()
    return Space(int(found["kind"]), float(found["bandwidth"]), found["table"][rows], np.array(found["inverse"]))


def stored_shards(folder: Folder, pairs: Iterable[Pairs], factorization: Receipt) -> list[Shard]:
    """The shards that `estimator.prepare` left in a run."""
    shared = Shared.of(folder, factorization)
    return [Shard(number, part, kept(folder, "shard", number), shared) for number, part in enumerate(pairs)]
