"""Counting the groups that have a pair whose trees contain two given subtrees."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.mining.rules.containment import Trees, changes, find, spread
from dcse_dist.mining.rules.evidence import with_columns
from dcse_dist.mining.rules.proposals import Sieve, cells_of
from dcse_dist.mining.rules.wordings import wording_marks
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.runtime.store.schemas import SIDES

_EVENT = ("event_id", "text", "parents", "labels", "attached")
PAIR_COLUMNS = ["group_id", *(f"{side}_{name}" for side in SIDES for name in _EVENT)]
HITS = pa.schema({"cell": pa.uint64(), "group": pa.uint32(), "wording": pa.uint64()})
_MOST_CELLS = 2**20  # made at a time
_MARK_VALUES = 2**16


class Margins(NamedTuple):
    """For each subtree of the catalogue, how many contain it."""

    x_pairs: np.ndarray
    y_pairs: np.ndarray
    events: np.ndarray

    @classmethod
    def zeros(cls, size: int) -> "Margins":
        return cls(*np.zeros((len(cls._fields), size), np.int64))


def find_hits(pairs: pa.Table, known: np.ndarray, sieve: Sieve, separator: str, margins: Margins) -> Iterator[pa.Table]:
    """Tables of the wanted cells that the pairs contain, with their `group` and `wording`. Adds to `margins`."""
    events, (x, y) = _distinct_events(pairs)
    found = Trees.of(events, separator).contained(known)
    found = found.take(np.flatnonzero(found.keys))
    places, offsets = find(known, found.keys), np.searchsorted(found.trees, np.arange(len(events) + 1))
    for margin, rows in zip(margins, (x, y, np.arange(len(events))), strict=True):
        np.add.at(margin, places, np.bincount(rows, minlength=len(events))[found.trees])

    groups = from_hex(pairs["group_id"]).astype(np.uint32)
    marks = wording_marks(events["text"], 2).astype(np.uint16).T
    wordings = np.ascontiguousarray(np.hstack([marks[x], marks[y]])).view(np.uint64)[:, 0]
    rows, x_places = spread(offsets[x], offsets[x + 1])
    starts, stops = offsets[y][rows], offsets[y + 1][rows]
    cuts = np.flatnonzero(changes(np.cumsum(stops - starts) // _MOST_CELLS))
    for first, last in pairwise([*cuts, len(rows)]):
        own, y_places = spread(starts[first:last], stops[first:last])
        cells = cells_of(found.keys[x_places[first:last]][own], found.keys[y_places])
        wanted = np.flatnonzero(sieve.passes(cells))
        owners = rows[first:last][own[wanted]]
        yield once_a_group([pa.table([cells[wanted], groups[owners], wordings[owners]], schema=HITS)])


def _distinct_events(pairs: pa.Table) -> tuple[pa.Table, np.ndarray]:
    """An event is in several pairs. Returns the events, and (2, pairs) rows of them. Sets have no ids."""
    sides = (pairs.select([f"{side}_{name}" for name in _EVENT]).rename_columns(_EVENT) for side in SIDES)
    events = pa.concat_tables(sides)
    if events["event_id"].null_count:
        return events, np.arange(len(events)).reshape(2, -1)
    _, firsts, rows = np.unique(from_hex(events["event_id"]), return_index=True, return_inverse=True)
    return events.take(firsts), rows.reshape(2, -1)


def once_a_group(hits: Sequence[pa.Table]) -> pa.Table:
    """In the order of the cells."""
    table = pa.concat_tables(hits)
    cells, groups = table["cell"].to_numpy(), table["group"].to_numpy()
    order = np.lexsort((groups, cells))
    return table.take(order[changes(cells[order]) | changes(groups[order])])


def count_cells(hits: Sequence[pa.Table]) -> pa.Table:
    """Each `cell`, in order, with its `support`, and in how many `wordings` those groups have it."""
    table = once_a_group(hits)
    cells = table["cell"].to_numpy()
    firsts = changes(cells)
    numbers = np.cumsum(firsts) - 1
    support = wordings = np.bincount(numbers)
    recurring = support[numbers] > 1
    for marks in table["wording"].to_numpy()[recurring].view(np.uint16).reshape(-1, 4).T:
        ordered = np.sort(numbers[recurring] * _MARK_VALUES + marks)
        distinct = np.bincount(ordered[changes(ordered)] // _MARK_VALUES, minlength=len(support))
        with np.errstate(divide="ignore"):  # linear counting: among thousands of marks, some agree by accident
            wordings = np.minimum(wordings, np.floor(-_MARK_VALUES * np.log1p(-distinct / _MARK_VALUES)))
    return pa.table({"cell": cells[firsts], "support": support, "wordings": np.maximum(wordings, 1).astype(np.int64)})


def add_support(rules: pa.Table, cells: pa.Table, is_text: bool) -> pa.Table:
    """Adds `support`, `n_reversed` and `seen`: the support without copies, by which a rule is judged.

    Only text has a wording that could have been copied. A rule that was not looked for has only its extractions.
    """
    x, y, known = rules["x_key"].to_numpy(), rules["y_key"].to_numpy(), cells["cell"].to_numpy()
    forward, backward = find(known, cells_of(x, y)), find(known, cells_of(y, x))
    support, wordings = (np.append(cells[name].to_numpy(), 0) for name in ("support", "wordings"))
    columns = {
        "support": np.maximum(support[forward], rules["n_documents"].to_numpy()),
        "n_reversed": support[backward],
        "seen": np.maximum((wordings if is_text else support)[forward], 1),
    }
    return with_columns(rules, columns)
