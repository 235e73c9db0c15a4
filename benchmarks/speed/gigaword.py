"""A model of the stages after pairing on a large cluster, and a check of it on a real scheduler.

    python -m benchmarks.speed.gigaword FOLDER

FOLDER is what `benchmarks.speed.fiction` left. docs/performance.md says what the model assumes.
"""

import argparse
import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import add
from pathlib import Path
from statistics import mean

from benchmarks.speed.scheduler import light_cluster, sleep
from benchmarks.speed.steps import Step, steps_of
from dcse_dist.mining.shares import MOST_BUCKETS
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.executor.sums import levels_for
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record

GIGAWORD_PAIRS = 179_000_000  # 4.7 billion tokens, with as many pairs a token as the news has
CORES = (100, 1000, 10_000)
_GROWING = 0.6  # a step whose items grow with a lower power of the pairs is a bounded one
_LIGHT_WORKERS, _CHECKED_PAIRS, _TIMED_TASKS = 200, 50_000_000, 2000
_CHECKED = ("shards", "sums", "extractions", "searching the pairs", "labelling events")
_LIMITS = ("cores", "longest task", "scheduler", "one process")


def scaled(folder: Path, pairs: int) -> tuple[list[Step], float]:
    """The steps of a run with so many pairs, and the power of the pairs with which the work of one process grows."""
    runs = [folder / "tenth", folder / "whole"]
    small, large = (load_record(Folder.at(run)).stages["pair"].counts["pairs"] for run in runs)
    tenth, whole = map(steps_of, runs)

    def power(in_tenth: float, in_whole: float) -> float:
        return math.log(in_whole / in_tenth, large / small)

    items = defaultdict[str, list[int]](list)
    for step in tenth:
        items[step.name].append(step.items)
    alone = power(*(sum(step.adding + step.coordinator for step in steps) for steps in (tenth, whole)))
    scale, steps = pairs / large, []
    for step in whole:
        if step.items > 1 and power(mean(items[step.name] or [step.items]), step.items) > _GROWING:
            count = min(round(step.items * scale), MOST_BUCKETS)
            longest = step.longest * step.items * scale / count
            step = replace(step, items=count, work=step.work * scale, longest=longest)
        steps.append(replace(step, adding=step.adding * scale**alone, coordinator=step.coordinator * scale**alone))
    return steps, alone


def parallel_seconds(step: Step, cores: int, task_seconds: float) -> tuple[float, str]:
    """Of its items, and what limits that. The scheduler spends `task_seconds` on each task."""
    tasks = step.items if step.kind == "map" else min(step.items, 2 ** levels_for(cores))
    waves = math.ceil(tasks / cores) * step.work / max(tasks, 1)
    tasks += tasks // 3 * (step.kind == "sum")  # those that add four parts each
    return max(zip((waves, step.longest, tasks * task_seconds), _LIMITS, strict=False))


def print_model(steps: Sequence[Step], task_seconds: float) -> None:
    print(f"\n| cores | after pairing | {' | '.join(_LIMITS)} |\n" + "|---" * (2 + len(_LIMITS)) + "|")
    totals = []
    for cores in CORES:
        spent = Counter[str]()
        for step in steps:
            seconds, limit = parallel_seconds(step, cores, task_seconds)
            spent.update({limit: seconds, "one process": step.adding + step.coordinator})
        totals.append(spent.total())
        shares = " | ".join(f"{spent[limit] / totals[-1]:.0%}" for limit in _LIMITS)
        print(f"| {cores:,} | {totals[-1] / 60:.0f} min | {shares} |")
    print(f"\n{CORES[1]:,} cores take {totals[1] / totals[0]:.2f} of the time of {CORES[0]}.")


def replay(executor: Executor, step: Step, task_seconds: float) -> None:
    """With tasks that sleep for the step's mean time."""
    step, began = replace(step, longest=step.work / step.items), time.monotonic()
    task, items = partial(sleep, seconds=step.longest), range(step.items)
    if step.kind == "sum":
        executor.reduce(task, items, add)
    else:
        executor.map(None, task, items, brief=step.kind == "gather")
    elapsed, (modelled, limit) = time.monotonic() - began, parallel_seconds(step, _LIGHT_WORKERS, task_seconds)
    print(f"| {step.name} | {step.items:,} | {modelled:.1f} s | {limit} | {elapsed / modelled:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    folder = parser.parse_args().folder
    with light_cluster(_LIGHT_WORKERS) as (executor, scheduler):
        before = sum(scheduler.cpu_times()[:2])
        executor.map(None, abs, range(_TIMED_TASKS))
        task_seconds = (sum(scheduler.cpu_times()[:2]) - before) / _TIMED_TASKS
        print(f"The scheduler takes {1000 * task_seconds:.1f} ms a task.")
        print(f"\n{_CHECKED_PAIRS:,} pairs on {_LIGHT_WORKERS} light workers\n")
        print("| step | items | by the model | limit | elapsed, over that |\n" + "|---" * 5 + "|")
        steps = scaled(folder, _CHECKED_PAIRS)[0]
        for name in _CHECKED:
            replay(executor, max((one for one in steps if one.name == name), key=lambda one: one.items), task_seconds)
    steps, alone = scaled(folder, GIGAWORD_PAIRS)
    print(f"\n{GIGAWORD_PAIRS:,} pairs. The work of one process grows with their power {alone:.2f}.")
    print_model(steps, task_seconds)


if __name__ == "__main__":
    main()
