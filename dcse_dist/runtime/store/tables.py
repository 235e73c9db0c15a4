"""A run's tables as their readers see them: whole, finished, and with today's columns."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.errors import InputError
from dcse_dist.runtime.store.claims import CLAIMS, claimed
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.migrations import current_rules
from dcse_dist.runtime.store.record import RunRecord, load_record
from dcse_dist.runtime.store.schemas import APPLIED_TABLES, RULES, TABLES, of_logs
from dcse_dist.settings import APPLY, STAGES


def partitions(folder: Folder, table: str) -> list[str]:
    """The table's files, without any that a user has put beside them. Of a finished stage, all must be there."""
    files, record = _files(folder, table), load_record(folder)
    if not (stage := next((one for one in record.stages.values() if one.finished and table in one.parts), None)):
        if folder.exists(CLAIMS):
            return sorted({file for name in record.stages for file in claimed(folder, name)}.intersection(files))
        return files
    files = sorted(set(stage.files).intersection(files))
    if len(files) < stage.parts[table]:
        raise folder.damaged(table, f"it has {len(files):,} of its {stage.parts[table]:,} files")
    return files


def count_parts(results: Iterable[str], files: Iterable[str]) -> dict[str, int]:
    """How many of the `files` each table among the `results` has."""
    counts = Counter(map(_table_of, files))
    return {name: counts[name] for name in map(_table_of, results) if name in of_logs(APPLIED_TABLES)}


def require_table(folder: Folder, name: str) -> None:
    """Says why, if the folder does not have it."""
    record = load_record(folder)
    # The rejected records are read when a run has failed on them, too.
    if name in _parts(record) or (name == "rejected" and not record.is_export):
        return
    if record.is_export:
        if not _files(folder, name) and name not in ("rules", "trace"):
            raise InputError(f"{folder.location} is an export, which has no table {name}")
    elif APPLY in record.stages:
        cause = f"it has no table {name}" if record.is_finished(APPLY) else "the same command goes on with it"
        raise InputError(f"{folder.location} is the output of `dcse apply`, and {cause}")
    else:
        for stage in (stage for stage in STAGES if not record.is_finished(stage)):
            raise InputError(f"{folder.location} has not finished its {stage} stage. `dcse run` goes on with it.")
        raise InputError(
            f"{folder.location} is from a version of dcse-dist that stored no {name}. "
            f"`dcse run --from {folder.location} -o NEW` makes them without parsing."
        )


def read_table(folder: Folder, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    record = load_record(folder)
    tables = APPLIED_TABLES if APPLY in record.stages else TABLES
    tables = of_logs(tables) if record.is_log else tables
    if name not in tables:
        raise InputError(f"no table is named {name!r}; the tables are {', '.join(tables)}")
    schema = tables[name]
    for column in set(columns or ()) - set(schema.names):
        raise InputError(f"{name} has no column {column!r}; its columns are {', '.join(schema.names)}")
    require_table(folder, name)
    parts = [folder.read_table(file, columns, schema) for file in partitions(folder, name)]
    table = pa.concat_tables(parts or [schema.empty_table().select(columns or schema.names)])
    listed = sum(stage.counts.get("rejected", 0) for stage in record.stages.values() if stage.finished)
    if name == "rejected" and len(table) < listed:
        raise folder.damaged(name, f"it has {len(table):,} of its {listed:,} rows")
    return table


def read_rules(folder: Folder, name: str, rows: np.ndarray | None, columns: Sequence[str] | None = None) -> pa.Table:
    """Those `rows` of a file of rules/, or all, held to today's standard. Every claim about a rule is read so."""
    if (rules := current_rules(folder, name)) is not None:
        return (rules if rows is None else rules.take(rows)).select(columns or RULES.names)
    return folder.read_table(name, columns, RULES) if rows is None else folder.read_rows(name, rows, columns, RULES)


def rows_with(
    folder: Folder, name: str, key: str, values: Collection[str] | pa.Array, columns: Sequence[str] | None = None
) -> pa.Table:
    """The rows of a file whose `key` is one of `values`. Row groups without any are not read."""
    keys = folder.read_table(name, [key])[key]
    return folder.read_rows(name, np.flatnonzero(pc.is_in(keys, pa.array(values, pa.string())).to_numpy()), columns)


def event_labels(folder: Folder, name: str) -> pa.ChunkedArray:
    """For the rows of a file of events/."""
    return folder.read_table(f"event_types/{posixpath.basename(name)}", ["event"])["event"]


def _files(folder: Folder, table: str) -> list[str]:
    alone = f"{table}.parquet"
    return [alone] if folder.exists(alone) else [name for name in folder.names(table) if name.endswith(".parquet")]


def _table_of(name: str) -> str:
    return name.partition("/")[0].removesuffix(".parquet")


def _parts(record: RunRecord) -> dict[str, int]:
    return {name: count for stage in record.stages.values() if stage.finished for name, count in stage.parts.items()}
