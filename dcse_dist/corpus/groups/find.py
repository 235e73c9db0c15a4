"""Which documents stay, and which form a group. Workers compare hashes; the coordinator sees neither them nor text."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from dcse_dist.corpus.chunks import CHUNK, KEY_COLUMNS, KEYS, NAME_COLUMNS, chunk_file, keys_file
from dcse_dist.corpus.groups.duplicates import band_links, group_labels
from dcse_dist.corpus.groups.names import LEADING, linked_labels, name_links, spanning
from dcse_dist.corpus.records import matching_columns
from dcse_dist.corpus.tables.catalogue import Fields, described
from dcse_dist.errors import InputError
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import hash_texts
from dcse_dist.runtime.store.partitions import Output, Receipt, Store
from dcse_dist.runtime.store.recipes import Recipe

GROUPS_FILE = "work/read/groups.parquet"  # for each document of the scans, in order: whether it `stays`, its `group`
_BY_NAMES, _KEPT_APART = "documents grouped by shared names", "documents that share names with too many to be one group"
_KEYS_A_TASK, _NAMED_A_TASK = 2**24, 2**20
_MOST_FIELDS = 30
_NONE = np.iinfo(np.uint64).max


class _Kinship(NamedTuple):
    """What tasks find out about the documents. Each fills in its own fields."""

    ids: np.ndarray = np.zeros(0, np.uint64)  # of the texts
    links: np.ndarray = np.zeros((0, 2), np.int64)  # between near-duplicates
    values: np.ndarray = np.zeros(0, np.uint64)  # hashes of the documents' values of the column
    fields: tuple[str, ...] = ()  # some that the documents have
    stories: csr_array | None = None  # links between documents that share names

    def added(self, other: "_Kinship") -> "_Kinship":
        """Bands mostly repeat each other's links, so a document keeps only one, to the first of its group."""
        links = np.concatenate([self.links, other.links])
        if len(self.links) and len(other.links):
            labels = group_labels(int(links.max()) + 1, [links])
            links = np.column_stack([np.arange(len(labels)), labels])[labels != np.arange(len(labels))]
        ids, values = np.concatenate([self.ids, other.ids]), np.concatenate([self.values, other.values])
        parts = [part for part in (self.stories, other.stories) if part is not None]
        stories = spanning(reduce(csr_array.maximum, parts)) if parts else None
        return _Kinship(ids, links, values, tuple(sorted({*self.fields, *other.fields})[:_MOST_FIELDS]), stories)


def find_groups(
    store: Store,
    recipe: Recipe,
    executor: Executor,
    scans: Sequence[Receipt],
    column: str | None,
    fields: Mapping[str, Fields],
) -> Receipt:
    """The partition of `GROUPS_FILE`. `fields` has what is known of the files of each chunk, in order."""
    files = [keys_file(receipt.name.partition("/")[2]) for receipt in scans if receipt.notes["chunks"]]
    records = sum(receipt.counts.get("records", 0) for receipt in scans)
    width, parts = max(1, _KEYS_A_TASK // records), 1 + LEADING * records // _NAMED_A_TASK
    tasks = [partial(_compare, list(KEY_COLUMNS[n : n + width])) for n in range(0, len(KEY_COLUMNS), width)]
    if column:
        tasks += [partial(_hash_values, column, chunk, own) for chunk, own in fields.items()]
    else:
        tasks += [partial(_link_by_names, part, parts) for part in range(parts)]
    run, write = partial(_run_task, store.folder, files), partial(_write, column)
    return executor.ensure_sum("duplicates", store, "read/grouping", recipe, run, tasks, _Kinship.added, write)


def _run_task(folder: Folder, files: Sequence[str], task: Callable[[Folder, Sequence[str]], _Kinship]) -> _Kinship:
    """The `files` of keys are many, so they are no part of each task."""
    return task(folder, files)


def _write(column: str | None, found: _Kinship, output: Output) -> None:
    ids, counts = found.ids, output.counts
    stays = np.zeros(len(ids), bool)
    stays[np.unique(ids, return_index=True)[1]] = True
    labels = group_labels(len(ids), [found.links])
    groups = _smallest(labels, ids)
    counts["left out: exact duplicate"] = int((~stays).sum())
    counts["near-duplicates, grouped with another"] = int((stays & (groups != ids)).sum())
    if found.stories is not None:
        linked, counts[_KEPT_APART] = linked_labels(labels, found.stories, stays)
        counts[_BY_NAMES] = int((stays & (np.bincount(linked)[linked] > np.bincount(labels)[labels])).sum())
        groups = _smallest(linked, ids)
    if column:
        if (found.values == _NONE).all():
            known = ", ".join(f'"{name}"' for name in found.fields)
            raise InputError(
                f'--group-column: no document has a value of "{column}". They have {known}. '
                "If an earlier version of dcse-dist read them, it stored no other fields: name the input files again."
            )
        values = np.where(stays, found.values, _NONE)
        valued = np.flatnonzero(values != _NONE)
        labels = group_labels(len(ids), [found.links, valued[band_links(values[valued])]])
        # Named after the value, so that a book keeps its side of the split when chapters are added.
        named = _smallest(labels, values)
        groups = np.where(named != _NONE, named, groups)
        counts[f"documents without a value of {column}"] = int(stays.sum()) - len(valued)
    counts["groups"] = len(np.unique(groups))
    table = pa.table({"stays": stays, "group": groups})
    output.write_table(GROUPS_FILE, table, table.schema)


def how_grouped(counts: Mapping[str, int], noun: str = "document") -> list[str]:
    """For a summary, from the read stage's `counts`."""
    said = []
    if counts.get(_BY_NAMES):
        said.append(
            f"{counts[_BY_NAMES]:,} documents were grouped with others by the rare names that they share, as chapters "
            f'of a book or reports of one story do. A group counts as one "{noun}": there are {counts["groups"]:,}.'
        )
    if counts.get(_KEPT_APART):
        said.append(
            f"{counts[_KEPT_APART]:,} documents share names with too much of the corpus to be one group. They count "
            "as several, so a rule may be the habit of one book or story. `--group-column` sets the groups."
        )
    return said


def _smallest(labels: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Each document's group is named by its smallest id, so the name does not depend on the order of the files."""
    smallest = np.full(labels.max() + 1, _NONE, np.uint64)
    np.minimum.at(smallest, labels, ids)
    return smallest[labels]


def _compare(columns: Sequence[str], folder: Folder, files: Sequence[str]) -> _Kinship:
    keys = pa.concat_tables(folder.read_table(file, columns) for file in files)
    parts = ((column, keys[column].to_numpy()) for column in columns)
    return reduce(
        _Kinship.added, (_Kinship(own) if name == "text" else _Kinship(links=band_links(own)) for name, own in parts)
    )


def _link_by_names(part: int, parts: int, folder: Folder, files: Sequence[str]) -> _Kinship:
    tables = (folder.read_table(file, NAME_COLUMNS, KEYS) for file in files)
    blocks = (np.column_stack([table[name].fill_null(0) for name in NAME_COLUMNS]) for table in tables)
    return _Kinship(stories=name_links(_compare(["text"], folder, files).ids, blocks, part, parts))


def _hash_values(column: str, chunk: str, fields: Fields, folder: Folder, _files: Sequence[str]) -> _Kinship:
    """Keys and values match whatever their letter case. A key of the metadata comes before a column of that name."""
    texts, names = [], set[str]()
    table = folder.read_table(chunk_file(chunk), ["name", "source", "date", "metadata"], CHUNK)
    for row in described(table, fields).to_pylist():
        own = {"id": row["name"], "source": row["source"], "date": row["date"]}
        metadata = dict(row["metadata"] or ())
        values = [unicodedata.normalize("NFKC", metadata[key]).casefold() for key in matching_columns(metadata, column)]
        values += [own[key] or "" for key in matching_columns(own, column)]
        texts.append(values[0].strip() if values else "")
        present = [name for name, text in (own | metadata).items() if text]
        names.update(present[:_MOST_FIELDS] if len(names) < _MOST_FIELDS else ())
    hashes = hash_texts(f"group {text}" for text in texts)
    return _Kinship(values=np.where(np.array(list(map(bool, texts))), hashes, _NONE), fields=tuple(sorted(names)))
