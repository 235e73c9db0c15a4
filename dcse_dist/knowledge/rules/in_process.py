"""Mining rules without a run and without Dask, for pairs that are at hand."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pyarrow as pa

from dcse_dist.knowledge.extractions import PAIR_COLUMNS, extraction_files
from dcse_dist.knowledge.rules import support
from dcse_dist.knowledge.rules.mining import mine
from dcse_dist.knowledge.steps import InProcess
from dcse_dist.store.folder import Folder, grouped_parquet_bytes
from dcse_dist.store.record import RunRecord
from dcse_dist.store.schemas import PAIRS


@contextmanager
def mined(parts: Iterable[tuple[pa.Table, pa.Table]], separator: str) -> Iterator[Folder]:
    """A temporary folder with rules/ and subtrees/.

    A part is some pairs, with their trees and `group_id` at least, and what `extract_pairs` gave for them.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder, size = Folder.at(scratch), 0
        files: list[str] = []
        RunRecord().save(folder)
        for number, (pairs, events) in enumerate(parts):
            for name in {*PAIR_COLUMNS, *support.PAIR_COLUMNS}.difference(pairs.column_names):
                pairs = pairs.append_column(PAIRS.field(name), pa.nulls(len(pairs), PAIRS.field(name).type))
            made = extraction_files(f"{number:05}", "train", pairs, events)
            made[f"pairs/{number:05}.parquet"] = grouped_parquet_bytes([pairs.select(support.PAIR_COLUMNS)])
            for name, content in made.items():
                folder.write(name, content)
            files, size = [*files, *made], size + len(pairs)
        mine(folder, files, size, separator, InProcess(folder))
        yield folder
