"""A table as a file for analysts, by its suffix. The corpus's text stays text in a spreadsheet."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter

from dcse_dist.errors import InputError
from dcse_dist.results.files.destination import Encoders

MOST_SHEET_ROWS = 1_048_575  # Excel's limit, less the header
MOST_CELL_CHARACTERS = 32_767
_PROVENANCE = "provenance"
_FORMULA = r"^([=+\-@\t\r])"  # OWASP's list of what a spreadsheet would run


def _flat(table: pa.Table) -> pa.Table:
    """Passages become lines of one cell."""
    if "examples" not in table.column_names:
        return table
    lines = ["\n".join(map("{marked} ({document})".format_map, some)) for some in table["examples"].to_pylist()]
    return table.drop_columns("examples").append_column("examples", pa.array(lines, pa.string()))


def _csv(table: pa.Table, provenance: Mapping[str, str]) -> bytes:
    """With the byte order mark by which Excel knows UTF-8. CSV has no comments, so the provenance is a cell."""
    cells = ["; ".join(map(": ".join, provenance.items())), *[None] * len(table)][: len(table)]
    table, sink = _flat(table).append_column(_PROVENANCE, pa.array(cells, pa.string())), io.BytesIO()
    guarded = (
        pc.replace_substring_regex(one, _FORMULA, r"'\1") if one.type == pa.string() else one for one in table.columns
    )
    pyarrow.csv.write_csv(pa.table(list(guarded), table.schema), sink)
    return "\ufeff".encode() + sink.getvalue()


def _xlsx(table: pa.Table, provenance: Mapping[str, str]) -> bytes:
    if len(table) > MOST_SHEET_ROWS:
        raise InputError(f"a sheet holds {MOST_SHEET_ROWS:,} rows, and these are {len(table):,}. Write CSV instead.")
    sink = io.BytesIO()
    with xlsxwriter.Workbook(sink, {"in_memory": True}) as book:  # or it leaves files behind when a disk fills
        _add_sheet(book, None, _flat(table))
        _add_sheet(book, _PROVENANCE, pa.table({"fact": list(provenance), "text": list(provenance.values())}))
    return sink.getvalue()


def _add_sheet(book: xlsxwriter.Workbook, title: str | None, table: pa.Table) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    columns = (part for name in table.column_names for part in _continued(name, table[name].to_pylist()))
    for place, (name, cells) in enumerate(columns):
        sheet.set_column(place, place, 34 if re.search("event|examples|phrase|text|document$", name) else 13)
        sheet.write_string(0, place, name, bold)
        for number, cell in enumerate(cells, 1):
            if not isinstance(cell, str):
                sheet.write(number, place, cell)
            elif cell.startswith("<r>"):  # which xlsxwriter would take for its own XML, if it came in one piece
                sheet.write_rich_string(number, place, cell[0], cell[1], cell[2:])
            else:
                sheet.write_string(number, place, cell)


def _continued(name: str, cells: list[Any]) -> Iterator[tuple[str, Sequence[Any]]]:
    """A column, and as many more as its longest text needs: `examples`, `examples_2`."""
    for number in count(1):
        ends = [_fitting(cell) if isinstance(cell, str) else 0 for cell in cells]
        both = list(zip(cells, ends, strict=True))
        yield name if number == 1 else f"{name}_{number}", [cell[:end] if end else cell for cell, end in both]
        cells = [cell[end:] or None if end else None for cell, end in both]
        if not any(cells):
            return


def _fitting(text: str) -> int:
    """How many of its characters a cell takes. Excel counts those beyond U+FFFF twice."""
    return len(text.encode("utf-16-le")[: 2 * MOST_CELL_CHARACTERS].decode("utf-16-le", "ignore"))


def _parquet(table: pa.Table, provenance: Mapping[str, str]) -> pa.Buffer:
    table = table.replace_schema_metadata((table.schema.metadata or {}) | {_PROVENANCE: json.dumps(provenance)})
    pyarrow.parquet.write_table(table, sink := pa.BufferOutputStream(), compression="zstd")
    return sink.getvalue()


SHEETS: Encoders = {".csv": _csv, ".xlsx": _xlsx, ".parquet": _parquet}
