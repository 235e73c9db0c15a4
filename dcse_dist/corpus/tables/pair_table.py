"""A table of pairs to be scored, read whole, so that the scores can be put beside its rows."""

import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from dcse_dist.corpus.formats import Format
from dcse_dist.corpus.limits import MAX_RECORD, BadRecord, too_long
from dcse_dist.corpus.metadata import encodable
from dcse_dist.corpus.records import Clean, Row, check_columns
from dcse_dist.corpus.streams import Source
from dcse_dist.corpus.tables.columnar import batch_records
from dcse_dist.corpus.tables.delimited import table_header
from dcse_dist.corpus.tables.read import BATCHES, open_table, read_records
from dcse_dist.errors import InputError

Sides = tuple[str, str] | str  # or why the row has none


def read_pair_table(path: str, columns: tuple[str, str], clean: Clean = None) -> tuple[pa.Table, list[Sides]]:
    """The input's own columns, and for each row its cleaned sides or why it cannot be scored.

    Parquet, Arrow and JSON keep their types; other values stay text. Blank lines are not rows.
    """
    with open_table(path, columns) as (source, kind):
        return (_read_batches if kind in BATCHES else _read_rows)(source, kind, columns, clean)


def _read_batches(source: Source, kind: Format, columns: Sequence[str], clean: Clean) -> tuple[pa.Table, list[Sides]]:
    batches, rows = [], []
    for batch in BATCHES[kind](source, columns, is_whole=True):
        batches.append(batch)
        for record in batch_records([batch.select(check_columns(source.path, "schema", batch.schema.names, columns))]):
            rows.append(_sides(record, columns, clean))
            if rows[-1] == too_long(MAX_RECORD):  # the output would have to hold such rows
                raise InputError(f"{source.path}, row {len(rows)}: {rows[-1]}")
    return pa.Table.from_batches(batches), rows


def _read_rows(source: Source, kind: Format, columns: Sequence[str], clean: Clean) -> tuple[pa.Table, list[Sides]]:
    records = [record for record in read_records(source, kind, columns) if isinstance(record, Row)]
    names = list(dict.fromkeys(name for record in records for name in record.fields))
    if kind is Format.DELIMITED:
        header = table_header(source, columns)
        names = [name for name, cell in zip(header.names, header.cells, strict=True) if cell or name in names]
    arrays = {encodable(name): _array([record.fields.get(name) for record in records]) for name in names or columns}
    return pa.table(arrays), [_sides(record, columns, clean) for record in records]


def _sides(record: Row, columns: Sequence[str], clean: Clean) -> Sides:
    try:
        return record.pair(columns, clean)
    except BadRecord as error:
        return f"{record.location}: {error}" if record.problem else str(error)


def _array(values: list[Any]) -> pa.Array:
    """Values that share no type which Parquet can store become JSON text."""
    try:
        array = pa.array(values)
        if pa.types.is_null(array.type):
            return array.cast(pa.string())
        if "struct<>" not in str(array.type):
            return array
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    texts = (
        value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values
    )
    return pa.array([text and encodable(text) for text in texts], pa.string())
