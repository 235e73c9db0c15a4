"""What keeping the data on the workers gains in the coordinator's memory, and costs a workstation in time.

    python -m benchmarks.speed.coordinator memory RUN
    python -m benchmarks.speed.coordinator time RUN CHECKOUT

`memory` takes one and ten million pairs, drawn from the run's, from fit to report. It needs 12 GB of scratch space.
`time` fits the run's pairs on two local workers, by turns with this code and with another checkout's.
"""

import argparse
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.given_pairs import SENTENCE_COLUMNS, run_on_pairs, write_pairs
from benchmarks.speed.scaling import drawn
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.partitions import Receipt
from dcse_dist.runtime.store.tables import partitions, read_table
from dcse_dist.settings import Settings

_REPEATS = 3


def _peak_gigabytes(run: Path, pairs: list[Receipt]) -> float:
    """Of this process, which has the scheduler too. `ru_maxrss` would count its parent's peak."""
    run_on_pairs(run, pairs, Settings(workers=2))
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e9


def memory(source: Folder) -> None:
    files, sentences, peaks = partitions(source, "pairs"), read_table(source, "parses", SENTENCE_COLUMNS), []
    for size in (10**6, 10**7):
        with (
            tempfile.TemporaryDirectory() as scratch,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        ):
            pairs = write_pairs(Path(scratch), drawn(lambda rng: source.read_table(rng.choice(files)), size), sentences)
            peaks.append(pool.submit(_peak_gigabytes, Path(scratch), pairs).result())
            stages = json.loads(Path(scratch, "run.json").read_text())["stages"]
        times = ", ".join(f"{name} {stage['seconds']:.0f} s" for name, stage in stages.items())
        print(f"{size:,} pairs: the coordinator's peak is {peaks[-1]:.2f} GB; {times}", flush=True)
    print(f"Ten times the pairs take {peaks[1] / peaks[0]:.2f}x the memory.")


def _fit_seconds(checkout: Path, source: Folder, objective: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--objective", objective, "--until", "fit", "--workers", "2", "--seed", "1"]
        command = [sys.executable, "-m", "dcse_dist", "run", "--from", source.location, "-o", scratch, *options]
        subprocess.run(command, cwd=checkout, env=os.environ | {"PYTHONPATH": ""}, check=True, capture_output=True)
        return float(json.loads(Path(scratch, "run.json").read_text())["stages"]["fit"]["seconds"])


def fit_times(source: Folder, other: Path) -> None:
    for objective in ("hsic", "contrastive"):
        turns = [
            [_fit_seconds(checkout, source, objective) for checkout in (Path(__file__).parents[2], other)]
            for _ in range(1 + _REPEATS)
        ]
        ours, theirs = map(median, zip(*turns[1:], strict=True))  # the first turn compiles
        print(f"{objective}: {ours:.1f} s over {theirs:.1f} s is {ours / theirs:.2f}. All turns: {turns}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("memory").add_argument("run", type=Folder.at)
    (timed := commands.add_parser("time")).add_argument("run", type=Folder.at)
    timed.add_argument("checkout", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "memory":
        memory(arguments.run)
    else:
        fit_times(arguments.run, arguments.checkout)


if __name__ == "__main__":
    main()
