"""Counting one label as another, as `--merge` asks: an event that contains the label is rewritten as it is read."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.columns import split_labels
from dcse_dist.mining.rules.containment import Trees, text_keys
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import MERGES

MERGES_FILE = "merges.parquet"
_HEAD = ("verb", "slot", "negated")
_MOST_WORDS = 12  # of a label; no event that is looked for has more


@dataclass(frozen=True)
class Merges:
    table: pa.Table  # as MERGES
    separator: str

    @classmethod
    def read(cls, folder: Folder, separator: str = " ") -> "Merges":
        return cls(folder.read_table(MERGES_FILE) if folder.exists(MERGES_FILE) else MERGES.empty_table(), separator)

    @classmethod
    def of(cls, merges: Mapping[str, str], subtrees: pa.Table, separator: str) -> "Merges":
        """`subtrees` are those of the labels, as far as the corpus has them."""
        known = {row["event"]: row for row in subtrees.to_pylist()}
        rows = [known.get(to, {}) | {"event": one, "as": to, "occurs": one in known} for one, to in merges.items()]
        return cls(pa.Table.from_pylist(rows, MERGES), separator)

    def applied(self, events: pa.Table) -> pa.Table:
        """The same rows and nodes, with `parents`, `labels` and `attached` at least. A dropped event has no labels."""
        if not len(self.table) or not len(events):
            return events
        keys = text_keys(self.table["event"], self.separator)
        trees, rows = Trees.of(events, self.separator), dict(zip(keys.tolist(), self.table.to_pylist(), strict=True))
        found = trees.contained(self._parts())
        found = found.take(np.flatnonzero(np.isin(found.keys, keys)))
        found = found.take(np.argsort(found.sizes, kind="stable"))  # so the most detailed label has the last word
        parents, labels, attached = (pc.list_flatten(events[n]).to_pylist() for n in ("parents", "labels", "attached"))
        heads = {name: events[name].to_pylist() for name in _HEAD if name in events.column_names}
        original = list(labels)
        for tree, mask, key in zip(found.trees.tolist(), found.masks.tolist(), found.keys.tolist(), strict=True):
            start, merge = int(trees.offsets[tree]), rows[key]
            nodes = range(start, trees.offsets[tree + 1])
            own = [node for node in nodes if mask >> node - start & 1 and original[node]]
            holder = min(own, key=lambda node: parents[node] >= 0)
            for node in own if merge["as"] else _below(own, nodes, parents):
                labels[node], attached[node] = "", parents[node] >= 0
            labels[holder], attached[holder] = merge["as"], False
            for name in heads if merge["verb"] else ():
                heads[name][tree] = merge[name]
        offsets = trees.offsets.astype(np.int32)
        changed = heads | {"labels": pa.ListArray.from_arrays(offsets, labels)}
        changed["attached"] = pa.ListArray.from_arrays(offsets, attached)
        return pa.table({name: changed.get(name, events[name]) for name in events.column_names}, events.schema)

    def targets(self) -> np.ndarray:
        """The keys of the labels that others count as."""
        return text_keys(self.table["as"], self.separator)

    def absent(self) -> list[str]:
        """The labels that the corpus does not have, which are mostly misspelt."""
        return list(self.table.filter(~pc.field("occurs"))["event"].to_pylist())

    def untouched(self, subtrees: pa.Table) -> pa.Table:
        """Those that contain none of the labels."""
        texts = (pc.binary_join(table["labels"], "\n") for table in (subtrees, self.applied(subtrees)))
        return subtrees.filter(pc.equal(*texts))

    def _parts(self) -> np.ndarray:
        """The keys of all that could be a part of a label, in order."""
        labels = [words[:_MOST_WORDS] for words in split_labels(self.table["event"], self.separator).to_pylist()]
        parts = (part for words in labels for size in range(len(words) + 1) for part in combinations(words, size))
        return np.unique(text_keys(pa.chunked_array([list(map(self.separator.join, parts))]), self.separator))


def _below(own: list[int], nodes: range, parents: list[int]) -> list[int]:
    """`own`, and those of a tree's nodes that hang from them."""
    found = list(own)
    for above in found:
        found += [node for node in nodes if parents[node] == above - nodes.start and node not in found]
    return found
