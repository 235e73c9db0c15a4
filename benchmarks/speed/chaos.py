"""Kill a run's processes at random moments, resume it, and count the runs that differ from an undisturbed one.

    python -m benchmarks.speed.chaos [--kills 50]

A moment is a random delay after a random number of finished partitions and sweeps. A delay from the start
alone would mostly hit Python's imports.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from dcse_dist.settings import STAGES
from tests.corpora import differences, write_corpus

_BLOWS = ("SIGKILL of a worker", "SIGKILL of all workers", "SIGKILL of the coordinator", "SIGTERM", "Ctrl-C")
_KILLS_A_RUN = 10
_PATIENCE_SECONDS = 600


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=50, help="at least so many (default: 50)")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    # In the background of a script Ctrl-C is ignored, and children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    rng, kills, runs, differing = random.Random(arguments.seed), Counter[tuple[str, str]](), 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        corpus, reference = write_corpus(Path(scratch), stories=620), Path(scratch, "reference")
        command = [sys.executable, "-m", "dcse_dist", "run", str(corpus.folder), "--vectors", str(corpus.vectors)]
        command += ["--test-pairs", "1000", "--workers", "2", "-o"]
        _Coordinator(command, reference).finish()
        while kills.total() < arguments.kills:
            run = Path(scratch, f"run-{runs}")
            kills += _disturb(command, run, _moments(reference, rng), rng)
            found = differences(run, reference)
            runs, differing = runs + 1, differing + bool(found)
            print(f"run {runs}: {', '.join(found) or 'nothing'} differs; {kills.total()} kills so far", file=sys.stderr)
    print(f"{'':<28}" + "".join(f"{stage:>10}" for stage in STAGES))
    for blow in _BLOWS:
        print(f"{blow:<28}" + "".join(f"{kills[blow, stage]:>10}" for stage in STAGES))
    print(f"{kills.total()} kills in {runs} runs; {differing} runs differ from the undisturbed one.")
    return int(differing > 0)


def _moments(reference: Path, rng: random.Random) -> list[int]:
    """Amounts of progress. Every stage is as likely, however few partitions it has."""
    sizes = [len(list(reference.glob(f"work/receipts/{stage}/*"))) for stage in STAGES]
    sizes[STAGES.index("fit")] += _progress(reference) - sum(sizes)
    stages = rng.choices(range(len(STAGES)), k=_KILLS_A_RUN)
    return sorted(sum(sizes[:stage]) + rng.randrange(sizes[stage]) for stage in stages)


def _progress(run: Path) -> int:
    sweeps = (int(file.stem.rpartition("-")[2]) + 1 for file in run.glob("work/chain/*"))
    return len(list(run.glob("work/receipts/*/*"))) + max(sweeps, default=0)


def _disturb(command: list[str], run: Path, moments: list[int], rng: random.Random) -> Counter[tuple[str, str]]:
    kills: Counter[tuple[str, str]] = Counter()
    coordinator = _Coordinator(command, run)
    for moment in moments:
        coordinator.wait_for(moment)
        time.sleep(rng.uniform(0, 0.1))
        stages = json.loads((run / "run.json").read_text())["stages"]
        if not (open_stages := [stage for stage in STAGES if not stages.get(stage, {}).get("finished")]):
            break
        blow = rng.choice(_BLOWS)
        kills[blow, open_stages[0]] += coordinator.strike(blow, rng)
        if "worker" not in blow:
            coordinator.wait_for_all_to_end()
            coordinator = _Coordinator(command, run)
    coordinator.finish()
    return kills


class _Coordinator:
    def __init__(self, command: list[str], run: Path) -> None:
        self._run, self._log = run, run.with_suffix(".log")
        with self._log.open("w") as log:
            self._process = subprocess.Popen([*command, str(run)], stdout=log, stderr=log, start_new_session=True)

    def wait_for(self, progress: int) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._process.poll() is None and (
            "Running in" not in self._log.read_text() or _progress(self._run) < progress
        ):
            self._require(time.monotonic() < deadline, "the run hangs")
            time.sleep(0.02)
        self._require(not self._process.poll(), "the run failed")

    def strike(self, blow: str, rng: random.Random) -> bool:
        """Whether there was something to hit."""
        workers = []
        for process in self._family():
            with suppress(psutil.Error):
                workers += [process.pid] * ("spawn_main" in " ".join(process.cmdline()))
        targets, number = {
            "SIGKILL of a worker": (rng.sample(workers, min(len(workers), 1)), signal.SIGKILL),
            "SIGKILL of all workers": (workers, signal.SIGKILL),
            "SIGKILL of the coordinator": ([self._process.pid], signal.SIGKILL),
            "SIGTERM": ([self._process.pid], signal.SIGTERM),
            "Ctrl-C": ([-self._process.pid], signal.SIGINT),  # the process group, as from a terminal
        }[blow]
        for pid in targets:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
        return bool(targets)

    def wait_for_all_to_end(self) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._process.poll() is None or self._family():
            self._require(time.monotonic() < deadline, "a process does not end")
            time.sleep(0.1)

    def finish(self) -> None:
        self.wait_for_all_to_end()
        self._require(self._process.returncode == 0, "the run failed")

    def _family(self) -> list[psutil.Process]:
        members = []
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.getsid(process.pid) == self._process.pid and process.status() != psutil.STATUS_ZOMBIE:
                    members.append(process)
        return members

    def _require(self, condition: bool, complaint: str) -> None:
        if not condition:
            for process in self._family():
                process.kill()
            sys.exit(f"{complaint}:\n{self._log.read_text()}")


if __name__ == "__main__":
    sys.exit(main())
