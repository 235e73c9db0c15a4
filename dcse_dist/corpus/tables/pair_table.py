"""A table of pairs to be scored, read whole, so that the scores can be put beside its rows."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa

from dcse_dist.corpus.formats import Format
from dcse_dist.corpus.limits import MAX_RECORD, BadRecord, too_long
from dcse_dist.corpus.metadata import encodable
from dcse_dist.corpus.records import CellCleaner, Row, check_columns
from dcse_dist.corpus.streams import Source
from dcse_dist.corpus.tables.columnar import batch_records
from dcse_dist.corpus.tables.delimited import table_header
from dcse_dist.corpus.tables.read import BATCHES, open_table, read_records
from dcse_dist.errors import InputError

SidesOrReason = tuple[str, str] | str


def read_pair_table(
    path: str, columns: tuple[str, str], clean: CellCleaner | None = None
) -> tuple[pa.Table, list[SidesOrReason]]:
    """The input's own columns, and for each row its cleaned sides or why it cannot be scored.

    Parquet, Arrow and JSON keep their types; other values stay text. Blank lines are not rows.
    """
    with open_table(path, columns) as (source, kind):
        if kind not in BATCHES:
            rows = [row for row in read_records(source, kind, columns) if isinstance(row, Row)]
            return _as_table(rows, source, kind, columns), [_sides(row, columns, clean) for row in rows]
        batches, sides = [], []
        for batch in BATCHES[kind](source, columns, is_whole=True):
            batches.append(batch)
            for row in batch_records([batch.select(check_columns(path, "schema", batch.schema.names, columns))]):
                sides.append(_sides(row, columns, clean))
                if sides[-1] == too_long(MAX_RECORD):  # the output would have to hold such rows
                    raise InputError(f"{path}, row {len(sides)}: {sides[-1]}")
        return pa.Table.from_batches(batches), sides


def _as_table(rows: Sequence[Row], source: Source, kind: Format, columns: Sequence[str]) -> pa.Table:
    names = list(dict.fromkeys(name for row in rows for name in row.fields))
    if kind is Format.DELIMITED:
        header = table_header(source, columns)
        names = [name for name, cell in zip(header.names, header.cells, strict=True) if cell or name in names]
    return pa.table({encodable(name): _array([row.fields.get(name) for row in rows]) for name in names or columns})


def _sides(row: Row, columns: Sequence[str], clean: CellCleaner | None) -> SidesOrReason:
    try:
        return row.pair(columns, clean)
    except BadRecord as error:
        return f"{row.location}: {error}" if row.problem else str(error)


def _array(values: list[Any]) -> pa.Array:
    """Values that share no type which Parquet can store become JSON text."""
    with suppress(pa.ArrowException, OverflowError, UnicodeError):
        array = pa.array(values)
        if pa.types.is_null(array.type):
            return array.cast(pa.string())
        if "struct<>" not in str(array.type):
            return array
    texts = (
        value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values
    )
    return pa.array([text and encodable(text) for text in texts], pa.string())
