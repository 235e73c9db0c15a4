"""The events that scripts are made of: the corpus's commonest.

An event of the corpus counts twice, for its label and for its bare verb, so "X knock" has all that "X knock at door"
has. A script then takes whichever says more.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.phrases import phrase
from dcse_dist.mining.rules import MIN_DOCUMENTS
from dcse_dist.mining.rules.event_types import LABEL_COLUMNS, bare_labels
from dcse_dist.mining.rules.families import meaning_of
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.runtime.store.schemas import SCRIPT_EVENTS

TALLY_COLUMNS = [*LABEL_COLUMNS, "group_id", "negated"]
MOST_EVENTS = 8000
_MOST_TALLIED, _MOST_WORDS = 200_000, 8
_KEYS = ["event", "phrase", "verb", "slot", "negated", "form"]


def tally(events: pa.Table, labelled: pa.Table, separator: str) -> pa.Table:
    """How often each label comes with each `form` of its verb, and the `first` and `last` group that has it."""
    roots, groups = pc.less(pc.list_flatten(events["parents"]), 0), from_hex(events["group_id"])
    columns = {name: events[name] for name in ("verb", "slot", "negated")} | {"first": groups, "last": groups}
    columns |= {"form": pc.list_flatten(events["words"]).filter(roots), "count": np.ones(len(events), np.int64)}
    bare = bare_labels(events, separator)
    detailed = pa.table(columns | {name: labelled[name] for name in ("event", "phrase")})
    plain = pa.table(columns | {"event": bare, "phrase": pa.nulls(len(bare), pa.string())})
    return _add_up([detailed.filter(pc.not_equal(labelled["event"], bare)), plain.filter(pc.not_equal(bare, ""))])


def add_tallies(tallies: Iterable[pa.Table]) -> pa.Table:
    """Only the commonest rows are held, far more of them than a repertoire takes."""
    held: list[pa.Table] = []
    for table in tallies:
        held.append(table)
        if sum(map(len, held)) > 4 * _MOST_TALLIED:
            held = [_add_up(held)]
    return _add_up(held)


def _add_up(tallies: list[pa.Table]) -> pa.Table:
    sums = [("count", "sum"), ("first", "min"), ("last", "max")]
    table = pa.concat_tables(tallies).group_by(_KEYS, use_threads=False).aggregate(sums)
    table = table.rename_columns({f"{name}_{how}": name for name, how in sums})
    return table.sort_by([("count", "descending"), *((name, "ascending") for name in _KEYS)]).slice(0, _MOST_TALLIED)


def choose_events(tallied: pa.Table) -> pa.Table:
    """`script_events/` without its support, commonest first. Exports hold it, so no label is long or of one group."""
    sums = [("count", "sum"), ("first", "min"), ("last", "max"), *((name, "first") for name in _KEYS[1:])]
    events = tallied.group_by("event", use_threads=False).aggregate(sums)
    events = events.rename_columns({f"{name}_{how}": name for name, how in sums})
    events = events.filter((pc.field("first") != pc.field("last")) & (pc.field("count") >= MIN_DOCUMENTS))
    rows = []
    for row in events.sort_by([("count", "descending"), ("event", "ascending")]).to_pylist():
        row["labels"] = [row["event"]]
        if len(row["event"].split()) <= _MOST_WORDS and not meaning_of(row).is_vague:
            rows.append(row | {"phrase": row["phrase"] or phrase(row["verb"], row["slot"], row["labels"], [-1])})
    return pa.Table.from_pylist(rows[:MOST_EVENTS], SCRIPT_EVENTS)


def numbers_of(repertoire: pa.Table, labels: pa.ChunkedArray) -> np.ndarray:
    """Each label's row in the repertoire, or -1."""
    known = repertoire["labels"].combine_chunks()
    places = pc.index_in(labels, known.flatten()).fill_null(-1).to_numpy()
    return np.append(known.value_parent_indices().to_numpy(), -1)[places]
