"""Finding the places that attest a rule or an event."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.english.stopwords import STOP_WORDS
from dcse_dist.mining.shares import scan
from dcse_dist.results.labelled import kept_nodes
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import SIDES
from dcse_dist.runtime.store.tables import event_labels, partitions, rows_with

Row = dict[str, Any]
Wanted = tuple[str, str]  # a rule's id or an event's label, and the part of the corpus that it is wanted from
Sorter = Callable[[pa.Table], Sequence[str | None]]  # gives the part of each row with `doc_id` and `chain`
ANYWHERE = ""

_SPARE, _SHORT_CHARACTERS = 2, 160  # so many more than are wanted are gathered, to choose from
NOT_FACTS = {"general": "said in general", "possible": "only possible", "question": "asked", "command": "a command"}


class Spot(NamedTuple):
    """An event in the text."""

    sentence: int
    text: str
    kept: Sequence[int]  # its words in the sentence
    event: str
    status: str | None


class Example(NamedTuple):
    doc_id: str
    group_id: str
    spots: tuple[Spot, ...]

    @classmethod
    def of_pair(cls, row: Mapping[str, Any]) -> "Example":
        """From a row of extractions/ or matches/."""
        spots = (Spot(*(row.get(f"{side}_{name}") for name in Spot._fields)) for side in SIDES)  # type: ignore[arg-type]
        return cls(row["doc_id"], row["group_id"], tuple(spots))

    @classmethod
    def of_events(cls, rows: Sequence[Mapping[str, Any]], names: Iterable[str]) -> "Example":
        """From rows of events/ with their `label`, whose words are marked."""

        def spot(row: Mapping[str, Any], name: str) -> Spot:
            kept = [row["indexes"][node] for node in kept_nodes(row, row["label"])]
            return Spot(row["sentence"], row["text"], kept, name, row["status"])

        return cls(rows[0]["doc_id"], rows[0]["group_id"], tuple(map(spot, rows, names)))

    @property
    def caveat(self) -> str:
        return caveat([spot.status for spot in self.spots], [spot.event for spot in self.spots])

    @property
    def is_factual(self) -> bool:
        return NOT_FACTS.keys().isdisjoint([spot.status for spot in self.spots])

    @property
    def preference(self) -> tuple[bool, bool, int, str]:
        """Facts first, then those that are told in one stretch, then the short."""
        numbers = [spot.sentence for spot in self.spots]
        far = max(numbers) - min(numbers) > len(numbers)
        return not self.is_factual, far, sum(map(len, {spot.text for spot in self.spots})), self.doc_id


def caveat(statuses: Sequence[str | None], events: Sequence[str] = ()) -> str:
    """Says which events the text does not give as facts. Empty if it gives all, or if that is unknown."""
    names = {1: ["the event"], 2: ["the first", "the second"]}.get(len(statuses), events)
    named = zip(names, statuses, strict=True)
    return "; ".join(f"{name} is {NOT_FACTS[status]}" for name, status in named if status in NOT_FACTS)


def find_examples(
    folder: Folder,
    wanted: Collection[Wanted],
    count: int,
    sorter: Sorter | None = None,
    executor: Executor = IN_PROCESS,
) -> dict[Wanted, list[Example]]:
    """Up to `count` for each rule: its extractions, then other pairs that contain it. An export has none."""
    files = [*([] if sorter else partitions(folder, "extractions")), *partitions(folder, "matches")]
    return scan(partial(_examples_in, folder, wanted, count, sorter), files, partial(_best_of_both, count), executor)


def _examples_in(
    folder: Folder, wanted: Collection[Wanted], count: int, sorter: Sorter | None, files: Sequence[str]
) -> dict[Wanted, list[Example]]:
    def read(name: str, rule_ids: Collection[str]) -> Iterator[tuple[Wanted, Example]]:
        rows = rows_with(folder, name, "rule_id", rule_ids)
        for key, row in _some(rows, "rule_id", sorter, ["x_status", "y_status"], count):
            yield key, Example.of_pair(row)

    return _gather(wanted, count, (partial(read, name) for name in files))


def _best_of_both(
    count: int, first: Mapping[Wanted, list[Example]], second: Mapping[Wanted, list[Example]]
) -> dict[Wanted, list[Example]]:
    return {key: best(some + second[key], count) for key, some in first.items()}


def find_events(
    folder: Folder, wanted: Collection[Wanted], count: int, sorter: Sorter | None = None
) -> dict[Wanted, list[Example]]:
    """Up to `count` events with each label."""

    def read(name: str, labels: Collection[str]) -> Iterator[tuple[Wanted, Example]]:
        own = event_labels(folder, name)
        places = np.flatnonzero(pc.is_in(own, pa.array(labels, pa.string())).to_numpy())
        rows = folder.read_rows(name, places).append_column("label", own.take(places))
        for key, row in _some(rows, "label", sorter, ["status"], count):
            yield key, Example.of_events([row], [row["label"]])

    return _gather(wanted, count, (partial(read, name) for name in partitions(folder, "events")))


def _some(
    rows: pa.Table, key: str, sorter: Sorter | None, statuses: Sequence[str], count: int
) -> Iterator[tuple[Wanted, Row]]:
    """A few rows of each key, part and group, so that a common event costs no more than a rare one."""
    parts, taken = sorter(rows) if sorter else [ANYWHERE] * len(rows), dict[tuple, int]()
    states = [rows[name].to_pylist() for name in statuses if name in rows.column_names]
    chosen = []
    for place, own in enumerate(zip(rows[key].to_pylist(), parts, rows["group_id"].to_pylist(), *states, strict=True)):
        taken[own] = taken.get(own, 0) + 1
        if own[1] is not None and taken[own] <= count + 1:
            chosen.append(place)
    for place, row in zip(chosen, rows.take(pa.array(chosen, pa.int64())).to_pylist(), strict=True):
        yield (row[key], parts[place] or ANYWHERE), row


def _gather(
    wanted: Collection[Wanted],
    count: int,
    readers: Iterable[Callable[[Collection[str]], Iterable[tuple[Wanted, Example]]]],
) -> dict[Wanted, list[Example]]:
    """Files are read only until each has had facts from enough groups."""
    found: dict[Wanted, list[Example]] = {key: [] for key in wanted}
    lacking = set(found)
    for read in readers:
        if not lacking:
            break
        met = set()
        for key, example in read({name for name, _ in lacking}):
            if key in lacking:
                found[key].append(example)
                met.add(key)
        for key in met:
            found[key] = best(found[key], count + _SPARE)
            if len({example.group_id for example in found[key] if example.is_factual}) == count + _SPARE:
                lacking.remove(key)
    return {key: some[:count] for key, some in found.items()}


def best(examples: Iterable[Example], count: int, rank: Callable[[Example], Any] = lambda _: 0) -> list[Example]:
    """From as many groups as can be, and no passage twice."""
    ordered = sorted(examples, key=lambda example: (rank(example), example.preference))
    passages, groups, turns = set(), dict[str, int](), []
    for example in ordered:
        if (texts := tuple(spot.text for spot in example.spots)) not in passages:
            passages.add(texts)
            groups[example.group_id] = groups.get(example.group_id, 0) + 1
            turns.append((groups[example.group_id], example))
    return [example for _, example in sorted(turns, key=lambda turn: turn[0])[:count]]


def sample_extractions(folder: Folder, count: int) -> tuple[list[Row], list[Row]]:
    """High-scoring extractions that are short and unlike each other; and, for a fair picture, arbitrary ones.

    They are held-out pairs, whose partition comes first, if the run has any.
    """
    table = folder.read_table(partitions(folder, "extractions")[0])
    table = table.filter(table["rule_id"].is_valid())
    lengths = pc.max_element_wise(*(pc.utf8_length(table[f"{side}_text"]) for side in SIDES))
    ranked = table.filter(pc.less_equal(lengths, _SHORT_CHARACTERS)).sort_by([("score", "descending")])
    chosen: list[Row] = []
    used: set[str] = set()
    for row in ranked.slice(0, 200 * count).to_pylist():
        x, y = (set(row[f"{side}_event"].lower().split()) - STOP_WORDS for side in SIDES)
        if len(chosen) < count and Example.of_pair(row).is_factual and x.isdisjoint(y) and used.isdisjoint(x | y):
            chosen.append(row)
            used |= x | y
    return chosen, table.sort_by("pair_id").slice(0, count // 2 + 1).to_pylist()
