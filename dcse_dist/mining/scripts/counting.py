"""From actors' events to counts: in how many groups an actor has one event soon after another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules.chance import Chance
from dcse_dist.mining.rules.containment import changes
from dcse_dist.mining.rules.event_types import EVENT_COLUMNS
from dcse_dist.mining.rules.wordings import wording_marks
from dcse_dist.mining.scripts.repertoire import MOST_EVENTS, bare_labels, numbers_of
from dcse_dist.runtime.store.ids import actor_ids, from_hex, mix

TIMELINE_COLUMNS = [*EVENT_COLUMNS, "doc_id", "group_id", "chain", "step", "sentence", "status", "text"]
REACH, FARTHEST = 5, 30  # two events are near within so many of the actor's steps, and so many sentences
_MARKS, _LONG_CHARACTERS = 6, 80
_SLICE = 100_000
_CELLS = MOST_EVENTS**2


def timelines(events: pa.Table, labels: pa.ChunkedArray, repertoire: pa.Table) -> pa.Table:
    """What `count` needs of each event. `detailed` and `bare` are rows of the repertoire, or -1."""
    detailed, bare = numbers_of(repertoire, labels), numbers_of(repertoire, bare_labels(events))
    columns = {
        "group": from_hex(events["group_id"]),
        "actor": actor_ids(events),
        "step": events["step"],
        "sentence": events["sentence"],
        "ahead": pc.equal(events["status"], "possible").fill_null(False),
        "detailed": np.where(detailed == bare, np.int16(-1), detailed),
        "bare": bare,
    }
    is_long = pc.utf8_length(events["text"]).to_numpy() >= _LONG_CHARACTERS
    marks = wording_marks(events["text"], _MARKS) if len(events) else np.zeros((_MARKS, 0), np.uint64)
    return pa.table(
        columns | {f"mark_{n}": mix(mark, bare).astype(np.uint32) * is_long for n, mark in enumerate(marks)}
    )


def without_copies(events: pa.Table) -> pa.Table:
    """Of `timelines`, not the events that another group has in much the same long sentence, as wire stories do."""
    groups, copied = events["group"].to_numpy(), np.zeros(len(events), bool)
    for number in range(_MARKS):
        marks = events[f"mark_{number}"].to_numpy()
        order = np.lexsort((groups, marks))
        firsts = np.maximum.accumulate(np.arange(len(order)) * changes(marks[order]))
        copied[order] |= (groups[order] != groups[order][firsts]) & (marks[order] != 0)
    return events.filter(~copied)


class Totals(NamedTuple):
    """Those of different groups add up."""

    pairs: np.ndarray  # for each event, the near pairs that it is a side of
    support: np.ndarray  # for each event, the groups that have it
    sizes: np.ndarray  # for each group, its near pairs

    def added(self, other: "Totals") -> "Totals":
        return Totals(self.pairs + other.pairs, self.support + other.support, np.concatenate([self.sizes, other.sizes]))

    def chance(self) -> Chance | None:
        return Chance.of(self.sizes[self.sizes > 0]) if self.sizes.any() else None


def count(events: pa.Table) -> tuple[pa.Table, Totals]:
    """`events` are the `timelines` of whole groups.

    The table has a `cell` for two events, first * MOST_EVENTS + second with first < second, the groups that have them
    near each other as `support`, and those in which one order is the commoner as `forward` and `backward`.
    """
    events = events.sort_by([(name, "ascending") for name in ("group", "actor", "step")])
    actors, steps, sentences, ahead = (events[name].to_numpy() for name in ("actor", "step", "sentence", "ahead"))
    groups = np.cumsum(changes(events["group"].to_numpy())) - 1
    numbers = np.stack([events[name].to_numpy().astype(np.int64) for name in ("detailed", "bare")])
    pairs, sizes = np.zeros(MOST_EVENTS + 1, np.int64), np.zeros(groups.max(initial=-1) + 1, np.int64)
    cells = _cells(np.zeros(0, np.int64), np.zeros(0, np.int64))
    hits, leads = np.zeros(0, np.int64), np.zeros(0, np.int64)  # of the group that the last slice ended in
    for start in range(0, len(events), _SLICE):
        stop = min(start + _SLICE, len(events))
        x = np.repeat(np.arange(start, stop), REACH)
        y = x + np.tile(np.arange(1, REACH + 1), stop - start)
        x, y = x[y < len(events)], y[y < len(events)]
        near = (
            (actors[x] == actors[y]) & (steps[y] - steps[x] <= REACH) & (abs(sentences[y] - sentences[x]) <= FARTHEST)
        )
        x, y = x[near], y[near]
        swapped = ahead[x] & ~ahead[y]  # what is only planned or feared is yet to come
        x, y = np.where(swapped, y, x), np.where(swapped, x, y)
        sizes += np.bincount(groups[x], minlength=len(sizes))
        pairs += np.bincount(numbers[:, np.concatenate([x, y])].ravel() + 1, minlength=len(pairs))
        first, second = numbers[:, None, x], numbers[None, :, y]
        low, high = np.minimum(first, second), np.maximum(first, second)
        known = (low >= 0) & (low < high)
        hits, leads = _sums(
            np.concatenate([hits, (groups[x] * _CELLS + low * MOST_EVENTS + high)[known]]),
            np.concatenate([leads, np.sign(second - first)[known]]),
        )
        done = np.searchsorted(hits, groups[stop] * _CELLS) if stop < len(events) else len(hits)
        cells = add_cells([cells, _cells(hits[:done] % _CELLS, leads[:done])])
        hits, leads = hits[done:], leads[done:]
    present = np.sort((groups * MOST_EVENTS + numbers)[numbers >= 0])
    return cells, Totals(pairs[1:], np.bincount(present[changes(present)] % MOST_EVENTS, minlength=MOST_EVENTS), sizes)


def add_cells(parts: Sequence[pa.Table]) -> pa.Table:
    table = pa.concat_tables(parts)
    sums = table.group_by("cell", use_threads=False).aggregate([(name, "sum") for name in table.column_names[1:]])
    return sums.rename_columns(table.column_names).cast(table.schema)


def _cells(cells: np.ndarray, leads: np.ndarray) -> pa.Table:
    columns = {"cell": cells, "support": np.ones(len(cells)), "forward": leads > 0, "backward": leads < 0}
    return pa.table({name: values.astype(np.int32) for name, values in columns.items()})


def _sums(keys: np.ndarray, *values: np.ndarray) -> list[np.ndarray]:
    """The distinct keys, in order, and each of `values` summed by them."""
    order = np.argsort(keys)
    starts = np.flatnonzero(changes(keys[order]))
    return [keys[order[starts]], *(np.add.reduceat(one[order], starts, dtype=one.dtype) for one in values)]
