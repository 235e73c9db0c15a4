"""What a kind of item consists of."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.events.columns import nodes, write_subtrees
from dcse_dist.events.pairing import EventOptions
from dcse_dist.model.items.moves import Proposal, grow_or_shrink
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.runtime.store.schemas import EVENT, LINK_COLUMNS, SIDES

Sides = tuple[str, str]  # two clean items
Trees = tuple[pa.Table, dict[Sides, str]]  # of the pairs that have them; and for each other pair the reason


@dataclass(frozen=True)
class Reading:
    """How text becomes trees."""

    parser: ParserOptions
    parser_model: dict[str, str]  # its identity
    events: EventOptions


@dataclass(frozen=True)
class Kind:
    description: str
    matches: Callable[[object], bool]  # whether a Python value is meant as such an item
    clean: Callable[[Any], str]  # that, or a table's cell, as one line of text; raises BadRecord with the cause
    trees: Callable[[Reading | None, Sequence[Sides]], Trees]  # a table with `schemas.EVENT`'s columns for x and y
    labels: Callable[[Any], Iterable[Any]]  # an item's, as the user wrote them
    write: Callable[[pa.Table, str, np.ndarray], tuple[pa.Array, pa.Array]] = write_subtrees
    # An item that is no tree has a hollow root and links of its own, and brings its moves. See `Forest.links`.
    links: Callable[[pa.Table, str], np.ndarray] | None = None
    propose: Proposal = grow_or_shrink
    separator: str = " "  # between the labels of what `write` gives
    is_text: bool = False  # it needs a `Reading`, and its words have the default vectors
    is_log: bool = False
    stop_words: frozenset[str] = frozenset()

    @property
    def clean_cell(self) -> Callable[[Any], str] | None:
        """For the readers of tables, which have their own way with text."""
        return None if self.is_text else self.clean

    def cell(self, item: Any) -> Any:
        """The item as a table holds it."""
        return item if self.is_text or item is None else json.loads(self.clean(item))


def stored_links(pairs: pa.Table, side: str) -> np.ndarray:
    return np.asarray(nodes(pairs, side, "links"))


def label_trees(nodes_of: Callable[[Any], dict[str, Any]], _reading: Reading | None, pairs: Sequence[Sides]) -> Trees:
    """`Kind.trees` for items that are clean as JSON.

    `nodes_of` gives one's `text`, `indexes`, `parents`, `words` and `labels`, and `links` if it is no tree.
    """
    columns: dict[str, pa.ChunkedArray] = {}
    for number, side in enumerate(SIDES):
        fixed = {"sentence": number, "root": -1, "mention": -1, "verb": "", "slot": "", "negated": False}
        trees = [nodes_of(json.loads(pair[number])) for pair in pairs]
        events = pa.Table.from_pylist(
            [fixed | {"attached": [False] * len(tree["words"])} | tree for tree in trees], EVENT
        )
        columns |= {f"{side}_{name}": events[name] for name in EVENT.names}
        if trees and "links" in trees[0]:
            columns[f"{side}_links"] = pa.chunked_array([[tree["links"] for tree in trees]], LINK_COLUMNS.types[0])
    return pa.table(columns), {}
