"""The coordinator's memory, as one and ten million pairs drawn from a run's go from fit to report.

    python -m benchmarks.speed.coordinator RUN

It needs 12 GB of scratch space.
"""

import argparse
import json
import multiprocessing
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.given_pairs import SENTENCE_COLUMNS, run_on_pairs, write_pairs
from benchmarks.speed.scaling import drawn
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.partitions import Receipt
from dcse_dist.runtime.store.tables import partitions, read_table
from dcse_dist.settings import Settings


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Folder.at)
    memory(parser.parse_args().run)


if __name__ == "__main__":
    main()
