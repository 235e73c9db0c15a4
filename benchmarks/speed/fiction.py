"""The run of jobs/fiction.toml, and the same on a tenth of its documents: time, memory and the coordinator's share.

python -m benchmarks.speed.fiction DATA_FOLDER NEW_FOLDER

The tenth takes its trees from the whole. The runs stay in NEW_FOLDER, for `benchmarks.speed.gigaword`.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.speed.steps import AFTER_PAIRING, run_noting_steps
from benchmarks.speed.usage import measure
from dcse_dist.pipeline.job import load_job
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.settings import STAGES

JOB = Path(__file__).parents[2] / "jobs" / "fiction.toml"


def print_cost(data: Path, folder: Path, **changes: Any) -> int:
    """Returns the number of documents."""
    settings = {**load_job(str(JOB)).chosen, **changes}
    usage = measure(partial(run_noting_steps, data / "fiction" / "part-0*.jsonl.xz", folder, **settings), folder)
    stages = load_record(Folder.at(folder)).stages
    print(f"\n{stages['parse'].counts['words']:,} tokens, {stages['pair'].counts['pairs']:,} pairs\n")
    print("| stage | elapsed | CPU time of the tasks | of the coordinator | of Dask | memory |\n" + "|---" * 6 + "|")
    for name in STAGES:
        spent = " | ".join(f"{stages[name].cpu_seconds[who]:.0f} s" for who in ("tasks", "coordinator", "dask"))
        print(f"| {name} | {usage[name].seconds:.0f} s | {spent} | {usage[name].gigabytes:.1f} GB |")
    later = [stages[name].cpu_seconds for name in AFTER_PAIRING]
    share = sum(one["coordinator"] for one in later) / sum(sum(one.values()) for one in later)
    print(f"\nAfter pairing, the coordinator has {share:.1%} of the CPU time.", flush=True)
    return stages["read"].counts["documents"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("work", type=Path, metavar="NEW_FOLDER")
    arguments = parser.parse_args()
    whole = arguments.work / "whole"
    documents = print_cost(arguments.data, whole)
    print_cost(arguments.data, arguments.work / "tenth", from_run=whole, max_documents=documents // 10)


if __name__ == "__main__":
    main()
