"""The time, memory and disk that a job would take, from running its stages on samples of its input.

A small and a large sample tell what a stage costs to start from what it costs for each word.
"""

import json
import math
import os
import resource
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from dcse_dist.corpus.document import Document
from dcse_dist.corpus.inputs import InputFile, identify_inputs
from dcse_dist.corpus.read import read_file
from dcse_dist.corpus.sampling import sample_inputs
from dcse_dist.errors import InputError
from dcse_dist.parsing.models import ParserOptions, model_identity
from dcse_dist.pipeline.plan import StagePlan
from dcse_dist.pipeline.prepare import Prepared
from dcse_dist.pipeline.run import default_workers, run_stages
from dcse_dist.pipeline.stages import parse
from dcse_dist.pipeline.stages.read import read_options
from dcse_dist.pipeline.stages.stage import Outcome, Stage, StageContext
from dcse_dist.runtime.executor.executor import IN_PROCESS
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.lease import hold
from dcse_dist.runtime.store.partitions import Store
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.record import RunRecord
from dcse_dist.settings import OPTIONS, Settings

_CLUSTER_WORKERS = 100  # taken for a scheduler without --workers, since a dry run connects to none
_CHARACTERS_A_WORD = 6
_LARGE_SAMPLE, _SMALL_SAMPLE = 0.5, 0.2  # of a partition of parsing, and of the large sample
_MOST_FILES, _PIECE_WORDS = 8, 500


@dataclass(frozen=True)
class Estimate:
    documents: float
    words: float
    pairs: float | None
    workers: int
    seconds: dict[str, float]  # for each stage with work to do
    disk: dict[str, float]  # bytes, for the same stages
    coordinator_memory: float
    worker_memory: float


def estimate(prepared: Prepared, steps: list[StagePlan]) -> Estimate | None:
    """None if there is nothing to do. A stage that is partly done counts in full."""
    settings, wanted = prepared.settings, prepared.wanted(steps)
    if not any(step.has_work for step in wanted):
        return None
    if settings.is_log:
        raise InputError("it is made for text, not for a log")
    found = sample_inputs(prepared.files, read_options(settings))
    if not found["documents"]:
        raise InputError("no documents were found in a sample of the input")
    documents = min(found["documents"], settings.max_documents or math.inf)
    words = max(found["words"] * documents / found["documents"], 1)
    parser = ParserOptions(**settings.values(parse.STAGE.settings))
    partitions = words * _CHARACTERS_A_WORD / parser.needs.partition_characters
    if is_text := found["unparsed words"] > found["words"] / 2 and not settings.pair_columns:
        model_identity(parser)  # which says so if the model is missing: a run would download it

    def measure(share: float) -> tuple[float, dict[str, np.ndarray]]:
        """The share of the input that was in fact taken, and its costs."""
        with tempfile.TemporaryDirectory() as scratch:
            if is_text:
                own, files, taken = _text_sample(settings, prepared.files, share * words, Path(scratch))
            else:
                own, files = replace(settings, max_documents=(count := math.ceil(share * documents))), prepared.files
                taken = count * words / documents
            return taken / words, _costs([step.stage for step in wanted], own, files, Folder.at(f"{scratch}/run"))

    share = min(_LARGE_SAMPLE / partitions, 1)
    # The first also pays for loading libraries and compiled code, as a run does once.
    (_, first), (small, few), (large, many) = (measure(share * part) for part in (_SMALL_SAMPLE, _SMALL_SAMPLE, 1))
    rest = {name: np.maximum(many[name] - few[name], 0) * (1 - small) / (large - small or 1) for name in first}
    on_cluster = settings.scheduler or settings.scheduler_file
    workers = settings.workers or (_CLUSTER_WORKERS if on_cluster else default_workers(prepared, steps))
    pairs = first["pair"][2] + rest["pair"][2] if "pair" in first else None
    if pairs and settings.train_pairs and "fit" in rest:
        rest["fit"] *= min(settings.train_pairs / pairs, 1)
    names = [step.stage.name for step in wanted if step.has_work]
    return Estimate(
        documents,
        words,
        pairs,
        workers,
        {name: first[name][0] + rest[name][0] / min(workers, math.ceil(partitions)) for name in names},
        {name: first[name][1] + rest[name][1] for name in names},
        memory := _peak_memory(resource.RUSAGE_SELF),
        max(memory + _peak_memory(resource.RUSAGE_CHILDREN), parser.needs.gibibytes * 2**30),
    )


def _text_sample(
    settings: Settings, files: Sequence[InputFile], words: float, scratch: Path
) -> tuple[Settings, list[InputFile], float]:
    """The job for the beginnings of some files, and its number of words. A document may be a book, so it is cut."""
    some, taken = files[:: math.ceil(len(files) / _MOST_FILES)], 0
    with (scratch / "sample.jsonl").open("w") as sample:
        for number, file in enumerate(some, 1):
            for piece in _pieces(file, settings):
                print(json.dumps({"text": " ".join(piece)}), file=sample)
                if (taken := taken + len(piece)) >= words * number / len(some):
                    break
    of_files = {name for name, option in OPTIONS.items() if option.group == "input"} - {*parse.STAGE.settings}
    own = replace(settings, **{name: getattr(Settings, name) for name in of_files})
    return own, identify_inputs([sample.name], [], Folder.at(scratch / "run")), taken


def _pieces(file: InputFile, settings: Settings) -> Iterator[list[str]]:
    for document in read_file(file.path, read_options(settings)):
        words = document.text.split() if isinstance(document, Document) else []
        yield from (words[start : start + _PIECE_WORDS] for start in range(0, len(words), _PIECE_WORDS))


def _costs(
    stages: Sequence[Stage], settings: Settings, files: Sequence[InputFile], folder: Folder
) -> dict[str, np.ndarray]:
    """For each stage: its CPU seconds, the bytes that it leaves, and the pairs that it counts."""
    costs = {}

    def measured(stage: Stage, context: StageContext) -> Outcome:
        began = _cpu_seconds()
        outcome = stage.function(context)
        written = (file for receipt in (*outcome.receipts, *outcome.others) for file in receipt.files)
        size = sum(os.path.getsize(folder.path(file)) for file in written)
        costs[stage.name] = np.array([_cpu_seconds() - began, size, outcome.counts.get("pairs", 0)])
        return outcome

    settings = replace(settings, train_pairs=None, test_pairs=None, test_share=None, group_column=None)
    planned = [(replace(stage, function=partial(measured, stage)), stage.recipe(settings, {}, {})) for stage in stages]
    with hold(folder, dict, IN_PROCESS.progress.log) as lease, threadpool_limits(1):
        context = StageContext(settings, Recipe(), {}, files, Store(lease, None), IN_PROCESS)
        run_stages(planned, context, RunRecord(settings=asdict(settings)))
    return costs


def _cpu_seconds() -> float:
    """With those of the parser's process, once it has ended."""
    return sum(os.times()[:4])


def _peak_memory(who: int) -> int:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
