"""The run of jobs/million-pairs.toml: each stage's time and memory, and what more training pairs buy.

python -m benchmarks.speed.million DATA_FOLDER NEW_FOLDER
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.corpora import NEWS, TALES
from benchmarks.speed.usage import measure
from dcse_dist.api import open_run, run
from dcse_dist.pipeline.job import load_job
from dcse_dist.runtime.store.schemas import NEGATIVES
from dcse_dist.settings import STAGES

JOB = Path(__file__).parents[2] / "jobs" / "million-pairs.toml"
SIZES = (10_000, 100_000, 1_000_000)
METHODS = ("dcse", "whole_phsic", "pmi")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("work", type=Path, metavar="NEW_FOLDER")
    arguments = parser.parse_args()
    settings: dict[str, Any] = dict(load_job(str(JOB)).chosen, quiet=True)
    whole, inputs = arguments.work / "all", [arguments.data / corpus.file for corpus in (TALES, NEWS)]
    usage = measure(partial(run, inputs, whole, **settings), whole)
    print(
        f"{open_run(whole).metrics['training_pairs']:,} training pairs\n\n| stage | time | peak memory |\n|---|---|---|"
    )
    for stage in STAGES:
        print(f"| {stage} | {usage[stage].seconds:.0f} s | {usage[stage].gigabytes:.1f} GB |")
    print(f"\n| training pairs | {' | '.join(METHODS)} | attested rules |\n|---{'|---' * len(METHODS)}|---|")
    for size in SIZES:
        part = run([], arguments.work / str(size), from_run=whole, train_pairs=size, **settings)
        aucs = part.metrics["auc"]
        cells = (" / ".join(f"{aucs[kind][method]['value']:.3f}" for kind in NEGATIVES) for method in METHODS)
        print(f"| {size:,} | {' | '.join(cells)} | {len(part.rules(10**9)):,} |", flush=True)


if __name__ == "__main__":
    main()
