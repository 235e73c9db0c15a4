"""Tables of any format as records, and records as documents."""

import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import TypeVar

from dcse_dist.corpus.cleaning import text_document
from dcse_dist.corpus.dates import readings
from dcse_dist.corpus.document import Document, Item, Rejected, Skipped
from dcse_dist.corpus.files import shown_path
from dcse_dist.corpus.formats import TABLE_FORMATS, Format, detect_format
from dcse_dist.corpus.limits import BadRecord, UnreadableFile
from dcse_dist.corpus.metadata import as_metadata
from dcse_dist.corpus.parsed.corenlp_json import corenlp_document, is_corenlp
from dcse_dist.corpus.prose.gutenberg import without_licence
from dcse_dist.corpus.records import CellCleaner, Row, check_columns, has_columns, matching_columns, spread_columns
from dcse_dist.corpus.streams import Source, open_file
from dcse_dist.corpus.tables.columnar import arrow_batches, batch_records, parquet_batches
from dcse_dist.corpus.tables.delimited import read_delimited
from dcse_dist.corpus.tables.json_records import read_json
from dcse_dist.corpus.tables.reddit import is_reddit, reddit_row
from dcse_dist.corpus.tables.workbooks import read_workbook
from dcse_dist.errors import InputError

Record = TypeVar("Record", Row, Row | Skipped)
BATCHES = {Format.PARQUET: parquet_batches, Format.ARROW: arrow_batches}
_ID_COLUMNS = ("id", "doc_id")
_DATE_COLUMN = "date"
_DELETED = ("[deleted]", "[removed]")  # what Reddit leaves of a text, in whatever table it ends up
_PATIENCE = 100  # JSON has no header: so many objects without a column, and the file lacks it


@contextmanager
def open_table(path: str, wanted: Sequence[str]) -> Iterator[tuple[Source, Format]]:
    """For a table that a command needs whole: whatever keeps it from being read is an InputError."""
    try:
        with open_file(path) as file:
            source = Source(path, file)
            kind = detect_format(source, wanted)
            if kind not in (*TABLE_FORMATS, Format.TEXT):  # for plain text, missing columns make the clearest message
                source.raise_if_damaged()
                raise UnreadableFile(f"this is {kind.value}; a table comes as CSV, JSON Lines, Parquet, Arrow or xlsx")
            yield source, Format.DELIMITED if kind is Format.TEXT else kind
    except UnreadableFile as error:
        raise InputError(f"{path}: {error}") from None


def read_records(source: Source, kind: Format, wanted: Sequence[str]) -> Iterator[Row | Skipped]:
    """`wanted` is the text column, or a pair's two. A file without them is an InputError."""
    if kind in BATCHES:
        return batch_records(BATCHES[kind](source, wanted))
    if kind is Format.JSON:
        rows = (reddit_row(row, wanted) if is_reddit(row) else row for row in read_json(source, wanted))
        return _requiring_columns(source.path, rows, wanted)
    return read_workbook(source, wanted) if kind is Format.WORKBOOK else read_delimited(source, wanted)


def read_table(source: Source, kind: Format, wanted: Sequence[str], clean: CellCleaner | None) -> Iterator[Item]:
    file = os.path.basename(shown_path(source.path))
    for record, date in with_dates(source.path, read_records(source, kind, wanted)):
        if isinstance(record, Skipped) or any(record.get(name) in _DELETED for name in wanted):
            yield record if isinstance(record, Skipped) else Skipped("deleted text")
            continue
        try:
            yield _described(_document(record, wanted, clean, file), record, wanted, date)
        except BadRecord as error:
            yield Rejected(record.location, str(error))


def with_dates(path: str, records: Iterable[Record]) -> Iterator[tuple[Record, str | None]]:
    """From a date like 01/02/2024 on, records wait on disk until another date tells whether the day comes first."""
    day_first, doubt, waiting = None, "", 0
    try:
        with SpooledTemporaryFile(1 << 24) as spool:
            for record in records:
                cell = record.get(_DATE_COLUMN) if isinstance(record, Row) else None
                dates = readings(cell)
                if day_first is None and dates.count(None) == 1:
                    day_first, doubt = dates[0] is None, ""
                    spool.seek(0)
                    for held, its_dates in (pickle.load(spool) for _ in range(waiting)):
                        yield held, its_dates[day_first]
                elif day_first is None and dates[0] != dates[1] and isinstance(record, Row) and not record.problem:
                    doubt = doubt or f'{record.location}: the date "{cell}"'
                if doubt:
                    pickle.dump((record, dates), spool)
                    waiting += 1
                else:
                    yield record, dates[bool(day_first)] or dates[not day_first]
    except UnreadableFile:
        if not doubt:
            raise
    if doubt:
        raise InputError(
            f"{path}, {doubt} could have its day or its month first, "
            "and no other date in the file tells. Write YYYY-MM-DD, or rename the column to ignore it."
        )


def _described(document: Document, record: Row, wanted: Sequence[str], date: str | None) -> Document:
    document.date = document.date or date
    ids = [name for name in _ID_COLUMNS if isinstance(record.get(name), str | int | float)][:1]
    document.name = document.name or "".join(str(record.get(name)) for name in ids)
    used = [*spread_columns(record.fields, wanted), *ids, *[_DATE_COLUMN] * bool(date)]
    taken = {name for column in used for name in matching_columns(record.fields, column)[:1]}
    document.metadata = as_metadata({name: value for name, value in record.fields.items() if name not in taken})
    return document


def _document(record: Row, wanted: Sequence[str], clean: CellCleaner | None, file: str) -> Document:
    if clean:  # the text ends with the row's place: two customers who buy alike are two pairs, not copies
        text = "\n\n".join([*record.pair(wanted, clean), f"{file}, {record.location}"])
        return Document("", record.location, text, sentences=[], has_coreference=True, is_pair=True)
    if len(wanted) == 1 and is_corenlp(record):
        return corenlp_document(record)
    text = record.text(*spread_columns(record.fields, wanted))
    if len(wanted) == 2 and text.strip():
        return Document("", record.location, "\n\n".join(record.pair(wanted)), is_pair=True)
    return text_document(record.location, without_licence(text))


def _requiring_columns(path: str, records: Iterator[Row], wanted: Sequence[str]) -> Iterator[Row]:
    lacking: list[Row] = []
    for record in records:
        yield record
        if has_columns(record.fields, wanted) or (len(wanted) == 1 and is_corenlp(record)):
            yield from records
            return
        if not record.problem:
            lacking.append(Row(record.location, dict.fromkeys(record.fields)))
            if len(lacking) == _PATIENCE:
                break
    if lacking:
        check_columns(path, lacking[0].location, list(lacking[0].fields), wanted)
