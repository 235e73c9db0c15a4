"""Adding parts in a tree whose shape follows from their number alone.

A task may take any branch of it. So a sum is the same to the last bit, in one process or on any cluster.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Part = TypeVar("Part")

_BRANCHES_A_THREAD = 4  # at least, so that few workers wait at the end of a sum
_MOST_BRANCHES = 256  # the scheduler would take longer over more than the workers save


def add_up(function: Callable[[Item], Part], items: Sequence[Item], add: Callable[[Part, Part], Part]) -> Part:
    """Of one item or more. `add` gets the earlier part first, and must change neither."""
    if len(items) == 1:
        return function(items[0])
    return add(*(add_up(function, half, add) for half in branches(items, 1)))


def branches(items: Sequence[Item], levels: int) -> list[Sequence[Item]]:
    """The items of each branch that begins so many levels below the root."""
    if not levels or len(items) == 1:
        return [items]
    middle = (len(items) + 1) // 2
    return [*branches(items[:middle], levels - 1), *branches(items[middle:], levels - 1)]


def levels_for(threads: int) -> int:
    """How far below the root the branches begin that a cluster takes as tasks."""
    return (min(_BRANCHES_A_THREAD * max(threads, 1), _MOST_BRANCHES) - 1).bit_length()


def same(part: Any) -> Any:
    return part


def join_tables(first: Sequence[pa.Table], second: Sequence[pa.Table]) -> tuple[pa.Table, ...]:
    """An `add` for parts that are some tables each."""
    return tuple(pa.concat_tables(both).combine_chunks() for both in zip(first, second, strict=True))


def union(*values: pa.Array) -> pa.Array:
    """Sorted. An `add` for parts that are sets."""
    return pa.concat_arrays(values).unique().sort()
