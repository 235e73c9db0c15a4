"""Running tasks on Dask, so that a lost worker costs a retry and a lost cluster an error, never a hang."""

import asyncio
import concurrent.futures
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import dask.bag
from distributed import Client, Future, KilledWorker

from dcse_dist.errors import DcseError
from dcse_dist.runtime.worker import call
from dcse_dist.version import __version__

Item, Result = TypeVar("Item"), TypeVar("Result")
Pending = concurrent.futures.Future[Any]

_MOST_RESUBMISSIONS = 5  # of a task, each after Dask's own allowance of worker deaths
_POLL_SECONDS = 1.0
_RESUME = "Finished work is kept: run the same command again to resume."


class Cluster:
    """Tasks are pure functions of small arguments and of files. No data lives on a worker."""

    def __init__(self, client: Client, timeout: float) -> None:
        self._client, self._timeout = client, timeout
        self._threads: dict[str, int] = {}
        self._answered = self._staffed = time.monotonic()
        self._poll: Pending | None = None

    def wait_for_workers(self, count: int, log: Callable[[str], None]) -> int:
        deadline, told = time.monotonic() + self._timeout, False
        while len(threads := self._await(self._client.nthreads)) < count:
            if time.monotonic() > deadline:
                raise DcseError(f"only {len(threads)} of {count} workers came within {self._timeout:g} s (--timeout)")
            if not told:
                log(f"Waiting for workers: {len(threads)} of {count} are there.")
            told = True
            time.sleep(0.2)
        self._threads = threads
        return len(threads)

    def on_every_worker(self, function: Callable[[], Result]) -> dict[str, Result | Exception]:
        """By the worker's address. One that dies meanwhile is left out."""
        answers = self._await(partial(self._client.run, function, on_error="return"))
        return {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Results in the items' order. Only a few a worker are in flight, so they may be large."""
        task = partial(call, __version__, function)

        def launch(indexes: Sequence[int]) -> list[Future]:
            # A fresh key each time: with fixed keys, two runs on one scheduler get each other's results.
            return [self._client.submit(task, items[index], key=f"dcse-{uuid.uuid4().hex}") for index in indexes]

        ready: dict[int, Result] = {}
        following = 0
        for index, result in self._drive(launch, len(items), lambda: following + 4 * sum(self._threads.values()) + 4):
            ready[index] = result
            while following in ready:
                yield ready.pop(following)
                following += 1

    def map_bag(
        self, function: Callable[[Item], Result], items: Sequence[Item], done: Callable[[Item], None]
    ) -> list[Result]:
        """Map over a bag with one item a partition. `done` hears of each as it ends. Results must be small."""

        def launch(indexes: Sequence[int]) -> list[Future]:
            marked = [_Marked(items[index]) for index in indexes]
            bag = dask.bag.from_sequence(marked, partition_size=1).map(partial(_call_marked, __version__, function))
            return list(self._client.compute(bag.to_delayed()))

        results = {}
        for index, (result,) in self._drive(launch, len(items), lambda: len(items)):
            if isinstance(result, DcseError):
                raise result
            results[index] = result
            done(items[index])
        return [results[index] for index in range(len(items))]

    def _drive(
        self, launch: Callable[[Sequence[int]], list[Future]], count: int, horizon: Callable[[], int]
    ) -> Iterator[tuple[int, Any]]:
        running: dict[Pending, tuple[int, Future]] = {}
        deaths: Counter[int] = Counter()

        def start(indexes: Sequence[int]) -> None:
            self._require_scheduler()
            for index, future in zip(indexes, launch(indexes), strict=True):
                running[self._begin(partial(self._client.gather, future))] = (index, future)

        launched = 0
        self._answered = self._staffed = time.monotonic()
        try:
            while launched < count or running:
                if launched < (limit := min(count, horizon())):
                    start(range(launched, limit))
                    launched = limit
                ended, _ = concurrent.futures.wait(running, _POLL_SECONDS, concurrent.futures.FIRST_COMPLETED)
                if ended:
                    self._answered = self._staffed = time.monotonic()
                else:
                    self._watch()
                for pending in ended:
                    index, future = running.pop(pending)
                    try:
                        result = pending.result()
                    except KilledWorker:
                        deaths[index] += 1
                        if deaths[index] > _MOST_RESUBMISSIONS:
                            raise DcseError(
                                f"workers keep dying on one task; have they enough memory? {_RESUME}"
                            ) from None
                        start([index])
                        continue
                    except (concurrent.futures.CancelledError, ConnectionError, OSError) as error:
                        lost = future.status != "error"
                        raise DcseError(f"{'the scheduler is gone' if lost else error}. {_RESUME}") from None
                    future.release()
                    if isinstance(result, DcseError):
                        raise result
                    yield index, result
        finally:
            for pending, (_, future) in running.items():
                pending.cancel()
                future.release()

    def _watch(self) -> None:
        """With no workers, or a frozen scheduler, Dask would wait for ever."""
        self._require_scheduler()
        now = time.monotonic()
        if self._poll is None:
            self._poll = self._begin(self._client.nthreads)
        elif self._poll.done():
            if not self._poll.cancelled() and self._poll.exception() is None:
                self._threads, self._answered = self._poll.result(), now
            self._poll = None
        if self._threads:
            self._staffed = now
        if now - self._answered > self._timeout + 2 * _POLL_SECONDS:
            raise DcseError(f"the scheduler has not answered for {self._timeout:g} s (--timeout). {_RESUME}")
        if now - self._staffed > self._timeout:
            raise DcseError(f"the cluster has had no workers for {self._timeout:g} s (--timeout). {_RESUME}")

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise DcseError(f"the scheduler is gone. {_RESUME}")

    def _begin(self, request: Callable[..., Any]) -> Pending:
        """Start a client call on the client's loop. The blocking forms cannot be given a deadline."""

        async def answer() -> Any:
            return await request(asynchronous=True)

        return asyncio.run_coroutine_threadsafe(answer(), self._client.loop.asyncio_loop)

    def _await(self, request: Callable[..., Any]) -> Any:
        self._require_scheduler()
        try:
            # A worker may need a while for its first imports, however short the user's patience.
            return self._begin(request).result(max(self._timeout, 30))
        except (OSError, concurrent.futures.CancelledError):
            raise DcseError(f"the scheduler or a worker does not answer. {_RESUME}") from None


class _Marked:
    """A bag's item, under a name of its own: Dask would otherwise derive the task's key from its content."""

    def __init__(self, item: Any) -> None:
        self.item, self._token = item, uuid.uuid4().hex

    def __dask_tokenize__(self) -> str:
        return self._token


def _call_marked(version: str, function: Callable[[Any], Any], marked: _Marked) -> Any:
    return call(version, function, marked.item)
