"""The events that can be looked up on the page: their phrases, their word forms, and the answers of `dcse query`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from operator import or_

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.english.stopwords import UNWRITTEN
from dcse_dist.mining.shares import scan
from dcse_dist.model.features.vectors import WordVectors
from dcse_dist.results.answers import OBSERVED, Answers
from dcse_dist.results.known import Known
from dcse_dist.results.labelled import TREE, cut_down, phrase_of
from dcse_dist.results.models import general_beside
from dcse_dist.results.near import tally
from dcse_dist.results.question import Asked
from dcse_dist.results.report.findings import Row, picked, rows_of
from dcse_dist.results.saved import SavedModel
from dcse_dist.results.selection import Selection
from dcse_dist.results.stored_model import load_model
from dcse_dist.results.typed import AskedItem
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import SUBTREES
from dcse_dist.runtime.store.tables import partitions, rows_with
from dcse_dist.settings import Settings

_MOST_ITEMS = 200
TOP, MOST_ANSWERED, MOST_CASES = 10, 1000, 250_000
_FEWEST_CASES, _PASSAGES, _SAMPLED_EVENTS, _FILES_FOR_FORMS = 3, 2, 400_000, 8
_OF_AN_ANSWER = "kind rule_id count n_cases support n_foreseen share share_low share_high"


def vectors_of_events(folder: Folder, vectors: WordVectors, executor: Executor) -> WordVectors:
    words: set[str] = scan(partial(_words, folder), partitions(folder, "events"), or_, executor)
    return vectors.among(pa.array(sorted(words), pa.string()))


def _words(folder: Folder, files: Sequence[str]) -> set[str]:
    columns = (folder.read_table(name, ["words"])["words"] for name in files)
    return {word for column in columns for word in pc.list_flatten(column).unique().drop_null().to_pylist()}


def answers_shown(folder: Folder, n_events: int, vectors: WordVectors | None) -> list[Row]:
    """For each event, its `summary`, and what came `next` and `before`. Text needs `vectors`, to rank those."""
    events, settings = _to_ask(folder, n_events), load_record(folder).settings
    models = [own := SavedModel(load_model(folder), vectors, None), *general_beside(own, settings)] if vectors else []
    if not events or not (answers := Answers(folder, events, Selection(), lambda: models)).observations:
        return []
    rows = [{"event": event.written, "slot": event.head["slot"], "summary": answers.summary(event)} for event in events]
    seen = []
    for name, other in (("next", "y"), ("before", "x")):
        for row, found in zip(rows, answers.of(events, name == "before", TOP), strict=True):
            row[name] = [
                picked(one, _OF_AN_ANSWER, event=one[f"{other}_event"], phrase=one[f"{other}_phrase"]) for one in found
            ]
            seen += [
                (shown, one["wanted"]) for shown, one in zip(row[name], found, strict=True) if one["kind"] == OBSERVED
            ]
    for (shown, _), examples in zip(
        seen, answers.observations.examples([key for _, key in seen], _PASSAGES), strict=True
    ):
        shown["examples"] = examples
    return rows


def _to_ask(folder: Folder, n_events: int) -> list[Asked]:
    """The commonest events that have `MOST_CASES` in all. In a large run, those that are commoner still have rules."""
    files, stride = partitions(folder, "events"), -(-n_events // _SAMPLED_EVENTS)
    labels = tally(folder, files[::stride], SUBTREES.empty_table(), Selection(), IN_PROCESS).labels
    labels = labels.filter(pc.field("count") >= _FEWEST_CASES).sort_by(
        [("count", "descending"), ("event", "ascending")]
    )
    sums = np.cumsum([0, *labels["count"].to_pylist(), *[0] * MOST_ANSWERED]) * len(files) / len(files[::stride])
    chosen = labels.slice(np.argmax(sums[MOST_ANSWERED:] - sums[:-MOST_ANSWERED] <= MOST_CASES), MOST_ANSWERED)
    if (items := load_record(folder).settings["items"]) != Settings.items:
        return [AskedItem.read(folder, items, label) for label in chosen["event"][:_MOST_ITEMS].to_pylist()]
    known = _subtrees(folder, chosen["event"].to_pylist())  # a question gets these trees too
    trees = [known.get(row["event"]) or cut_down(row, row["event"]) for row in chosen.to_pylist()]
    table = pa.Table.from_pylist(trees, SUBTREES).select(TREE)
    return list({event.written: event for event in (Asked(table.slice(n, 1)) for n in range(len(table)))}.values())


def _subtrees(folder: Folder, events: Collection[str]) -> dict[str, Row]:
    tables = (rows_with(folder, name, "event", list(events)) for name in partitions(folder, "subtrees"))
    return {row["event"]: row for table in tables for row in table.to_pylist()}


def events_shown(folder: Folder, of_rules: Collection[str], answers: Sequence[Row]) -> list[Row]:
    """All that the page names, and the repertoire of the scripts: each with its `phrase`, and what else is known."""
    events = defaultdict[str, Row](dict)
    for row in answers:
        for one in (*row["next"], *row["before"], *row["summary"]):
            events[one["event"]]["phrase"] = one["phrase"]
        events[row["event"]]["slot"] = row["slot"]
    for label, tree in _subtrees(folder, of_rules).items():
        events[label] |= {"phrase": phrase_of(tree, label), "slot": tree["slot"]}
    for row in rows_of(folder, "script_events"):
        events[row["event"]] |= picked(row, "phrase slot support")
    return [{"event": label, "phrase": label} | events[label] for label in sorted({*events, *of_rules})]


def language_of(folder: Folder, events: Sequence[Row]) -> Row:
    """For the search: the events' words by their `forms`, and the verbs that alone tell what is `undergone`."""
    files, known = partitions(folder, "events"), Known(folder)
    undergone = sorted(filter(known.is_mostly_undergone, list(known.verbs)))
    forms = defaultdict(set, {form: set(verbs) for form, verbs in known.verbs.items()})
    for name in files[:: max(len(files) // _FILES_FOR_FORMS, 1)]:
        trees = folder.read_table(name, ["words", "labels"])
        both = pa.table({column: pc.utf8_lower(pc.list_flatten(trees[column])) for column in trees.column_names})
        for row in both.drop_null().group_by(both.column_names).aggregate([]).to_pylist():
            forms[row["words"]].update([word for word in row["labels"].split() if word not in ("x", "not")][:1])
    words = {word for event in events for word in event["event"].lower().split()}
    return {
        "forms": {form: own for form in sorted(forms) if form and (own := sorted((forms[form] & words) - {form}))},
        "undergone": undergone,
        "unwritten": sorted({*UNWRITTEN, "x", "do", "does", "been"}),
    }
