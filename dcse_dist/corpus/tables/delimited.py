"""CSV and TSV as spreadsheets and scripts write them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest

from dcse_dist.corpus.cleaning import is_code_fence
from dcse_dist.corpus.limits import MAX_RECORD, too_long
from dcse_dist.corpus.records import Row, check_columns, has_columns, matching_columns, spread_columns
from dcse_dist.corpus.streams import Source, split_lines

_DELIMITERS = ",\t;|"
HEADER_LINES = 30  # titles and export details may stand above the header
_COLUMN_NAME = re.compile(r"[\w.#-]{0,40}")
_SENTENCE = re.compile(r"[A-Z][a-z]*\b(?:[^,;]|[,;] )*+(?<=[.!?])")
_ESCAPES = {r"\n": "\n", r"\r": "\r", r"\t": "\t", "\\\\": "\\", r"\"": '"', r"\'": "'", r"\N": ""}
_ESCAPE = re.compile(r"\\.?")

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))


@dataclass(frozen=True)
class Header:
    line: int  # 1-based
    delimiter: str
    cells: list[str]

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each cell."""
        names: dict[str, None] = {}
        for number, cell in enumerate(self.cells, 1):
            name = cell or f"column_{number}"
            while name in names:
                name += f"_{number}"
            names[name] = None
        return list(names)

    def is_above(self, cells: list[str]) -> bool:
        """False for an empty row, and for the header itself, which comes again where files were joined."""
        stripped = [cell.strip() for cell in cells]
        return any(stripped) and stripped != self.cells and not is_code_fence(cells[0])

    def fields(self, cells: list[str]) -> dict[str, str | None]:
        columns = zip_longest(self.names, self.cells, cells[: len(self.cells)])
        return {name: cell for name, title, cell in columns if title or cell}


def find_header(head: str, wanted: Sequence[str]) -> Header:
    candidates = []
    for number, line in enumerate(head.split("\n")[:HEADER_LINES], 1):
        for delimiter in "" if is_code_fence(line) else _DELIMITERS + " " * ('" "' in line):  # as R's write.table
            with suppress(csv.Error):
                cells = next(_reader([line], delimiter, strict=False))
                candidates.append(Header(number, delimiter, [cell.strip() for cell in cells]))
    return best_header(candidates, wanted)


def table_header(source: Source, wanted: Sequence[str]) -> Header:
    """R gives its row names no heading. Unlike a text that holds the delimiter, they are quoted, or end at a tab."""
    header = find_header(source.head, wanted)
    lines = source.head.split("\n")[header.line :]
    rows = [cells for _, cells, _ in _rows(iter(lines), header) if cells][: None if source.is_short else -1]
    is_wider = {len(cells) for cells in rows} == {len(header.cells) + 1} and any(cells[-1].strip() for cells in rows)
    if is_wider and (header.delimiter == "\t" or lines[0].startswith(f'"{rows[0][0]}"{header.delimiter}')):
        return replace(header, cells=["", *header.cells]) if _are_row_names([cells[0] for cells in rows]) else header
    return header


def best_header(candidates: Iterable[Header], wanted: Sequence[str]) -> Header:
    """The first line that names the wanted columns; failing that, the line most like a header."""

    def likeness(header: Header) -> tuple[float, int]:
        found = [bool(matching_columns(header.cells, column)) for column in spread_columns(header.cells, wanted)]
        if all(found):  # the top one, unless that is a one-word title over a wider header
            return 1, (len(header.cells) if header.delimiter and wanted else sum(map(bool, header.cells))) > 1
        return sum(found) / len(found), sum(bool(cell and _COLUMN_NAME.fullmatch(cell)) for cell in header.cells)

    return max((header for header in candidates if any(header.cells)), key=likeness, default=Header(1, ",", []))


def looks_like_table(source: Source, wanted: Sequence[str]) -> bool:
    """For a file whose name does not tell. It takes a header, and rows of its width that are no sentences."""
    lines = source.head.split("\n")
    header = find_header(source.head, wanted)
    line, is_named = lines[header.line - 1], has_columns(header.cells, wanted)
    if line.startswith("|") or any(re.search(r"[a-z][.!?]\W*$", above[-20:]) for above in lines[: header.line]):
        return False  # a table amid prose, or "please call, text, or email the owner."
    if len(header.cells) < 2 or not any(header.cells[1:]):
        return header.line == 1 and header.cells[:1] == list(wanted) and any(lines[1:2])
    is_spaced = bool(re.search("[,;] ", line))
    is_bare = header.line == 1 and all(re.fullmatch(r"\w*", cell) for cell in header.cells)
    if not is_named and (is_spaced or not is_bare):
        return False
    least = (1 if is_bare or not is_spaced else 5) if is_named else (2 if line.islower() else 5)
    below = [line for line in lines[header.line :] if line.strip() and not is_code_fence(line)]
    below = ["" if header.delimiter in ",;" and _SENTENCE.fullmatch(line) else line for line in below]
    for rows in (_reader(below, header.delimiter, strict=False), (line.split(header.delimiter) for line in below)):
        fits = [len(row) == len(header.cells) for row in islice(rows, 20)]
        if sum(fits) >= max(0.7 * len(fits), least):
            return True
    return False


def read_delimited(source: Source, wanted: Sequence[str]) -> Iterator[Row]:
    header = table_header(source, wanted)
    columns = check_columns(source.path, f"line {header.line}", header.cells, wanted)
    asked, width = spread_columns(header.cells, wanted), len(header.cells)
    # An empty cell too many may be an empty last column, pushed out by a delimiter in the text. It is harmless
    # where every row has it, or where the one text is the last column.
    sample = [len(cells) for _, cells, _ in _rows(iter(source.head.split("\n")[header.line :]), header)]
    widths = [size for size in sample[: None if source.is_short else -1] if size >= width]
    widest = min(widths) if len(widths) > 1 else width
    lines = islice(split_lines(source.chunks(), MAX_RECORD), header.line, None)
    for location, cells, problem in _rows(lines, header):
        if not problem and not header.is_above(cells):
            continue
        if any(map(str.strip, cells[width:])) or (len(cells) > widest and columns != header.cells[-1:]):
            problem = (
                f"{len(cells)} fields under a header of {width}; "
                f"text that holds {header.delimiter!r} needs double quotes around it"
            )
        if not header.cells[0]:  # R writes NA where it has no value
            cells = ["" if cell == "NA" else cell for cell in cells]
        fields = header.fields(cells)
        if header.delimiter == "\t":
            fields |= {name: _unescaped(text) for name in columns if (text := fields[name])}
        absent = [column for column, name in zip(asked, columns, strict=True) if fields[name] is None]
        if absent and not problem:
            problem = f'the row ends before the column "{absent[0]}"'
        yield Row(location, fields, problem)


def _rows(lines: Iterator[str | None], header: Header) -> Iterator[tuple[str, list[str], str | None]]:
    """Location, cells and problem of each row."""
    taken: list[str] = []  # the lines of the row being read

    def feed() -> Iterator[str]:
        size = 0
        for line in lines:
            taken.append(line or "")
            size += len(line or "")
            if line is None or size > MAX_RECORD:
                raise csv.Error("field larger than the limit")
            yield line + "\n"

    delimiter, width = header.delimiter, len(header.cells)
    first = header.line + 1
    while True:
        cells, error = [], ""
        try:
            cells = next(_reader(feed(), delimiter, strict=True))
        except StopIteration:
            return
        except csv.Error as raised:
            error = str(raised)
        location = f"line {first}"
        is_too_long = "larger than" in error
        if error and len(taken) == 1 and not is_too_long:
            with suppress(csv.Error):  # a space after a closing quote, or R's backslash before an inner one
                tight = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', taken[0].replace('\\"', '""'))
                cells, error = next(_reader([tight], delimiter, strict=True)), ""
        if is_too_long:
            yield location, [], too_long(MAX_RECORD)
        elif (error or len(taken) > 1) and _is_unquoted(taken, delimiter, width):
            for number, line in enumerate(taken, first):
                yield f"line {number}", line.split(delimiter), None
        elif error:
            lost = f" (up to line {first + len(taken) - 1})" if len(taken) > 1 else ""
            yield location, [], f"a quoted field is not closed, or has a quote that is not doubled{lost}"
        else:
            yield location, cells, None
        first += len(taken)
        taken.clear()


def _are_row_names(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and not any(cell.endswith((".", "!", "?")) for cell in cells)


def _unescaped(text: str) -> str:
    """As databases write TSV. A text with a Windows path, or any other use of a backslash, is not written so."""
    if not _ESCAPES.keys() >= set(_ESCAPE.findall(text)) or re.search(r"\b[A-Z]:\\[a-z]{2}", text):
        return text
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], text)


def _is_unquoted(lines: list[str], delimiter: str, width: int) -> bool:
    """Much TSV has no quoting at all, so a text that opens with speech only seems to open a quoted field."""
    rows = (line for line in lines if line.strip() and not is_code_fence(line))
    return delimiter == "\t" and all(row.count("\t") == width - 1 for row in rows)


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
