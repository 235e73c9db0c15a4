"""A set of labels, as a tree: its members hang from a hollow root, so its subtrees are the non-empty subsets."""

import json
import re
from collections.abc import Set
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.limits import BadRecord
from dcse_dist.events.columns import node_offsets, nodes
from dcse_dist.model.items.kind import Kind, label_trees
from dcse_dist.model.items.labels import MOST_LABELS, clean_label

SEPARATOR = ", "


def _matches(item: object) -> bool:
    return isinstance(item, Set | list | tuple) or (isinstance(item, np.ndarray) and item.ndim == 1)


def _clean(item: Any) -> str:
    """Each label once, sorted, so that the order in which a set is written changes no result."""
    if not _matches(item):
        raise BadRecord(
            f"a set must be a list of labels, not {'text' if isinstance(item, str) else type(item).__name__}"
        )
    labels = sorted(set(map(clean_label, item)))
    if not labels:
        raise BadRecord("the set is empty")
    if len(labels) > MOST_LABELS:
        raise BadRecord(f"the set has {len(labels):,} labels, and the limit is {MOST_LABELS}")
    return json.dumps(labels, ensure_ascii=False)


def _written(label: str) -> str:
    """A label that holds the separator, a quote or a line break stands in quotes, so that no two sets read alike."""
    return json.dumps(label, ensure_ascii=False) if re.search(', |^["(]|[\n\r]', label) else label


def member_nodes(labels: list[str]) -> dict[str, Any]:
    return {
        "text": SEPARATOR.join(map(_written, labels)),
        "indexes": [-1, *range(len(labels))],
        "parents": [-1, *[0] * len(labels)],
        "words": [None, *labels],
        "labels": ["", *map(_written, labels)],
    }


def write_members(pairs: pa.Table, side: str, chosen: np.ndarray) -> tuple[pa.Array, pa.Array]:
    """A set none of whose labels has a vector is kept whole: nothing speaks against any of them."""
    offsets, indexes = node_offsets(pairs, side), nodes(pairs, side, "indexes")
    unknown = np.diff(np.concatenate([[0], np.cumsum(chosen)])[offsets]) == 0
    kept = (chosen | np.repeat(unknown, np.diff(offsets))) & (indexes.to_numpy() >= 0)
    starts = np.concatenate([[0], np.cumsum(kept)])[offsets].astype(np.int32)
    labels = pa.ListArray.from_arrays(starts, nodes(pairs, side, "labels").filter(kept))
    return pc.binary_join(labels, SEPARATOR), pa.ListArray.from_arrays(starts, indexes.filter(kept))


KIND = Kind(
    "a set or list of labels",
    _matches,
    _clean,
    partial(label_trees, member_nodes),
    iter,
    write_members,
    separator=SEPARATOR,
)
