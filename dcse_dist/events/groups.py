"""The unit of evidence in a corpus of a few long documents.

A group gives a rule one vote and falls on one side of the split, so ten novels would attest nothing and one novel
could not be tested. There, each part of a document is a group.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.parsing.columns import with_column
from dcse_dist.runtime.store.ids import from_hex, mix, to_hex

PART_SENTENCES = 150  # about a chapter
SHORTEST_DIVIDED = 2 * PART_SENTENCES
ENOUGH_DOCUMENTS = 50
DIVIDED, PARTS = "long documents counted in parts", "parts of long documents"


def are_few(sentences: int, squares: int) -> bool:
    """From the sum of the documents' lengths, and of their squares.

    This is Kish's effective number: a novel among a thousand notes is not a thousand and one documents.
    """
    return sentences**2 < ENOUGH_DOCUMENTS * squares


def count_in_parts(lengths: Mapping[str, int], counts: Counter[str]) -> list[str]:
    """Of documents with so many sentences, those to divide. `counts` is told how many, and into how many parts."""
    divided = [doc_id for doc_id, length in lengths.items() if length >= SHORTEST_DIVIDED]
    counts[DIVIDED] += len(divided)
    counts[PARTS] += sum(-(-lengths[doc_id] // PART_SENTENCES) for doc_id in divided)
    return divided


def in_parts(tables: dict[str, pa.Table], divided: Sequence[str]) -> dict[str, pa.Table]:
    """The events and pairs of the `divided` documents get their part's `group_id`. A pair goes with its x.

    Parts are named after their document's group, so the same parts of two editions are one group.
    """

    def regrouped(table: pa.Table, sentence: str) -> pa.Table:
        groups = from_hex(table["group_id"])
        parts = mix(groups, table[sentence].to_numpy() // PART_SENTENCES)
        is_divided = pc.is_in(table["doc_id"], pa.array(divided, pa.string())).to_numpy()
        return with_column(table, "group_id", to_hex(np.where(is_divided, parts, groups)))

    return tables | {
        "events": regrouped(tables["events"], "sentence"),
        "pairs": regrouped(tables["pairs"], "x_sentence"),
    }
