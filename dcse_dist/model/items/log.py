"""What a case of an event log has at one time: a set of activities, each with attributes that may be kept with it."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.corpus.limits import BadRecord
from dcse_dist.events.columns import split_labels, write_subtrees
from dcse_dist.events.logs.tables import CASE, MOST_PARTS
from dcse_dist.model.items.kind import Kind, label_trees
from dcse_dist.model.items.labels import clean_label
from dcse_dist.model.items.sets import SEPARATOR


def _clean(item: Any) -> str:
    """From text as a user types it, such as "CRP (high), Leucocytes", or from a map of activities to attributes."""
    if isinstance(item, str):
        typed, item = split_labels(pa.array([item.strip()]), SEPARATOR)[0].as_py(), {}
        for label in typed:
            if label.startswith("(") and item:
                item[next(reversed(item))].append(label)
            else:
                item[label] = []
    if not isinstance(item, Mapping):
        raise BadRecord(f'an event of a log must be text such as "CRP (high)", not {type(item).__name__}')
    if not 0 < len(item) + sum(map(len, item.values())) <= MOST_PARTS:
        raise BadRecord(f"an event of a log has 1 to {MOST_PARTS} activities and attributes")
    return json.dumps({clean_label(name): sorted(set(own)) for name, own in item.items()}, sort_keys=True)


def _nodes(activities: dict[str, list[str]]) -> dict[str, Any]:
    labels, parents = [""], [-1]
    for activity, attributes in activities.items():
        parents += [0, *[len(labels)] * len(attributes)]
        labels += [activity, *attributes]
    text = SEPARATOR.join(" ".join([activity, *attributes]) for activity, attributes in activities.items())
    tree = {"parents": parents, "labels": labels, "words": [None, *labels[1:]]}
    return tree | {"text": text, "slot": CASE, "indexes": list(range(-1, len(labels) - 1))}


def _write(pairs: pa.Table, side: str, chosen: np.ndarray) -> tuple[pa.Array, pa.Array]:
    return write_subtrees(pairs, side, chosen, SEPARATOR)


KIND = Kind(
    'an event such as "CRP (high)"',
    lambda _: False,
    _clean,
    partial(label_trees, _nodes),
    iter,
    _write,
    separator=SEPARATOR,
)
