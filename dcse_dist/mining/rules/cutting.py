"""Cutting trees down to some of their nodes. A tree's columns are lists with an item a node."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.columns import join_labels

TREE_COLUMNS = ("parents", "words", "labels", "attached")


def flags_of(masks: np.ndarray, nodes: pa.ChunkedArray) -> np.ndarray:
    """A flag a node, from a bit mask a tree. `nodes` is any column of the trees."""
    offsets = _offsets(nodes)
    sizes = np.diff(offsets)
    places = (np.arange(offsets[-1]) - np.repeat(offsets[:-1], sizes)).astype(np.uint64)
    return np.asarray(np.repeat(masks, sizes) >> places & np.uint64(1) != 0)


def cut(nodes: pa.ChunkedArray, kept: np.ndarray) -> pa.Array:
    ends = np.append(0, np.cumsum(kept))[_offsets(nodes)].astype(np.int32)
    return pa.ListArray.from_arrays(ends, pc.list_flatten(nodes).combine_chunks().filter(kept))


def written(labels: pa.ChunkedArray, kept: np.ndarray, separator: str) -> pa.Array:
    """The text of what is kept of each tree."""
    return join_labels(cut(labels, kept & (pc.binary_length(pc.list_flatten(labels)).to_numpy() > 0)), separator)


def pruned(trees: pa.Table, kept: np.ndarray) -> dict[str, pa.Array]:
    """The `TREE_COLUMNS` of what is kept of each tree. With a node, `kept` flags its parent."""
    offsets, parents = _offsets(trees["parents"]), pc.list_flatten(trees["parents"]).to_numpy()
    starts, before = np.repeat(offsets[:-1], np.diff(offsets)), np.append(0, np.cumsum(kept))
    renumbered = np.where(parents < 0, -1, before[starts + parents] - before[starts]).astype(np.int8)
    columns = {name: cut(trees[name], kept) for name in TREE_COLUMNS}
    return columns | {"parents": pa.ListArray.from_arrays(columns["parents"].offsets, renumbered[kept])}


def _offsets(nodes: pa.ChunkedArray) -> np.ndarray:
    return np.append(0, np.cumsum(pc.list_value_length(nodes).to_numpy()))
