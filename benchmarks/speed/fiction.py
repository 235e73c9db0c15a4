"""The run of jobs/fiction.toml, and the same on a tenth of its documents: time per word, and memory.

python -m benchmarks.speed.fiction DATA_FOLDER NEW_FOLDER

The whole run stays in NEW_FOLDER/whole, for other runs to start from.
"""

import argparse
import resource
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.speed.usage import measure
from dcse_dist import run
from dcse_dist.pipeline.job import load_job
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.settings import STAGES

JOB = Path(__file__).parents[2] / "jobs" / "fiction.toml"


def cost(data: Path, folder: Path, **changes: Any) -> tuple[float, float]:
    """CPU seconds per token, and the peak memory. Prints a row of the table."""
    settings = {**load_job(str(JOB)).chosen, **changes}
    began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    usage = measure(partial(run, data / "fiction" / "part-0*.jsonl.xz", folder, **settings), folder)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began
    stages = load_record(Folder.at(folder)).stages
    tokens, pairs = stages["parse"].counts["words"], stages["pair"].counts["pairs"]
    cells = " | ".join(f"{usage[stage].seconds:.0f} s, {usage[stage].gigabytes:.1f} GB" for stage in STAGES)
    print(f"| {tokens:,} | {pairs:,} | {cells} | {seconds:.0f} s |", flush=True)
    return seconds / tokens, max(one.gigabytes for one in usage.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("work", type=Path, metavar="NEW_FOLDER")
    arguments = parser.parse_args()
    print(f"| tokens | pairs | {' | '.join(STAGES)} | CPU time |\n|---|---{'|---' * len(STAGES)}|---|")
    whole = cost(arguments.data, arguments.work / "whole")
    documents = load_record(Folder.at(arguments.work / "whole")).stages["read"].counts["documents"]
    tenth = cost(arguments.data, arguments.work / "tenth", max_documents=documents // 10)
    time, memory = (large / small for large, small in zip(whole, tenth, strict=True))
    print(f"\nTen times the text takes {time:.2f} times the CPU time per word, and {memory:.2f} times the memory.")


if __name__ == "__main__":
    main()
