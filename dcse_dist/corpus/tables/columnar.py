"""Parquet and Arrow tables, in batches that stay small however well the file compresses."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import feather

from dcse_dist.corpus.confined import confined
from dcse_dist.corpus.records import Row, check_columns
from dcse_dist.corpus.streams import Source, damage_to, open_file

_BATCH_ROWS, _BATCH_BYTES = 256, 64_000_000
_SAFE_CHUNK = 200_000_000  # bytes of a row group's column. A page is unpacked whole, and may be all of it.
_SCALAR = re.compile("(large_)?string|u?int|float|double|bool|decimal|date|timestamp|dictionary")
_STREAMED = {"pre_buffer": False, "buffer_size": 1 << 20, "coerce_int96_timestamp_unit": "us"}


def parquet_batches(source: Source, wanted: Sequence[str], is_whole: bool = False) -> Iterator[pa.RecordBatch]:
    """`is_whole` asks for every column."""
    with damage_to("Parquet file"), source.seekable() as (seekable, path):
        file = pq.ParquetFile(seekable, **_STREAMED)
        columns = _columns(source, file.schema_arrow, wanted, is_whole)
        yield pa.RecordBatch.from_pylist([], file.schema_arrow)
        for number in range(file.num_row_groups):
            if any(chunk.total_uncompressed_size > _SAFE_CHUNK for chunk in _chunks(file, number, columns)):
                trial = partial(_try_row_group, number, columns)
                confined(trial, path, f"row group {number + 1}", "write the file with smaller pages")
            yield from _row_group(seekable, file, number, columns)


def _row_group(seekable: IO[bytes], file: pq.ParquetFile, number: int, columns: list[str]) -> Iterator[pa.RecordBatch]:
    """Each row can repeat any value of a column's dictionary, or the value above it, at almost no cost in the file."""
    group, chunks = file.metadata.row_group(number), _chunks(file, number, columns)
    if not group.num_rows:
        return
    deltas = [chunk for chunk in chunks if any(name.startswith("DELTA") for name in chunk.encodings)]
    coded = [chunk.path_in_schema for chunk in chunks if chunk not in deltas]
    # Read this way, one row brings the dictionaries along. Arrow cannot do so for a column of deltas.
    first = pq.ParquetFile(seekable, metadata=file.metadata, read_dictionary=coded, **_STREAMED)
    row_bytes = next(first.iter_batches(1, [number], columns, use_threads=False)).nbytes
    row_bytes += 1 + group.total_byte_size // group.num_rows
    row_bytes += sum(chunk.total_uncompressed_size for chunk in deltas if chunk.physical_type == "BYTE_ARRAY") // 4
    rows = max(1, min(_BATCH_ROWS, _BATCH_BYTES // row_bytes))
    yield from file.iter_batches(rows, [number], columns, use_threads=False)


def _chunks(file: pq.ParquetFile, number: int, columns: list[str]) -> list[pq.ColumnChunkMetaData]:
    group, starts = file.metadata.row_group(number), tuple(f"{name}." for name in columns)
    chunks = map(group.column, range(group.num_columns))
    return [chunk for chunk in chunks if f"{chunk.path_in_schema}.".startswith(starts)]


def _try_row_group(number: int, columns: list[str], path: str) -> None:
    with open_file(path) as opened:
        deque(_row_group(opened, pq.ParquetFile(opened, **_STREAMED), number, columns), 0)


def arrow_batches(source: Source, wanted: Sequence[str], is_whole: bool = False) -> Iterator[pa.RecordBatch]:
    with damage_to("Arrow file"), source.on_disk() as path:
        confined(_try_arrow, path, "Arrow file", "write it in smaller batches")
        batches = _arrow(path)
        yield (empty := next(batches))
        columns = _columns(source, empty.schema, wanted, is_whole)
        for batch in batches:
            yield batch.select([at for at, name in enumerate(batch.schema.names) if name in columns])


def _arrow(path: str) -> Iterator[pa.RecordBatch]:
    """The first batch is empty. Hugging Face writes the stream, pandas and polars the file, and old R Feather V1."""
    with pa.memory_map(path) as opened:
        magic, options = opened.read_at(min(4, opened.size()), 0), pa.ipc.IpcReadOptions(use_threads=False)
        if magic == b"FEA1":
            file = feather.read_table(opened, use_threads=False).to_reader(_BATCH_ROWS)
        else:
            file = (pa.ipc.open_file if magic == b"ARRO" else pa.ipc.open_stream)(opened, options=options)
        yield pa.RecordBatch.from_pylist([], file.schema)
        yield from map(file.get_batch, range(file.num_record_batches)) if magic == b"ARRO" else file


def _try_arrow(path: str) -> None:
    for batch in _arrow(path):
        batch.validate(full=True)  # Arrow trusts the offsets in a file, and a wrong one would crash it


def batch_records(batches: Iterable[pa.RecordBatch]) -> Iterator[Row]:
    numbers = count(1)
    for batch in batches:
        names = batch.schema.names
        for cells in zip(*map(_without_nanoseconds, batch.columns), strict=True):
            yield Row(f"row {next(numbers)}", dict(zip(names, map(_value, cells), strict=True)))


def _columns(source: Source, schema: pa.Schema, wanted: Sequence[str], is_whole: bool) -> list[str]:
    """Those that are wanted, and those that can be metadata."""
    named = check_columns(source.path, "schema", schema.names, wanted)
    return [field.name for field in schema if is_whole or field.name in named or _SCALAR.match(str(field.type))]


def _without_nanoseconds(column: pa.Array) -> pa.Array:
    """Python's datetime cannot hold them, and pandas writes them by default."""
    is_time = pa.types.is_timestamp(column.type)
    return column.cast(pa.timestamp("us", column.type.tz), safe=False) if is_time else column


def _value(cell: pa.Scalar) -> object:
    with suppress(ValueError, OverflowError, KeyError):  # a date or a time zone that Python lacks, or bad UTF-8
        return cell.as_py()
    return cell
