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
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.forest import HOLLOW, Forest
from dcse_dist.model.workspace import Arrays, Loader, SharedFiles, kept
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
        return self.table.select([name for name in columns if name in self.table.column_names])  # as Parquet does


def in_memory(pairs: pa.Table) -> list[PairsInMemory]:
    """Cut into shards of about equal size."""
    size = -(-len(pairs) // -(-len(pairs) // SHARD_PAIRS))
    return [PairsInMemory(pairs.slice(start, size)) for start in range(0, len(pairs), size)]


@dataclass(frozen=True)
class Shard:
    number: int
    items: str
    pairs: Pairs
    arrays: Loader  # of `encode`
    shared: Loader  # of `factorization.factorize`

    @property
    def size(self) -> int:
        return self.pairs.size

    def forests(self) -> tuple[Forest, Forest]:
        """Their words are rows of the whole training vocabulary."""
        arrays = self.arrays()
        rows = np.append(arrays["vocabulary"], [HOLLOW, -1]).astype(np.int32)
        x, y = (forest._replace(words=rows[forest.words]) for forest in _forests(arrays))
        return x, y

    def load(self) -> Encoded:
        """Over the shard's own words."""
        arrays = self.arrays()
        return self.over(arrays["vocabulary"], _forests(arrays))

    def over(self, rows: np.ndarray, forests: tuple[Forest, Forest]) -> Encoded:
        found = self.shared()
        space = Space(int(found["kind"]), float(found["bandwidth"]), found["table"][rows], np.array(found["inverse"]))
        return Encoded(kind_of(self.items), space, forests, found["vectors"][rows])


def _forests(arrays: Arrays) -> tuple[Forest, Forest]:
    x, y = (Forest(*(arrays[f"{side}_{name}"] for name in Forest._fields)) for side in SIDES)
    return x, y


def encode(items: str, shared: Loader, pairs: Pairs) -> Arrays:
    """The forests of `pairs`, over their own part of the training vocabulary."""
    trees, words = pairs.read(TREE_COLUMNS), shared()["words"]["word"].combine_chunks()
    rows = np.flatnonzero(pc.is_in(words, count_words([trees])["word"]).to_numpy(zero_copy_only=False))
    forests = build_forests(trees, words.take(rows), shared()["vectors"][rows], kind_of(items).links)
    return {"vocabulary": rows} | {
        f"{side}_{name}": array
        for side, forest in zip(SIDES, forests, strict=True)
        for name, array in forest._asdict().items()
    }


def join(shards: Sequence[Shard]) -> Encoded:
    """All training trees, over the whole vocabulary."""
    x, y = map(Forest.concatenate, zip(*(shard.forests() for shard in shards), strict=True))
    return shards[0].over(np.arange(len(shards[0].shared()["table"])), (x, y))


def stored_shards(folder: Folder, items: str, pairs: Iterable[Pairs], factorization: Receipt) -> list[Shard]:
    """The shards that `estimator.prepare` left in a run."""
    shared = SharedFiles.of(folder, factorization)
    return [Shard(number, items, part, kept(folder, "shard", number), shared) for number, part in enumerate(pairs)]
