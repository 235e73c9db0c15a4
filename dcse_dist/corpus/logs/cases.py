"""From all rows of some cases, in any order, to their timelines and their documents."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.logs.rows import BETWEEN_CELLS, cells_of, listed
from dcse_dist.corpus.records import matching_columns
from dcse_dist.runtime.store.ids import hash_texts, to_hex

_LIFECYCLE = "lifecycle:transition|lifecycle|lifecycle transition|transition|event type|status"
# The transitions of the XES standard that lead up to an activity's end, the least telling first.
_UNFINISHED = ["schedule", "assign", "reassign", "suspend", "resume", "begin", "started", "start"]
_FIXED_SHARE = 0.9  # of the cases that have a column, for it to describe cases and not events


def ranks(values: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Each value's place among the distinct ones in their order."""
    distinct = values.unique()
    return np.asarray(pc.index_in(values, distinct.take(pc.sort_indices(distinct))), np.int64)


def starts(*keys: np.ndarray) -> np.ndarray:
    """Flags the first of each run of items that agree in all keys."""
    flags = np.ones(len(keys[0]), bool)
    flags[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return flags


def places_within(firsts: np.ndarray) -> np.ndarray:
    """Each item's place in its run, from `starts`."""
    return np.arange(len(firsts)) - np.flatnonzero(firsts)[np.cumsum(firsts) - 1]


def joined(firsts: np.ndarray, texts: pa.Array | pa.ChunkedArray, separator: str) -> pa.Array:
    """A text a run."""
    return pc.binary_join(
        listed(np.cumsum(firsts) - 1, pa.chunked_array(texts).combine_chunks(), firsts.sum()), separator
    )


def timelines(rows: pa.Table, has_zones: bool, counts: Counter[str]) -> pa.Table:
    """The rows by case and time, each with its `text`, and with a `step` that the rows of one time share."""
    finished = _finished(rows)
    owners, names, values = cells_of(finished)
    written = listed(owners, pc.binary_join_element_wise(BETWEEN_CELLS, names, "=", values, ""), len(finished))
    clock = finished["time"].cast(pa.timestamp("s"), safe=False).cast(pa.string())
    parts = (clock, " UTC" * has_zones, BETWEEN_CELLS, finished["activity"], pc.binary_join(written, ""))
    ordered = finished.append_column("text", pc.binary_join_element_wise(*parts, ""))
    ordered = ordered.sort_by([(name, "ascending") for name in ("case", "time", "text")])
    ordered = ordered.filter(starts(ranks(ordered["case"]), ordered["time"].to_numpy(), ranks(ordered["text"])))
    counts["left out: the start of an activity that ends"] += len(rows) - len(finished)
    counts["left out: exact duplicate"] += len(finished) - len(ordered)
    cases = ranks(ordered["case"])
    firsts = starts(cases, ordered["time"].to_numpy())
    steps = places_within(starts(cases[firsts]))[np.cumsum(firsts) - 1]
    return ordered.append_column("step", [steps])


def _finished(rows: pa.Table) -> pa.Table:
    """An activity counts when it ends, and takes the cells of its start that it lacks. A row's cells get sorted.

    One that a case only starts counts then.
    """
    owners, names, values = cells_of(rows)
    telling = pc.is_in(names, pa.array(matching_columns(names.unique().to_pylist(), _LIFECYCLE), pa.string()))
    found = pc.index_in(pc.utf8_lower(values.filter(telling)), pa.array(_UNFINISHED)).fill_null(len(_UNFINISHED))
    progress = np.full(len(rows), len(_UNFINISHED))
    progress[owners[np.asarray(telling)]] = found
    cases, activities = ranks(rows["case"]), ranks(rows["activity"])
    order = np.lexsort((progress, rows["time"].to_numpy(), activities, cases))
    firsts = starts(cases[order], activities[order])
    rows, progress, runs = rows.take(order), progress[order], np.cumsum(firsts) - 1
    stays = progress == np.maximum.reduceat(progress, np.flatnonzero(firsts))[runs]
    heirs = np.cumsum(stays) - stays  # the next row that stays
    owners, names, values = cells_of(rows)
    keys = heirs[owners] << 32 | ranks(names)
    latest = np.flatnonzero(np.append(runs[stays], -1)[heirs[owners]] == runs[owners])[::-1]
    kept = latest[np.unique(keys[latest], return_index=True)[1]]
    ends = pc.and_(pc.starts_with(names, "lifecycle"), pc.equal(pc.utf8_lower(values), "complete"))
    kept = kept[~np.asarray(ends)[kept]]
    rows = rows.drop_columns(["names", "values"]).filter(stays)
    for name, cells in (("names", names), ("values", values)):
        rows = rows.append_column(name, listed(heirs[owners[kept]], cells.take(kept), len(rows)))
    return rows


def documents_of(rows: pa.Table, group_column: str | None) -> pa.Table:
    """A row of `documents/` for each case of `timelines`. Its text has a line a step, and its metadata never change."""
    cases, (owners, names, values) = ranks(rows["case"]), cells_of(rows)
    heads, new_steps = rows.filter(starts(cases)), starts(cases, rows["step"].to_numpy())
    cells = pa.table({"case": cases[owners], "name": names, "value": values})
    spans = cells.group_by(["case", "name"]).aggregate([("value", "min"), ("value", "max")])
    is_fixed, columns = np.asarray(pc.equal(spans["value_min"], spans["value_max"])), ranks(spans["name"])
    fixed = spans.filter(is_fixed & (np.bincount(columns, is_fixed) >= _FIXED_SHARE * np.bincount(columns))[columns])
    fixed = fixed.sort_by([("case", "ascending"), ("name", "ascending")])
    names = pc.replace_substring_regex(fixed["name"], "^case:", "").combine_chunks()
    offsets = listed(fixed["case"].to_numpy(), names, len(heads)).offsets
    metadata = pa.MapArray.from_arrays(offsets, names, fixed["value_min"].combine_chunks())
    groups = ids = to_hex(hash_texts(f"case {name}" for name in heads["case"].to_pylist()))
    for name in (
        matching_columns(names.unique().to_pylist(), group_column.removeprefix("case:")) if group_column else ()
    ):
        own = pc.map_lookup(metadata, name, "first")
        groups = pc.if_else(own.is_valid(), to_hex(hash_texts(f"group {text}" for text in own.to_pylist())), groups)
    return pa.table(
        {
            "doc_id": ids,
            "group_id": groups,
            "name": heads["case"],
            "source": heads["source"],
            "location": heads["location"],
            "date": heads["time"].cast(pa.date32()).cast(pa.string()),
            "is_pair": np.zeros(len(heads), bool),
            "text": joined(starts(cases[new_steps]), joined(new_steps, rows["text"], BETWEEN_CELLS), "\n"),
            "metadata": metadata,
        }
    )
