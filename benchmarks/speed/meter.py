"""Counting what a run costs, step by step, with the scheduler and two workers in processes of their own."""

import os
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest import mock

import psutil
from distributed import Client, SubprocessCluster
from tornado.iostream import IOStream

from dcse_dist.model.workspace import Workspace
from dcse_dist.pipeline.job import Job
from dcse_dist.pipeline.prepare import prepare
from dcse_dist.pipeline.run import run_job
from dcse_dist.runtime.progress import Advance, Progress

Counts = dict[str, float]
_FILE_EVENTS = {"open", "os.listdir", "os.scandir", "os.rename", "os.remove", "os.rmdir", "os.link"}
_own: Counter[str] = Counter()  # of this process
_watched: list[str] = []


@contextmanager
def separate_cluster() -> Iterator[Client]:
    local: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    own = local | {"memory_limit": 0}
    with (
        SubprocessCluster(n_workers=2, threads_per_worker=1, worker_kwargs=own, silence_logs=50, **local) as cluster,
        Client(cluster.scheduler_address) as client,
    ):
        client.wait_for_workers(2)
        yield client


def _watch(folder: str) -> None:
    """From now on, count this process's operations on files in `folder`: to open, list, rename, remove or link."""

    def hook(event: str, arguments: tuple) -> None:
        if event in _FILE_EVENTS and str(arguments[event == "os.link"]).startswith(_watched[-1]):
            _own["file operations"] += 1

    _watched.append(folder)
    if len(_watched) == 1:
        sys.addaudithook(hook)


def _reading() -> Counts:
    files = psutil.Process().io_counters()
    return {**_own, "file bytes": files.read_chars + files.write_chars, "seconds": time.process_time()}


def _counting(method: Callable[..., int | None]) -> Callable[..., int | None]:
    def counted(*arguments: Any) -> int | None:
        _own["socket bytes"] += (size := method(*arguments)) or 0
        return size

    return counted


class Meter(Progress):
    """`steps` has what each (stage, step) cost, and `sweeps` the coordinator's bytes in each sweep.

    Those are all that it sends, receives, reads and writes. What lies between two steps is the step "".
    """

    def __init__(self, client: Client) -> None:
        super().__init__(quiet=True)
        self.steps: dict[tuple[str, str], Counts] = defaultdict(lambda: defaultdict(float))
        self.sweeps: list[float] = []
        self._client, self._open, self._last = client, [""], Counts()

    def run(self, job: Job) -> "Meter":
        folder = str(Path(str(job.output)).absolute())
        _watch(folder)
        self._client.run(_watch, folder)
        checkpoint, marks = Workspace.checkpoint, []

        def marked(*arguments: Any) -> None:
            checkpoint(*arguments)
            marks.append(self._bytes())

        with (
            mock.patch.object(IOStream, "read_from_fd", _counting(IOStream.read_from_fd)),
            mock.patch.object(IOStream, "write_to_fd", _counting(IOStream.write_to_fd)),
            mock.patch.object(Workspace, "checkpoint", marked),
        ):
            prepared, self._last = prepare(job), self._read()
            run_job(prepared, self, False, self._client)
        self.sweeps = [after - before for before, after in pairwise(marks)]
        return self

    def stage_total(self, stage: str, name: str) -> float:
        return sum(counts[name] for (own, _), counts in self.steps.items() if own == stage)

    def log(self, message: str) -> None:
        """A stage ends with a message."""
        if self._last:
            self._book()

    @contextmanager
    def step(self, name: str, total: float, done: float = 0) -> Iterator[Advance]:
        self._book()
        self._open.append(name)
        with super().step(name, total, done) as advance:
            yield advance
        self._book()
        self._open.pop()

    def _book(self) -> None:
        now, counts = self._read(), self.steps[self.stage, self._open[-1]]
        for name, value in now.items():
            counts[name] += value - self._last[name]
        self._last = now

    def _bytes(self) -> float:
        own = _reading()
        return own["file bytes"] + own.get("socket bytes", 0)

    def _read(self) -> Counts:
        own, workers = _reading(), list(self._client.run(_reading).values())
        tasks, seconds = self._client.run_on_scheduler(lambda dask_scheduler: (dask_scheduler.n_tasks, os.times()[:2]))
        return {
            "seconds": time.perf_counter(),
            "tasks": tasks,
            "coordinator's bytes": self._bytes(),
            "workers' file bytes": sum(one["file bytes"] for one in workers),
            "file operations": sum(one.get("file operations", 0) for one in (own, *workers)),
            "coordinator's CPU": own["seconds"],
            "workers' CPU": sum(one["seconds"] for one in workers),
            "scheduler's CPU": sum(seconds),
        }
