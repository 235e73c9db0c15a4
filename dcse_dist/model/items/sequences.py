"""A sequence of labels, of which any unbroken run may be kept. Each label links to the next."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from dcse_dist.corpus.limits import BadRecord
from dcse_dist.errors import InputError
from dcse_dist.model.items.kind import Kind, label_trees, stored_links
from dcse_dist.model.items.labels import label_list
from dcse_dist.model.items.moves import choose, proposal
from dcse_dist.model.items.sets import SEPARATOR, member_nodes, write_members
from dcse_dist.runtime.compiled import ONE, bit, count_bits, lowest_bit


@dataclass(frozen=True, init=False)
class Sequence:
    """1 to 63 labels in an order. A label is text or a whole number."""

    labels: tuple[str | int, ...]

    def __init__(self, labels: Iterable[str | int]) -> None:
        try:
            object.__setattr__(self, "labels", label_list(labels))
        except BadRecord as error:
            raise InputError(f"not a sequence: {error}") from None


@proposal
def move_an_end(links: np.ndarray, mask: np.uint64, bits: np.uint64) -> tuple[np.uint64, float]:
    """One end of the run stays, and the other is drawn among all places. So the way back is as likely as the way there.

    A run of one label has one end where others have two, which the factor makes up for.
    """
    first = lowest_bit(mask & ~ONE)
    stays = first + (count_bits(mask) - 2) * np.int64(bits >> np.uint64(32) & ONE)
    drawn = choose(bit(len(links) - 1) - ONE, bits) + 1
    low, high = min(stays, drawn), max(stays, drawn)
    other = ONE | bit(high) | (bit(high) - bit(low))
    return other, (2.0 if low == high else 1.0) / (2.0 if count_bits(mask) == 2 else 1.0)


def _clean(item: Any) -> str:
    """A table's cell is a list."""
    return json.dumps(list(map(str, label_list(item.labels if isinstance(item, Sequence) else item))))


def _nodes(labels: list[str]) -> dict[str, Any]:
    return member_nodes(labels) | {"links": [0, *(2 << node for node in range(1, len(labels))), 0]}


KIND = Kind(
    "a dcse_dist.Sequence",
    lambda item: isinstance(item, Sequence),
    _clean,
    partial(label_trees, _nodes),
    attrgetter("labels"),
    write_members,
    links=stored_links,
    propose=move_an_end,
    separator=SEPARATOR,
)
