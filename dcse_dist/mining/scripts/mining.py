"""From events/ and event_types/ to script_events/, links/ and scripts/.

A group's events meet in one bucket, since a group counts once however many files it lies in. Then a cell's counts do.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from dcse_dist.mining.rules.chance import Chance
from dcse_dist.mining.scripts.counting import TIMELINE_COLUMNS, Totals, add_cells, count, timelines, without_copies
from dcse_dist.mining.scripts.growth import main_scripts, script_table
from dcse_dist.mining.scripts.links import Links, above_chance, surest
from dcse_dist.mining.scripts.repertoire import LABELLED_COLUMNS, add_tallies, choose_events, tally
from dcse_dist.mining.shares import bucket_count
from dcse_dist.runtime.executor.exchange import Exchange
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.store.folder import Folder, arrays_bytes, grouped_parquet_bytes, parquet_bytes
from dcse_dist.runtime.store.ids import mix
from dcse_dist.runtime.store.schemas import LINKS, SCRIPT_EVENTS, SCRIPTS
from dcse_dist.runtime.store.tables import event_labels

WORK = "work/scripts"
BUCKET_EVENTS = 250_000
_SCRIPTS = "scripts/00000.parquet"
_REPERTOIRE, _TOTALS = f"{WORK}/repertoire.parquet", f"{WORK}/totals.npz"


def mine_scripts(folder: Folder, files: Sequence[str], events: int, steps: Steps) -> dict[str, int]:
    """`files` are those of events/, with that many `events` of actors. Returns counts for users."""
    if not events:
        return dict(steps.each("finding scripts", _none, 1))
    buckets, files = bucket_count(events, BUCKET_EVENTS), sorted(files)
    shares = [files[task::buckets] for task in range(min(buckets, len(files)))]
    by_group = Exchange(folder, f"{WORK}/timelines", len(shares), buckets)
    job = _Tasks(folder, shares, by_group, Exchange(folder, f"{WORK}/cells", buckets, buckets))
    steps.each("tallying events", job.tally, len(shares))
    steps.total("choosing events", job.tallied, len(shares), _add_two_tallies, _choose)
    steps.each("sorting events", job.sort, len(shares), [job.by_group])
    steps.each("counting links", job.count, buckets, [job.by_cell])
    steps.total("adding links", job.totals, buckets, Totals.added, _write_totals)
    return dict(steps.total("finding scripts", job.links, buckets, surest, job.find))


def _none(_task: int) -> TaskFiles:
    empty = Links(SCRIPT_EVENTS.empty_table(), LINKS.empty_table())
    return TaskFiles(empty.files() | {_SCRIPTS: parquet_bytes(SCRIPTS.empty_table(), SCRIPTS)})


def labelled(folder: Folder, name: str, columns: Sequence[str]) -> tuple[pa.Table, pa.ChunkedArray]:
    """A file of events/, and its rows' labels."""
    return folder.read_table(name, columns), event_labels(folder, name)


def _work(name: str, number: int, kind: str = "parquet") -> str:
    return f"{WORK}/{name}-{number:05}.{kind}"


def _add_two_tallies(first: pa.Table, second: pa.Table) -> pa.Table:
    return add_tallies([first, second])


def _choose(tallied: pa.Table) -> TaskFiles:
    return TaskFiles({_REPERTOIRE: grouped_parquet_bytes([choose_events(tallied)])})


def _write_totals(totals: Totals) -> TaskFiles:
    chance = totals.chance()
    arrays = {"pairs": totals.pairs, "support": totals.support} | (chance.arrays() if chance else {})
    return TaskFiles({_TOTALS: arrays_bytes(arrays)})


@dataclass(frozen=True)
class _Tasks:
    """The tasks, in the order of their steps."""

    folder: Folder
    shares: Sequence[Sequence[str]]  # the files of events/, a share a task
    by_group: Exchange
    by_cell: Exchange

    def tally(self, task: int) -> TaskFiles:
        tallied = add_tallies(tally(*labelled(self.folder, name, LABELLED_COLUMNS)) for name in self.shares[task])
        return TaskFiles({_work("tally", task): grouped_parquet_bytes([tallied])})

    def tallied(self, task: int) -> pa.Table:
        return self.folder.read_table(_work("tally", task))

    def sort(self, task: int) -> TaskFiles:
        repertoire = self.folder.read_table(_REPERTOIRE)
        parts = (timelines(*labelled(self.folder, name, TIMELINE_COLUMNS), repertoire) for name in self.shares[task])
        events = pa.concat_tables(parts)
        return TaskFiles(self.by_group.send(task, events, events["group"].to_numpy()))

    def count(self, bucket: int) -> TaskFiles:
        cells, totals = count(without_copies(pa.concat_tables(self.by_group.receive(bucket))))
        files = self.by_cell.send(bucket, cells, mix(cells["cell"].to_numpy().astype("uint64"), 0))
        return TaskFiles(files | {_work("totals", bucket, "npz"): arrays_bytes(totals._asdict())})

    def totals(self, bucket: int) -> Totals:
        return Totals(**self.folder.read_arrays(_work("totals", bucket, "npz")))

    def links(self, bucket: int) -> pa.Table:
        totals = self.folder.read_arrays(_TOTALS)
        chance = Chance.read(totals) if "totals" in totals else None
        return above_chance(add_cells(self.by_cell.receive(bucket)), chance, totals["pairs"])

    def find(self, kept: pa.Table) -> TaskFiles:
        links = Links.of(self.folder.read_table(_REPERTOIRE), self.folder.read_arrays(_TOTALS)["support"], kept)
        scripts = main_scripts(links)
        files = links.files() | {_SCRIPTS: parquet_bytes(script_table(links, scripts), SCRIPTS)}
        return TaskFiles(files, {"scripts": len(scripts)})
