"""Dealing a table's files and rows out to tasks, so that each holds a bounded part."""

import math
from collections.abc import Callable, Sequence

from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.executor.sums import Part

MOST_BUCKETS = 4096
_SHARE_FILES = 32


def bucket_count(rows: int, size: int) -> int:
    return min(MOST_BUCKETS, max(-(-rows // size), 1))


def shares(files: Sequence[str], most: int) -> list[Sequence[str]]:
    """Runs of the files, a task each."""
    count = min(most, len(files))
    return [files[len(files) * task // count : len(files) * (task + 1) // count] for task in range(count)]


def scan(
    look: Callable[[Sequence[str]], Part], files: Sequence[str], add: Callable[[Part, Part], Part], executor: Executor
) -> Part:
    """Goes through the files for something small. `look` may stop as soon as it has found enough in its share."""
    return executor.reduce(look, shares(files, math.ceil(len(files) / _SHARE_FILES)) or [files], add)
