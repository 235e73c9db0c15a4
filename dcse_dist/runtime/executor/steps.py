"""A stage's work as a row of steps, in which each task's result is a partition and so is never made twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa

from dcse_dist.runtime.executor.exchange import Exchange
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.executor.sums import Part
from dcse_dist.runtime.store.partitions import Output, Receipt, Store, total_counts
from dcse_dist.runtime.store.recipes import Recipe


@dataclass
class TaskFiles:
    files: dict[str, bytes | pa.Buffer]
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Steps:
    """Tasks are numbered from 0. A step writes their files, and returns the sum of their counts."""

    store: Store
    stage: str
    recipe: Recipe = field(default_factory=Recipe)
    executor: Executor = IN_PROCESS
    receipts: list[Receipt] = field(default_factory=list)  # of the steps so far

    def each(
        self, title: str, task: Callable[[int], TaskFiles], count: int, sends: Sequence[Exchange] = ()
    ) -> dict[str, int]:
        """What the tasks send into the exchanges `sends` can be received once this returns."""
        ensure = partial(_ensure, self.store, self.recipe, self._prefix(title), task)
        self.receipts.extend(done := self.executor.map(title, ensure, range(count)))
        if relays := max((exchange.relays for exchange in sends), default=0):
            self.each(f"relaying after {title}", partial(_relay, sends), relays)
        return total_counts(done)

    def total(
        self,
        title: str,
        part: Callable[[int], Part],
        count: int,
        add: Callable[[Part, Part], Part],
        finish: Callable[[Part], TaskFiles],
    ) -> dict[str, int]:
        """One result, from the sum of the parts."""
        name, write = f"{self._prefix(title)}-00000", partial(_write, finish)
        done = self.executor.ensure_sum(title, self.store, name, self.recipe, part, range(count), add, write)
        self.receipts.append(done)
        return total_counts([done])

    def _prefix(self, title: str) -> str:
        return f"{self.stage}/{title.replace(' ', '-')}"


def _relay(exchanges: Sequence[Exchange], number: int) -> TaskFiles:
    relayed = (exchange.relay(number) for exchange in exchanges if number < exchange.relays)
    return TaskFiles({name: file for files in relayed for name, file in files.items()})


def _ensure(store: Store, recipe: Recipe, prefix: str, task: Callable[[int], TaskFiles], number: int) -> Receipt:
    return store.ensure(f"{prefix}-{number:05}", recipe, partial(_write, task, number))


def _write(make: Callable[[Part], TaskFiles], source: Part, output: Output) -> None:
    made = make(source)
    output.counts.update(made.counts)
    for name, content in made.files.items():
        output.write(name, content)
