"""The unit of work that is never redone.

A partition is some files and a receipt, which is written last. The receipt has the recipe that the files
were made by, and their checksums. A partition is made again only if one of those differs.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pyarrow as pa

from dcse_dist.runtime.store.claims import CLAIMS, claim, claimed, remove_claimed
from dcse_dist.runtime.store.folder import (
    TEMPORARY,
    DamagedError,
    Folder,
    checksum,
    is_inside,
    json_bytes,
    parquet_bytes,
)
from dcse_dist.runtime.store.lease import Lease
from dcse_dist.runtime.store.migrations import current_receipt
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.settings import APPLY, STAGES

RECEIPTS = "work/receipts"
_ALL_CLAIMED = f"{CLAIMS}/complete"
_TEMPORARY_FILE = re.compile(rf"{TEMPORARY}/[0-9a-f]{{32}}(\.function)?")  # a draft, or a posted function


@dataclass(frozen=True)
class Receipt:
    name: str  # "STAGE/PARTITION"
    recipe: Recipe
    files: dict[str, str]  # name -> checksum
    counts: dict[str, int]
    notes: dict[str, Any]  # small results that the coordinator needs
    is_new: bool = field(default=False, compare=False)  # made just now; the stored receipt says False

    @property
    def fingerprint(self) -> str:
        return self.recipe.fingerprint


@dataclass
class Output:
    """A partition in the making."""

    lease: Lease
    stage: str
    files: dict[str, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    notes: dict[str, Any] = field(default_factory=dict)

    def write(self, name: str, data: bytes | pa.Buffer) -> None:
        self.lease.check()
        claim(self.lease.folder, self.stage, name)
        self.files[name] = self.lease.folder.write(name, data)

    def write_table(self, name: str, table: pa.Table, schema: pa.Schema) -> None:
        self.write(name, parquet_bytes(table, schema))


@dataclass(frozen=True)
class Store:
    """The run folder as tasks see it. One in memory serves the tasks of this process alone."""

    lease: Lease
    donor: Folder | None  # a run whose partitions may be taken over; it is only ever read

    @classmethod
    def in_memory(cls) -> "Store":
        return cls(Lease(Folder.in_memory(), 0, "in memory"), None)

    @property
    def folder(self) -> Folder:
        return self.lease.folder

    def ensure(self, name: str, recipe: Recipe, make: Callable[[Output], None]) -> Receipt:
        """The partition's receipt, after calling `make` if neither this run nor the donor has it intact."""
        return self.find(name, recipe) or self.make(name, recipe, make)

    def find(self, name: str, recipe: Recipe) -> Receipt | None:
        """The receipt, if this run has the partition intact or can take it from the donor."""
        if receipt := intact_receipt(self.folder, name, recipe):
            return receipt
        self.lease.check()
        receipt = self._take_over(name, recipe)
        return receipt and self._commit(receipt)

    def make(self, name: str, recipe: Recipe, make: Callable[[Output], None]) -> Receipt:
        """Make the partition, whether or not it exists."""
        make(output := Output(self.lease, _stage_of(name)))
        receipt = self._commit(Receipt(name, recipe, output.files, dict(output.counts), output.notes))
        return replace(receipt, is_new=True)

    def _commit(self, receipt: Receipt) -> Receipt:
        self.lease.check()
        self.folder.write(f"{RECEIPTS}/{receipt.name}.json", json_bytes(asdict(receipt)))
        return receipt

    def _take_over(self, name: str, recipe: Recipe) -> Receipt | None:
        """The copies are checked, not the originals: the donor may be running, and replace those meanwhile."""
        if self.donor and (receipt := stored_receipt(self.donor, name, recipe)):
            for file in receipt.files:
                claim(self.folder, _stage_of(name), file)
            with suppress(DamagedError):
                if all(self._copy(self.donor, file) == expected for file, expected in receipt.files.items()):
                    return receipt
        return None

    def _copy(self, donor: Folder, name: str) -> str:
        """Returns the checksum. Files are replaced, never changed in place, so two runs can share one by a link."""
        if donor.is_local and self.folder.is_local:
            with suppress(OSError):
                os.makedirs(os.path.dirname(self.folder.path(name)), exist_ok=True)
                os.link(donor.path(name), self.folder.path(name))
                return checksum(self.folder.read(name))
        return self.folder.write(name, donor.read(name))

    def prune(self, stage: str, receipts: Sequence[Receipt]) -> None:
        """Remove the stage's other receipts, and the files that it has written and these do not list."""
        self.lease.check()
        for name in set(partition_names(self.folder, stage)) - {receipt.name for receipt in receipts}:
            if stored_receipt(self.folder, name):
                self.folder.remove_file(f"{RECEIPTS}/{name}.json")
        kept = {file for receipt in receipts for file in receipt.files}
        remove_claimed(self.folder, stage, sorted(set(claimed(self.folder, stage)) - kept))

    def remove_results(self, stage: str) -> None:
        """What the stage has written outside work/."""
        self.lease.check()
        remove_claimed(self.folder, stage, filter(is_result, claimed(self.folder, stage)))

    def take_stock(self, recorded: Mapping[str, Sequence[str]]) -> None:
        """Clear away abandoned drafts. In a folder without claims, claim what the receipts and run.json list."""
        for name in filter(_TEMPORARY_FILE.fullmatch, self.folder.names(TEMPORARY)):
            self.folder.remove_file(name)
        if self.folder.exists(_ALL_CLAIMED):
            return
        for stage in (*STAGES, APPLY):
            receipts = filter(None, (stored_receipt(self.folder, name) for name in partition_names(self.folder, stage)))
            for file in {*recorded.get(stage, ()), *(file for receipt in receipts for file in receipt.files)}:
                claim(self.folder, stage, file)
        self.folder.write(_ALL_CLAIMED, b"")


def is_result(file: str) -> bool:
    return not file.startswith("work/")


def _stage_of(partition: str) -> str:
    return partition.partition("/")[0]


def partition_names(folder: Folder, stage: str) -> list[str]:
    files = (name for name in folder.names(f"{RECEIPTS}/{stage}") if name.endswith(".json"))
    return [name.removeprefix(f"{RECEIPTS}/").removesuffix(".json") for name in files]


def damaged_partition(folder: Folder) -> str | None:
    names = (name for stage in STAGES for name in partition_names(folder, stage))
    return next((name for name in names if not intact_receipt(folder, name)), None)


def intact_receipt(folder: Folder, name: str, recipe: Recipe | None = None) -> Receipt | None:
    """The receipt, if its files are as written and it has this recipe (None: any)."""
    receipt = stored_receipt(folder, name, recipe)
    with suppress(DamagedError):
        if receipt and all(checksum(folder.read(file)) == expected for file, expected in receipt.files.items()):
            return receipt
    return None


def stored_receipt(folder: Folder, name: str, recipe: Recipe | None = None) -> Receipt | None:
    with suppress(DamagedError, KeyError, TypeError):
        content = current_receipt(folder.read_json(f"{RECEIPTS}/{name}.json"))
        receipt = Receipt(**content | {"recipe": Recipe(**content["recipe"])})
        if all(map(is_inside, receipt.files)) and not (recipe and recipe.changes(receipt.recipe)):
            return receipt
    return None


def total_counts(receipts: Iterable[Receipt]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for receipt in receipts:
        total.update(receipt.counts)
    return {name: count for name, count in sorted(total.items()) if count}
