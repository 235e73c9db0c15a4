"""The CPU time and memory of a command, with all the processes that it starts."""

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_ONE_THREAD = dict.fromkeys(("BLIS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Cost:
    user: float
    system: float
    gigabytes: float  # the peak of all processes' resident memory; what they share counts once for each

    @property
    def seconds(self) -> float:
        return self.user + self.system

    def __str__(self) -> str:
        return f"{self.seconds:.1f} CPU s, of which {self.system:.1f} in the system; {self.gigabytes:.2f} GB"


def cost_of(*command: str | Path, environment: Mapping[str, str] | None = None) -> Cost:
    """The system adds a process's time to that of the parent that waits for it, so none may be left behind."""
    before, peak = os.times(), 0
    with tempfile.TemporaryFile("w+") as output:
        variables = os.environ | _ONE_THREAD | dict(environment or {})
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT, env=variables)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            time.sleep(0.1)
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"the command failed:\n{output.read()}")
    after = os.times()
    return Cost(after.children_user - before.children_user, after.children_system - before.children_system, peak / 1e9)
