"""A run that writes down each of its steps: how many tasks it had, and where its CPU time went."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from dcse_dist import run
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.executor.sums import same

AFTER_PAIRING = ("fit", "evaluate", "report")


@dataclass(frozen=True)
class Step:
    stage: str
    name: str
    kind: str  # "map", "gather" or "sum"
    items: int
    work: float  # the CPU seconds of all items
    longest: float  # of one item
    adding: float  # of a sum's longest chain of additions, and of what is then made of the sum
    coordinator: float  # since the step before


class _Timed(NamedTuple):
    value: Any
    work: float
    longest: float
    adding: float


def _timed(function: Callable[[Any], Any], item: Any) -> _Timed:
    began = time.thread_time()
    value, seconds = function(item), time.thread_time() - began
    return _Timed(value, seconds, seconds, 0.0)


def _joined(function: Callable[..., Any], *parts: _Timed) -> _Timed:
    began = time.thread_time()
    values, works, longests, addings = zip(*parts, strict=True)
    return _Timed(function(*values), sum(works), max(longests), max(addings) + time.thread_time() - began)


def _name_of(function: Any) -> str:
    return _name_of(function.func) if isinstance(function, partial) else function.__name__


def run_noting_steps(inputs: Path, folder: Path, **settings: Any) -> None:
    """`steps_of(folder)` then has them."""
    steps, clock = list[Step](), [time.thread_time()]

    class Noting(Executor):
        def map(self, step: Any, function: Any, items: Sequence[Any], weight: Any = None, brief: bool = False) -> Any:
            results = super().map(step, partial(_timed, function), items, weight, brief)
            self._note(step or _name_of(function), "gather" if brief else "map", len(items), results)
            return [result.value for result in results]

        def reduce(self, function: Any, items: Sequence[Any], add: Any, finish: Any = same, step: Any = None) -> Any:
            total = super().reduce(partial(_timed, function), items, partial(_joined, add), partial(_joined, finish))
            self._note(step or _name_of(function), "sum", len(items), [total])
            return total.value

        def _note(self, name: str, kind: str, items: int, results: Sequence[_Timed]) -> None:
            _, works, longests, addings = zip(_Timed(None, 0, 0, 0), *results, strict=True)
            clock.append(time.thread_time())
            times = sum(works), max(longests), max(addings), clock[-1] - clock[-2]
            steps.append(Step(self.progress.stage, name, kind, items, *times))

    with patch("dcse_dist.runtime.executor.connection.Executor", Noting):
        run(inputs, folder, **settings)
    steps.append(Step(steps[-1].stage, "the end", "map", 0, 0, 0, 0, time.thread_time() - clock[-1]))
    _file_of(folder).write_text(json.dumps(list(map(asdict, steps))))


def steps_of(folder: Path) -> list[Step]:
    """Those after pairing."""
    return [Step(**step) for step in json.loads(_file_of(folder).read_text()) if step["stage"] in AFTER_PAIRING]


def _file_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}-steps.json")
