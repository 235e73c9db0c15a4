"""Looking through the pairs for subtrees: how many pairs contain each, and which contain two."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.columns import with_links
from dcse_dist.events.order import TEXT
from dcse_dist.mining.facts import happened
from dcse_dist.mining.merging import Merges
from dcse_dist.mining.rules.containment import Trees, changes, find, spread
from dcse_dist.mining.rules.proposals import Sieve, rule_keys
from dcse_dist.mining.votes import FACTS, REST, Pairs, Totals, copy_marks
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.runtime.store.schemas import SIDES

_TREE = ("event_id", "parents", "labels", "attached")
MARGIN_COLUMNS = ["group_id", *(f"{side}_{name}" for side in SIDES for name in (*_TREE, "status", "links"))]
PAIR_COLUMNS = [*MARGIN_COLUMNS, "x_text", "y_text", "x_sentence", "y_sentence", "cue", "wait"]
_MOST_CELLS = 2**20  # made at a time


class Contents(NamedTuple):
    """The subtrees of some pairs. An event is in several pairs, and is searched once."""

    events: pa.Table
    sides: np.ndarray  # (2, pairs): rows of `events`
    offsets: np.ndarray  # event i has the `numbers` offsets[i] to offsets[i + 1]
    numbers: np.ndarray  # places in the catalogue

    @classmethod
    def of(cls, pairs: pa.Table, known: np.ndarray, merges: Merges, columns: Sequence[str] = _TREE) -> "Contents":
        columns = with_links(pairs, columns)
        events = pa.concat_tables(pairs.select([f"{s}_{n}" for n in columns]).rename_columns(columns) for s in SIDES)
        rows = np.arange(len(events))
        if not events["event_id"].null_count:  # sets have no ids
            _, firsts, rows = np.unique(from_hex(events["event_id"]), return_index=True, return_inverse=True)
            events = events.take(firsts)
        found = Trees.of(merges.applied(events), merges.separator).contained(known)
        found = found.take(np.flatnonzero(found.keys))
        offsets = np.searchsorted(found.trees, np.arange(len(events) + 1))
        return cls(events, rows.reshape(2, -1), offsets, find(known, found.keys))

    def of_side(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """For each subtree of that side of each pair: the pair's row, and the subtree's number."""
        rows, places = spread(self.offsets[self.sides[side]], self.offsets[self.sides[side] + 1])
        return rows, self.numbers[places]


def are_facts(pairs: pa.Table) -> np.ndarray:
    return np.asarray(happened(pairs["x_status"]) & happened(pairs["y_status"]))


def totals_of(pairs: pa.Table, known: np.ndarray, merges: Merges) -> Totals:
    """`pairs` has `MARGIN_COLUMNS`, and `known` the catalogue's keys."""
    contents, facts, margins = Contents.of(pairs, known, merges), are_facts(pairs), np.zeros((2, 2, len(known)), int)
    for side in range(2):
        rows, numbers = contents.of_side(side)
        np.add.at(margins[:, side], (np.where(facts, FACTS, REST)[rows], numbers), 1)
    return Totals.of(margins, from_hex(pairs["group_id"]), facts)


def find_hits(
    pairs: pa.Table, known: np.ndarray, types: Sequence[np.ndarray], sieve: Sieve, merges: Merges, is_text: bool
) -> Iterator[pa.Table]:
    """Of each of `types[0]` with each of `types[1]`, and of what the sieve lets through. Only text may be a copy."""
    contents = Contents.of(pairs, known, merges, (*_TREE, "text"))
    marks = copy_marks(contents.events["text"], is_text)
    cued = pc.or_(pc.not_equal(pairs["cue"], TEXT), pc.equal(pairs["x_sentence"], pairs["y_sentence"]))
    groups, (x_marks, y_marks), waits = from_hex(pairs["group_id"]), marks[contents.sides], pairs["wait"].to_numpy()
    facts = Pairs(groups, are_facts(pairs), np.asarray(cued.fill_null(False)), x_marks, y_marks, waits)
    rows, x_numbers = contents.of_side(0)
    starts, stops = (contents.offsets[contents.sides[1] + end][rows] for end in (0, 1))
    cuts = np.flatnonzero(changes(np.cumsum(stops - starts) // _MOST_CELLS))
    for first, last in pairwise([*cuts, len(rows)]):
        own, y_places = spread(starts[first:last], stops[first:last])
        x, y = x_numbers[first:last][own], contents.numbers[y_places]
        wanted = types[0][x] & types[1][y] | types[1][x] & types[0][y] | sieve.passes(rule_keys(known[x], known[y]))
        yield facts.hits(rows[first:last][own[wanted]], x[wanted], y[wanted])
