"""Order: does a pair score higher as it happened than reversed?"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.evaluation.intervals import accuracies
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.runtime.store.schemas import EVENT, SIDES


def both_ways(pairs: pa.Table) -> pa.Table:
    """The pairs' events, and after them the same with x and y exchanged."""
    names = [name for name in (*EVENT.names, "links") if f"x_{name}" in pairs.column_names]
    forward, backward = ([f"{side}_{name}" for side in sides for name in names] for sides in (SIDES, SIDES[::-1]))
    return pa.concat_tables([pairs.select(forward), pairs.select(backward).rename_columns(forward)])


def measure(pairs: pa.Table, scores: Mapping[str, np.ndarray], seed: int) -> dict[str, Any]:
    """From each method's scores of `both_ways`: over all pairs, and over those whose order a cue gave."""
    groups, cued = from_hex(pairs["group_id"]), pc.not_equal(pairs["cue"], "text").fill_null(False).to_numpy()
    # In single precision, a symmetric method ties with itself in spite of rounding.
    options = {method: values.astype(np.float32).reshape(2, -1).T for method, values in scores.items()}

    def among(rows: np.ndarray) -> dict[str, Any]:
        accuracy, _ = accuracies({method: both[rows] for method, both in options.items()}, groups[rows], "dcse", seed)
        return {"pairs": int(rows.sum()), "accuracy": accuracy}

    return {"all": among(np.ones_like(cued)), "cued": among(cued) if cued.any() else None}
