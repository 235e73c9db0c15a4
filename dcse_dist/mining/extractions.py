"""Writing extractions/, and beside each partition what the mining of rules needs of it."""

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules.evidence import evidence_of, rule_ids
from dcse_dist.mining.rules.subtrees import add_up_subtrees, kept_subtrees
from dcse_dist.runtime.store.folder import grouped_parquet_bytes, parquet_bytes
from dcse_dist.runtime.store.partitions import Output
from dcse_dist.runtime.store.schemas import EXTRACTIONS, PAIRS, SIDES, SUBTREES

KEPT = "work/kept"
KEPT_SUBTREES, EVIDENCE = f"{KEPT}/subtrees-", f"{KEPT}/evidence-"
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
    pairs, in_rules = pairs.filter(has_vectors), extractions.filter(has_vectors)
    x, y = (kept_subtrees(pairs, in_rules, side) for side in SIDES)
    return {
        f"extractions/{name}.parquet": parquet_bytes(extractions, EXTRACTIONS),
        f"{KEPT_SUBTREES}{name}.parquet": parquet_bytes(add_up_subtrees([x, y]), SUBTREES),
        f"{EVIDENCE}{name}.parquet": grouped_parquet_bytes([evidence_of(in_rules, x, y)]),
    }


def _has_vectors(events: pa.Table) -> pa.ChunkedArray:
    return pc.and_(*(pc.greater(events[f"{side}_words_kept"], 0) for side in SIDES))
