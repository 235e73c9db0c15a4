"""From pairs of events to the groups' votes: that two events go together, and in which order. Rules and links share it.

Events are numbered. A *cell* is two of them, and a *hit* is a pair that has both.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.chance import Chance, level_of
from dcse_dist.mining.rules.containment import find
from dcse_dist.mining.wordings import wording_marks
from dcse_dist.model.features.vocabulary import add_counts
from dcse_dist.runtime.store.ids import scramble

FACTS, REST = 0, 1  # pairs whose events are both told as happening, and the others
# Of a cell, in groups. Each is named beside the count that it becomes when the cell's two events change places.
OPPOSITES = {
    "support": "n_reversed",  # that have a hit
    "n_happened": "happened_reversed",  # a hit among the facts. From here on, a copy of another group's is none.
    "votes": "votes_reversed",
    "cued": "cued_against",  # whose cues favour this order
    "told": "told_against",  # that have no such cues, and mostly tell the facts in this order
}
_ORDERLESS = ("either_support", "either_happened", "either_votes", "rest_votes")  # for hits in either order
_CASES = ("forward", "backward", "rest_forward", "rest_backward", "lead")
_MARKS_EACH = 2  # of a sentence
_MARKS = [f"{event}_mark_{number}" for event in ("first", "second") for number in range(_MARKS_EACH)]
_HITS = pa.schema(
    {"cell": pa.int64(), "group": pa.uint64()}
    | dict.fromkeys(_CASES, pa.int32())
    | dict.fromkeys(_MARKS, pa.uint32())
    | {"wait": pa.float32()}
)
_MOST_HITS = 2_000_000  # counted at a time: a pair of large sets has very many
_LONG_CHARACTERS = 80  # a shorter sentence may recur without being copied


def copy_marks(sentences: pa.ChunkedArray, is_text: bool) -> np.ndarray:
    """A row a sentence. Two long ones with much the same words, as wire stories have, often agree in a mark."""
    if not is_text or not len(sentences):
        return np.zeros((len(sentences), _MARKS_EACH), np.uint32)
    is_long = np.asarray(pc.utf8_length(sentences)) >= _LONG_CHARACTERS
    return np.asarray(scramble(wording_marks(sentences, _MARKS_EACH)).astype(np.uint32) * is_long).T


class Pairs(NamedTuple):
    """Arrays with an item a pair."""

    groups: np.ndarray
    facts: np.ndarray
    cued: np.ndarray  # whether a cue gives the order, or the two are told in one sentence
    x_marks: np.ndarray
    y_marks: np.ndarray
    waits: np.ndarray  # seconds; NaN for text

    def hits(self, rows: np.ndarray, x: np.ndarray, y: np.ndarray) -> pa.Table:
        """A row for each cell and group. Pair `rows[i]` has the event `x[i]` and then `y[i]`."""
        forward, facts, marks = x <= y, self.facts[rows], (self.x_marks[rows], self.y_marks[rows])
        cases = [facts & forward, facts & ~forward, ~facts & forward, ~facts & ~forward]
        columns = [cells_of(x, y), self.groups[rows], *(flags.astype(np.int32) for flags in cases)]
        columns.append(np.where(forward, np.int32(1), np.int32(-1)) * (facts & self.cued[rows]))
        columns += [*np.where(forward[:, None], *marks).T, *np.where(forward[:, None], *marks[::-1]).T]
        return _by_group([pa.table([*columns, pa.array(self.waits[rows], from_pandas=True)], schema=_HITS)])


def no_hits() -> pa.Table:
    return _HITS.empty_table()


def cells_of(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.minimum(x, y).astype(np.int64) << 32 | np.maximum(x, y))


def events_of(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cells >> 32, cells & 2**32 - 1


def _by_group(hits: Sequence[pa.Table]) -> pa.Table:
    sums = [*((name, "sum") for name in _CASES), *((name, "max") for name in _MARKS), ("wait", "mean")]
    table = pa.concat_tables(hits).group_by(["cell", "group"], use_threads=False).aggregate(sums)
    return table.rename_columns(_HITS.names).cast(_HITS)


@dataclass(frozen=True)
class Totals:
    """What is known of all pairs together. Those of different pairs add up."""

    margins: np.ndarray  # (FACTS and REST, sides, events): the pairs that have each event
    groups: pa.Table  # the `count` of pairs of each `group` that are, and are not, `facts`

    @classmethod
    def of(cls, margins: np.ndarray, groups: np.ndarray, facts: np.ndarray) -> "Totals":
        """`groups` and `facts` have an item a pair."""
        return cls(
            margins, add_counts([pa.table({"group": groups, "facts": facts, "count": np.ones(len(facts), int)})])
        )

    def added(self, other: "Totals") -> "Totals":
        return Totals(self.margins + other.margins, add_counts([self.groups, other.groups]))

    @classmethod
    def read(cls, arrays: Mapping[str, np.ndarray]) -> "Totals":
        return cls(arrays["margins"], pa.table({name: arrays[name] for name in ("group", "facts", "count")}))

    def arrays(self) -> dict[str, np.ndarray]:
        return {"margins": self.margins} | {name: np.asarray(self.groups[name]) for name in self.groups.column_names}

    @cached_property
    def ids(self) -> np.ndarray:
        return np.unique(self.groups["group"])

    @cached_property
    def _sizes(self) -> np.ndarray:
        sizes, (groups, facts, counts) = np.zeros((2, len(self.ids))), map(np.asarray, self.groups.columns)
        sizes[np.where(facts, FACTS, REST), np.searchsorted(self.ids, groups)] = counts
        return sizes

    @cached_property
    def chance(self) -> Chance:
        return Chance.of(self._sizes[FACTS])

    @cached_property
    def rest(self) -> Chance:
        return Chance.of(self._sizes[REST])

    @cached_property
    def shares(self) -> np.ndarray:
        """As `margins`. One more event, which is numbered -1, is in no pair."""
        shares = self.margins / np.maximum(self._sizes.sum(axis=1), 1)[:, None, None]
        return np.pad(shares, [(0, 0), (0, 0), (0, 1)])

    def rates(self, x: np.ndarray, y: np.ndarray, among: int = FACTS) -> np.ndarray:
        return np.asarray(self.shares[among, 0][x] * self.shares[among, 1][y])

    def levels(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return level_of(self.rates(x, y))

    def either_levels(self, x: np.ndarray, y: np.ndarray, among: int = FACTS) -> np.ndarray:
        return level_of(self.rates(x, y, among) + self.rates(y, x, among))


def count_cells(parts: Sequence[pa.Table], totals: Totals) -> pa.Table:
    """Each `cell`, in order, with its counts and its median `wait`, from all the hits that those cells have."""
    rounds = sum(map(len, parts)) // _MOST_HITS + 1
    turns = [(scramble(part["cell"].to_numpy().astype(np.uint64)) >> 32).astype(np.uint32) % rounds for part in parts]
    own = ([part.filter(turn == number) for part, turn in zip(parts, turns, strict=True)] for number in range(rounds))
    return pa.concat_tables(_count(some, totals) for some in own).sort_by("cell")


def _count(hits: Sequence[pa.Table], totals: Totals) -> pa.Table:
    table = _by_group(hits).sort_by([("cell", "ascending"), ("group", "ascending")])
    # A group without pairs has only the cells of events with themselves, whose votes nobody reads.
    cells, groups = table["cell"].to_numpy(), np.searchsorted(totals.ids[:-1], table["group"].to_numpy())
    (first, second), cases = events_of(cells), np.stack([table[name].to_numpy() for name in _CASES])
    columns = {"cell": cells, "support": cases[0] + cases[2] > 0, "n_reversed": cases[1] + cases[3] > 0}
    columns["either_support"] = np.ones(len(cells), bool)
    for name in _MARKS:
        cases[:, _copies(cells, table[name].to_numpy())] = 0
    forward, backward, rest_forward, rest_backward, lead = cases
    columns |= {"n_happened": forward > 0, "happened_reversed": backward > 0, "either_happened": forward + backward > 0}
    columns |= {"cued": lead > 0, "told": (lead == 0) & (forward > backward)}
    columns |= {"cued_against": lead < 0, "told_against": (lead == 0) & (forward < backward)}
    columns["votes"] = totals.chance.is_vote(forward, totals.levels(first, second), groups)
    columns["votes_reversed"] = totals.chance.is_vote(backward, totals.levels(second, first), groups)
    columns["either_votes"] = totals.chance.is_vote(forward + backward, totals.either_levels(first, second), groups)
    levels = totals.either_levels(first, second, REST)
    columns["rest_votes"] = totals.rest.is_vote(rest_forward + rest_backward, levels, groups)
    names, by_cell = list(columns)[1:], pa.table(columns).group_by("cell", use_threads=False)
    counted = by_cell.aggregate([(name, "sum") for name in names]).rename_columns(list(columns))
    counted = counted.cast(pa.schema({"cell": pa.int64()} | dict.fromkeys(names, pa.int32()))).sort_by("cell")
    timed = table.select(["cell", "wait"]).drop_null().group_by("cell", use_threads=False)
    waits = timed.aggregate([("wait", "approximate_median")])
    return counted.append_column("wait", waits.column(1).take(pc.index_in(counted["cell"], waits["cell"])))


def _copies(cells: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The rows whose cell has the same mark in an earlier row."""
    rows = np.flatnonzero(marks)
    firsts = np.unique(scramble(cells[rows].astype(np.uint64)) + marks[rows], return_index=True)[1]
    return np.delete(rows, firsts)


def counts_of(cells: pa.Table, x: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    """The counts of each `x` and then `y`, with those two: 0 where `cells`, which are in order, lack them."""
    rows = find(cells["cell"].to_numpy(), cells_of(x, y))
    own = {name: np.append(cells[name].to_numpy(), 0)[rows] for name in (*OPPOSITES, *OPPOSITES.values(), *_ORDERLESS)}
    counts = own | {"x": x, "y": y, "wait": np.append(cells["wait"].to_numpy(), np.nan)[rows]}
    for name, opposite in OPPOSITES.items():
        counts[name] = np.where(x <= y, own[name], own[opposite])
        counts[opposite] = np.where(x < y, own[opposite], own[name])
    return counts
