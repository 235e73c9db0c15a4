"""A worker's part of the pair stage: trees to the tables of events, actors and pairs.

The sections of a long document are tasks of their own. Their tables lie in work/pairing until they are joined.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.finding import EventOptions
from dcse_dist.events.groups import count_in_parts, in_parts
from dcse_dist.events.sections import SectionJoiner
from dcse_dist.events.tables import WITHOUT_A_PAIR, event_tables
from dcse_dist.parsing.columns import document_spans
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.partitions import Output, Receipt, Store, total_counts
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.schemas import TABLES

_UNJOINED = "work/pairing"


@dataclass(frozen=True)
class PairTask:
    store: Store
    recipe: Recipe
    prefix: str  # of its receipt's name
    name: str
    chunk: str
    parses: Sequence[str]
    options: EventOptions
    divides: bool  # whether long documents count in parts
    events_folder: str

    def write(self, output: Output, name: str, tables: Mapping[str, pa.Table]) -> None:
        for table, rows in tables.items():
            folder = self.events_folder if table == "events" else table
            output.write_table(f"{folder}/{name}.parquet", rows, pa.unify_schemas([TABLES[table], rows.schema]))
        output.counts["pairs"] += len(tables["pairs"])

    def documents(self) -> pa.Table:
        return self.store.folder.read_table(f"documents/{self.chunk}.parquet", ["doc_id", "group_id", "is_pair"])


def pair_whole_documents(task: PairTask, output: Output) -> None:
    parses = pa.concat_tables(map(task.store.folder.read_table, task.parses))
    tables = _tables(task, parses, output)
    if task.divides:
        lengths = {doc_id: end - start for doc_id, (start, end) in document_spans(parses).items()}
        tables = in_parts(tables, count_in_parts(lengths, output.counts))
    task.write(output, task.name, tables)


def _tables(task: PairTask, parses: pa.Table, output: Output) -> dict[str, pa.Table]:
    documents = task.documents()
    documents = documents.filter(pc.is_in(documents["doc_id"], parses["doc_id"].unique()))
    return event_tables(documents, parses, task.options, output.counts)


def pair_long_documents(executor: Executor, tasks: Sequence[PairTask]) -> list[Receipt]:
    """A task has one document, whose sections are its `parses`."""
    found = executor.gather("long documents", _find, tasks)
    missing = [task for task, receipt in zip(tasks, found, strict=True) if receipt is None]
    done = iter(executor.map("sections", _pair_section, [section for task in missing for section in _sections(task)]))
    joined = iter(executor.map("joining", _join, [(task, [next(done) for _ in task.parses]) for task in missing]))
    return [receipt or next(joined) for receipt in found]


def _find(task: PairTask) -> Receipt | None:
    return task.store.find(task.prefix + task.name, task.recipe)


def _sections(task: PairTask) -> list[PairTask]:
    return [replace(task, name=f"{task.name}-{number:03}", parses=[file]) for number, file in enumerate(task.parses)]


def _pair_section(task: PairTask) -> Receipt:
    def make(output: Output) -> None:
        parses = task.store.folder.read_table(task.parses[0])
        for table, rows in _tables(task, parses, output).items():
            output.write_table(_unjoined(task, table), rows, TABLES[table])
        output.notes["sentences"] = {doc_id: end for doc_id, (_, end) in document_spans(parses).items()}

    return task.store.ensure(task.prefix + task.name, task.recipe, make)


def _unjoined(section: PairTask, table: str) -> str:
    return f"{_UNJOINED}/{section.name}-{table}.parquet"


def _join(done: tuple[PairTask, Sequence[Receipt]]) -> Receipt:
    task, receipts = done
    return task.store.make(task.prefix + task.name, task.recipe, partial(_write_joined, task, receipts))


def _write_joined(task: PairTask, receipts: Sequence[Receipt], output: Output) -> None:
    read, sections = task.store.folder.read_table, _sections(task)
    lengths = sum((Counter(receipt.notes["sentences"]) for receipt in receipts), Counter())
    divided = count_in_parts(lengths, output.counts) if task.divides else []
    joiner = SectionJoiner([read(_unjoined(section, "actors")) for section in sections])
    for section in sections:
        tables = joiner.join(*(read(_unjoined(section, table)) for table in ("events", "actors", "pairs")))
        task.write(output, section.name, in_parts(tables, divided))
    output.counts.update(total_counts(receipts))
    output.counts[WITHOUT_A_PAIR] = int(not output.counts["pairs"])
