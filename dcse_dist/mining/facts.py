"""Which events count as evidence."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_FACT_STATUSES = pa.array(["actual", "general", None])


def happened(statuses: pa.ChunkedArray) -> np.ndarray:
    """Flags the events that are told as happening, habits included. What has no status, such as a set, is."""
    return np.asarray(pc.is_in(statuses, _FACT_STATUSES))
