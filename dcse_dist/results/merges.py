"""The analyst's table of `--merge`: labels to count as another, or to drop."""

from dcse_dist.corpus.cleaning import clean_paragraph
from dcse_dist.corpus.records import Row, has_columns
from dcse_dist.corpus.tables.read import open_table, read_records
from dcse_dist.errors import InputError

COLUMNS = ("event", "as")


def read_merges(path: str) -> dict[str, str]:
    """From any table that `dcse score` reads. If A is B and B is C, then A is C."""
    given: dict[str, str] = {}
    for row in _rows(path):
        event, target = (_label(row.get(column)) for column in COLUMNS)
        if row.problem or (target and not event):
            raise InputError(f"{path}, {row.location}: {row.problem or 'the event is empty'}")
        if event and given.setdefault(event, target) != target:
            raise InputError(f"{path}, {row.location}: an earlier row says something else of {event!r}. Keep one.")
    given = {event: target for event, target in given.items() if event != target}

    def final(event: str) -> str:
        trail = [event]
        while trail[-1] in given:
            trail.append(given[trail[-1]])
            if trail[-1] in trail[:-1]:
                raise InputError(f"{path}: the labels go in a circle: {' -> '.join(trail)}")
        return trail[-1]

    return {event: final(event) for event in sorted(given)}


def _rows(path: str) -> list[Row]:
    with open_table(path, COLUMNS) as (source, kind):
        try:
            rows = [row for row in read_records(source, kind, COLUMNS) if isinstance(row, Row)]
        except InputError as error:  # whose advice is for a corpus
            raise InputError(f'{str(error).partition(". Name the")[0]}. --merge needs "event" and "as".') from None
    return [row for row in rows if row.problem or has_columns(row.fields, COLUMNS[:1])]


def _label(cell: object) -> str:
    words = clean_paragraph("" if cell is None else str(cell)).split()
    return " ".join("X" if word == "x" else word for word in words)
