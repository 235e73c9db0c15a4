"""From events/ and event_types/ to links, forks and scripts. A cell's hits meet in one bucket, as a rule's do."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa

from dcse_dist.mining.discoveries import worth_judging
from dcse_dist.mining.merging import Merges
from dcse_dist.mining.scripts.forks import count_sequels, find_forks, sequels
from dcse_dist.mining.scripts.growth import describe, main_scripts
from dcse_dist.mining.scripts.links import FORKS_FILE, Links
from dcse_dist.mining.scripts.repertoire import TALLY_COLUMNS, add_tallies, choose_events, tally
from dcse_dist.mining.scripts.timelines import Timelines
from dcse_dist.mining.shares import bucket_count, shares
from dcse_dist.mining.votes import Totals, count_in_rounds
from dcse_dist.model.features.vocabulary import add_counts
from dcse_dist.model.items.kind import Kind
from dcse_dist.runtime.executor.exchange import Exchange
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.executor.sums import join_tables
from dcse_dist.runtime.store.folder import Folder, arrays_bytes, grouped_parquet_bytes, parquet_bytes
from dcse_dist.runtime.store.ids import mix
from dcse_dist.runtime.store.schemas import LINKS, SCRIPT_EVENTS

WORK = "work/scripts"
BUCKET_EVENTS = 150_000
_REPERTOIRE, _TOTALS = f"{WORK}/repertoire.parquet", f"{WORK}/totals.npz"


def mine_scripts(folder: Folder, files: Sequence[str], events: int, kind: Kind, steps: Steps) -> dict[str, int]:
    """`files` are those of events/, with that many `events` of actors. Returns counts for users."""
    if not events:
        return dict(steps.each("finding scripts", _none, 1))
    buckets = bucket_count(events, BUCKET_EVENTS)
    own = shares(sorted(files), buckets)
    job = _Tasks(
        folder, kind, own, *(Exchange(folder, f"{WORK}/{name}", len(own), buckets) for name in ("hits", "uses"))
    )
    steps.total("choosing events", job.tally, len(own), _add_tallies, _choose)
    steps.each("finding neighbours", job.search, len(own), [job.hits, job.uses])
    steps.total("adding neighbours", job.totals, len(own), Totals.added, _write_totals)
    steps.total("judging links", job.count, buckets, join_tables, job.judge)
    return dict(steps.total("finding scripts", job.sequels, len(own), _add_counts, job.find))


def links_among(parts: Sequence[Timelines], events: pa.Table) -> Links:
    """The same steps in this process, for a part of a corpus. `events` are the whole corpus's."""
    totals = reduce(Totals.added, (part.totals() for part in parts))
    cells = count_in_rounds([part.hits() for part in parts], totals)
    links = Links.of(events, cells.filter(worth_judging(cells, totals)), totals)
    return replace(links, forks=find_forks(links, add_counts(count_sequels(part, sequels(links)) for part in parts)))


def _none(_task: int) -> TaskFiles:
    links = Links(SCRIPT_EVENTS.empty_table(), LINKS.empty_table())
    return TaskFiles(links.files() | _script_files(links).files)


def _script_files(links: Links) -> TaskFiles:
    scripts = main_scripts(links) if len(links.attested) else []
    tables = zip(("scripts", "script_edges"), describe(links, scripts), strict=True)
    files = {f"{name}/00000.parquet": parquet_bytes(table, table.schema) for name, table in tables}
    return TaskFiles(files, {"scripts": len(scripts)})


def _add_tallies(*tallies: pa.Table) -> pa.Table:
    return add_tallies(tallies)


def _add_counts(*tables: pa.Table) -> pa.Table:
    return add_counts(tables)


def _choose(tallied: pa.Table) -> TaskFiles:
    return TaskFiles({_REPERTOIRE: grouped_parquet_bytes([choose_events(tallied)])})


def _write_totals(totals: Totals) -> TaskFiles:
    return TaskFiles({_TOTALS: arrays_bytes(totals.arrays())})


@dataclass(frozen=True)
class _Tasks:
    """The tasks, in the order of their steps."""

    folder: Folder
    kind: Kind
    shares: Sequence[Sequence[str]]  # the files of events/, a share a task
    hits: Exchange
    uses: Exchange  # each event with each group that has it

    def tally(self, task: int) -> pa.Table:
        merges = Merges.read(self.folder, self.kind.separator)

        def of(name: str) -> pa.Table:
            labelled = self.folder.read_table(f"event_types/{posixpath.basename(name)}")
            return tally(merges.applied(self.folder.read_table(name, TALLY_COLUMNS)), labelled, self.kind.separator)

        return add_tallies(map(of, self.shares[task]))

    def _timelines(self, task: int) -> Iterator[Timelines]:
        repertoire = self.folder.read_table(_REPERTOIRE)
        return (Timelines.read(self.folder, name, repertoire, self.kind) for name in self.shares[task])

    def search(self, task: int) -> TaskFiles:
        hits, uses, totals = zip(
            *((one.hits(), one.presence(), one.totals()) for one in self._timelines(task)), strict=True
        )
        files: dict[str, bytes | pa.Buffer] = {
            f"{WORK}/totals-{task:05}.npz": arrays_bytes(reduce(Totals.added, totals).arrays())
        }
        for exchange, table in ((self.hits, pa.concat_tables(hits)), (self.uses, pa.concat_tables(uses))):
            files |= exchange.send(task, table, mix(table.column(0).to_numpy().astype(np.uint64), 0))
        return TaskFiles(files)

    def totals(self, task: int) -> Totals:
        return Totals.read(self.folder.read_arrays(f"{WORK}/totals-{task:05}.npz"))

    def count(self, bucket: int) -> tuple[pa.Table, ...]:
        """The candidates, and each event's support."""
        totals, uses = Totals.read(self.folder.read_arrays(_TOTALS)), pa.concat_tables(self.uses.receive(bucket))
        cells = count_in_rounds(self.hits.receive(bucket), totals)
        supports = uses.group_by("event", use_threads=False).aggregate([("group", "count_distinct")])
        return cells.filter(worth_judging(cells, totals)), supports

    def judge(self, counted: tuple[pa.Table, ...]) -> TaskFiles:
        events, (cells, supports) = self.folder.read_table(_REPERTOIRE), counted
        support = np.bincount(*(column.to_numpy() for column in supports.columns), len(events)).astype(np.int64)
        events = events.set_column(events.schema.get_field_index("support"), "support", [support])
        links = Links.of(events, cells, Totals.read(self.folder.read_arrays(_TOTALS)))
        return TaskFiles({name: file for name, file in links.files().items() if name != FORKS_FILE})

    def sequels(self, task: int) -> pa.Table:
        wanted = sequels(Links.read(self.folder))
        return add_counts(count_sequels(timelines, wanted) for timelines in self._timelines(task))

    def find(self, counted: pa.Table) -> TaskFiles:
        links = Links.read(self.folder)
        made = _script_files(links := replace(links, forks=find_forks(links, counted)))
        return TaskFiles(made.files | {FORKS_FILE: links.files()[FORKS_FILE]}, made.counts)
