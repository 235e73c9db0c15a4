"""Bytes, tasks and file operations of each stage, which is what limits a run on a large cluster.

    python -m benchmarks.speed.counts shards CORPUS WORK_FOLDER
    python -m benchmarks.speed.counts steps RUN [--objective capped]

`shards` cuts one corpus into 64 shards and into 640, with partitions and buckets in their usual proportion to those.
It needs some thousand documents. `steps` repeats a run from its stored trees, as it is, and lists every step.
"""

import argparse
import importlib
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import mean
from typing import Any

from distributed import Client

from benchmarks.speed.meter import Meter, separate_cluster
from dcse_dist.api import run
from dcse_dist.mining.rules.mining import BUCKET_PAIRS
from dcse_dist.model.shards import SHARD_PAIRS
from dcse_dist.pipeline.job import Job
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.settings import STAGES

SHARDS, OBJECTIVES = (64, 640), ("capped", "contrastive")
_PARTITIONS_A_SHARD = 2  # as in fiction
_COLUMNS = {"tasks": 1, "file operations": 1, "coordinator's bytes": 1e6, "workers' file bytes": 1e6}
_TIMES = dict.fromkeys(("seconds", "workers' CPU", "coordinator's CPU", "scheduler's CPU"), 1.0)


def _set(constants: Mapping[str, int]) -> None:
    for name, value in constants.items():
        module, _, constant = name.rpartition(".")
        found = importlib.import_module(f"dcse_dist.{module}")
        assert hasattr(found, constant), name
        setattr(found, constant, value)


def cut_into(shards: int, characters: int, pairs: int, events: int, client: Client) -> None:
    buckets, chunk = shards * SHARD_PAIRS / BUCKET_PAIRS, characters // (_PARTITIONS_A_SHARD * shards)
    constants = {
        "corpus.chunks.CHUNK_CHARACTERS": chunk,
        "corpus.chunks.FIRST_CHUNK_CHARACTERS": chunk,
        "evaluation.splits.SHARD_PAIRS": 1,
        "evaluation.splits.MOST_SHARDS": shards,
        "mining.rules.mining.BUCKET_PAIRS": int(pairs / buckets),
        "mining.scripts.mining.BUCKET_EVENTS": int(events / buckets),
    }
    _set(constants)
    client.run(_set, constants)


def table(head: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    for row in (head := list(head), ["---"] * len(head), *rows):
        cells = (f"{cell:,.{0 if cell >= 100 else 1}f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def by_shards(corpus: Path, work: Path, client: Client) -> None:
    paired = run(corpus, work / "paired", client=client, until="pair", quiet=True)
    counts = load_record(Folder.at(paired.location)).stages["pair"].counts
    characters = sum(map(len, paired.table("documents", ["text"])["text"].to_pylist()))
    meters: dict[tuple[str, int], Meter] = {}
    for shards in SHARDS:
        cut_into(shards, characters, counts["pairs"], counts["events"], client)
        with tempfile.TemporaryDirectory(dir=work) as scratch:
            first, second = (str(Path(scratch, objective)) for objective in OBJECTIVES)
            # Another input setting, so that the trees are taken over and the partitions are not.
            chosen = {"sweeps": 2, "objective": "capped", "doc_types": ("story", "other")}
            whole = Job((str(corpus),), first, paired.location, chosen)
            meters["capped", shards] = Meter(client).run(whole)
            meters["contrastive", shards] = Meter(client).run(Job((), second, first, {"sweeps": 2, "until": "fit"}))
            made = {stage: one.parts for stage, one in load_record(Folder.at(first)).stages.items()}
            print(f"{made['evaluate']['extractions'] - 1} shards, {made['pair']['pairs']} partitions", flush=True)

    def row(stage: str, objective: str) -> list[str]:
        both = (
            [meters[objective, n].stage_total(stage, name) / unit for n in SHARDS] for name, unit in _COLUMNS.items()
        )
        return [stage + f", `{objective}`" * (stage == "fit"), *(f"{few:,.0f} / {many:,.0f}" for few, many in both)]

    stages = [(stage, objective) for stage in STAGES for objective in OBJECTIVES[: 1 + (stage == "fit")]]
    table(["stage", *(name.replace("bytes", "MB") for name in _COLUMNS)], (row(*stage) for stage in stages))
    for objective in OBJECTIVES:
        few, many = (mean(meters[objective, shards].sweeps) / 1e6 for shards in SHARDS)
        print(f"A {objective} sweep moves {few:.1f} and {many:.1f} MB through the coordinator: {many / few:.2f}x.")
    few, many = (meters["capped", shards].stage_total("report", "file operations") for shards in SHARDS)
    print(f"The report's file operations: {many / few:.1f}x.")
    most = meters["capped", SHARDS[-1]]
    tasks, seconds = (sum(most.stage_total(stage, name) for stage in STAGES) for name in ("tasks", "scheduler's CPU"))
    print(f"The scheduler takes {1e3 * seconds / tasks:.2f} ms a task, with its idle time's upkeep.")


def by_steps(donor: str, objective: str, client: Client) -> None:
    recorded = load_record(Folder.at(donor)).settings
    with tempfile.TemporaryDirectory() as scratch:
        chosen = {"objective": objective, "seed": recorded["seed"] + 1}
        meter = Meter(client).run(Job((), str(Path(scratch, "run")), donor, chosen))
        print({stage: one.counts for stage, one in load_record(Folder.at(Path(scratch, "run"))).stages.items()})
    columns = _TIMES | _COLUMNS
    rows = ([*step, *(counts[name] / unit for name, unit in columns.items())] for step, counts in meter.steps.items())
    table(["stage", "step", *(name.replace("bytes", "MB") for name in columns)], rows)
    print(f"A sweep moves {mean(meter.sweeps) / 1e6:.1f} MB through the coordinator.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    shards, steps = commands.add_parser("shards"), commands.add_parser("steps")
    shards.add_argument("corpus", type=Path)
    shards.add_argument("work", type=Path)
    steps.add_argument("run")
    steps.add_argument("--objective", default="contrastive")
    arguments = parser.parse_args()
    with separate_cluster() as client:
        if arguments.command == "shards":
            by_shards(arguments.corpus, arguments.work, client)
        else:
            by_steps(arguments.run, arguments.objective, client)


if __name__ == "__main__":
    main()
