"""A question to a run whose items are no text: a log, sets, trees, sequences or graphs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.limits import BadRecord
from dcse_dist.errors import InputError
from dcse_dist.events.columns import split_labels
from dcse_dist.mining.rules.containment import Trees
from dcse_dist.mining.rules.cutting import flags_of, pruned, written
from dcse_dist.model.items import kind_of
from dcse_dist.results.labelled import HEAD, TREE
from dcse_dist.results.question import Asked
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.tables import partitions, rows_with

_MOST_KEPT = 3  # labels, in a part of the item that a rule may hold


@dataclass(frozen=True, eq=False)
class AskedItem(Asked):
    separator: str

    @classmethod
    def read(cls, folder: Folder, items: str, text: str) -> "AskedItem":
        """`text` is as the rules write an event, or is the JSON of a table's cell."""
        kind, text, files = kind_of(items), text.strip(), partitions(folder, "subtrees")
        for name in files:
            if known := rows_with(folder, name, "event", [text], TREE):
                return cls(known[:1], kind.separator)
        labels = (pc.list_flatten(folder.read_table(name, ["labels"])["labels"]).unique() for name in files)
        spellings = {label.casefold(): label for some in labels for label in some.to_pylist()}
        try:
            clean = kind.clean(json.loads(text) if text.startswith(("{", '["')) else _item(items, text, spellings))
        except (BadRecord, ValueError) as error:
            raise InputError(f"{text!r} cannot be read as {kind.description}: {error}") from None
        pairs, _ = kind.trees(None, [(clean, clean)])
        return cls(pairs.select([f"x_{name}" for name in TREE]).rename_columns(TREE), kind.separator)

    @cached_property
    def _parts(self) -> dict[str, dict[str, Any]]:
        """The whole item and its small parts, by their text."""
        found = Trees.of(self.tree, self.separator).contained()
        whole = ~np.uint64(0) >> np.uint64(64 - len(self.tree["parents"][0]))
        masks = np.append(found.masks[(found.sizes <= _MOST_KEPT) & (found.keys != 0)], whole)
        trees = self.tree.take([0] * len(masks))
        kept = flags_of(masks, trees["labels"])
        columns = {name: trees[name] for name in HEAD} | {"event": written(trees["labels"], kept, self.separator)}
        return {row["event"]: row for row in pa.table(columns | pruned(trees, kept)).to_pylist()}

    @cached_property
    def forms(self) -> list[list[str]]:
        sizes = {form: len(part["labels"]) for form, part in self._parts.items()}
        return [[form for form in sizes if sizes[form] == size] for size in sorted(set(sizes.values()), reverse=True)]

    def cut_to(self, form: str) -> dict[str, Any]:
        return self._parts[form]


def _item(items: str, text: str, spellings: Mapping[str, str]) -> object:
    """Of a tree, the first label is the root. Of a graph, each label is joined to the next."""
    separator = kind_of(items).separator
    whole = [text] if text.casefold() in spellings else split_labels(pa.array([text]), separator)[0].as_py()
    known = set(spellings.values())
    labels = [label if label in known else spellings.get(label.casefold(), label) for label in map(str.strip, whole)]
    edges = [(node - 1, node) for node in range(1, len(labels))]
    shaped = {"labels": labels, "parents": [-1] + [0] * len(edges), "edges": edges}
    return shaped if items in ("trees", "graphs") else labels
