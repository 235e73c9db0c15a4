"""The public corpora that the quality benchmarks use, each parsed and paired once in a work folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from distributed import Client

from dcse_dist.api import Run, open_run, run
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import record_to_continue

TEST_SPLITS = (
    0,
    1,
    2,
)  # the seeds that may be reported. benchmarks.quality.development stays out of their test documents.


@dataclass(frozen=True)
class Corpus:
    name: str
    file: str
    settings: dict[str, Any] = field(default_factory=dict)

    def paired(self, data: Path, work: Path, client: Client) -> Run:
        output = work / self.name
        if record_to_continue(Folder.at(output)).is_finished("pair"):
            return open_run(output)
        return run(data / self.file, output, client=client, until="pair", **self.settings)


TALES = Corpus("tales", "lang/stories.jsonl.gz")
NEWS = Corpus("news", "news/reuters_c50.jsonl.gz")
ECARE = Corpus("ecare", "ecare/pairs.jsonl", {"pair_columns": ("cause", "effect")})
CORPORA = (TALES, NEWS, ECARE)
