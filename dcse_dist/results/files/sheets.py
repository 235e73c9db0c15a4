"""A table as a file for analysts, by its suffix. The corpus's text stays text in a spreadsheet."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter

from dcse_dist.errors import InputError

MOST_SHEET_ROWS = 1_048_575  # Excel's limit, less the header
MOST_CELL_CHARACTERS = 32_767
_FORMULA = r"^([=+\-@\t\r])"  # OWASP's list of what a spreadsheet would run


def _flat(table: pa.Table) -> pa.Table:
    """Passages become lines of one cell."""
    if "examples" not in table.column_names:
        return table
    lines = ["\n".join(map("{marked} ({document})".format_map, some)) for some in table["examples"].to_pylist()]
    return table.drop_columns("examples").append_column("examples", pa.array(lines, pa.string()))


def _csv(table: pa.Table) -> bytes:
    """With the byte order mark by which Excel knows UTF-8."""
    table, sink = _flat(table), io.BytesIO()
    guarded = (
        pc.replace_substring_regex(one, _FORMULA, r"'\1") if one.type == pa.string() else one for one in table.columns
    )
    pyarrow.csv.write_csv(pa.table(list(guarded), table.schema), sink)
    return "\ufeff".encode() + sink.getvalue()


def _xlsx(table: pa.Table) -> bytes:
    if len(table) > MOST_SHEET_ROWS:
        raise InputError(f"a sheet holds {MOST_SHEET_ROWS:,} rows, and these are {len(table):,}. Write CSV instead.")
    table, sink = _flat(table), io.BytesIO()
    columns = [part for name in table.column_names for part in _continued(name, table[name].to_pylist())]
    with xlsxwriter.Workbook(sink, {"in_memory": True}) as book:  # or it leaves files behind when a disk fills
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for place, (name, cells) in enumerate(columns):
            sheet.set_column(place, place, 34 if re.search("event|examples", name) else 13)
            sheet.write_string(0, place, name, bold)
            for number, cell in enumerate(cells, 1):
                if not isinstance(cell, str):
                    sheet.write(number, place, cell)
                elif cell.startswith("<r>"):  # which xlsxwriter would take for its own XML, if it came in one piece
                    sheet.write_rich_string(number, place, cell[0], cell[1], cell[2:])
                else:
                    sheet.write_string(number, place, cell)
    return sink.getvalue()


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


def _parquet(table: pa.Table) -> pa.Buffer:
    pyarrow.parquet.write_table(table, sink := pa.BufferOutputStream(), compression="zstd")
    return sink.getvalue()


SHEETS: dict[str, Callable[[pa.Table], bytes | pa.Buffer]] = {".csv": _csv, ".xlsx": _xlsx, ".parquet": _parquet}
