"""The time and memory that a run's stages take."""

import multiprocessing
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import RECORD, load_record


@dataclass(frozen=True)
class Usage:
    seconds: float
    gigabytes: float  # the peak of all processes' resident memory; what they share counts once for each


def measure(work: Callable[[], object], run: Path) -> dict[str, Usage]:
    """Each stage's usage. `work` makes the run, in a new process that holds nothing of this one's."""
    folder, process = Folder.at(run), multiprocessing.get_context("spawn").Process(target=work)
    peaks: dict[str, float] = defaultdict(float)
    process.start()
    coordinator = psutil.Process(process.pid)
    while process.is_alive():
        with suppress(psutil.Error):
            resident = sum(one.memory_info().rss for one in (coordinator, *coordinator.children(recursive=True)))
            stages = load_record(folder).stages if folder.exists(RECORD) else {}
            for name in (name for name, stage in stages.items() if not stage.finished):
                peaks[name] = max(peaks[name], resident / 1e9)
        time.sleep(0.2)
    if process.exitcode:
        raise SystemExit(f"the run in {run} failed")
    return {name: Usage(stage.seconds, peaks[name]) for name, stage in load_record(folder).stages.items()}
