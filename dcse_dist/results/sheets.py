"""A table as a file for analysts, by its suffix. The corpus's text stays text in a spreadsheet."""

import io
import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import xlsxwriter

from dcse_dist.errors import InputError
from dcse_dist.runtime.store.folder import parquet_bytes

MOST_SHEET_ROWS = 1_048_575  # Excel's limit, less the header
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
    with xlsxwriter.Workbook(sink, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, table.column_names, book.add_format({"bold": True}))
        for place, name in enumerate(table.column_names):
            sheet.set_column(place, place, 34 if re.search("event|examples", name) else 13)
        rows = (row for batch in table.to_batches(8192) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            for place, value in enumerate(row.values()):
                (sheet.write_string if isinstance(value, str) else sheet.write)(number, place, value)
    return sink.getvalue()


SHEETS: dict[str, Callable[[pa.Table], bytes | pa.Buffer]] = {
    ".csv": _csv,
    ".xlsx": _xlsx,
    ".parquet": lambda table: parquet_bytes(table, table.schema),
}
