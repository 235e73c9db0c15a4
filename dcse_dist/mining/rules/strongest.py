"""The rules of a finished run that its corpus bears out."""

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
from dcse_dist.runtime.store.tables import partitions, read_rules


def strongest_rules(folder: Folder, top: int | None = None, executor: Executor = IN_PROCESS) -> pa.Table:
    """Attested rules only, the strongest first."""
    return scan(partial(_heads, folder, top), partitions(folder, "rules"), partial(_strongest, top), executor)


def background_rules(folder: Folder) -> pa.Table:
    """The background's rules that hold here, and those that the corpus lacks or reverses, the surest first."""
    parts = [RULES.empty_table()]
    for name in partitions(folder, "rules"):
        verdicts = folder.read_table(name, ["background"], RULES)["background"]
        parts.append(read_rules(folder, name, np.flatnonzero(verdicts.is_valid())))
    return pa.concat_tables(parts).sort_by([("background_q", "ascending"), *STRONGEST_FIRST])


def _heads(folder: Folder, top: int | None, files: Sequence[str]) -> pa.Table:
    heads = [RULES.empty_table()]
    for name in files:
        strengths = folder.read_table(name, ["strength"])["strength"].to_numpy()
        heads.append(read_rules(folder, name, np.flatnonzero(strengths > 0)).filter(pc.field("strength") > 0))
        heads = [_strongest(top, *heads)] if top else heads
    return _strongest(top, *heads)


def _strongest(top: int | None, *rules: pa.Table) -> pa.Table:
    joined = pa.concat_tables(rules)
    return joined.take(pc.sort_indices(joined, STRONGEST_FIRST)[:top])
