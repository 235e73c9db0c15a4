"""What the model expects where counts say too little, and the events that are nearest to one that does not occur."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules.families import meaning_of
from dcse_dist.mining.rules.subtrees import read_subtrees
from dcse_dist.model.features.kernel import unit_rows
from dcse_dist.model.scorer import story_weights
from dcse_dist.results.answers import PREDICTED, Answer
from dcse_dist.results.labelled import cores, phrase_of
from dcse_dist.results.observed import is_news
from dcse_dist.results.question import Asked
from dcse_dist.results.reading import supported_rules
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import RULES, SIDES

MOST_CANDIDATES, _MOST_OFFERED = 3000, 5
_FAMILIARITY = 0.25  # the power of a candidate's count by which its odds are weighed: rare events get wild ones
_SAME_ROLE = 0.15  # what it adds to the likeness of two verbs


def candidates(folder: Folder, saved: SavedModel, side: str, min_documents: int) -> pa.Table:
    """The subtrees that are commonest on that side of the rules, with their `count` of documents."""
    name = f"{side}_event"
    counts = RULES.empty_table().select([name, "n_documents"])
    for rules in supported_rules(folder, min_documents):
        summed = pa.concat_tables([counts, rules.select(counts.column_names)]).group_by(name)
        counts = summed.aggregate([("n_documents", "sum")]).rename_columns({"n_documents_sum": "n_documents"})
    counts = counts.sort_by([("n_documents", "descending"), (name, "ascending")]).slice(0, MOST_CANDIDATES)
    trees = read_subtrees(folder, counts[name].to_pylist(), set(saved.model.stop_words))
    return trees.append_column("count", pc.max_element_wise(counts["n_documents"], 1))


def predicted(
    saved: SavedModel, trees: pa.Table, story: Sequence[Asked], preceding: bool, rules: Sequence[Sequence[Answer]] = ()
) -> Iterator[Answer]:
    """The `candidates` by the model's score after the story, whose nearest event comes last and counts most.

    `rules` has those of each event of the story. They add their strength, and stand in for the prediction.
    """
    if not len(trees) or saved.kind.links:  # subtrees/ has no links to score
        return
    told, weights = pa.concat_tables(event.tree for event in story), story_weights(len(story))
    scores, wholes = (weights @ saved.odds(told, trees, preceding, whole) for whole in (False, True))
    merits, rows = scores + _FAMILIARITY * np.log(trees["count"]) * scores.std(), trees.to_pylist()
    (own, other), backed = SIDES[:: -1 if preceding else 1], {}
    places = {row["event"]: place for place, row in enumerate(rows)}
    for weight, some in zip(weights, rules, strict=False):
        for rule in (rule for rule in some if rule[f"{other}_event"] in places):
            backed[place := places[rule[f"{other}_event"]]] = rule
            merits[place] += weight * rule["strength"]
    last, meanings = story[-1], [event.meaning(event.written) for event in story]
    for place in np.argsort(-merits, kind="stable"):
        if scores[place] > 0 and is_news(meaning := meaning_of(row := rows[place]), meanings):
            answer = {"kind": PREDICTED, "meaning": meaning, "whole_score": wholes[place]}
            answer |= {f"{own}_event": last.written, f"{own}_phrase": last.phrase_of(last.written)}
            answer |= {f"{other}_event": row["event"], f"{other}_phrase": phrase_of(row, row["event"])}
            yield backed.get(place, answer) | {"score": scores[place]}


def nearest(saved: SavedModel, trees: pa.Table, event: Asked) -> list[Answer]:
    """Of the `trees` that are a verb alone and have a `count`, those whose verb is most like the event's."""
    if not event.head["verb"]:
        spelt_alike = get_close_matches(event.written, trees["event"].to_pylist(), _MOST_OFFERED, 0.4)
        return [{"event": label, "phrase": label} for label in spelt_alike]
    trees = trees.filter(pc.and_(pc.equal(cores(trees), trees["event"]), pc.greater(trees["count"], 0)))
    rows = saved.vectors.rows(pa.array([event.head["verb"], *trees["verb"].to_pylist()], pa.string()))
    vectors, own = unit_rows(saved.vectors.matrix[rows] * (rows >= 0)[:, None]), event.meaning(event.written)
    merits = {}
    for tree, likeness in zip(trees.to_pylist(), vectors[1:] @ vectors[0], strict=True):
        if likeness > 0 and tree["event"] != event.written:
            roles = (tree["slot"] == own.slot) + (tree["negated"] == own.negated)
            merit = likeness + _SAME_ROLE * roles + (meaning_of(tree).sense == own.sense) + 0.02 * np.log(tree["count"])
            merits[tree["event"], phrase_of(tree, tree["event"])] = merit
    chosen = sorted(merits, key=merits.__getitem__, reverse=True)[:_MOST_OFFERED]
    return [{"event": label, "phrase": words} for label, words in chosen]
