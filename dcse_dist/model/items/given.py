"""Pairs of items that come ready-made: from Python, or from the cells of a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist import checks
from dcse_dist.corpus.limits import BadRecord
from dcse_dist.errors import InputError
from dcse_dist.events.columns import node_offsets, nodes
from dcse_dist.model.features.vocabulary import count_words, may_be_content, unmarked
from dcse_dist.model.items import kind_name, kind_of
from dcse_dist.model.items.kind import Sides
from dcse_dist.model.items.labels import clean_label
from dcse_dist.runtime.store.ids import from_hex, mix, to_hex
from dcse_dist.runtime.store.schemas import EVENT, EVENTS, LINK_COLUMNS, PAIRS, SIDES
from dcse_dist.settings import ITEMS


@dataclass(frozen=True)
class GivenPairs:
    items: str  # their kind
    sides: list[Sides]
    originals: dict[str, Any]  # each label as the user wrote it, which may be a number

    @classmethod
    def of(cls, x: Any, y: Any, items: str | None) -> "GivenPairs":
        """Without `items`, the first item tells the kind."""
        columns = {"x": x, "y": y}
        for side, column in columns.items():
            if isinstance(column, set | frozenset) or kind_name(column) not in (None, "sets"):
                raise checks.wrong(side, "a list of items", column)
            columns[side] = checks.listed(side, column, "a list of items")
        if len(columns["x"]) != len(columns["y"]):
            raise InputError(f"x has {len(columns['x']):,} items and y has {len(columns['y']):,}: they must pair up")
        if items is None and (items := kind_name(columns["x"][0]) if columns["x"] else ITEMS[0]) is None:
            raise checks.wrong("x[0]", ", or ".join(kind_of(name).description for name in ITEMS), columns["x"][0])
        kind, cleaned, originals = kind_of(items), [], dict[str, Any]()
        for side, column in columns.items():
            for place, item in enumerate(column):
                if not kind.matches(item):
                    raise checks.wrong(f"{side}[{place}]", f"{kind.description}, like the model's other items", item)
                try:
                    cleaned.append(kind.clean(item))
                except BadRecord as error:
                    raise InputError(f"{side}[{place}]: {error}") from None
                originals |= {clean_label(label): checks.plain(label) for label in kind.labels(item)}
        size = len(columns["x"])
        return cls(items, list(zip(cleaned[:size], cleaned[size:], strict=True)), originals)

    def labels(self, pairs: pa.Table) -> list[Any]:
        """The words or labels of `pairs`, the trees of these, that may have a vector."""
        words = unmarked(count_words([pairs])["word"].combine_chunks()).unique()
        words = words.filter(may_be_content(words, kind_of(self.items).stop_words))
        return [self.originals.get(word, word) for word in words.to_pylist()]

    def kept(self, pairs: pa.Table, side: str, indexes: pa.ChunkedArray) -> pa.Array:
        """For each tree the words or labels at its `indexes`. If all labels are numbers, so are these."""
        offsets, lists = node_offsets(pairs, side), indexes.combine_chunks()
        trees = np.repeat(np.arange(len(pairs)), np.diff(offsets))
        wanted = lists.value_parent_indices().to_numpy() * 2**32 + lists.flatten().to_numpy()
        words = nodes(pairs, side, "words").fill_null("")
        flags = np.isin(trees * 2**32 + nodes(pairs, side, "indexes").to_numpy(), wanted)
        flags &= pc.binary_length(words).to_numpy() > 0
        values = words.filter(flags)
        if self.originals and all(isinstance(label, int) and abs(label) < 2**63 for label in self.originals.values()):
            values = values.cast(pa.int64())
        return pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(flags)])[offsets].astype(np.int32), values)


def with_ids(trees: pa.Table, documents: pa.Table | None = None) -> pa.Table:
    """A pairs table. `documents` has each pair's `doc_id` and `group_id`; without it, each is a group of its own."""
    if documents is None:
        documents = pa.table(
            dict.fromkeys(("doc_id", "group_id"), to_hex(mix(np.arange(len(trees), dtype=np.uint64), 1)))
        )
    columns = {name: table[name] for table in (documents, trees) for name in table.column_names}
    columns["pair_id"] = to_hex(mix(from_hex(documents["doc_id"]), 0))
    columns |= {"chain": np.full(len(trees), -1), "gap": np.zeros(len(trees), np.int32)}
    schema = pa.schema([*PAIRS, *(column for column in LINK_COLUMNS if column.name in columns)])
    return pa.table([columns.get(column.name, pa.nulls(len(trees), column.type)) for column in schema], schema=schema)


def side_events(pairs: pa.Table) -> pa.Table:
    """`events/` of ready-made sets or trees: a pair is an actor of two steps, with an event a member or a tree."""
    shared = pairs.select(["doc_id", "group_id", "chain"])
    events = pa.concat_tables(
        pa.table(shared.columns + [pairs[f"{side}_{name}"] for name in EVENT.names], shared.column_names + EVENT.names)
        for side in SIDES
    )
    columns, numbers = {name: events[name] for name in events.column_names}, np.zeros(len(events), np.int64)
    if (words := pc.list_flatten(events["words"])).null_count:
        numbers, owners = np.flatnonzero(words.is_valid()), pc.list_parent_indices(events["words"]).to_numpy()
        taken = np.column_stack([np.flatnonzero(words.is_null())[owners[numbers]], numbers]).ravel()
        for name, column in columns.items():
            own = pc.list_flatten(column).take(taken).combine_chunks() if pa.types.is_list(column.type) else None
            columns[name] = pa.FixedSizeListArray.from_arrays(own, 2) if own else column.take(owners[numbers])
        numbers = numbers - taken[::2]
    ids = to_hex(mix(from_hex(columns["doc_id"]), np.asarray(columns["sentence"]), numbers))
    unknown = dict.fromkeys(("status", "quoted"), pa.nulls(len(ids)))
    return (
        pa.table(columns | unknown | {"event_id": ids, "step": columns["sentence"]}).select(EVENTS.names).cast(EVENTS)
    )


def document_pairs(items: str, documents: pa.Table) -> pa.Table:
    """The pairs table of documents whose first two paragraphs are clean items that need no parser."""
    paragraphs = (text.split("\n\n") for text in documents["text"].to_pylist())
    trees, _ = kind_of(items).trees(None, [(x, y) for x, y, *_ in paragraphs])
    return with_ids(trees, documents.select(["doc_id", "group_id"]))
