"""Running tasks on Dask, so that a lost worker costs a retry and a lost cluster an error, never a hang."""

import concurrent.futures
import math
import queue
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import dask.bag
from distributed import Client, Future, KilledWorker, futures_of

from dcse_dist.errors import DcseError
from dcse_dist.runtime.executor.sums import Part, branches, levels_for, same
from dcse_dist.runtime.executor.tasks import Results, Sealed, call, map_items, sum_items, sum_tasks, tick
from dcse_dist.runtime.executor.watch import POLL_SECONDS, RESUME, Pending, Watch
from dcse_dist.version import __version__

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_RESUBMISSIONS = 5  # of a task, each after Dask's own allowance of worker deaths
_MOST_PARTITIONS = 4096  # of a bag, since each costs the scheduler some milliseconds
_PARTITIONS_A_THREAD = 16  # where that makes more, so that few workers wait at the end
_LEVELS_A_TASK = 2  # of the tree, above its lowest tasks
_MOST_TICKS = 32  # of a sum's progress


class Cluster:
    """Tasks are pure functions of small arguments and of files. A worker holds nothing that cannot be made again."""

    def __init__(self, client: Client, timeout: float, log: Callable[[str], None]) -> None:
        self._client, self.timeout, self.log = client, timeout, log
        self._watch = Watch(client, timeout, log)
        self.cpu_seconds = 0.0  # of the tasks so far

    def wait_for_workers(self, count: int) -> int:
        deadline, told = time.monotonic() + self.timeout, False
        while (found := len(self._watch.ask_for_workers())) < count:
            if time.monotonic() > deadline:
                raise DcseError(f"only {found} of {count} workers came within {self.timeout:g} s (--timeout)")
            if not told:
                self.log(f"Waiting for workers: {found} of {count} are there.")
            told = True
            time.sleep(0.2)
        return found

    def on_scheduler(self, function: Callable[[], object]) -> object:
        """The function's result, or the exception that it raised."""

        def answer() -> object:
            """Travels by value, annotations included, so it names nothing of this package: a scheduler may lack it."""
            try:
                return function()
            except Exception as error:
                return error

        return self._watch.result(self._watch.begin(partial(self._client.run_on_scheduler, answer)))

    def on_every_worker(self, function: Callable[[], Result]) -> dict[str, Result | Exception]:
        """By the worker's address. One that dies meanwhile is left out."""
        # A request each: a broadcast would wait for a worker whose machine has vanished.
        asked = {
            worker: self._watch.begin(partial(self._client.run, function, workers=[worker], on_error="return"))
            for worker in self._watch.ask_for_workers()
        }
        answers: dict[str, Result | Exception] = {}
        for worker, pending in asked.items():
            answers |= self._watch.result(pending, worker) or {}
        return {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], brief: bool = False
    ) -> Iterator[tuple[int, Result]]:
        """Each item's index and result, as they end. A partition has one item, unless they are many or `brief`."""
        threads = self._watch.threads
        most = 2 ** levels_for(threads) if brief else max(_MOST_PARTITIONS, _PARTITIONS_A_THREAD * threads)
        size = math.ceil(len(items) / most) or 1

        def launch(numbers: Sequence[int]) -> list[Future]:
            sealed = [Sealed(item) for number in numbers for item in items[number * size : (number + 1) * size]]
            bag = dask.bag.from_sequence(sealed, size).map_partitions(map_items, __version__, Sealed(function))
            # With no run folder, as in `dcse score`, the model travels with each task. Dask need not warn of that.
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
                # The optimizer would end each partition with one more task, which waits behind the next partition.
                futures = futures_of(self._client.persist(bag, optimize_graph=False))
            return sorted(futures, key=lambda future: future.key[1])

        for number, results in self._drive(launch, math.ceil(len(items) / size)):
            yield from enumerate(results, number * size)

    def reduce(
        self,
        function: Callable[[Item], Part],
        items: Sequence[Item],
        add: Callable[[Part, Part], Part],
        finish: Callable[[Part], Any] = same,
        advance: Callable[[float], None] | None = None,
    ) -> Any:
        """What `finish` makes of `sums.add_up`, on a worker. `advance` is told of each share of the items that is done.

        Parts go from worker to worker, and Dask makes a lost one again.
        """
        levels = levels_for(self._watch.threads)
        ticks = min(_MOST_TICKS, len(items), 2**levels) if advance else 0

        def launch(indexes: Sequence[int]) -> list[Future]:
            name, tasks, lowest = uuid.uuid4().hex, dict[Any, Any](), list[Any]()

            def node(own: Sequence[Item], levels: int, end: Callable[[Any], Any]) -> Any:
                if not levels or len(own) == 1:
                    lowest.append(key := (f"dcse-branch-{name}", len(lowest)))
                    tasks[key] = (partial(call, __version__, partial(sum_items, function, add, end), [own]),)
                    return key
                down = min(levels, _LEVELS_A_TASK)
                below = [node(some, levels - down, same) for some in branches(own, down)]
                tasks[key := (f"dcse-sum-{name}", len(tasks))] = (partial(sum_tasks, __version__, add, end), *below)
                return key

            keys = [node(items, levels, finish)]
            for number in range(1, ticks + 1):
                keys.append((f"dcse-tick-{name}", number))
                tasks[keys[-1]] = (tick, lowest[len(lowest) * number // ticks - 1])
            return list(self._client.get(tasks, [keys[index] for index in indexes], sync=False))

        # Every tick is waited for: to cancel a request would cancel others that Dask's client has batched with it.
        for index, results in self._drive(launch, 1 + ticks):
            if not index:
                (total,) = results
            elif advance:
                advance(1 / ticks)
        return total

    def _drive(self, launch: Callable[[Sequence[int]], list[Future]], count: int) -> Iterator[tuple[int, Results]]:
        """Each task's index and results. `launch` starts those with these indexes, again if their workers died."""
        running: dict[Pending, tuple[int, Future]] = {}
        ended: queue.SimpleQueue[Pending] = queue.SimpleQueue()
        deaths: Counter[int] = Counter()

        def start(indexes: Sequence[int]) -> None:
            try:
                futures = launch(indexes)
            except Exception:
                self._watch.require_scheduler()
                raise
            for index, future in zip(indexes, futures, strict=True):
                pending = self._watch.begin(future.result)
                running[pending] = (index, future)
                pending.add_done_callback(ended.put)

        self._watch.reset()
        try:
            if count:
                start(range(count))
            while running:
                self._watch.check()
                try:
                    pending = ended.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    continue
                index, future = running.pop(pending)
                try:
                    answer = pending.result()
                except KilledWorker:
                    deaths[index] += 1
                    if deaths[index] > _MOST_RESUBMISSIONS:
                        self._watch.ask_for_workers()  # the last poll may be older than the deaths
                        cause = self._watch.memory_trouble or "Have they enough memory?"
                        raise DcseError(f"workers keep dying on one task. {cause} {RESUME}") from None
                    start([index])
                    continue
                except (concurrent.futures.CancelledError, OSError) as error:
                    lost = future.status != "error"
                    raise DcseError(f"{'the scheduler is gone' if lost else error}. {RESUME}") from None
                except ImportError as error:
                    raise DcseError(f"a worker lacks a package: {error}. {RESUME}") from None
                future.release()
                if isinstance(answer, DcseError):
                    raise answer
                self.cpu_seconds += answer.cpu_seconds
                yield index, answer
                self._watch.reset()
        finally:
            for pending, (_, future) in running.items():
                pending.cancel()
                future.release()
