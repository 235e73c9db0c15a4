"""How long work takes on so many cores, and what limits it."""

import math
from collections import Counter
from collections.abc import Iterable

from dcse_dist.pipeline.costs import Work
from dcse_dist.runtime.executor.sums import levels_for

SCHEDULER_SECONDS = 2.5e-3  # a task, as measured
FILE_BYTES_A_SECOND, FILE_OPERATIONS_A_SECOND = 10e9, 20_000  # assumed, of a cluster's shared file system
SERIAL = "steps of one process"
_HOP_SECONDS = 0.05  # from one task of a sum to the one above it


def seconds_by_limit(works: Iterable[Work], cores: int) -> dict[str, float]:
    """A step lasts as long as the scarcest thing that it needs, and its seconds are put down to that."""
    seconds: Counter[str] = Counter()
    for work in works:
        shares = min(work.items, 2 ** levels_for(cores)) if work.is_sum else work.items
        tasks, hops = (shares * 4 / 3, math.log(shares, 4)) if work.is_sum else (shares, 0)
        needs = {
            "cores" if cores <= shares else "too few tasks": work.cpu / min(cores, shares),
            "the scheduler": work.steps * tasks * SCHEDULER_SECONDS,
            "the file system's bytes": work.file_bytes / FILE_BYTES_A_SECOND,
            "the file system's operations": work.file_operations / FILE_OPERATIONS_A_SECOND,
        }
        limit = max(needs, key=needs.__getitem__)
        seconds.update({limit: needs[limit], SERIAL: work.serial + work.steps * hops * _HOP_SECONDS})
    return dict(seconds.most_common())
