"""The labels of sets and trees, as they come in a table's cell or from Python."""

import re
from collections.abc import Iterable, Mapping, Set
from numbers import Integral

from dcse_dist.corpus.limits import BadRecord

MOST_LABELS = 63  # a part is a mask of 64 bits, and a hollow root takes one
_UNUSABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff]")


def clean_label(label: object) -> str:
    """A label is taken as it is, letter case and spaces included. A number is the same label as its digits."""
    if isinstance(label, Integral) and not isinstance(label, bool):
        return str(label)
    if not isinstance(label, str):
        raise BadRecord(f"a label must be text or a whole number, not {type(label).__name__} ({label!r:.40})")
    if not label.strip():
        raise BadRecord("a label is empty")
    if _UNUSABLE.search(label):
        raise BadRecord(f"the label {label!r:.40} has a control character")
    return str(label)


def label_list(labels: object) -> tuple[str | int, ...]:
    """Labels whose order counts, as they were given."""
    if isinstance(labels, str | bytes | Set | Mapping) or not isinstance(labels, Iterable):
        raise BadRecord(f"the labels must be a list, not {type(labels).__name__}")
    if not 0 < len(listed := tuple(labels)) <= MOST_LABELS:
        raise BadRecord(f"it has {len(listed):,} labels, and must have 1 to {MOST_LABELS}")
    for label in listed:
        clean_label(label)
    return listed
