"""Actors' events in their order, and those that are near each other."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.order import TEXT
from dcse_dist.mining.facts import happened
from dcse_dist.mining.merging import Merges
from dcse_dist.mining.rules.containment import changes, spread
from dcse_dist.mining.rules.event_types import EVENT_COLUMNS, bare_labels
from dcse_dist.mining.scripts.repertoire import numbers_of
from dcse_dist.mining.votes import FACTS, REST, Pairs, Totals, copy_marks
from dcse_dist.model.items.kind import Kind
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import actor_ids, from_hex, mix
from dcse_dist.runtime.store.tables import event_labels

REACH, FARTHEST = 5, 30  # two events are near within so many of the actor's steps, and so many sentences
_COLUMNS = [*EVENT_COLUMNS, "doc_id", "group_id", "chain", "step", "sentence", "status"]


@dataclass(frozen=True)
class Timelines:
    """Those of one file of events/."""

    folder: Folder
    name: str
    kind: Kind
    size: int  # of the repertoire
    events: pa.Table  # with `_COLUMNS`
    numbers: np.ndarray  # (2, events): the row in the repertoire of the label and of the bare verb, or -1

    @classmethod
    def read(cls, folder: Folder, name: str, repertoire: pa.Table, kind: Kind) -> "Timelines":
        events = Merges.read(folder, kind.separator).applied(folder.read_table(name, _COLUMNS))
        labels = event_labels(folder, name), bare_labels(events, kind.separator)
        # A case's attributes last, so those of two events would always seem linked.
        detailed, bare = (numbers_of(repertoire, own) for own in ([labels[1]] * 2 if kind.is_log else labels))
        return cls(
            folder, name, kind, len(repertoire), events, np.stack([np.where(detailed == bare, -1, detailed), bare])
        )

    def only(self, chosen: np.ndarray) -> "Timelines":
        """The events of other actors are then near to none."""
        steps = [np.where(chosen, self.events["step"], 0)]
        events = self.events.set_column(_COLUMNS.index("step"), "step", steps)
        return replace(self, events=events, numbers=np.where(chosen, self.numbers, -1))

    @cached_property
    def near(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the earlier and of the later event. Other items than text are near in the very next step."""
        actors, (steps, sentences) = actor_ids(self.events), (self.events[n].to_numpy() for n in ("step", "sentence"))
        order = np.lexsort((steps, actors))
        times, reach = (np.cumsum(changes(actors[order])) << 32) + steps[order], REACH if self.kind.is_text else 1
        x, y = (order[own] for own in spread(*(np.searchsorted(times, times + end, "right") for end in (0, reach))))
        near = abs(sentences[y] - sentences[x]) <= FARTHEST
        return x[near], y[near]

    @cached_property
    def happened(self) -> np.ndarray:
        return happened(self.events["status"])

    @cached_property
    def links(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each way to name a near pair: its place in `near`, and the numbers of its two events."""
        x, y = np.broadcast_arrays(self.numbers[:, None, self.near[0]], self.numbers[None, :, self.near[1]])
        named = (x >= 0) & (y >= 0) & (x != y)
        return np.nonzero(named)[-1], x[named], y[named]

    def totals(self) -> Totals:
        (x, y), margins = self.near, np.zeros((2, 2, self.size + 1), int)
        facts = self.happened[x] & self.happened[y]
        for side, rows in enumerate(self.near):
            for numbers in self.numbers:
                np.add.at(margins[:, side], (np.where(facts, FACTS, REST), numbers[rows]), 1)
        return Totals.of(margins[:, :, :-1], from_hex(self.events["group_id"])[x], facts)

    def hits(self) -> pa.Table:
        """An event's cell with itself counts the groups that have it."""
        (x, y), ids = self.near, from_hex(self.events["event_id"])
        marks = copy_marks(self.folder.read_table(self.name, ["text"])["text"], self.kind.is_text)
        cued = np.equal(*self.events["sentence"].to_numpy()[np.stack(self.near)])
        if self.kind.is_text:
            pairs = self.folder.read_table(
                self.name.replace("events/", "pairs/", 1), ["x_event_id", "y_event_id", "cue"]
            )
            pairs = pairs.filter(pc.field("cue") != TEXT)
            cued |= np.isin(mix(ids[x], ids[y]), mix(from_hex(pairs["x_event_id"]), from_hex(pairs["y_event_id"])))
        groups, facts = from_hex(self.events["group_id"]), self.happened[x] & self.happened[y]
        near = Pairs(groups[x], facts, cued, marks[x], marks[y], np.full(len(x), np.nan)).hits(*self.links)
        rows, numbers, flags = np.nonzero(self.numbers >= 0)[1], self.numbers[self.numbers >= 0], self.happened
        alone = Pairs(groups, flags, flags, marks, marks, np.full(len(ids), np.nan)).hits(rows, numbers, numbers)
        return pa.concat_tables([near, alone])
