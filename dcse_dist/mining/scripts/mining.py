"""From events/ and event_types/ to links, forks and scripts. A cell's hits meet in one bucket, as a rule's do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa

from dcse_dist.mining.discoveries import Order, worth_judging
from dcse_dist.mining.scripts.forks import count_sequels, find_forks, sequels
from dcse_dist.mining.scripts.growth import describe, main_scripts
from dcse_dist.mining.scripts.links import FORKS_FILE, Links
from dcse_dist.mining.scripts.repertoire import REPERTOIRE
from dcse_dist.mining.scripts.timelines import Timelines
from dcse_dist.mining.shares import bucket_count, shares
from dcse_dist.mining.votes import Totals, count_cells, events_of
from dcse_dist.model.features.vocabulary import add_counts
from dcse_dist.model.items.kind import Kind
from dcse_dist.runtime.executor.exchange import Exchange
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.store.folder import Folder, arrays_bytes, parquet_bytes
from dcse_dist.runtime.store.ids import mix
from dcse_dist.runtime.store.schemas import LINKS, SCRIPT_EVENTS

WORK = "work/scripts"
BUCKET_EVENTS = 150_000
_TOTALS = f"{WORK}/totals.npz"


def mine_scripts(
    folder: Folder, files: Sequence[str], events: int, kind: Kind, order: Order, steps: Steps
) -> dict[str, int]:
    """`files` are those of events/, with that many `events` of actors. Returns counts for users."""
    if not events:
        return dict(steps.each("finding scripts", _none, 1))
    buckets = bucket_count(events, BUCKET_EVENTS)
    own = shares(sorted(files), buckets)
    job = _Tasks(folder, kind, order, own, Exchange(folder, f"{WORK}/hits", len(own), buckets))
    steps.each("finding neighbours", job.search, len(own), [job.hits])
    steps.total("adding neighbours", job.totals, len(own), Totals.added, _write_totals)
    steps.total("judging links", job.candidates, buckets, _joined, job.judge)
    return dict(steps.total("finding scripts", job.sequels, len(own), _added, job.find))


def links_among(parts: Sequence[Timelines], events: pa.Table, order: Order) -> Links:
    """The same steps in this process, for a part of a corpus. `events` are the whole corpus's."""
    totals = reduce(Totals.added, (part.totals() for part in parts))
    links = Links.of(events, _candidates([part.hits() for part in parts], totals), totals, order)
    return replace(links, forks=find_forks(links, add_counts(count_sequels(part, sequels(links)) for part in parts)))


def _candidates(hits: Sequence[pa.Table], totals: Totals) -> pa.Table:
    cells = count_cells(hits, totals)
    return cells.filter(worth_judging(cells, totals) | np.equal(*events_of(cells["cell"].to_numpy())))


def _none(_task: int) -> TaskFiles:
    links = Links(SCRIPT_EVENTS.empty_table(), LINKS.empty_table())
    return TaskFiles(links.files() | _script_files(links).files)


def _script_files(links: Links) -> TaskFiles:
    scripts = main_scripts(links) if len(links.attested) else []
    tables = zip(("scripts", "script_edges"), describe(links, scripts), strict=True)
    files = {f"{name}/00000.parquet": parquet_bytes(table, table.schema) for name, table in tables}
    return TaskFiles(files, {"scripts": len(scripts)})


def _joined(*tables: pa.Table) -> pa.Table:
    return pa.concat_tables(tables).combine_chunks()


def _added(*tables: pa.Table) -> pa.Table:
    return add_counts(tables)


def _write_totals(totals: Totals) -> TaskFiles:
    return TaskFiles({_TOTALS: arrays_bytes(totals.arrays())})


@dataclass(frozen=True)
class _Tasks:
    """The tasks, in the order of their steps."""

    folder: Folder
    kind: Kind
    order: Order
    shares: Sequence[Sequence[str]]  # the files of events/, a share a task
    hits: Exchange

    def _timelines(self, task: int) -> Iterator[Timelines]:
        repertoire = self.folder.read_table(REPERTOIRE)
        return (Timelines.read(self.folder, name, repertoire, self.kind) for name in self.shares[task])

    def search(self, task: int) -> TaskFiles:
        parts = [(timelines.hits(), timelines.totals()) for timelines in self._timelines(task)]
        hits, totals = pa.concat_tables(part[0] for part in parts), reduce(Totals.added, (part[1] for part in parts))
        files = self.hits.send(task, hits, mix(hits["cell"].to_numpy().astype(np.uint64), 0))
        return TaskFiles(files | {f"{WORK}/totals-{task:05}.npz": arrays_bytes(totals.arrays())})

    def totals(self, task: int) -> Totals:
        return Totals.read(self.folder.read_arrays(f"{WORK}/totals-{task:05}.npz"))

    def candidates(self, bucket: int) -> pa.Table:
        return _candidates(self.hits.receive(bucket), Totals.read(self.folder.read_arrays(_TOTALS)))

    def judge(self, cells: pa.Table) -> TaskFiles:
        links = Links.of(
            self.folder.read_table(REPERTOIRE), cells, Totals.read(self.folder.read_arrays(_TOTALS)), self.order
        )
        return TaskFiles({name: file for name, file in links.files().items() if name != FORKS_FILE})

    def sequels(self, task: int) -> pa.Table:
        wanted = sequels(Links.read(self.folder))
        return add_counts(count_sequels(timelines, wanted) for timelines in self._timelines(task))

    def find(self, counted: pa.Table) -> TaskFiles:
        links = Links.read(self.folder)
        made = _script_files(links := replace(links, forks=find_forks(links, counted)))
        return TaskFiles(made.files | {FORKS_FILE: links.files()[FORKS_FILE]}, made.counts)
