"""The time, memory and disk that a job would take, before any of it is done."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dcse_dist.corpus.chunks import chunk_count
from dcse_dist.corpus.inputs import bundle_files
from dcse_dist.corpus.sampling import sample_inputs
from dcse_dist.errors import InputError
from dcse_dist.pipeline.costs import CHARACTERS_A_TOKEN, Size, disk_of, memory_of, work_of
from dcse_dist.pipeline.plan import Step
from dcse_dist.pipeline.prepare import Prepared
from dcse_dist.pipeline.run import default_workers
from dcse_dist.pipeline.sizing import seconds_by_limit
from dcse_dist.pipeline.stages.read import read_options
from dcse_dist.runtime.store.record import RunRecord
from dcse_dist.settings import Settings

_CLUSTER_WORKERS = 100  # taken for a scheduler without --workers, since a dry run connects to none
_TOKENS_A_WORD, _EVENTS_A_TOKEN = 1.2, 0.12
_PAIRS_A_SUBJECT, _PAIRS_A_WORD = 4.7, 0.006  # fitted to news and tales, under the default settings


@dataclass(frozen=True)
class Estimate:
    size: Size
    workers: int
    seconds: dict[str, dict[str, float]]  # for each stage with work to do, by what limits it, the most first
    disk: dict[str, float]  # bytes, for the same stages
    coordinator_memory: float
    worker_memory: float


def estimate(prepared: Prepared, record: RunRecord, steps: list[Step]) -> Estimate | None:
    """None if there is nothing to do. A stage that is partly done counts in full."""
    settings = prepared.settings
    stages = [step.stage.name for step in prepared.wanted(steps) if step.has_work]
    if not stages:
        return None
    size = _size(prepared, _recorded(prepared, record, steps))
    on_cluster = settings.scheduler or settings.scheduler_file
    workers = settings.workers or (_CLUSTER_WORKERS if on_cluster else default_workers(prepared, steps))
    work, disk = work_of(size, settings), disk_of(size, settings)
    return Estimate(
        size,
        workers,
        {stage: seconds_by_limit(work[stage], workers) for stage in stages},
        {stage: disk[stage] for stage in stages},
        *memory_of(size, settings, "parse" in stages and size.unparsed_tokens > 0),
    )


def _recorded(prepared: Prepared, record: RunRecord, steps: Sequence[Step]) -> dict[str, int]:
    """The counts of the stages whose results stand."""
    holders = {"keep": record, "reuse": prepared.donor_record}
    stages = (holder.stages[step.stage.name] for step in steps[:3] if (holder := holders.get(step.action)))
    return {name: count for stage in stages for name, count in stage.counts.items()}


def _size(prepared: Prepared, recorded: Mapping[str, int]) -> Size:
    settings = prepared.settings
    counts = recorded if "pairs" in recorded else _sampled(prepared, recorded.get("documents")) | dict(recorded)
    sizes = [max(sum(file.size for file in bundle.files), 1) for bundle in bundle_files(prepared.files)]
    characters = counts["words"] * CHARACTERS_A_TOKEN / sum(sizes)
    return Size(
        input_bytes=sum(sizes),
        readers=1 if settings.max_documents else round(sum(sizes) / max(sizes)),
        documents=counts["documents"],
        tokens=counts["words"],
        unparsed_tokens=counts.get("unparsed", 0),
        partitions=max(min(counts["documents"], sum(chunk_count(characters * size) for size in sizes)), 1),
        events=counts.get("events", 0),
        pairs=counts["pairs"],
    )


def _sampled(prepared: Prepared, documents: int | None) -> dict[str, int]:
    """Under the names that the stages record: their `words` are tokens."""
    settings = prepared.settings
    found = sample_inputs(prepared.files, read_options(settings))
    if not found["documents"]:
        raise InputError("no documents were found in a sample of the input")
    documents = documents or round(min(found["documents"], settings.max_documents or math.inf))
    used, tokens = documents / found["documents"], found["words"] * _TOKENS_A_WORD
    counts = {
        "words": tokens,
        "unparsed": found["unparsed words"] * _TOKENS_A_WORD * (settings.items == "sentences"),
        "events": 0 if settings.pair_columns else tokens * _EVENTS_A_TOKEN,
        "pairs": found["documents"] if settings.pair_columns else _pairs(found, settings),
    }
    return {"documents": documents} | {name: round(count * used) for name, count in counts.items()}


def _pairs(found: Mapping[str, float], settings: Settings) -> float:
    by_default = _PAIRS_A_SUBJECT * found["subjects"] + _PAIRS_A_WORD * found["words"]
    return by_default * (settings.max_gap + 1) / 3 * (1.5 if settings.max_distance == "any" else 1)
