"""An actor's events in order, across documents."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from dcse_dist.results.evidence.passages import document_name
from dcse_dist.results.labelled import labelled_events, phrase_of
from dcse_dist.results.selection import ACTOR, Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import EVENTS
from dcse_dist.runtime.store.tables import partitions, require_table, rows_with

TIMELINE = pa.schema(
    [
        *{"document": pa.string(), "date": pa.string(), "step": pa.int32()}.items(),
        *dict.fromkeys(("event", "status", "text", "phrase", "actor"), pa.string()).items(),
        *map(EVENTS.field, ("doc_id", "sentence", "event_id")),
    ]
)
Row = dict[str, Any]


def timeline(folder: Folder, selection: Selection) -> pa.Table:
    """Of the actors that `selection` names. Documents go by date, then as their files are numbered."""
    require_table(folder, "event_types")
    return timeline_of(folder, selection)


def timeline_of(folder: Folder, selection: Selection) -> pa.Table:
    """As `timeline`, for the report too, which is made before its run is finished."""
    actors, found = next(facet for facet in selection.facets if facet.key == ACTOR), dict[str, list[Row]]()
    for name in partitions(folder, "events"):
        if selection.flags(folder.read_table(name, ["doc_id", "chain"])).any():
            events = selection.filter(labelled_events(folder, name, [*EVENTS.names, "time"]))
            for row, code in zip(events.to_pylist(), actors.codes_of(events), strict=True):
                named = {"event": row["label"], "phrase": phrase_of(row, row["label"]), "actor": actors.values[code]}
                found.setdefault(row["doc_id"], []).append(row | named)
    columns = ["doc_id", "name", "source", "date", "metadata"]
    tables = (rows_with(folder, name, "doc_id", list(found), columns) for name in partitions(folder, "documents"))
    documents = sorted((document for table in tables for document in table.to_pylist()), key=_place)
    rows = [
        row
        | {"document": document_name(document), "date": row["time"].isoformat() if "time" in row else document["date"]}
        for document in documents
        for row in _in_order(found[document["doc_id"]])
    ]
    return pa.Table.from_pylist(rows, TIMELINE)


def _place(document: Row) -> tuple[bool, str, str]:
    """Chapter 2 comes before chapter 10."""
    padded = re.sub(r"\d+", lambda number: number[0].zfill(20), document["source"])
    return not document["date"], document["date"] or "", padded


def _in_order(events: Sequence[Row]) -> Iterator[Row]:
    """One document's. Several chains of one actor are woven together, and their steps counted anew."""
    placed: list[tuple[tuple[int, int, int], Row]] = []
    for chain, group in groupby(sorted(events, key=itemgetter("chain", "step")), itemgetter("chain")):
        own = list(group)
        reached = accumulate((row["sentence"] for row in own), max)
        placed += [((sentence, chain, row["step"]), row) for sentence, row in zip(reached, own, strict=True)]
    steps: dict[str, dict[tuple[int, int, int], int]] = {}
    for place, row in sorted(placed, key=itemgetter(0)):
        known = steps.setdefault(row["actor"], {})
        yield row | {"step": known.setdefault(place, len(known))}
