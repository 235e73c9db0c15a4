"""Excel and OpenDocument workbooks. Each sheet is a table of its own."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from dcse_dist.corpus.confined import confined
from dcse_dist.corpus.document import Skipped
from dcse_dist.corpus.metadata import spelled
from dcse_dist.corpus.records import Row, check_columns, has_columns
from dcse_dist.corpus.streams import Source
from dcse_dist.corpus.tables.delimited import HEADER_LINES, Header, best_header


def read_workbook(source: Source, wanted: Sequence[str]) -> Iterator[Row | Skipped]:
    lacking, is_found = [], False
    with source.on_disk() as path:
        sheets = confined(_load_sheets, path, "workbook", "save it as CSV")
    for name, rows in sheets.items():
        top = islice(enumerate(rows, 1), HEADER_LINES)
        header = best_header((Header(number, "", list(map(spelled, row))) for number, row in top), wanted)
        place = f'sheet "{name}", row'
        if has_columns(header.cells, wanted):
            is_found = True
            check_columns(source.path, f"{place} {header.line}", header.cells, wanted)
            for number, row in islice(enumerate(rows, 1), header.line, None):
                if header.is_above(cells := list(map(spelled, row))):
                    yield Row(f"{place} {number}", header.fields(cells))
        elif rows:
            lacking.append((f"{place} {header.line}", header.cells))
            yield Skipped("sheet without the named columns")
    if lacking and not is_found:
        check_columns(source.path, *lacking[0], wanted)


def _load_sheets(path: str) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineWorkbook

    with open(path, "rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    return {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
