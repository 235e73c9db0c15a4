"""The trees of the events that rules hold."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules.containment import Trees, find, text_keys
from dcse_dist.mining.rules.cutting import TREE_COLUMNS, flags_of, pruned, written
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.migrations import unstored_subtrees
from dcse_dist.runtime.store.schemas import SIDES, SUBTREES
from dcse_dist.runtime.store.tables import partitions, rows_with

COMMONEST_FIRST = [("n_extractions", "descending"), ("event", "ascending")]


def kept_subtrees(pairs: pa.Table, extractions: pa.Table, side: str) -> pa.Table:
    """A row of `subtrees/` for one side of each extraction. The tables' rows correspond."""
    names = [*TREE_COLUMNS, "indexes", "verb", "slot", "negated"]
    trees = pairs.select([f"{side}_{name}" for name in names]).rename_columns(names)

    def places(indexes: pa.ChunkedArray) -> np.ndarray:
        return np.asarray(pc.list_parent_indices(indexes).to_numpy() << 32 | pc.list_flatten(indexes).to_numpy())

    is_root = pc.list_flatten(trees["parents"]).to_numpy() < 0
    cut = pruned(trees, is_root | np.isin(places(trees["indexes"]), places(extractions[f"{side}_kept"])))
    columns = {name: trees[name] for name in names} | cut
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


def subtrees_with(subtrees: pa.Table, keys: np.ndarray, separator: str) -> pa.Table:
    """Those with the sorted `keys`. One that is only a part of others is cut from them, and has no extractions."""
    whole = text_keys(subtrees["event"], separator)
    parts = Trees.of(subtrees, separator).contained()
    found, firsts = np.unique(parts.keys, return_index=True)
    parts = parts.take(firsts[(find(keys, found) >= 0) & ~np.isin(found, whole)])
    trees = subtrees.take(parts.trees)
    kept = flags_of(parts.masks, trees["labels"])
    columns = {name: trees[name] for name in trees.column_names} | pruned(trees, kept)
    columns |= {"event": written(trees["labels"], kept, separator), "n_extractions": np.zeros(len(trees), np.int64)}
    return pa.concat_tables([subtrees.filter(find(keys, whole) >= 0), pa.table(columns).cast(subtrees.schema)])


def join_subtrees(first: pa.Table, second: pa.Table) -> pa.Table:
    """A row an event: one with extractions if there is one, else the earlier."""
    both = pa.concat_tables([first, second]).sort_by(COMMONEST_FIRST)
    return _first_of_each(both, both["event"])


def flat_subtrees(labels: Sequence[str]) -> pa.Table:
    """For labels that are an analyst's own, and have no tree."""
    fixed = {"n_extractions": 0, "verb": "", "slot": "", "negated": False, "parents": [-1], "attached": [False]}
    return pa.Table.from_pylist([fixed | {"event": one, "words": [""], "labels": [one]} for one in labels], SUBTREES)


def events_in(rules: pa.Table) -> pa.Array:
    return pa.concat_arrays([rules[f"{side}_event"].combine_chunks() for side in SIDES]).unique().sort()


def read_subtrees(folder: Folder, events: Sequence[str], stop_words: Collection[str]) -> pa.Table:
    """The rows of `subtrees/` for some of the rules' events, in their order."""
    parts = [rows_with(folder, name, "event", events) for name in partitions(folder, "subtrees")]
    found = pa.concat_tables(parts) if parts else unstored_subtrees(events, stop_words)
    return found.take(pc.index_in(pa.array(events, pa.string()), found["event"].combine_chunks()))
