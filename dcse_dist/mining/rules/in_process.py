"""Mining rules without a run and without Dask, for pairs that are at hand."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from dcse_dist.mining.extractions import extraction_files
from dcse_dist.mining.rules import support
from dcse_dist.mining.rules.mining import ANY_PAIRS, mine
from dcse_dist.model.items.kind import Kind
from dcse_dist.runtime.executor.steps import Steps
from dcse_dist.runtime.store.folder import Folder, grouped_parquet_bytes
from dcse_dist.runtime.store.partitions import Output, Store
from dcse_dist.runtime.store.record import RunRecord, StageRecord


def mined(parts: Iterable[tuple[pa.Table, pa.Table]], kind: Kind, **given: Any) -> Folder:
    """A folder in memory with rules/ and subtrees/.

    A part is some pairs, with their trees and `group_id` at least, and what `extract_pairs` gave for them.
    `given` are the `background` and `merges` of `mine`.
    """
    store, size = Store.in_memory(), 0
    output = Output(store.lease, "report")
    RunRecord(stages={"report": StageRecord({})}).save(store.folder)
    for number, (pairs, events) in enumerate(parts):
        for field in (field for field in ANY_PAIRS if field.name not in pairs.column_names):
            pairs = pairs.append_column(field, pa.nulls(len(pairs), field.type))
        made = extraction_files(f"{number:05}", "train", pairs, events)
        made[f"pairs/{number:05}.parquet"] = grouped_parquet_bytes([pairs.select(support.PAIR_COLUMNS)])
        for name, content in made.items():
            output.write(name, content)
        size += len(pairs)
    mine(store.folder, list(output.files), size, kind, Steps(store, "report"), **given)
    return store.folder
