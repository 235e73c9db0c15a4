"""What follows an event or a story, or leads to it: the rules that hold it, then what the model expects."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.errors import InputError
from dcse_dist.mining.rules import RESTATEMENT, SEQUENCE, STRONGEST_FIRST
from dcse_dist.mining.rules.families import Meaning, meanings
from dcse_dist.mining.rules.subtrees import read_subtrees
from dcse_dist.model.scorer import CONTEXT, story_weights
from dcse_dist.results.evidence.examples import ANYWHERE, Example, find_examples
from dcse_dist.results.evidence.passages import EXAMPLES, passages_of
from dcse_dist.results.question import Asked
from dcse_dist.results.reading import finished_record, fold, supported_rules
from dcse_dist.results.saved import SavedModel
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import RULES, SIDES
from dcse_dist.runtime.store.tables import partitions, require_table, rows_with

ATTESTED, BROADER, PREDICTED = "attested", "broader", "predicted"
ANSWERS = pa.schema(
    [
        ("kind", pa.string()),
        *map(RULES.field, ("x_event", "y_event", "rule_id", "n_documents", "n_pairs", "strength")),
        ("whole_score", pa.float64()),
        *dict.fromkeys(("x_text", "y_text", "x_status", "y_status"), pa.string()).items(),
        *map(RULES.field, ("support", "n_reversed", "lift", "q_value")),
        ("rule_kind", pa.string()),
        ("score", pa.float64()),
        EXAMPLES,
    ]
)
MOST_CANDIDATES = 3000
_WORTH_SHOWING = (pc.field("strength") > 0) | pc.coalesce(
    ((pc.field("lift") > 1) & (pc.field("kind") != RESTATEMENT)) | (pc.field("kind") == SEQUENCE),
    pc.field("pmi") > 0,  # where lift is null
)
_FAMILIARITY = 0.25  # the power of a candidate's count by which its odds are weighed: rare events get wild ones
Answer = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    events: list[str]  # as they were understood
    answers: pa.Table


def query(
    folder: Folder,
    vectors: str | None,
    texts: Sequence[str],
    *,
    preceding: bool,
    top: int,
    min_documents: int,
    examples: int,
    where: Mapping[str, Sequence[str]],
    actor: str | None,
    log: Callable[[str], None],
) -> Reply:
    if not 0 < len(texts) <= CONTEXT:
        raise InputError(f"give 1 to {CONTEXT} events, in the order in which they happened")
    record = finished_record(folder, "report")
    selection, saved = Selection.read(folder, where, actor), SavedModel.open(folder, vectors, log)
    story = [Asked.of(saved, text, ready_made=bool(record.settings["pair_columns"])) for text in texts]
    asked, other = ("y", "x") if preceding else ("x", "y")
    forms = {form for event in story for level in event.forms for form in level}
    rules, counts = _scan(folder, asked, other, forms, min_documents)
    if selection:
        rules = _counted_within(folder, rules, selection).filter(pc.field("support") >= min_documents)
    # The nearest event comes last, and counts most.
    options = _Options(folder, saved, story[::-1] if preceding else story, asked, other, rules, counts)
    answers = options.for_story() if len(story) > 1 else options.for_event(top)
    if selection:
        answers = (answer for answer in answers if answer["kind"] != PREDICTED)
    chosen = _with_examples(folder, list(islice(answers, top)), examples, selection)
    return Reply([event.written for event in story], pa.Table.from_pylist(chosen, ANSWERS))


def _scan(
    folder: Folder, asked: str, other: str, forms: Collection[str], min_documents: int
) -> tuple[pa.Table, dict[str, int]]:
    """The rules with one of `forms` on the asked side, and the other side's best-attested events with their counts."""
    matching, counted = [RULES.empty_table()], [RULES.empty_table().select([f"{other}_event", "n_documents"])]
    for rules in supported_rules(folder, min_documents):
        matching.append(rules.filter(pc.field(f"{asked}_event").isin(list(forms)) & _WORTH_SHOWING))
        counted.append(rules.select(counted[0].column_names))
        summed = pa.concat_tables(counted).group_by(f"{other}_event").aggregate([("n_documents", "sum")])
        counted = [summed.rename_columns({"n_documents_sum": "n_documents"})]
    commonest = counted[0].sort_by([("n_documents", "descending"), (f"{other}_event", "ascending")])
    rules = pa.concat_tables(matching).sort_by(STRONGEST_FIRST)
    return rules, {row[f"{other}_event"]: row["n_documents"] for row in commonest.slice(0, MOST_CANDIDATES).to_pylist()}


def _counted_within(folder: Folder, rules: pa.Table, selection: Selection) -> pa.Table:
    """The rules that the selection has, commonest first, with the `support` that they have there."""
    require_table(folder, "matches")
    columns, ids = ["rule_id", "doc_id", "group_id", "chain"], rules["rule_id"].to_pylist()
    parts = (
        selection.filter(rows_with(folder, name, "rule_id", ids, columns)) for name in partitions(folder, "matches")
    )
    distinct = (part.group_by(["rule_id", "group_id"]).aggregate([]) for part in parts)
    counted = pa.concat_tables(distinct).group_by("rule_id").aggregate([("group_id", "count_distinct")])
    support = counted["group_id_count_distinct"].take(
        pc.index_in(rules["rule_id"], counted["rule_id"].combine_chunks())
    )
    rules = rules.set_column(rules.schema.get_field_index("support"), "support", support.fill_null(0))
    return rules.sort_by([("support", "descending"), *STRONGEST_FIRST])


class _Options:
    """The events that could be an answer, with the model's score of each after the story."""

    def __init__(
        self,
        folder: Folder,
        saved: SavedModel,
        story: Sequence[Asked],
        asked: str,
        other: str,
        rules: pa.Table,
        counts: Mapping[str, int],
    ) -> None:
        self._story, self._asked, self._other, self._rules = story, asked, other, rules
        names = list(dict.fromkeys([*counts, *rules[f"{other}_event"].to_pylist()]))
        stop_words = set(saved.model.stop_words)
        trees, weights = read_subtrees(folder, names, stop_words), story_weights(len(story))
        told = pa.concat_tables(event.tree for event in story)
        scores, wholes = (weights @ saved.odds(told, trees, asked == "y", whole) for whole in (False, True))
        self._meanings = meanings(trees)
        self._scores = {name: {"score": a, "whole_score": b} for name, a, b in zip(names, scores, wholes, strict=True)}
        familiarity = _FAMILIARITY * np.log([counts.get(name, 1) for name in names]) * scores.std() if names else 0
        self._merits = dict(zip(names, scores + familiarity, strict=True))

    def for_event(self, top: int) -> Iterator[Answer]:
        """A part may mean something else, so its rules leave room for the model."""
        found = self._rules_of(self._story[0])
        found = found[: (top + 1) // 2] if found and found[0]["kind"] == BROADER else found
        return self._distinct([*found, *self._predicted()])

    def for_story(self) -> Iterator[Answer]:
        """All by the model's score, to which each event's rule adds its strength."""
        merits, backed = dict(self._merits), {}
        for event, weight in zip(self._story, story_weights(len(self._story)), strict=True):
            for rule in (rule for rule in self._rules_of(event) if rule["strength"] > 0):
                name = rule[f"{self._other}_event"]
                backed[name] = rule | {"score": self._scores[name]["score"]}
                merits[name] += weight * rule["strength"]
        answers = (backed.get(one[f"{self._other}_event"], one) for one in self._predicted())
        return self._distinct(sorted(answers, key=lambda answer: -merits[answer[f"{self._other}_event"]]))

    def _rules_of(self, event: Asked) -> list[Answer]:
        """Those of the event itself, else of its largest parts. One that is in doubt needs the model's assent."""
        for level, texts in enumerate(event.forms):
            rules = fold(self._rules.filter(pc.field(f"{self._asked}_event").isin(texts)), len(self._rules))
            sure = [rule for rule in rules if rule["strength"] > 0 and not level]
            others = [rule for rule in rules if rule["strength"] <= 0 or level]
            others = [rule for rule in others if self._scores[rule[f"{self._other}_event"]]["score"] > 0]
            others.sort(key=lambda rule: (rule["strength"] <= 0, -self._merits[rule[f"{self._other}_event"]]))
            if found := [rule for rule in (*sure, *others) if self._is_news(rule[f"{self._other}_event"])]:
                kind = BROADER if level else ATTESTED
                return [rule | {"kind": kind, "rule_kind": rule["kind"], "score": None} for rule in found]
        return []

    def _predicted(self) -> Iterator[Answer]:
        for name in sorted(self._merits, key=lambda name: -self._merits[name]):
            if self._scores[name]["score"] > 0 and self._is_news(name):
                events = {f"{self._asked}_event": self._story[-1].written, f"{self._other}_event": name}
                yield {"kind": PREDICTED} | events | self._scores[name]

    def _is_news(self, name: str) -> bool:
        meaning = self._meanings[name]
        return not meaning.says_little and not any(event.is_repeated_by(meaning) for event in self._story)

    def _distinct(self, answers: Iterable[Answer]) -> Iterator[Answer]:
        """To the model, "X ride on" is as good as "X ride off"."""
        given: list[Meaning] = []
        for answer in answers:
            meaning = self._meanings[answer[f"{self._other}_event"]]
            if answer.get("strength") or not any(meaning.repeats(earlier) for earlier in given):
                given.append(meaning)
                yield answer


def _with_examples(folder: Folder, answers: Sequence[Answer], count: int, selection: Selection) -> list[Answer]:
    def sorter(rows: pa.Table) -> list[str | None]:
        return [ANYWHERE if flag else None for flag in selection.flags(rows)]

    keys = [(answer.get("rule_id", ""), ANYWHERE) for answer in answers]
    found = find_examples(folder, {key for key in keys if key[0]}, max(count, 1), sorter if selection else None)
    own: list[list[Example]] = [found.get(key, []) for key in keys]
    return [
        answer
        | {
            f"{side}_{name}": getattr(spot, name)
            for one in some[:1]
            for side, spot in zip(SIDES, one.spots, strict=True)
            for name in ("text", "status")
        }
        | {"examples": [passage.cell() for passage in passages]}
        for answer, some, passages in zip(
            answers, own, passages_of(folder, [some[:count] for some in own]), strict=True
        )
    ]
