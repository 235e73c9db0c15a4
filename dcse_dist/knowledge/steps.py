"""How rules and scripts are mined: in steps whose tasks each hold a bounded part, read files and return new ones."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pyarrow as pa

from dcse_dist.compute.tree import Part, add_up
from dcse_dist.store.folder import Folder

MOST_BUCKETS = 4096


@dataclass
class Made:
    files: dict[str, bytes | pa.Buffer]
    counts: dict[str, int] = field(default_factory=dict)


class Steps(Protocol):
    """Tasks are numbered from 0. A step writes their files, and returns the sum of their counts."""

    def each(self, title: str, task: Callable[[int], Made], count: int) -> Mapping[str, int]: ...

    def total(
        self,
        title: str,
        part: Callable[[int], Part],
        count: int,
        add: Callable[[Part, Part], Part],
        finish: Callable[[Part], Made],
    ) -> Mapping[str, int]:
        """One result, from the sum of the parts."""


@dataclass(frozen=True)
class InProcess:
    """`Steps` without a run and without Dask."""

    folder: Folder

    def each(self, title: str, task: Callable[[int], Made], count: int) -> Mapping[str, int]:
        counts: Counter[str] = Counter()
        for made in map(task, range(count)):
            counts.update(made.counts)
            for name, content in made.files.items():
                self.folder.write(name, content)
        return counts

    def total(
        self,
        title: str,
        part: Callable[[int], Part],
        count: int,
        add: Callable[[Part, Part], Part],
        finish: Callable[[Part], Made],
    ) -> Mapping[str, int]:
        return self.each(title, lambda _: finish(add_up(part, range(count), add)), 1)


def bucket_count(rows: int, size: int) -> int:
    return min(MOST_BUCKETS, max(-(-rows // size), 1))


def shares(files: Sequence[str], most: int) -> list[Sequence[str]]:
    """Runs of the files, a task each."""
    count = min(most, len(files))
    return [files[len(files) * task // count : len(files) * (task + 1) // count] for task in range(count)]
