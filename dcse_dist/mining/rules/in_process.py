"""Mining rules without a run and without Dask, for pairs that are at hand."""

from collections.abc import Iterable

import pyarrow as pa

from dcse_dist.mining.extractions import PAIR_COLUMNS, extraction_files
from dcse_dist.mining.rules import support
from dcse_dist.mining.rules.mining import mine
from dcse_dist.model.items.kind import Kind
from dcse_dist.runtime.executor.steps import Steps
from dcse_dist.runtime.store.folder import Folder, grouped_parquet_bytes
from dcse_dist.runtime.store.partitions import Store
from dcse_dist.runtime.store.record import RunRecord
from dcse_dist.runtime.store.schemas import PAIRS


def mined(parts: Iterable[tuple[pa.Table, pa.Table]], kind: Kind) -> Folder:
    """A folder in memory with rules/ and subtrees/.

    A part is some pairs, with their trees and `group_id` at least, and what `extract_pairs` gave for them.
    """
    store, size = Store.in_memory(), 0
    files: list[str] = []
    RunRecord().save(store.folder)
    for number, (pairs, events) in enumerate(parts):
        for name in {*PAIR_COLUMNS, *support.PAIR_COLUMNS}.difference(pairs.column_names):
            pairs = pairs.append_column(PAIRS.field(name), pa.nulls(len(pairs), PAIRS.field(name).type))
        made = extraction_files(f"{number:05}", "train", pairs, events)
        made[f"pairs/{number:05}.parquet"] = grouped_parquet_bytes([pairs.select(support.PAIR_COLUMNS)])
        for name, content in made.items():
            store.folder.write(name, content)
        files, size = [*files, *made], size + len(pairs)
    mine(store.folder, files, size, kind, Steps(store, "report"))
    return store.folder
