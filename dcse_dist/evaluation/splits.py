"""Which pairs train and which test, and how they fall into shards.

All of it follows from the data and the settings, never from the number of workers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.model.shards import SHARD_PAIRS
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import fingerprint, from_hex, mix
from dcse_dist.runtime.store.partitions import Receipt, total_counts
from dcse_dist.settings import Settings

TEST_SHARE, TEST_PAIRS = 0.2, 20_000
MOST_TEST_PAIRS = 100_000  # under --test-share; the coordinator holds them all
_UNEVEN = 1.5
MOST_SHARDS = 2048
SMALLEST_SHARD, FEWEST_SHARDS = 10_000, 8


@dataclass(frozen=True)
class Split:
    column: str  # the id that decides
    seed: int
    share: float  # held out

    def held_out(self, pairs: pa.Table) -> np.ndarray:
        return np.asarray(mix(from_hex(pairs[self.column]), self.seed, 0) < np.uint64(self.share * 2**64))


@dataclass(frozen=True)
class Piece:
    """Of a partition's training or test pairs, `quota` are used; this is `start` to `stop` of those."""

    file: str
    test: bool
    quota: int
    start: int
    stop: int


@dataclass(frozen=True)
class Selection:
    """Some pairs, described in few bytes. A worker finds their rows for itself."""

    folder: Folder
    split: Split
    pieces: tuple[Piece, ...]

    @property
    def size(self) -> int:
        return sum(piece.stop - piece.start for piece in self.pieces)

    def rows(self, piece: Piece) -> np.ndarray:
        ids = self.folder.read_table(piece.file, sorted({"pair_id", self.split.column}))
        rows = np.flatnonzero(self.split.held_out(ids) == piece.test)
        if piece.quota < len(rows):
            luck = mix(from_hex(ids["pair_id"]), self.split.seed, 1)[rows]
            rows = np.sort(rows[np.argsort(luck, kind="stable")[: piece.quota]])
        return rows[piece.start : piece.stop]

    def read(self, columns: Sequence[str]) -> pa.Table:
        return pa.concat_tables(self.folder.read_rows(piece.file, self.rows(piece), columns) for piece in self.pieces)


@dataclass(frozen=True)
class Layout:
    shards: list[Selection]  # the training pairs
    test: list[Selection]  # one a partition

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.to_json())

    def to_json(self) -> dict[str, Any]:
        parts = {"shards": self.shards, "test": self.test}
        pieces = {name: [list(map(astuple, one.pieces)) for one in part] for name, part in parts.items()}
        return {"split": astuple(self.shards[0].split), **pieces}

    @classmethod
    def from_json(cls, folder: Folder, content: Mapping[str, Any]) -> "Layout":
        shards, test = (
            [
                Selection(folder, Split(*content["split"]), tuple(Piece(*piece) for piece in one))
                for one in content[name]
            ]
            for name in ("shards", "test")
        )
        return cls(shards, test)

    @property
    def training_pairs(self) -> int:
        return sum(shard.size for shard in self.shards)


def lay_out(folder: Folder, receipts: Sequence[Receipt], settings: Settings, executor: Executor) -> Layout:
    """`receipts` are the pair stage's."""
    files = [file for receipt in receipts for file in receipt.files if file.startswith("pairs/")]
    share, log = _share(settings, total_counts(receipts)["pairs"]), executor.progress.log
    split = Split("group_id" if settings.split == "document" else "pair_id", settings.split_seed, share)
    sizes, held_out = _counts(folder, split, files, executor)
    # The small share of a large corpus may miss every one of its books.
    is_default = settings.test_share is None and settings.test_pairs is None
    while is_default and split.share < TEST_SHARE and held_out.sum() < TEST_PAIRS / _UNEVEN:
        split = replace(split, share=min(TEST_SHARE, _UNEVEN * split.share))
        sizes, held_out = _counts(folder, split, files, executor)
    if sizes.sum() < 2:
        raise InputError("one pair is too few to learn from: give more text")
    if (sizes - held_out).sum() < 2:
        if settings.test_share:
            raise InputError("--test-share leaves no pairs to train on. Lower it, or try another --split-seed.")
        split, held_out = Split(split.column, split.seed, 0.0), np.zeros_like(sizes)
    found, test_pairs = held_out.sum() / sizes.sum(), settings.test_pairs
    if test_pairs is None and not share / _UNEVEN <= found <= share * _UNEVEN:
        log(
            f"Warning: {100 * found:.3g}% of the pairs are held out, not {100 * share:.3g}%, because few groups hold "
            "most of them. Try another --split-seed, a larger --test-share, or --split pair."
        )
    if test_pairs is None and settings.test_share and held_out.sum() > MOST_TEST_PAIRS:
        log(f"Of the {held_out.sum():,} held-out pairs, {MOST_TEST_PAIRS:,} are scored. --test-pairs changes that.")
        test_pairs = MOST_TEST_PAIRS

    quotas = {}
    for flag, available, wanted in (
        ("--train-pairs", sizes - held_out, settings.train_pairs),
        ("--test-pairs", held_out, test_pairs),
    ):
        total = int(available.sum())
        if wanted is not None and wanted > total:
            log(f"Warning: {flag} asks for {wanted:,}, and the split has only {total:,}.")
        quotas[flag] = available if wanted is None or wanted >= total else _in_proportion(available, wanted)
    test = [
        Selection(folder, split, (Piece(file, True, quota, 0, quota),))
        for file, quota in zip(files, quotas["--test-pairs"].tolist(), strict=True)
        if quota
    ]
    return Layout([Selection(folder, split, pieces) for pieces in _cut(files, quotas["--train-pairs"])], test)


def _share(settings: Settings, pairs: int) -> float:
    if settings.test_share is not None:
        return settings.test_share
    share = min(TEST_SHARE, TEST_PAIRS / pairs)
    if settings.test_pairs is None:
        return share
    return max(share, min(0.5, 1.5 * settings.test_pairs / pairs)) if settings.test_pairs else 0.0


def _counts(folder: Folder, split: Split, files: Sequence[str], executor: Executor) -> np.ndarray:
    """Each file's pairs: a row for all of them, and one for those held out."""
    return np.array(executor.gather("split", partial(_count_pairs, folder, split), files), np.int64).T


def _count_pairs(folder: Folder, split: Split, file: str) -> tuple[int, int]:
    held_out = split.held_out(folder.read_table(file, [split.column]))
    return len(held_out), int(held_out.sum())


def _in_proportion(available: np.ndarray, wanted: int) -> np.ndarray:
    return np.diff(np.cumsum(available) * wanted // available.sum(), prepend=0)


def shard_count(pairs: int) -> int:
    return min(MOST_SHARDS, max(-(-pairs // SHARD_PAIRS), min(FEWEST_SHARDS, pairs // SMALLEST_SHARD), 1))


def _cut(files: Sequence[str], quotas: np.ndarray) -> list[tuple[Piece, ...]]:
    total = int(quotas.sum())
    count = shard_count(total)
    size = -(-total // count)
    shards: list[list[Piece]] = [[] for _ in range(count)]
    placed = 0
    for file, quota in zip(files, quotas.tolist(), strict=True):
        start = 0
        while start < quota:
            stop = min(quota, start + size - placed % size)
            shards[placed // size].append(Piece(file, False, quota, start, stop))
            placed, start = placed + stop - start, stop
    return [tuple(pieces) for pieces in shards if pieces]
