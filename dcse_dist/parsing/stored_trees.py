"""Trees that this run or its donor has parsed before, found by their documents wherever those now lie."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import add

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.parsing.columns import document_spans
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.folder import DamagedError, Folder
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.runtime.store.partitions import Receipt, Store, intact_receipt, partition_names
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.schemas import PARSES


@dataclass(frozen=True)
class StoredTrees:
    folder: Folder
    files: tuple[str, ...]
    resolver: int | None  # the revision that made their `entities`

    @classmethod
    def of(cls, folder: Folder, receipt: Receipt) -> "StoredTrees":
        files = tuple(file for file in receipt.files if file.startswith("parses/"))
        return cls(folder, files, receipt.recipe.revisions.get("resolver"))

    def read(self, ids: pa.Array) -> dict[str, pa.Table]:
        """The trees of those of the documents that it has."""
        with suppress(DamagedError):  # a donor may be running, and have removed a file meanwhile
            tables = (self.folder.read_table(file, None, PARSES).cast(PARSES) for file in self.files)
            parses = pa.concat_tables(table.filter(pc.is_in(table["doc_id"], ids)) for table in tables)
            return {doc_id: parses[start:end] for doc_id, (start, end) in document_spans(parses).items()}
        return {}


def find_stored_trees(
    store: Store, executor: Executor, recipe: Recipe, wanted: dict[str, str]
) -> dict[str, list[StoredTrees]]:
    """For the `wanted` partitions, each given with its file of documents/: the other partitions that hold some."""
    folders = [store.folder, *filter(None, [store.donor])]
    present = [(folder, name) for folder in folders for name in partition_names(folder, "parse")]
    spare = [(folder, name) for folder, name in present if name not in wanted]
    missing = sorted(wanted.keys() - {name for _, name in present})
    if not (spare and missing and recipe.models):
        return {}
    files = sorted({wanted[name] for name in missing})
    sources = executor.reduce(partial(_survey, store.folder, recipe), [*spare, *files], add, _match, "stored trees")
    return {name: sources.get(wanted[name], []) for name in missing}


def _survey(run: Folder, recipe: Recipe, task: tuple[Folder, str] | str) -> list[tuple[StoredTrees | str, np.ndarray]]:
    """The ids in a file of documents/, or in a partition of trees if that is intact and this parser made it."""
    if isinstance(task, str):
        return [(task, _ids(run, task))]
    folder, name = task
    if not (receipt := intact_receipt(folder, name)) or not receipt.counts.get("sentences"):
        return []
    same = not recipe.without("resolver").of().changes(receipt.recipe.without("resolver").of())
    trees = StoredTrees.of(folder, receipt)
    return [(trees, _ids(folder, *trees.files))] if same else []


def _match(surveyed: Sequence[tuple[StoredTrees | str, np.ndarray]]) -> dict[str, list[StoredTrees]]:
    """For each file of documents/, where its trees are."""
    if not (found := [(trees, own) for trees, own in surveyed if isinstance(trees, StoredTrees)]):
        return {}
    ids, first = np.unique(np.concatenate([own for _, own in found]), return_index=True)
    owners, sources = np.repeat(np.arange(len(found)), [len(own) for _, own in found])[first], {}
    for file, own in surveyed:
        if isinstance(file, str):
            places = np.searchsorted(ids, own).clip(max=len(ids) - 1)
            sources[file] = [found[owner][0] for owner in np.unique(owners[places[ids[places] == own]])]
    return sources


def _ids(folder: Folder, *files: str) -> np.ndarray:
    return np.unique(np.concatenate([from_hex(folder.read_table(file, ["doc_id"])["doc_id"]) for file in files]))
