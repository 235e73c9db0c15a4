"""The events that scripts are made of: the corpus's commonest.

An event of the corpus counts twice, for its label and for its bare verb, so "X knock" has all that "X knock at door"
has. A script then takes whichever says more.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.phrases import phrase
from dcse_dist.mining.rules.families import meaning_of
from dcse_dist.runtime.store.schemas import SCRIPT_EVENTS

REPERTOIRE = "work/rules/repertoire.parquet"
MOST_EVENTS = 8000
_MOST_WORDS = 8


def choose_events(subtrees: pa.Table) -> pa.Table:
    """`script_events/` without its support, from the subtrees that may label an event, commonest first."""
    rows = []
    for row in subtrees.to_pylist():
        if len(row["event"].split()) <= _MOST_WORDS and not meaning_of(row).is_vague:
            worded = phrase(row["verb"], row["slot"], row["labels"], row["parents"])
            rows.append(
                row | {"labels": [row["event"]], "form": row["words"][row["parents"].index(-1)], "phrase": worded}
            )
    return pa.Table.from_pylist(rows[:MOST_EVENTS], SCRIPT_EVENTS)


def numbers_of(repertoire: pa.Table, labels: pa.ChunkedArray) -> np.ndarray:
    """Each label's row in the repertoire, or -1."""
    known = repertoire["labels"].combine_chunks()
    places = pc.index_in(labels, known.flatten()).fill_null(-1).to_numpy()
    return np.append(known.value_parent_indices().to_numpy(), -1)[places]
