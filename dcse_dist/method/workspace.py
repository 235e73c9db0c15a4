"""Where a fit runs its tasks and keeps what they make.

This one does all in memory. The fit stage's has the same methods, on Dask and in the run folder.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from dcse_dist.compute.progress import Progress
from dcse_dist.compute.tree import Item, Part, add_up, same

Arrays = Mapping[str, np.ndarray]
Kept = Callable[[], Mapping[str, Any]]  # gives what was kept, in any task
Place = tuple[int, int, int]  # a sweep, a side and a shard
SWEEPS_KEPT = 3  # those of two checkpoints, and the one under way


class MaskStore(Protocol):
    """The subtrees after each of the latest sweeps, which any task can read and write."""

    def read(self, place: Place) -> np.ndarray: ...

    def write(self, place: Place, masks: np.ndarray) -> None: ...


class Workspace:
    """A result `uses` some settings beyond those of the results before it. A run makes it again if one changes."""

    def __init__(self, progress: Progress | None = None) -> None:
        progress = progress or Progress(quiet=True)
        self.log, self.progress = progress.log, progress.step

    def reduce(
        self,
        function: Callable[[Item], Part],
        items: Sequence[Item],
        add: Callable[[Part, Part], Part],
        finish: Callable[[Part], Any] = same,
        step: str | None = None,
    ) -> Any:
        """See `Workers.reduce`."""
        return finish(add_up(function, items, add))

    def share(self, name: str, uses: Mapping[str, Any], make: Callable[[], Mapping[str, Any]]) -> Kept:
        """Keep arrays and Arrow tables that many tasks read, and none writes to."""
        return _InMemory(make())

    def keep_each(
        self, name: str, uses: Mapping[str, Any], make: Callable[[Item], Arrays], items: Sequence[Item]
    ) -> list[Kept]:
        """Keep some arrays for each item, which tasks make."""
        return [_InMemory(arrays) for arrays in map(make, items)]

    def mask_store(self) -> MaskStore:
        return _MasksInMemory()

    def checkpoint(self, sweep: int, state: Arrays) -> None:
        """Keep all that the fit needs to go on after `sweep`. A fit in memory does not outlive its process."""

    def resume(self, is_whole: Callable[[int], bool] = lambda sweep: True) -> Arrays | None:
        """The state of the latest checkpoint whose sweep `is_whole`."""
        return None


@dataclass(frozen=True)
class _InMemory:
    values: Mapping[str, Any]

    def __call__(self) -> Mapping[str, Any]:
        return self.values


class _MasksInMemory:
    def __init__(self) -> None:
        self._masks: dict[Place, np.ndarray] = {}

    def read(self, place: Place) -> np.ndarray:
        return self._masks[place]

    def write(self, place: Place, masks: np.ndarray) -> None:
        self._masks[place] = masks
        self._masks.pop((place[0] - SWEEPS_KEPT, *place[1:]), None)
