"""The analyst's table of `--merge`: labels to count as another, or to drop."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.cleaning import clean_paragraph
from dcse_dist.corpus.records import Row
from dcse_dist.errors import InputError
from dcse_dist.runtime.store.folder import Folder

MERGES_FILE, COLUMNS = "merges.parquet", ("event", "as")
Merges = Mapping[str, str]  # a label to the one that it counts as, or to ""


def read_merges(path: str) -> dict[str, str]:
    """From any table that `dcse score` reads. If A is B and B is C, then A is C."""
    from dcse_dist.corpus.tables.pair_table import read_pair_table  # slow to load, and a query needs no reader

    given: dict[str, str] = {}
    table, _ = read_pair_table(path, COLUMNS)
    for number, fields in enumerate(table.to_pylist(), 1):
        location = f"row {number}"
        event, target = (_label(Row(location, fields).text(column)) for column in COLUMNS)
        if target and not event:
            raise InputError(f'{path}, {location}: "event" is empty, so nothing can count as {target!r}')
        if event and given.setdefault(event, target) != target:
            raise InputError(f"{path}, {location}: {event!r} has an earlier row that says otherwise")
    given = {event: target for event, target in given.items() if event != target}

    def final(event: str) -> str:
        trail = [event]
        while trail[-1] in given:
            trail.append(given[trail[-1]])
            if trail[-1] in trail[:-1]:
                raise InputError(f"{path}: the labels go in a circle: {' -> '.join(trail)}")
        return trail[-1]

    return {event: final(event) for event in sorted(given)}


def _label(cell: str) -> str:
    return " ".join("X" if word == "x" else word for word in clean_paragraph(cell).split())


def stored_merges(folder: Folder) -> dict[str, str]:
    """Those that the run was counted with."""
    rows = folder.read_table(MERGES_FILE).to_pylist() if folder.exists(MERGES_FILE) else []
    return {row["event"]: row["as"] for row in rows}


def targets(merges: Merges, *labels: pa.ChunkedArray) -> pa.ChunkedArray:
    """For each event, what the first of its `labels` that has a row counts as; else null."""
    sources, results = (pa.array(list(some), pa.string()) for some in (merges.keys(), merges.values()))
    return pc.coalesce(*(results.take(pc.index_in(own, sources)) for own in labels))
