"""Counting what else happens to an actor near the events that are asked about. One pass serves any number of them."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.english.stopwords import CONTENTLESS, PLACEHOLDERS
from dcse_dist.mining.facts import happened
from dcse_dist.mining.rules.containment import changes, spread
from dcse_dist.mining.rules.families import meaning_of
from dcse_dist.mining.shares import scan
from dcse_dist.results.labelled import HEAD, TREE, cores, labelled_events
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import actor_ids, from_hex

REACH, FARTHEST = 10, 30  # two events are near within so many of the actor's steps, and so many sentences
_COLUMNS = [*TREE, "doc_id", "group_id", "chain", "step", "sentence", "status"]


class Tally(NamedTuple):
    """A *case* is a time that an asked event happened to an actor. Nearby mentions in a text are one case."""

    cases: pa.Table  # asked, group, document, actor, is_fact, and the `side` of a ready-made pair or -1
    near: pa.Table  # a row for each asked event, label, `after`, `is_fact` and group: its `count`, and one example
    labels: pa.Table  # the `count` of each `event` that happened in the selection, with the tree of one that has it

    @classmethod
    def added(cls, *parts: "Tally") -> "Tally":
        cases, near, labels = map(pa.concat_tables, zip(*parts, strict=True))
        return cls(cases, near, _summed(labels, ["event"]))


def tally(folder: Folder, files: Sequence[str], asked: pa.Table, selection: Selection, executor: Executor) -> Tally:
    """`asked` has `event` and the columns of `TREE`, and `files` are of events/."""
    return scan(partial(_tally_files, folder, asked, selection), files, Tally.added, executor)


def _tally_files(folder: Folder, asked: pa.Table, selection: Selection, files: Sequence[str]) -> Tally:
    return Tally.added(*(_tally_file(folder, asked, selection, name) for name in files))


def _tally_file(folder: Folder, asked: pa.Table, selection: Selection, name: str) -> Tally:
    events = labelled_events(folder, name, _COLUMNS).sort_by(
        [(key, "ascending") for key in ("doc_id", "chain", "step")]
    )
    actors, sentences, facts = actor_ids(events), events["sentence"].to_numpy(), happened(events["status"])
    times = (np.cumsum(changes(actors)) << 32) + events["step"].to_numpy()
    is_text = any(asked["verb"].to_pylist())
    reach = REACH if is_text else 1
    numbers, rows = _matches(asked, events, selection) if is_text else _item_matches(asked, events, times, selection)
    order = np.lexsort((rows, facts[rows], numbers))
    numbers, rows = numbers[order], rows[order]
    begins = changes(numbers) | changes(facts[rows])
    begins[1:] |= (np.diff(times[rows]) > REACH * is_text) | (np.abs(np.diff(sentences[rows])) > FARTHEST)
    groups = from_hex(events["group_id"])
    known = {"group": groups, "document": from_hex(events["doc_id"]), "actor": actors, "is_fact": facts}
    known["side"] = np.where(events["chain"].to_numpy() < 0, events["step"], -1)
    cases = pa.table({"asked": numbers[begins]} | {key: values[rows[begins]] for key, values in known.items()})

    case_of, numbers, rows = ((np.cumsum(begins) - 1)[facts[rows]], numbers[facts[rows]], rows[facts[rows]])
    own, others = spread(np.searchsorted(times, times[rows] - reach), np.searchsorted(times, times[rows] + reach + 1))
    steps, distances = times[others] - times[rows[own]], np.abs(sentences[others] - sentences[rows[own]])
    pairs = pa.table(
        {"asked": numbers[own], "case": case_of[own], "after": steps > 0, "distance": distances + np.abs(steps)}
        | {key: known[key][others] for key in ("document", "is_fact")}
        | {"group": groups[rows[own]], "row": events["row"].take(rows[own]), "other": events["row"].take(others)}
        | {key: events[key].take(others) for key in ("label", "core")}
    ).filter((steps != 0) & (distances <= FARTHEST))
    near = _by_either_label(pairs).sort_by([("distance", "ascending"), ("row", "ascending")])
    keys = ["asked", "event", "after", "is_fact", "group", "document"]
    near = near.group_by(keys, use_threads=False).aggregate(
        [("case", "count_distinct"), *((key, "first") for key in ("distance", "row", "other"))]
    )
    near = near.rename_columns([*keys, "count", "distance", "row", "other"])
    counts = (facts & selection.flags(events)).astype(np.int64)
    labels = _by_either_label(events.select([*TREE, "label", "core"]).append_column("count", [counts]))
    return Tally(cases, near.append_column("file", pa.repeat(name, len(near))), _summed(labels, ["event"]))


def _by_either_label(rows: pa.Table) -> pa.Table:
    """An event counts for its label, and for its verb alone."""
    detailed = (
        rows.filter(pc.field("label") != pc.field("core")).drop_columns("core").rename_columns({"label": "event"})
    )
    return pa.concat_tables([rows.drop_columns("label").rename_columns({"core": "event"}), detailed])


def _summed(rows: pa.Table, keys: list[str]) -> pa.Table:
    """The first row with each key, and the sum of `count`."""
    numbered = rows.select([*keys, "count"]).append_column("place", [np.arange(len(rows))])
    sums = numbered.group_by(keys, use_threads=False).aggregate([("place", "min"), ("count", "sum")])
    return rows.drop_columns("count").take(sums["place_min"]).append_column("count", sums["count_sum"])


def _item_matches(
    asked: pa.Table, events: pa.Table, times: np.ndarray, selection: Selection
) -> tuple[np.ndarray, np.ndarray]:
    """As `_matches`, for items that are no text: a row of each step that has all the labels, under the same heads."""

    def edges(trees: pa.Table, name: str) -> pa.Table:
        owners, labels = np.asarray(pc.list_parent_indices(trees["labels"])), pc.list_flatten(trees["labels"])
        parents = np.asarray(pc.list_flatten(trees["parents"]))
        heads = pc.if_else(parents < 0, "", labels.take(np.searchsorted(owners, owners) + np.maximum(parents, 0)))
        return pa.table({name: owners, "edge": pc.binary_join_element_wise(heads, labels, "\n")})

    wanted = edges(asked, "asked").filter(pc.field("edge") != "\n").group_by(["asked", "edge"]).aggregate([])
    met = edges(events, "at").join(wanted, "edge", join_type="inner", use_threads=False)
    met = met.append_column("time", [times[np.asarray(met["at"])]]).group_by(["asked", "time"], use_threads=False)
    numbers, _, rows, found = map(np.asarray, met.aggregate([("at", "min"), ("edge", "count_distinct")]).columns)
    whole = (found == np.bincount(wanted["asked"])[numbers]) & selection.flags(events)[rows]
    return numbers[whole], rows[whole]


def _matches(asked: pa.Table, events: pa.Table, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
    """Rows of both, where the event has the asked one's verb and words. To fall ill is not to fall."""
    heads = asked.select(["event", *HEAD]).append_column("core", cores(asked)).to_pylist()
    words = [(set(one["event"].split()) - CONTENTLESS | set(one["core"].split())) - PLACEHOLDERS for one in heads]
    wanted = asked.select(HEAD).append_column("asked", [np.arange(len(asked))])
    wanted = wanted.take(np.repeat(np.arange(len(asked)), list(map(len, words))))
    wanted = wanted.append_column("word", pa.array([word for some in words for word in some], pa.string()))
    rows = np.flatnonzero(pc.is_in(events["verb"], asked["verb"].combine_chunks()).to_numpy() & selection.flags(events))
    split = pc.split_pattern(pc.binary_join(events["labels"].take(rows), " "), " ").combine_chunks()
    owners = rows[split.value_parent_indices().to_numpy()]
    had = events.select([*HEAD, "label", "core"]).take(owners).append_column("at", [owners])
    met = had.append_column("word", split.flatten()).join(wanted, [*HEAD, "word"], join_type="inner", use_threads=False)
    met = met.group_by(["asked", "at", "label", "core"], use_threads=False).aggregate([("word", "count_distinct")])
    met = met.filter(met["word_count_distinct"].to_numpy() == np.array(list(map(len, words)))[met["asked"].to_numpy()])

    @cache
    def is_meant(number: int, label: str, core: str) -> bool:
        own, *others = (
            meaning_of(heads[number] | {"event": text}).sense for text in (label, core, heads[number]["event"])
        )
        return own in others

    meant = map(is_meant, *(met[key].to_pylist() for key in ("asked", "label", "core")))
    met = met.filter(np.fromiter(meant, bool))
    return met["asked"].to_numpy(), met["at"].to_numpy()
