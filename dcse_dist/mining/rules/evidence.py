"""The columns of a rule that come from its extractions. Evidence is counted in groups of documents."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.english.stopwords import CONTENTLESS
from dcse_dist.mining.rules import WORDS
from dcse_dist.mining.rules.containment import find, text_keys
from dcse_dist.mining.rules.wordings import wording_marks
from dcse_dist.runtime.store.ids import from_hex, hash_texts, mix, to_hex
from dcse_dist.runtime.store.schemas import SIDES

EXTRACTION_COLUMNS = ["rule_id", "group_id", "x_text", "y_text", "x_event", "y_event", "score"]
_MARKS = 4
_MARK_COLUMNS = {side: [f"{side}_mark_{number}" for number in range(_MARKS)] for side in SIDES}


def rule_ids(x_events: pa.ChunkedArray, y_events: pa.ChunkedArray) -> pa.Array:
    x, y = (events.combine_chunks().dictionary_encode() for events in (x_events, y_events))
    x_hashes, y_hashes = (hash_texts(side.dictionary.to_pylist())[side.indices.to_numpy()] for side in (x, y))
    return to_hex(mix(x_hashes, 0, y_hashes))


def evidence_of(extractions: pa.Table, separator: str) -> pa.Table:
    """What `count_rules` needs of each extraction that is in a rule."""
    extractions = extractions.filter(extractions["rule_id"].is_valid())
    columns = {name: extractions[name] for name in ("x_event", "y_event", "score")}
    for side, names in _MARK_COLUMNS.items():
        columns[f"{side}_key"] = text_keys(extractions[f"{side}_event"], separator)
        columns.update(zip(names, wording_marks(extractions[f"{side}_text"], _MARKS).astype(np.uint32), strict=True))
    return pa.table(columns | {"rule": from_hex(extractions["rule_id"]), "group": from_hex(extractions["group_id"])})


def count_rules(evidence: Sequence[pa.Table]) -> pa.Table:
    """The rules, with their events and keys, `n_pairs`, `n_documents`, `n_wordings` and mean `score`."""
    table = pa.concat_tables(evidence)
    ids, firsts, numbers = np.unique(table["rule"].to_numpy(), return_index=True, return_inverse=True)
    pairs = np.bincount(numbers)
    recurring = pairs[numbers] > 1

    def distinct(column: str) -> np.ndarray:
        values = np.unique(numbers[recurring] << 32 | table[column].to_numpy()[recurring].astype(np.uint32))
        return np.maximum(np.bincount(values >> 32, minlength=len(ids)), 1)

    documents, rules = distinct("group"), table.select(["x_event", "y_event", "x_key", "y_key"]).take(firsts)
    columns = {
        "rule_id": to_hex(ids),
        "n_pairs": pairs,
        "n_documents": documents,
        "n_wordings": np.min([documents, *(distinct(name) for side in SIDES for name in _MARK_COLUMNS[side])], axis=0),
        "score": np.bincount(numbers, table["score"].to_numpy()) / pairs,
    }
    return with_columns(rules, columns)


def with_columns(table: pa.Table, columns: dict) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def margins_of(rules: pa.Table) -> pa.Table:
    """For each `side` and the `key` of each event there, the `count` of documents, summed over these rules."""
    tables = []
    for number, side in enumerate(SIDES):
        keys, places = np.unique(rules[f"{side}_key"].to_numpy(), return_inverse=True)
        counts = np.bincount(places, rules["n_documents"].to_numpy()).astype(np.int64)
        tables.append(pa.table({"side": np.full(len(keys), number, np.int8), "key": keys, "count": counts}))
    return pa.concat_tables(tables)


def other_margins(margins: pa.Table) -> pa.Table:
    """Of all buckets' rows for some events, those that share their event, each with the others' count."""
    counts = margins["count"].to_numpy()
    places = 2 * np.unique(margins["key"].to_numpy(), return_inverse=True)[1] + margins["side"].to_numpy()
    others = np.bincount(places, counts).astype(np.int64)[places] - counts
    return with_columns(margins, {"count": others}).filter(others > 0)


def pmi(rules: pa.Table, others: pa.Table, documents: int) -> np.ndarray:
    """`others` are the bucket's `other_margins`, and `documents` is the sum over the rules of all buckets."""
    own = rules["n_documents"].to_numpy().astype(np.float64)
    ratios = own.copy()
    for number, side in enumerate(SIDES):
        keys, places = np.unique(rules[f"{side}_key"].to_numpy(), return_inverse=True)
        counts, more = np.bincount(places, own), others.filter(pc.field("side") == number)
        counts[find(keys, more["key"].to_numpy())] += more["count"].to_numpy()
        ratios /= counts[places]
    return np.asarray(np.log(ratios * documents))


def shares_word(rules: pa.Table, separator: str) -> np.ndarray:
    split = [pc.split_pattern(rules[f"{side}_event"].combine_chunks(), separator) for side in SIDES]
    words = pa.concat_arrays([lists.flatten() for lists in split]).dictionary_encode()
    content = pc.invert(pc.is_in(words.dictionary, pa.array(CONTENTLESS if separator == WORDS else [], pa.string())))
    rows = np.concatenate([lists.value_parent_indices().to_numpy() for lists in split])
    keys = np.where(
        content.take(words.indices).to_numpy(zero_copy_only=False), rows << 32 | words.indices.to_numpy(), -1
    )
    x_keys, y_keys = np.split(keys, [len(split[0].flatten())])
    common = np.intersect1d(x_keys, y_keys)
    shares = np.array(pc.equal(rules["x_event"], rules["y_event"]), bool)
    shares[common[common >= 0] >> 32] = True
    return shares
