"""The stages from fit to report, on pairs that no corpus gave: generated, resampled or shuffled ones."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
from distributed import Client
from threadpoolctl import threadpool_limits

from dcse_dist.pipeline.run import run_stages
from dcse_dist.pipeline.stages.stage import Outcome, StageContext, all_stages
from dcse_dist.runtime.executor.cluster import Cluster
from dcse_dist.runtime.executor.connection import connect
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder, parquet_bytes
from dcse_dist.runtime.store.lease import hold
from dcse_dist.runtime.store.partitions import Output, Receipt, Store
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.record import RunRecord
from dcse_dist.runtime.store.schemas import PAIRS
from dcse_dist.settings import STAGES, Settings

SENTENCE_COLUMNS = ["doc_id", "sentence", "words", "spaces"]  # of parses/, for the report's examples


def write_pairs(path: Path, partitions: Iterable[pa.Table], sentences: pa.Table) -> list[Receipt]:
    def write(name: str, pairs: pa.Table, output: Output) -> None:
        output.write_table(f"pairs/{name}.parquet", pairs, PAIRS)
        output.counts["pairs"] = len(pairs)

    folder, progress = Folder.at(path), Progress(quiet=True)
    with hold(folder, progress.snapshot, progress.log) as lease:
        folder.write("parses/all.parquet", parquet_bytes(sentences, sentences.schema))
        named = ((f"{number:05}", pairs) for number, pairs in enumerate(partitions))
        return [
            Store(lease, None).ensure(f"pair/{name}", Recipe().of(name), partial(write, name, pairs))
            for name, pairs in named
        ]


def run_on_pairs(path: Path, pairs: Sequence[Receipt], settings: Settings, client: Client | None = None) -> None:
    progress = Progress(quiet=True)
    with (
        hold(Folder.at(path), progress.snapshot, progress.log) as lease,
        threadpool_limits(1),
        connect(settings, client) as connected,
    ):
        planned = [(stage, stage.recipe(settings, {}, {})) for stage in all_stages()]
        stand_ins = [Outcome([], {"documents": 0}), Outcome.of([]), Outcome.of(pairs)]  # read, parse and pair
        outcomes = {
            stage.name: replace(outcome, recipe=recipe)
            for (stage, recipe), outcome in zip(planned, stand_ins, strict=False)
        }
        executor = Executor(progress, Cluster(connected, settings.timeout, progress.log), Folder.at(path))
        context = StageContext(settings, Recipe(), outcomes, [], Store(lease, None), executor)
        run_stages(planned[len(outcomes) : STAGES.index(settings.until) + 1], context, RunRecord())
