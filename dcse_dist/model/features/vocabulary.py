"""From the words of pairs to their vectors, and to the forests that the sampler takes.

A root that is negated, or has the protagonist as its object, is a word of its own: its key has a mark after it.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.columns import node_offsets, nodes
from dcse_dist.events.syntax import CASE, OBJECT
from dcse_dist.model.features.vectors import Vectors
from dcse_dist.model.features.whitening import Whitening
from dcse_dist.model.items.forest import HOLLOW, Forest
from dcse_dist.runtime.store.schemas import SIDES

TREE_COLUMNS = [f"{side}_{name}" for side in SIDES for name in ("parents", "words", "slot", "negated", "links")]
SCORED_COLUMNS = [*TREE_COLUMNS, "x_labels", "y_labels", "x_attached", "y_attached"]  # what a scorer may read
_MARK = "\x1f"
_OBJECT, _NEGATED = _MARK + "object", _MARK + "negated"


@dataclass(frozen=True)
class Vocabulary:
    """Content words and their vectors as they come, before any whitening."""

    words: pa.Array
    vectors: np.ndarray  # float32 (V, d)

    @classmethod
    def look_up(cls, words: pa.Array, vectors: Vectors, stop_words: Collection[str]) -> "Vocabulary":
        words = words.filter(may_be_content(words, stop_words))
        rows = vectors.rows(unmarked(words))
        return cls(words.filter(rows >= 0), np.asarray(vectors.matrix[rows[rows >= 0]]))

    def embed(self, whitening: Whitening, role_weight: float) -> np.ndarray:
        """The vectors that the kernel sees. With a `role_weight`, two more dimensions hold the root's marks."""
        vectors = whitening.transform(self.vectors)
        if not role_weight:
            return vectors
        marks = (pc.match_substring(self.words, mark).to_numpy(zero_copy_only=False) for mark in (_OBJECT, _NEGATED))
        return np.column_stack([vectors, *(role_weight * marked for marked in marks)])

    def used_in(self, pairs: pa.Table) -> "Vocabulary":
        used = pc.is_in(self.words, count_words([pairs])["word"])
        return Vocabulary(self.words.filter(used), self.vectors[used.to_numpy(zero_copy_only=False)])


def may_be_content(words: pa.Array, stop_words: Collection[str]) -> pa.Array:
    return pc.invert(pc.is_in(pc.utf8_lower(unmarked(words)), pa.array(["", *stop_words])))


def unmarked(words: pa.Array) -> pa.Array:
    return pc.list_element(pc.split_pattern(words, _MARK, max_splits=1), 0)


def _keys(pairs: pa.Table, side: str) -> pa.Array:
    """Each node's word, the roots marked. In a log, attributes count on the first side alone: most of them last."""
    words, roots = nodes(pairs, side, "words").fill_null(""), pc.less(nodes(pairs, side, "parents"), 0)
    if side == "y" and pc.any(pc.equal(pairs["y_slot"], CASE)).as_py():
        words = pc.if_else(pc.greater(nodes(pairs, side, "parents"), 0), "", words)
    slots = pc.if_else(pc.equal(pairs[f"{side}_slot"], OBJECT), _OBJECT, "").combine_chunks()
    negations = pc.if_else(pairs[f"{side}_negated"], _NEGATED, "").combine_chunks()
    return pc.replace_with_mask(words, roots, pc.binary_join_element_wise(words.filter(roots), slots, negations, ""))


def count_words(tables: Iterable[pa.Table]) -> pa.Table:
    """`word` and `count`, over both sides of all the tables' pairs."""
    counted = (pc.value_counts(_keys(pairs, side)) for pairs in tables for side in SIDES)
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


def whole_sums(pairs: pa.Table, side: str, words: pa.Array, vectors: np.ndarray) -> np.ndarray:
    """(n, d): the sum of each tree's word vectors. Unlike a forest, it needs no compiled code."""
    rows = pc.index_in(_keys(pairs, side), words).fill_null(len(words)).to_numpy()
    padded = np.vstack([vectors, np.zeros((1, vectors.shape[1]))])
    return np.add.reduceat(padded[rows], node_offsets(pairs, side)[:-1])


def build_forests(
    pairs: pa.Table, words: pa.Array, vectors: np.ndarray, links: Callable[[pa.Table, str], np.ndarray] | None = None
) -> tuple[Forest, Forest]:
    """The two sides' forests. Their `words` index `words`, which `vectors` belong to. A null word is a set's root."""
    x, y = (
        Forest.build(
            node_offsets(pairs, side),
            nodes(pairs, side, "parents").to_numpy(),
            pc.if_else(
                nodes(pairs, side, "words").is_null(), HOLLOW, pc.index_in(_keys(pairs, side), words).fill_null(-1)
            ).to_numpy(),
            vectors,
            links(pairs, side) if links else None,
        )
        for side in SIDES
    )
    return x, y
