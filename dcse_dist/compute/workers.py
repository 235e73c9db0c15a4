"""The cluster as a stage uses it: a step at a time, with its progress shown."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from operator import add as join
from typing import TYPE_CHECKING, Any, TypeVar

from dcse_dist.compute.posting import posted
from dcse_dist.compute.progress import Progress
from dcse_dist.compute.tree import Item, Part, same
from dcse_dist.store.folder import Folder
from dcse_dist.store.partitions import Output, Receipt, Store
from dcse_dist.store.recipes import Recipe

if TYPE_CHECKING:  # a query imports this module, and must not wait for Dask to load
    from dcse_dist.compute.cluster import Cluster

Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    """A function may be large, since a worker gets it once. What the items hold goes through the scheduler."""

    cluster: "Cluster"
    progress: Progress
    folder: Folder  # the run's

    def map(
        self,
        step: str,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        weight: Callable[[Item], float] | None = None,
    ) -> list[Result]:
        """A task an item. Give a `weight`, an item's share of the work, where tasks are long and uneven."""
        total = sum(map(weight, items)) if weight else len(items)
        with self.progress.step(step, total) as advance, posted(self.folder, function) as small:

            def done(index: int, result: Result) -> None:
                advance(weight(items[index]) if weight else 1, not isinstance(result, Receipt) or result.is_new)

            return list(self.cluster.map(small, items, done, all_at_once=True))

    def reduce(
        self,
        function: Callable[[Item], Part],
        items: Sequence[Item],
        add: Callable[[Part, Part], Part],
        finish: Callable[[Part], Any] = same,
        step: str | None = None,
    ) -> Any:
        """`tree.add_up`. The parts stay on the workers, and only what `finish` makes of their sum comes back."""
        with (
            self.progress.step(step, 1) if step else nullcontext() as advance,
            posted(self.folder, function) as small,
            posted(self.folder, finish) as small_finish,
        ):
            return self.cluster.reduce(small, items, add, small_finish, advance)

    def gather(self, step: str, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """As `map`, for very many items that are each too little work for a task."""
        return list(self.reduce(partial(_listed, function), items, join, step=step)) if items else []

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
        (found,) = self.cluster.map(partial(store.find, name), [recipe])
        return found or self.reduce(function, items, add, partial(_make, store, name, recipe, write), step)


def _listed(function: Callable[[Item], Result], item: Item) -> list[Result]:
    return [function(item)]


def _make(store: Store, name: str, recipe: Recipe, write: Callable[[Part, Output], None], total: Part) -> Receipt:
    return store.make(name, recipe, partial(write, total))
