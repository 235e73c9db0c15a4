"""From the words of pairs to their vectors, and to the forests that the sampler takes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.columns import node_offsets, nodes
from dcse_dist.kernels.vectors import WordVectors
from dcse_dist.runtime.schemas import SIDES
from dcse_dist.sampler.forest import Forest

TREE_COLUMNS = [f"{side}_{name}" for side in SIDES for name in ("parents", "words")]


@dataclass(frozen=True)
class Vocabulary:
    """Content words and their vectors as they come, before any whitening."""

    words: pa.Array
    vectors: np.ndarray  # float32 (V, d)

    @classmethod
    def look_up(cls, words: pa.Array, vectors: WordVectors, stop_words: Collection[str]) -> "Vocabulary":
        words = words.filter(may_be_content(words, stop_words))
        rows = vectors.rows(words)
        return cls(words.filter(rows >= 0), np.asarray(vectors.matrix[rows[rows >= 0]]))

    def used_in(self, pairs: pa.Table) -> "Vocabulary":
        used = pc.is_in(self.words, count_words([pairs])["word"])
        return Vocabulary(self.words.filter(used), self.vectors[used.to_numpy(zero_copy_only=False)])


def may_be_content(words: pa.Array, stop_words: Collection[str]) -> pa.Array:
    return pc.invert(pc.is_in(pc.utf8_lower(words), pa.array(["", *stop_words])))


def count_words(tables: Iterable[pa.Table]) -> pa.Table:
    """`word` and `count`, over both sides of all the tables' pairs."""
    counted = (pc.value_counts(nodes(pairs, side, "words")) for pairs in tables for side in SIDES)
    return add_counts(pa.table(found.flatten(), names=["word", "count"]) for found in counted)


def add_counts(tables: Iterable[pa.Table]) -> pa.Table:
    """Sum the `count` of rows that agree in the other columns. Holds few tables at a time; sorts the result."""
    held: list[pa.Table] = []

    def merged() -> pa.Table:
        keys = [name for name in held[0].column_names if name != "count"]
        summed = pa.concat_tables(held).group_by(keys, use_threads=False).aggregate([("count", "sum")])
        return summed.rename_columns({"count_sum": "count"}).select(held[0].column_names)

    for table in tables:
        held.append(table.take(np.arange(len(table))))  # a copy: what Dask delivers is not aligned as Arrow needs
        if len(held) > 16:
            held = [merged()]
    total = merged()
    return total.sort_by([(name, "ascending") for name in total.column_names]).combine_chunks()


def plant(pairs: pa.Table, words: pa.Array, vectors: np.ndarray) -> tuple[Forest, Forest]:
    """The two sides' forests. Their `words` index `words`, which `vectors` belong to."""
    x, y = (
        Forest.build(
            node_offsets(pairs, side),
            nodes(pairs, side, "parents").to_numpy(),
            pc.index_in(nodes(pairs, side, "words"), words).fill_null(-1).to_numpy(),
            vectors,
        )
        for side in SIDES
    )
    return x, y
