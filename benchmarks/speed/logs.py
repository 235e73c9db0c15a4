"""The CPU time and memory of whole runs on generated event logs of growing size, on two workers.

python -m benchmarks.speed.logs NEW_FOLDER [ROWS ...]
"""

import argparse
from functools import partial
from pathlib import Path

from pyarrow import csv

from benchmarks.quality.planted import generated_log
from benchmarks.speed.usage import measure
from dcse_dist.api import run
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.settings import STAGES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, metavar="NEW_FOLDER")
    parser.add_argument("sizes", type=int, nargs="*", default=[100_000, 1_000_000, 10_000_000], metavar="ROWS")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True)
    print(f"| rows | {' | '.join(STAGES)} | a million rows | peak memory |\n{'|---' * (len(STAGES) + 3)}|")
    for size in arguments.sizes:
        log, output = arguments.work / f"{size}.csv", arguments.work / str(size)
        csv.write_csv(generated_log(size, seed=1)[0], log)
        usage = measure(partial(run, log, output, items="log", workers=2, quiet=True), output)
        seconds = [sum(load_record(Folder.at(output)).stages[stage].cpu_seconds.values()) for stage in STAGES]
        cells = " | ".join(f"{one:.0f} s" for one in (*seconds, sum(seconds) * 1e6 / size))
        print(f"| {size:,} | {cells} | {max(one.gigabytes for one in usage.values()):.1f} GB |", flush=True)


if __name__ == "__main__":
    main()
