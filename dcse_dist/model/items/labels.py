"""The labels of sets and trees, as they come in a table's cell or from Python."""

import re
from numbers import Integral

from dcse_dist.corpus.limits import BadRecord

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
