"""What the steps of mining rules have in common: their files, and the ways between their tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dcse_dist.mining.merging import Merges
from dcse_dist.mining.rules.containment import text_keys
from dcse_dist.mining.rules.proposals import Catalogue
from dcse_dist.mining.rules.subtrees import subtrees_with
from dcse_dist.mining.votes import Totals
from dcse_dist.runtime.executor.exchange import Exchange
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import SIDES

WORK = "work/rules"
CATALOGUE, TOTALS, SIEVE, ATTESTED = (f"{WORK}/{name}.npz" for name in ("catalogue", "totals", "sieve", "attested"))
# The background's rules, and the subtrees that come from there or from the analyst.
BACKGROUND, GIVEN = f"{WORK}/background.parquet", f"{WORK}/given.parquet"


def work_file(name: str, number: int = 0) -> str:
    return f"{WORK}/{name}-{number:05}.parquet"


def event_hashes(keys: np.ndarray) -> np.ndarray:
    """What decides an event's bucket."""
    return np.asarray(keys >> np.uint64(8))


@dataclass(frozen=True)
class RuleFiles:
    folder: Folder
    separator: str
    is_text: bool
    buckets: int
    sources: Mapping[str, list[Sequence[str]]]  # each table's files, a share a task
    is_log: bool

    def exchange(self, name: str) -> Exchange:
        senders = len(self.sources["pairs" if name == "hits" else name])
        return Exchange(self.folder, f"{WORK}/{name}", senders, self.buckets)

    def subtrees(self, bucket: int) -> pa.Table:
        """After the last bucket's come those that are `GIVEN`."""
        return self.folder.read_table(f"subtrees/{bucket:05}.parquet" if bucket < self.buckets else GIVEN)

    def look_up(self, keys: np.ndarray, bucket: int) -> pa.Table:
        return subtrees_with(self.subtrees(bucket), keys, self.separator)

    def with_keys(self, rules: pa.Table) -> pa.Table:
        for side in SIDES:
            rules = rules.append_column(f"{side}_key", [text_keys(rules[f"{side}_event"], self.separator)])
        return rules

    def catalogue(self) -> Catalogue:
        return Catalogue(**self.folder.read_arrays(CATALOGUE))

    def stored(self, name: str) -> np.ndarray:
        """The catalogue's `keys`, or whether each `is_type`."""
        return self.folder.read_arrays(SIEVE if name == "keys" else TOTALS)[name]

    def totals(self) -> Totals:
        return Totals.read(self.folder.read_arrays(TOTALS))

    def merges(self) -> Merges:
        return Merges.read(self.folder, self.separator)
