"""Deadlines on a Dask client. With no workers, or a frozen scheduler, Dask itself would wait for ever."""

import asyncio
import concurrent.futures
import time
from collections.abc import Callable, Sequence
from typing import Any

from distributed import Client

from dcse_dist.errors import DcseError

Pending = concurrent.futures.Future[Any]

POLL_SECONDS = 1.0
RESUME = "Finished work is kept: run the same command again to resume."
_LEAST_WORKER_SECONDS = 120.0  # for a worker's first imports, however short the user's patience


class Watch:
    def __init__(self, client: Client, timeout: float, log: Callable[[str], None]) -> None:
        self._client, self._timeout, self._log = client, timeout, log
        self._restarts: set[float] | None = None  # the times of those that Dask made for memory
        self._own_restarts = 0  # since this watch began
        self.memory_trouble = ""
        self._workers: dict[str, int] = {}  # threads by address
        self._poll: Pending | None = None
        self._asked = self._staffed = time.monotonic()

    @property
    def threads(self) -> int:
        return sum(self._workers.values())

    def begin(self, request: Callable[[], Any]) -> Pending:
        """Make a client call on the client's loop, where it can be awaited. The blocking forms have no deadline."""

        async def answer() -> Any:
            return await request()

        self.require_scheduler()
        loop: Any = self._client.loop  # Tornado's types do not show the asyncio loop under its own
        return asyncio.run_coroutine_threadsafe(answer(), loop.asyncio_loop)

    def ask_for_workers(self) -> list[str]:
        self._poll = None  # its answer may be older than this one
        self._hear(*self.result(self.begin(self._news)))
        return list(self._workers)

    def result(self, pending: Pending, worker: str | None = None) -> Any:
        """The answer of the scheduler or of `worker`; None if that worker leaves the cluster."""
        began = time.monotonic()
        while not concurrent.futures.wait([pending], POLL_SECONDS).done:
            self._ask_scheduler()
            if worker and worker not in self._workers:
                pending.cancel()
                return None
            if time.monotonic() - began > max(self._timeout, _LEAST_WORKER_SECONDS):
                raise DcseError(f"{f'the worker {worker}' if worker else 'the scheduler'} does not answer. {RESUME}")
        try:
            return pending.result()
        except (OSError, RuntimeError, concurrent.futures.CancelledError):
            raise DcseError(f"the scheduler is gone. {RESUME}") from None

    def reset(self) -> None:
        """Time that the coordinator spent on other things does not count against the cluster."""
        self._staffed = time.monotonic()

    def check(self) -> None:
        """To be called about once a second while tasks are out."""
        self._ask_scheduler()
        if self._workers:
            self._staffed = time.monotonic()
        elif time.monotonic() - self._staffed > self._timeout:
            raise DcseError(f"the cluster has had no workers for {self._timeout:g} s (--timeout). {RESUME}")

    def require_scheduler(self) -> None:
        if self._client.status != "running":
            raise DcseError(f"the scheduler is gone. {RESUME}") from None

    async def _news(self) -> tuple[dict[str, int], Any]:
        return await self._client.nthreads(), await self._client.get_events("worker-restart-memory")

    def _hear(self, workers: dict[str, int], restarts: Sequence[tuple[float, Any]]) -> None:
        self._workers, times = workers, {when for when, _ in restarts}
        self._own_restarts += len(times - self._restarts) if self._restarts is not None else 0
        self._restarts = times
        if self._own_restarts >= 2 and not self.memory_trouble:
            size = restarts[-1][1]["rss"] / 1e9
            self.memory_trouble = (
                f"Dask keeps restarting workers that pass their memory limit, last at {size:.1f} GB. "
                "Start them with --memory-limit 0, or with a higher limit."
            )
            self._log(f"Warning: {self.memory_trouble}")

    def _ask_scheduler(self) -> None:
        self.require_scheduler()
        waited = time.monotonic() - self._asked
        if self._poll is None:
            if waited >= POLL_SECONDS:
                self._poll, self._asked = self.begin(self._news), time.monotonic()
        # The short wait is for a coordinator that was itself suspended, and whose answer is about to be read.
        elif concurrent.futures.wait([self._poll], POLL_SECONDS if waited > self._timeout else 0).done:
            if not self._poll.cancelled() and self._poll.exception() is None:
                self._hear(*self._poll.result())
            self._poll = None
        elif waited > self._timeout:
            raise DcseError(f"the scheduler has not answered for {self._timeout:g} s (--timeout). {RESUME}")
