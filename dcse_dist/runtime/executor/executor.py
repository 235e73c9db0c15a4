"""The one way to run tasks: map, or map and then reduce, on Dask or in this process."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from dcse_dist.runtime.executor.posting import posted
from dcse_dist.runtime.executor.sums import Item, Part, add_up, same
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.partitions import Output, Receipt, Store
from dcse_dist.runtime.store.recipes import Recipe

if TYPE_CHECKING:  # a query imports this module, and must not wait for Dask to load
    from dcse_dist.runtime.executor.cluster import Cluster

Result = TypeVar("Result")


@dataclass(frozen=True)
class Executor:
    """Without a cluster, tasks run in this process, one after another, and give the same results.

    A function may be large, since a worker gets it once. What the items hold goes through the scheduler.
    """

    progress: Progress = field(default_factory=partial(Progress, quiet=True))
    cluster: "Cluster | None" = None
    folder: Folder | None = None  # that the workers share. Without one, a function travels with each task.

    def map(
        self,
        step: str | None,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        weight: Callable[[Item], float] | None = None,
        brief: bool = False,
    ) -> list[Result]:
        """Give a `weight`, an item's share of the work, where items take long and are uneven."""
        results: dict[int, Result] = {}
        total = sum(map(weight, items)) if weight else len(items)
        with self.progress.step(step, total) if step else nullcontext() as advance, self._small(function) as small:
            ended = self.cluster.map(small, items, brief) if self.cluster else enumerate(map(small, items))
            for index, result in ended:
                results[index] = result
                if advance:
                    advance(weight(items[index]) if weight else 1, not isinstance(result, Receipt) or result.is_new)
        return [results[index] for index in range(len(items))]

    def reduce(
        self,
        function: Callable[[Item], Part],
        items: Sequence[Item],
        add: Callable[[Part, Part], Part],
        finish: Callable[[Part], Any] = same,
        step: str | None = None,
    ) -> Any:
        """`sums.add_up`. The parts stay on the workers, and only what `finish` makes of their sum comes back."""
        if not self.cluster:
            return finish(add_up(function, items, add))
        with (
            self.progress.step(step, 1) if step else nullcontext() as advance,
            self._small(function) as small,
            self._small(finish) as small_finish,
        ):
            return self.cluster.reduce(small, items, add, small_finish, advance)

    def gather(self, step: str, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """As `map`, for very many items that are each too little work for a task."""
        return self.map(step, function, items, brief=True)

    def on_every_worker(self, function: Callable[[], Result]) -> dict[str, Result | Exception]:
        """By the worker's address."""
        return self.cluster.on_every_worker(function) if self.cluster else {"this process": function()}

    def ensure_sum(
        self,
        step: str,
        store: Store,
        name: str,
        recipe: Recipe,
        function: Callable[[Item], Part],
        items: Sequence[Item],
        add: Callable[[Part, Part], Part],
        write: Callable[[Part, Output], None],
    ) -> Receipt:
        """`Store.ensure` for a partition that a worker writes from the sum of parts."""
        (found,) = self.map(None, partial(store.find, name), [recipe])
        return found or self.reduce(function, items, add, partial(_make, store, name, recipe, write), step)

    def cpu_seconds(self) -> dict[str, float]:
        """So far: of this thread, of this process's others (Dask's client, a local scheduler), and of remote tasks."""
        own, tasks = time.thread_time(), self.cluster.cpu_seconds if self.cluster else 0.0
        return {"coordinator": own, "dask": time.process_time() - own, "tasks": tasks}

    def _small(self, function: Callable[..., Any]) -> AbstractContextManager[Callable[..., Any]]:
        return posted(self.folder, function) if self.cluster and self.folder else nullcontext(function)


IN_PROCESS = Executor()


def _make(store: Store, name: str, recipe: Recipe, write: Callable[[Part, Output], None], total: Part) -> Receipt:
    return store.make(name, recipe, partial(write, total))
