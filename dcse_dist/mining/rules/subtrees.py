"""The trees of the events that rules hold."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.english.idioms import PARTICLES
from dcse_dist.events.english.stopwords import PLACEHOLDERS
from dcse_dist.events.syntax import OBJECT, SUBJECT
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import SUBTREES
from dcse_dist.runtime.store.tables import partitions, rows_with

TREE_COLUMNS = ("parents", "words", "labels", "attached")
COMMONEST_FIRST = [("n_extractions", "descending"), ("event", "ascending")]


def pruned(trees: pa.Table, kept: np.ndarray) -> pa.Table:
    """The `TREE_COLUMNS` of what is kept of each tree. `kept` flags nodes, and with each its parent."""
    sizes, parents = pc.list_value_length(trees["parents"]).to_numpy(), pc.list_flatten(trees["parents"]).to_numpy()
    offsets, before = np.append(0, np.cumsum(sizes)), np.append(0, np.cumsum(kept))
    starts = np.repeat(offsets[:-1], sizes)
    nodes = {name: pc.list_flatten(trees[name]).combine_chunks() for name in TREE_COLUMNS}
    nodes["parents"] = pa.array(np.where(parents < 0, -1, before[starts + parents] - before[starts]), pa.int8())
    ends = before[offsets].astype(np.int32)
    return pa.table({name: pa.ListArray.from_arrays(ends, values.filter(kept)) for name, values in nodes.items()})


def kept_subtrees(pairs: pa.Table, extractions: pa.Table, side: str) -> pa.Table:
    """A row of `subtrees/` for one side of each extraction. The tables' rows correspond."""
    names = [*TREE_COLUMNS, "indexes", "verb", "slot", "negated"]
    trees = pairs.select([f"{side}_{name}" for name in names]).rename_columns(names)

    def places(indexes: pa.ChunkedArray) -> np.ndarray:
        return np.asarray(pc.list_parent_indices(indexes).to_numpy() << 32 | pc.list_flatten(indexes).to_numpy())

    is_root = pc.list_flatten(trees["parents"]).to_numpy() < 0
    cut = pruned(trees, is_root | np.isin(places(trees["indexes"]), places(extractions[f"{side}_kept"])))
    columns = {name: (cut if name in TREE_COLUMNS else trees)[name] for name in names}
    columns |= {"event": extractions[f"{side}_event"], "n_extractions": np.ones(len(pairs), np.int64)}
    return pa.table(columns).select(SUBTREES.names).cast(SUBTREES)


def add_up_subtrees(parts: Sequence[pa.Table]) -> pa.Table:
    """A row for each event, and each inflection of its words."""
    subtrees = pa.concat_tables(parts)
    words = pc.binary_join(subtrees["words"], " ").fill_null("")  # a set's root has no word
    return _first_of_each(subtrees, pc.binary_join_element_wise(subtrees["event"], words, "\n"))


def merge_subtrees(parts: Sequence[pa.Table]) -> pa.Table:
    """A row an event, with its commonest inflection."""
    forms = add_up_subtrees(parts).sort_by(COMMONEST_FIRST)
    return _first_of_each(forms, forms["event"]).sort_by(COMMONEST_FIRST)


def _first_of_each(subtrees: pa.Table, keys: pa.ChunkedArray) -> pa.Table:
    numbers = keys.combine_chunks().dictionary_encode().indices.to_numpy()
    counts = np.bincount(numbers, subtrees["n_extractions"].to_numpy()).astype(np.int64)
    firsts = subtrees.take(np.unique(numbers, return_index=True)[1])
    return firsts.set_column(SUBTREES.get_field_index("n_extractions"), "n_extractions", [counts])


def read_subtrees(folder: Folder, events: Sequence[str], stop_words: Collection[str]) -> pa.Table:
    """The rows of `subtrees/` for some of the rules' events, in their order. Format 1 stored only their text."""
    files = partitions(folder, "subtrees")
    if not files:
        return pa.Table.from_pylist([flat_tree(event, stop_words) for event in events], SUBTREES)
    found = pa.concat_tables(rows_with(folder, name, "event", events) for name in files)
    return found.take(pc.index_in(pa.array(events, pa.string()), found["event"].combine_chunks()))


def flat_tree(event: str, stop_words: Collection[str], known: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A row of `subtrees/` from an event's text. `known` has its `verb`, `slot`, `negated` and the verb's `form`."""
    labels = event.split()
    attached = [label.lower() in stop_words for label in labels]
    slot = OBJECT if "X" in labels[1:] else SUBJECT
    after_subject = next((place for place, label in enumerate(labels) if label not in ("X", "not")), 0)
    root = labels.index("X", 1) - 1 if slot == OBJECT else after_subject
    head = known or {"verb": labels[root], "slot": slot, "negated": "not" in labels[:root]}
    root = labels.index(head["verb"]) if head["verb"] in labels else root
    if known:  # the root's label has X, the negation and the particle, as the keys of learnt rows do
        own = {root, *(place for place, label in enumerate(labels) if label in PLACEHOLDERS)}
        end = max(own)
        own |= {*range(root, end), *([end + 1] if set(labels[end + 1 : end + 2]) & PARTICLES else [])}
        others = [label for place, label in enumerate(labels) if place not in own]
        labels, root = [" ".join(labels[place] for place in sorted(own)), *others], 0
        attached = [label.lower() in stop_words for label in labels]
    words = ["" if fixed else label for label, fixed in zip(labels, attached, strict=True)]
    words[root] = head.get("form", words[root])
    parents = [-1 if place == root else root for place in range(len(labels))]
    return {**head, "event": event, "parents": parents, "words": words, "labels": labels, "attached": attached}
