"""A row of a log is an event. A side of a pair is all the rows that a case has at one time.

Either is a tree: activities hang from a hollow root, as the members of a set do, and attributes from their activity.
"""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.logs.cases import joined, places_within, ranks, starts
from dcse_dist.corpus.logs.rows import BETWEEN_CELLS, cells_of, listed
from dcse_dist.events.columns import side_by_side
from dcse_dist.events.logs.attributes import labels_of
from dcse_dist.events.syntax import CASE
from dcse_dist.runtime.store.ids import from_hex, mix, to_hex
from dcse_dist.runtime.store.schemas import ACTORS, LOG_TABLES

MOST_PARTS = 63  # a subtree is a mask of 64 bits, and the root takes one
CUT = f"times of a case cut to their {MOST_PARTS} commonest parts"


def log_tables(
    rows: pa.Table, attributes: pa.Table, max_gap: int, max_wait: float, counts: Counter[str]
) -> dict[str, pa.Table]:
    """`events`, `actors` and `pairs`, from `timelines` with their `doc_id` and `group_id`."""
    ids, steps = from_hex(rows["doc_id"]), rows["step"].to_numpy()
    firsts, everyone = starts(ids, steps), np.arange(len(rows))
    parts = _parts(rows, attributes, firsts)
    shared = {name: rows[name] for name in ("doc_id", "group_id", "step", "time", "activity")}
    shared |= {"sentence": steps, "chain": np.zeros(len(rows), np.int32), "mention": np.full(len(rows), -1)}
    shared |= {
        name: pa.repeat(value, len(rows)) for name, value in (("verb", ""), ("slot", CASE), ("status", "actual"))
    }
    shared |= dict.fromkeys(("negated", "quoted"), np.zeros(len(rows), bool))

    own = _trees(everyone, parts, Counter())
    own |= {"event_id": to_hex(mix(ids, steps, places_within(firsts))), "text": rows["text"]}
    events = pa.table(shared | own | {"root": parts["index"][: len(rows)]})

    sets = pa.table(shared).filter(firsts)
    own = _trees(np.cumsum(firsts) - 1, parts, counts) | {"text": joined(firsts, rows["text"], BETWEEN_CELLS)}
    sets = pa.table({name: sets[name] for name in sets.column_names} | own | {"root": np.full(len(sets), -1)})

    heads, sizes = rows.filter(starts(ids)), np.bincount(np.cumsum(starts(ids)) - 1)
    actors = {"doc_id": heads["doc_id"], "chain": np.zeros(len(heads), np.int32), "name": heads["case"]}
    counts["events"] += len(events)
    return {
        "events": _filled(events, LOG_TABLES["events"]),
        "actors": _filled(pa.table(actors | {"n_events": sizes}), ACTORS),
        "pairs": _pairs(sets, rows["case"].filter(firsts), max_gap, max_wait, counts),
    }


def _parts(rows: pa.Table, attributes: pa.Table, firsts: np.ndarray) -> pa.Table:
    """Each row's activity, then the attributes. `index` is the cell's place in the text of its time's rows."""
    owners, everyone, labels = cells_of(rows)[0], np.arange(len(rows)), labels_of(rows, attributes)
    widths = 2 + np.bincount(owners, minlength=len(rows))
    before = np.cumsum(widths) - widths
    own = 1 + before - before[everyone - places_within(firsts)]
    indexes = np.concatenate([own, own[owners] + 1 + places_within(starts(owners))])
    owners, labels = np.concatenate([everyone, owners]), pa.concat_arrays([pa.repeat("", len(rows)), labels])
    parts = pa.table({"row": owners, "activity": rows["activity"].take(owners), "label": labels, "index": indexes})
    return parts.drop_null()


def _trees(owners: np.ndarray, parts: pa.Table, counts: Counter[str]) -> dict[str, pa.Array]:
    """The tree columns, for each of the rows' `owners`. Nodes are in the alphabet's order, and each comes once."""
    trees, labels = owners[parts["row"].to_numpy()], ranks(parts["label"])
    kinds = ranks(pa.array(ranks(parts["activity"]) << 32 | labels))
    nodes = np.unique(trees << 32 | kinds, return_index=True)[1]
    by_need = np.lexsort((-np.bincount(kinds)[kinds[nodes]], labels[nodes] > 0, trees[nodes]))
    room = places_within(starts(trees[nodes]))
    counts[CUT] += int(np.sum(room == MOST_PARTS))
    nodes = nodes[np.sort(by_need[room < MOST_PARTS])]
    parts, trees, is_activity = parts.take(nodes), trees[nodes], labels[nodes] == 0
    places = 1 + places_within(starts(trees))
    parents = np.where(is_activity, 0, places[np.flatnonzero(is_activity)[np.cumsum(is_activity) - 1]])
    words = pc.if_else(is_activity, parts["activity"], parts["label"]).combine_chunks()

    roots = np.flatnonzero(starts(trees))
    with_roots = pa.array(taken := np.insert(np.arange(len(trees)), roots, -1), mask=taken < 0)
    columns = {
        "indexes": parts["index"].combine_chunks().take(with_roots).fill_null(-1),
        "parents": np.insert(parents, roots, -1),
        "words": words.take(with_roots),
        "labels": words.take(with_roots).fill_null(""),
        "attached": np.zeros(len(taken), bool),
    }
    trees = np.insert(trees, roots, trees[roots])
    return {name: listed(trees, values, len(roots)) for name, values in columns.items()}


def _pairs(sets: pa.Table, cases: pa.ChunkedArray, max_gap: int, max_wait: float, counts: Counter[str]) -> pa.Table:
    ids, steps, times = from_hex(sets["doc_id"]), sets["step"].to_numpy(), sets["time"].to_numpy()
    earlier = np.minimum(steps, min(max_gap, len(steps)) + 1)
    y = np.repeat(np.arange(len(sets)), earlier)
    x = y - 1 - places_within(starts(y))
    waits = (times[y] - times[x]) / np.timedelta64(1, "s")
    counts["left out: pairs over --max-wait"] += int(np.sum(waits > max_wait))
    x, y, waits = (values[waits <= max_wait] for values in (x, y, waits))
    pairs = side_by_side(sets, x, y)
    columns = {name: sets[name].take(x) for name in ("doc_id", "group_id", "chain")}
    columns |= {"pair_id": to_hex(mix(ids[x], steps[x], steps[y])), "protagonist": cases.take(x), "gap": y - x - 1}
    columns |= {"cue": pa.repeat("time", len(x)), "wait": waits}
    return _filled(pa.table(columns | {name: pairs[name] for name in pairs.column_names}), LOG_TABLES["pairs"])


def _filled(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The columns that a log has nothing for are null."""
    columns = (table[name] if name in table.column_names else pa.nulls(len(table)) for name in schema.names)
    return pa.table(list(columns), schema.names).cast(schema)
