"""What a case of an event log has at one time: a set of activities, each with attributes that may be kept with it."""

import json
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.events.columns import split_labels, write_subtrees
from dcse_dist.events.syntax import CASE
from dcse_dist.model.items.kind import Kind, label_trees
from dcse_dist.model.items.labels import label_list
from dcse_dist.model.items.sets import SEPARATOR, member_nodes


def _clean(item: Any) -> str:
    """From a list of labels with each attribute after its activity, or from text as a user types it: "CRP (high)"."""
    typed = split_labels(pa.array([item.strip()]), SEPARATOR)[0].as_py() if isinstance(item, str) else item
    activities, latest = defaultdict[str, set[str]](set), ""
    for label in map(str, label_list(typed)):
        latest = latest if latest and label.startswith("(") else label
        activities[latest] |= {label} - {latest}
    return json.dumps([label for name in sorted(activities) for label in (name, *sorted(activities[name]))])


def _nodes(labels: list[str]) -> dict[str, Any]:
    parents, activity = [-1], 0
    for node, label in enumerate(labels, 1):
        activity = activity if activity and label.startswith("(") else node
        parents.append(0 if activity == node else activity)
    return member_nodes(labels) | {"parents": parents, "labels": ["", *labels], "slot": CASE}


def _write(pairs: pa.Table, side: str, chosen: np.ndarray) -> tuple[pa.Array, pa.Array]:
    return write_subtrees(pairs, side, chosen, SEPARATOR)


KIND = Kind(
    'an event such as "CRP (high)"',
    lambda item: isinstance(item, str | list),
    _clean,
    partial(label_trees, _nodes),
    iter,
    _write,
    separator=SEPARATOR,
    is_log=True,
)
