"""Writing extractions/, and beside each partition the subtrees that it kept."""

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules.evidence import rule_ids
from dcse_dist.mining.rules.subtrees import kept_subtrees
from dcse_dist.runtime.store.folder import parquet_bytes
from dcse_dist.runtime.store.partitions import Output
from dcse_dist.runtime.store.schemas import EXTRACTIONS, PAIRS, SIDES, SUBTREES

KEPT = "work/kept"
_COPIED = [name for name in EXTRACTIONS.names if name in PAIRS.names]
_TREE = ("verb", "slot", "negated", "indexes", "parents", "words", "labels", "attached")
PAIR_COLUMNS = [*_COPIED, *(f"{side}_{name}" for side in SIDES for name in _TREE)]


def write_extractions(output: Output, name: str, split: str, pairs: pa.Table, events: pa.Table) -> None:
    for file, content in extraction_files(name, split, pairs, events).items():
        output.write(file, content)
    output.counts["extractions"] = len(pairs)
    output.counts["in no rule: a side has no word vector"] = (
        len(pairs) - pc.sum(_has_vectors(events), min_count=0).as_py()
    )


def extraction_files(name: str, split: str, pairs: pa.Table, events: pa.Table) -> dict[str, pa.Buffer]:
    """A partition's files. `pairs` has `PAIR_COLUMNS`, and `events` those of `extract_pairs`."""
    has_vectors = _has_vectors(events)
    columns = {column: pairs[column] for column in _COPIED} | {
        "rule_id": pc.if_else(has_vectors, rule_ids(events["x_event"], events["y_event"]), None),
        "split": pa.repeat(split, len(pairs)),
    }
    extractions = pa.table(columns | {column: events[column] for column in events.column_names})
    kept = kept_subtrees(pairs.filter(has_vectors), events.filter(has_vectors))
    return {
        f"extractions/{name}.parquet": parquet_bytes(extractions, EXTRACTIONS),
        f"{KEPT}/{name}.parquet": parquet_bytes(kept, SUBTREES),
    }


def _has_vectors(events: pa.Table) -> pa.ChunkedArray:
    return pc.and_(*(pc.greater(events[f"{side}_words_kept"], 0) for side in SIDES))
