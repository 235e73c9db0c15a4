"""A log's file as blocks of rows, each with its case, its activity, its time and its other cells, all as text."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.archives import is_archive, read_members
from dcse_dist.corpus.document import Rejected, Skipped
from dcse_dist.corpus.files import shown_path
from dcse_dist.corpus.formats import TABLE_FORMATS, Format, detect_format, is_documentation
from dcse_dist.corpus.limits import UnreadableFile
from dcse_dist.corpus.logs.xes import XES_KEYS, read_xes
from dcse_dist.corpus.metadata import encodable, spelled
from dcse_dist.corpus.records import Row, check_columns, matching_columns
from dcse_dist.corpus.streams import Source, open_file
from dcse_dist.corpus.tables.read import read_records
from dcse_dist.errors import InputError

BLOCK_ROWS = 50_000
BETWEEN_CELLS = "; "  # in a row's text
# The first that a table has is taken. Letter case and word separators do not count.
USUAL_NAMES = {
    "case": "case|case:concept:name|case id|case key|case name|trace id|trace|process instance id|patient id|patient"
    "|ticket id|ticket|incident id|order id|session id|customer id|user id",
    "activity": "activity|concept:name|activity name|event name|event|activity id|action|task|event type",
    "time": "timestamp|time:timestamp|complete timestamp|complete time|end timestamp|end time|event time|datetime"
    "|time|date|event date|start timestamp|start time|created at",
}
# Row numbers tell nothing, and the variant that a mining tool adds tells the case's future.
_IGNORED = r"(?i)^(@@.*|unnamed.*|column_\d+|index|(event|row)?[ _:]?id|(case:)?variant.*)$"
_MISSING = r"(?i)^(|n/?a|#n/a|nan|nat|null|none|<na>|\\n|-|\?)$"
_LONGEST_CELL = 200


def read_blocks(path: str, wanted: Sequence[str], rejected: list[tuple[str, Rejected]]) -> Iterator[pa.Table]:
    """`wanted` names the columns of case, activity and time. A row's other cells are in `names` and `values`."""
    with open_file(path) as file:
        try:
            for name, content in read_members(path, file) if is_archive(path) else [("", file)]:
                if isinstance(content, Rejected):
                    raise UnreadableFile(f"{name} {content.reason}")
                if not isinstance(content, Skipped):
                    yield from _blocks(f"{path}/{name}" if name else path, content, bool(name), wanted, rejected)
        except UnreadableFile as error:  # half a log would be cases that end too early
            raise InputError(f"{path}: {error}") from None


def _blocks(
    path: str, file: IO[bytes], is_member: bool, wanted: Sequence[str], rejected: list[tuple[str, Rejected]]
) -> Iterator[pa.Table]:
    source = Source(path, file, is_member)
    if is_documentation(source):
        return
    if re.match(r"\s*<", source.head) and re.search(r"<log[\s>]", source.head):
        records: Iterator[Row | Skipped] = read_xes(source)
        wanted = [key if name in USUAL_NAMES.values() else name for name, key in zip(wanted, XES_KEYS, strict=True)]
    elif (kind := detect_format(source, wanted)) in (*TABLE_FORMATS, Format.TEXT):
        records = read_records(source, kind, wanted)
    else:
        raise UnreadableFile(f"this is {kind.value}; a log comes as XES, CSV, JSON Lines, Parquet, Arrow or xlsx")
    rows, shown = (record for record in records if isinstance(record, Row)), shown_path(path)
    while block := list(islice(rows, BLOCK_ROWS)):
        rejected += [(shown, Rejected(row.location, row.problem)) for row in block if row.problem]
        if block := [row for row in block if not row.problem]:
            yield _table(shown, block, wanted)


def _table(path: str, rows: Sequence[Row], wanted: Sequence[str]) -> pa.Table:
    owners = np.repeat(np.arange(len(rows)), [len(row.fields) for row in rows])
    names = _tidy([name for row in rows for name in row.fields])
    values = _tidy([cell if type(cell) is str else spelled(cell) for row in rows for cell in row.fields.values()])
    known, columns = names.dictionary.to_pylist(), {}
    names, values = names.dictionary_decode(), values.dictionary_decode()

    def column(name: str) -> pa.Array:
        own = pc.equal(names, name).to_numpy(zero_copy_only=False)
        return values.filter(own).take(pc.index_in(np.arange(len(rows)), pa.array(owners[own]))).fill_null("")

    check_columns(path, rows[0].location, known, wanted)
    taken = [check_columns(path, rows[0].location, known, [name]) for name in wanted]
    day, hour = (matching_columns(known, name) for name in ("date", "time"))
    if day and taken[2] == hour and wanted[2] == USUAL_NAMES["time"]:
        taken[2] = day + hour
    for role, own in zip(USUAL_NAMES, taken, strict=True):
        columns[role] = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*map(column, own), " "))
    unused = [name for name in known if re.match(_IGNORED, name) or any(name in own for own in taken)]
    left_out = pc.or_(pc.is_in(names, pa.array(unused)), pc.match_substring_regex(values, _MISSING))
    kept = ~left_out.to_numpy(zero_copy_only=False)
    columns |= {
        name: listed(owners[kept], cells.filter(kept), len(rows))
        for name, cells in (("names", names), ("values", values))
    }
    columns |= {"source": pa.repeat(path, len(rows)), "location": [row.location for row in rows]}
    return pa.table(columns, metadata={"columns": ", ".join(repr(",".join(own)) for own in taken)})


def _tidy(cells: Sequence[str]) -> pa.DictionaryArray:
    """On one line, and without what would stand between cells. Spreadsheets write true in capitals."""
    coded = pa.array([cell if cell.isascii() else normalize("NFKC", encodable(cell)) for cell in cells], pa.string())
    coded = coded.dictionary_encode()
    texts = pc.utf8_trim_whitespace(pc.replace_substring_regex(coded.dictionary, r"[\pZ\pC]+", " "))
    texts = pc.utf8_slice_codeunits(pc.replace_substring_regex(texts, ";( |$)", r",\1"), 0, _LONGEST_CELL)
    texts = pc.if_else(pc.match_substring_regex(texts, "(?i)^(true|false)$"), pc.utf8_lower(texts), texts)
    return pa.DictionaryArray.from_arrays(coded.indices, texts)


def listed(owners: np.ndarray, values: pa.Array | np.ndarray, count: int) -> pa.ListArray:
    """A list for each of `count` owners. `owners` is sorted, and has an item a value."""
    return pa.ListArray.from_arrays(np.searchsorted(owners, np.arange(count + 1)).astype(np.int32), values)


def cells_of(rows: pa.Table) -> tuple[np.ndarray, pa.Array, pa.Array]:
    """The row, the name and the value of each of the other cells."""
    names, values = (rows[name].combine_chunks() for name in ("names", "values"))
    return names.value_parent_indices().to_numpy(), names.flatten(), values.flatten()
