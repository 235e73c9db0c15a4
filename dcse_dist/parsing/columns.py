"""Sentences to and from the rows of `parses/`."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.document import Sentence
from dcse_dist.runtime.store.schemas import PARSES, SENTENCE


def parses_table(documents: Iterable[tuple[str, Sequence[Sentence]]]) -> pa.Table:
    """Each document comes after its id."""
    rows = [
        {"doc_id": doc_id, "sentence": number, **vars(sentence)}
        for doc_id, sentences in documents
        for number, sentence in enumerate(sentences)
    ]
    return pa.Table.from_pylist(rows, PARSES)


def read_sentences(parses: pa.Table) -> list[Sentence]:
    """They are read by columns, and each distinct text is made once."""
    columns = {"paragraph": parses["paragraph"].to_pylist()}
    for name in set(SENTENCE.names).intersection(parses.column_names).difference(columns):
        column = parses[name].combine_chunks()
        flat, sizes = column.flatten(), pc.list_value_length(column).fill_null(0).to_numpy()
        if pa.types.is_string(flat.type):
            coded = flat.dictionary_encode()
            values = np.array(coded.dictionary.to_pylist(), object)[coded.indices.to_numpy()].tolist()
        else:
            values = flat.to_numpy(zero_copy_only=False).tolist()
        columns[name] = [values[start:end] or None for start, end in pairwise([0, *np.cumsum(sizes).tolist()])]
    return [Sentence(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


def document_spans(parses: pa.Table) -> dict[str, tuple[int, int]]:
    """Where each document's rows start and end."""
    spans, end = {}, 0
    for doc_id, rows in groupby(parses["doc_id"].to_pylist()):
        spans[doc_id] = (end, end := end + sum(1 for _ in rows))
    return spans


def with_column(table: pa.Table, name: str, values: object) -> pa.Table:
    """With new values in one of its columns."""
    return table.set_column(table.column_names.index(name), name, pa.array(values, table[name].type))
