"""The attested rules of a finished run, the strongest first."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules import STRONGEST_FIRST
from dcse_dist.mining.shares import scan
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import RULES
from dcse_dist.runtime.store.tables import partitions


def strongest_rules(folder: Folder, top: int | None = None, executor: Executor = IN_PROCESS) -> pa.Table:
    """Attested rules only."""
    return scan(partial(_heads, folder, top), partitions(folder, "rules"), partial(_strongest, top), executor)


def _heads(folder: Folder, top: int | None, files: Sequence[str]) -> pa.Table:
    """Each partition is sorted, so its attested rules are its first rows."""
    heads = [RULES.empty_table()]
    for name in files:
        strengths = folder.read_table(name, ["strength"])["strength"].to_numpy()
        heads.append(folder.read_rows(name, np.flatnonzero(strengths > 0)[:top], None, RULES))
        heads = [_strongest(top, *heads)] if top else heads
    return _strongest(top, *heads)


def _strongest(top: int | None, *rules: pa.Table) -> pa.Table:
    joined = pa.concat_tables(rules)
    return joined.take(pc.sort_indices(joined, STRONGEST_FIRST)[:top])
