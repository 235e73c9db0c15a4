"""A bounded cache that computes all that it misses in one call."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    """`compute` maps keys to values, none of which may depend on the other keys of the call.

    Past `capacity` keys it starts again empty. Frequent words are back at once, and a hit needs no bookkeeping.
    """

    def __init__(self, compute: Callable[[list[Key]], Sequence[Value]], capacity: int) -> None:
        self._compute = compute
        self._capacity = capacity
        self._values: dict[Key, Value] = {}

    def __call__(self, keys: Sequence[Key]) -> list[Value]:
        known = self._values
        found: list = list(map(known.get, keys))
        if misses := [place for place, value in enumerate(found) if value is None]:
            new = list(dict.fromkeys(keys[place] for place in misses))
            known.update(zip(new, self._compute(new), strict=True))
            for place in misses:
                found[place] = known[keys[place]]
            if len(known) > self._capacity:
                known.clear()
        return found
