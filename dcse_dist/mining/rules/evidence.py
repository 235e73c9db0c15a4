"""The columns of a rule that come from its extractions. Evidence is counted in groups of documents."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.english.stopwords import CONTENTLESS
from dcse_dist.mining.rules import WORDS
from dcse_dist.mining.rules.containment import find
from dcse_dist.mining.wordings import wording_marks
from dcse_dist.runtime.store.ids import from_hex, hash_texts, mix, to_hex
from dcse_dist.runtime.store.schemas import SIDES

_MARKS = 4
_MARK_COLUMNS = {side: [f"{side}_mark_{number}" for number in range(_MARKS)] for side in SIDES}


def rule_ids(x_events: pa.ChunkedArray, y_events: pa.ChunkedArray) -> pa.Array:
    x, y = (events.combine_chunks().dictionary_encode() for events in (x_events, y_events))
    x_hashes, y_hashes = (hash_texts(side.dictionary.to_pylist())[side.indices.to_numpy()] for side in (x, y))
    return to_hex(mix(x_hashes, 0, y_hashes))


def evidence_of(extractions: pa.Table, x_trees: pa.Table, y_trees: pa.Table) -> pa.Table:
    """What `count_rules` needs of extractions that are in a rule, beside their keys. The trees are the kept ones."""
    columns = {name: extractions[name] for name in ("x_event", "y_event", "score")}
    for side, names in _MARK_COLUMNS.items():
        columns.update(zip(names, wording_marks(extractions[f"{side}_text"], _MARKS).astype(np.uint32), strict=True))
    columns["shares_word"] = pc.or_(pc.equal(x_trees["event"], y_trees["event"]), _share_a_term(x_trees, y_trees))
    return pa.table(columns | {"rule": from_hex(extractions["rule_id"]), "group": from_hex(extractions["group_id"])})


def count_rules(evidence: Sequence[pa.Table]) -> pa.Table:
    """The rules, with their events and keys, `shares_word`, `n_pairs`, `n_documents`, `n_wordings` and mean `score`."""
    table, marks = pa.concat_tables(evidence), [name for names in _MARK_COLUMNS.values() for name in names]
    alike = ("x_event", "y_event", "x_key", "y_key", "shares_word")
    sums = [("score", "mean"), ("score", "count"), *((name, "first") for name in alike)]
    sums += [(name, "count_distinct") for name in ("group", *marks)]
    rules = table.group_by("rule", use_threads=False).aggregate(sums).sort_by("rule")
    columns = {
        "rule_id": to_hex(rules["rule"].to_numpy()),
        "n_pairs": rules["score_count"],
        "n_documents": rules["group_count_distinct"],
        "n_wordings": pc.min_element_wise(*(rules[f"{name}_count_distinct"] for name in ("group", *marks))),
        "score": rules["score_mean"],
    }
    return pa.table({name: rules[f"{name}_first"] for name in alike} | columns)


def with_columns(table: pa.Table, columns: dict) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def margins_of(rules: pa.Table, keys: np.ndarray) -> np.ndarray:
    """(sides, keys): the `n_documents` of these rules, summed by their events. Other events come after the `keys`."""
    places = (find(keys, rules[f"{side}_key"].to_numpy()) % (len(keys) + 1) for side in SIDES)
    return np.stack([np.bincount(own, rules["n_documents"], len(keys) + 1) for own in places])


def pmi(rules: pa.Table, keys: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """`margins` are of all rules. An event that is too large for the catalogue counts as being in these alone."""
    ratios = rules["n_documents"].to_numpy() * margins[0].sum()
    for side, counts in zip(SIDES, margins, strict=True):
        own, rows = np.unique(rules[f"{side}_key"], return_inverse=True)
        places = find(keys, own)
        ratios /= np.where(places >= 0, counts[places], np.bincount(rows, rules["n_documents"]))[rows]
    return np.asarray(np.log(ratios))


def _share_a_term(x_trees: pa.Table, y_trees: pa.Table) -> pa.Array:
    """A term is a content word of an event that has a verb, or else a whole label."""

    def terms(trees: pa.Table) -> pa.Table:
        labels = pa.table({"row": pc.list_parent_indices(trees["labels"]), "term": pc.list_flatten(trees["labels"])})
        if not pc.any(pc.not_equal(trees["verb"], "")).as_py():
            return labels.filter(pc.field("term") != "")
        words = pc.split_pattern(labels["term"], WORDS)
        found = pa.table({"row": labels["row"].take(pc.list_parent_indices(words)), "term": pc.list_flatten(words)})
        return found.filter(~pc.field("term").isin([*CONTENTLESS, ""]))

    shared = terms(x_trees).join(terms(y_trees), ["row", "term"], join_type="left semi", use_threads=False)
    return pa.array(np.isin(np.arange(len(x_trees)), shared["row"].to_numpy()))
