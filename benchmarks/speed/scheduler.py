"""What the scheduler and the coordinator spend on each step, with hundreds of workers whose tasks only sleep.

    python -m benchmarks.speed.scheduler [WORKERS...]

The scheduler has a process of its own. The workers share another, and all talk over TLS on loopback. Their one
process is soon the limit of the elapsed time, so the CPU times are what carries over to a cluster.
"""

import argparse
import asyncio
import logging
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from operator import add
from typing import Any

import dask
import psutil
from distributed import Client, Scheduler, Security, Worker

from dcse_dist.runtime.executor.cluster import Cluster
from dcse_dist.runtime.executor.connection import LOCAL_CONFIG
from dcse_dist.runtime.executor.executor import Executor

_LOOPBACK: dict[str, Any] = {"host": "127.0.0.1", "protocol": "tls", "dashboard_address": "127.0.0.1:0"}
# Each worker would watch the one process that they share.
_LIGHT = {
    "distributed.admin.system-monitor.interval": "1h",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.interval": "1h",
}
_PARTITIONS_A_WORKER, _SHARDS_A_WORKER, _SLEEP_SECONDS = 5, 2, 1.0


def _serve(pipe: Connection, security: Security, scratch: str, scheduler: str | None = None, count: int = 0) -> None:
    """So many workers of that scheduler, or else a scheduler."""
    options: dict[str, Any] = {**_LOOPBACK, "security": security, "dashboard": False}

    async def serve() -> None:
        servers: list[Any]
        if scheduler:
            servers = [await Worker(scheduler, nthreads=1, memory_limit=0, **options) for _ in range(count)]
        else:
            servers = [await Scheduler(port=0, **options)]
        pipe.send(servers[0].address)
        await asyncio.Event().wait()

    logging.disable(logging.CRITICAL)
    resource.setrlimit(resource.RLIMIT_NOFILE, 2 * resource.getrlimit(resource.RLIMIT_NOFILE)[1:])
    with dask.config.set(LOCAL_CONFIG | _LIGHT | {"temporary-directory": scratch}):
        asyncio.run(serve())


@contextmanager
def _started(*arguments: Any) -> Iterator[tuple[psutil.Process, str]]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield psutil.Process(process.pid), ours.recv()
    finally:
        process.kill()
        process.join()


def sleep(item: int, seconds: float = _SLEEP_SECONDS) -> int:
    time.sleep(seconds)
    return item


def _row(name: str, workers: int, items: int, step: Callable[[range], object], scheduler: psutil.Process) -> None:
    def clocks() -> tuple[float, float, float]:
        return time.monotonic(), sum(scheduler.cpu_times()[:2]), time.process_time()

    before = clocks()
    step(range(items))
    elapsed, *spent = (now - then for now, then in zip(clocks(), before, strict=True))
    cells = " | ".join(f"{1000 * seconds / items:.1f} ms" for seconds in spent)
    print(f"| {name} | {workers} | {items:,} | {cells} | {elapsed * workers / items / _SLEEP_SECONDS:.1f} |")


@contextmanager
def light_cluster(workers: int) -> Iterator[tuple[Executor, psutil.Process]]:
    """With the scheduler's process."""
    security = Security.temporary()
    with (
        tempfile.TemporaryDirectory() as scratch,
        _started(security, scratch) as (scheduler, address),
        _started(security, scratch, address, workers),
        Client(address, security=security, set_as_default=False) as client,
    ):
        (cluster := Cluster(client, 600, print)).wait_for_workers(workers)
        executor = Executor(cluster=cluster)
        executor.map(None, abs, range(2))  # the first tasks import the package
        yield executor, scheduler


def measure(workers: int) -> None:
    with light_cluster(workers) as (executor, scheduler):
        _row("map", workers, _PARTITIONS_A_WORKER * workers, partial(executor.map, None, sleep), scheduler)
        _row("sum", workers, _SHARDS_A_WORKER * workers, partial(executor.reduce, sleep, add=add), scheduler)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workers", type=int, nargs="*", default=[30, 200], metavar="WORKERS")
    sizes = parser.parse_args().workers
    print("| step | workers | items | scheduler, an item | coordinator, an item | time over the ideal |")
    print("|---" * 6 + "|")
    for workers in sizes:
        measure(workers)


if __name__ == "__main__":
    main()
