"""What the steps of mining rules have in common: their files, and the ways between their tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dcse_dist.mining.rules.proposals import Catalogue
from dcse_dist.mining.rules.verdicts import Corpus
from dcse_dist.runtime.executor.exchange import Exchange
from dcse_dist.runtime.store.folder import Folder

WORK = "work/rules"
CATALOGUE, CORPUS, ATTESTED = (f"{WORK}/{name}.npz" for name in ("catalogue", "corpus", "attested"))


def work_file(name: str, number: int = 0, kind: str = "parquet") -> str:
    return f"{WORK}/{name}-{number:05}.{kind}"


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

    def exchange(self, name: str) -> Exchange:
        """`margins` go to the bucket of their event, and `other-margins` back to that of the rules."""
        source = "pairs" if name == "hits" else name
        senders = len(self.sources[source]) if source in self.sources else self.buckets
        return Exchange(self.folder, f"{WORK}/{name}", senders, self.buckets)

    def catalogue(self) -> Catalogue:
        return Catalogue(**self.folder.read_arrays(CATALOGUE))

    def corpus(self) -> Corpus:
        return Corpus.of(self.folder.read_arrays(CORPUS))
