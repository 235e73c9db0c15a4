"""The read and pair stages for an event log. Its rows are sorted into buckets of whole cases, a task each."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.document import Rejected
from dcse_dist.corpus.inputs import InputFile
from dcse_dist.corpus.logs.cases import documents_of, ranks, timelines
from dcse_dist.corpus.logs.rows import USUAL_NAMES, read_blocks
from dcse_dist.corpus.logs.times import Clock, find_forms
from dcse_dist.corpus.rejections import judge_rejections, write_rejected
from dcse_dist.errors import InputError
from dcse_dist.events.logs.attributes import find_attributes
from dcse_dist.events.logs.tables import CUT, log_tables
from dcse_dist.pipeline.stages.stage import Outcome, StageContext
from dcse_dist.runtime.executor.exchange import Exchange
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.store.folder import Folder, parquet_bytes
from dcse_dist.runtime.store.ids import hash_texts
from dcse_dist.runtime.store.partitions import Output, Receipt, Store, total_counts
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.schemas import ATTRIBUTES, ATTRIBUTES_FILE, DOCUMENTS, LOG_TABLES
from dcse_dist.settings import Settings, seconds_of

BUCKET_ROWS = 100_000
_NO_CASE = "left out: rows without a case"


def read_log(context: StageContext) -> Outcome:
    store, settings = context.store, context.settings
    wanted = [getattr(settings, f"{role}_column") or usual for role, usual in USUAL_NAMES.items()]
    scans = context.executor.map("files", partial(_scan, store, context.recipe, wanted), list(enumerate(context.files)))
    blocks, counts = [file for scan in scans for file in scan.files if file.startswith("work/")], total_counts(scans)
    if not counts.get("rows"):
        judge_rejections(store.folder, scans, 0, context.log)
        raise InputError("no rows with a case were found in the input")
    for columns in dict.fromkeys(scan.notes["columns"] for scan in scans if "columns" in scan.notes):
        context.log(f"Case, activity and time are the columns {columns}.")
    if counts.get(_NO_CASE):
        context.log(f"Warning: {counts[_NO_CASE]:,} rows are left out because their case is empty.")
    clock = Clock.of({form: first for scan in scans for form, first in scan.notes["forms"].items()})
    steps = Steps(store, "read", context.recipe.of(Outcome.of(scans).fingerprint), context.executor)
    exchange = Exchange(store.folder, "work/read/sent", len(blocks), math.ceil(counts["rows"] / BUCKET_ROWS))
    steps.each("sorting rows", partial(_send, exchange, blocks), len(blocks), [exchange])
    gather = partial(_gather, store, steps.recipe, exchange, clock, settings.group_column)
    buckets = context.executor.map("cases", gather, range(exchange.buckets))
    counts = total_counts([*scans, *buckets])
    judge_rejections(store.folder, [*scans, *buckets], counts.get("timed rows", 0), context.log)
    if settings.group_column and not counts.get("cases with a group"):
        raise InputError(f'--group-column: no case has one value of "{settings.group_column}"')
    filled = [one for one in buckets if "documents" in one.counts]
    return Outcome(filled, counts, [*scans, *steps.receipts, *(one for one in buckets if one not in filled)])


def _scan(store: Store, recipe: Recipe, wanted: Sequence[str], numbered: tuple[int, InputFile]) -> Receipt:
    name, file = f"file-{numbered[0]:05}", numbered[1]

    def make(output: Output) -> None:
        rejected, output.notes["forms"] = list[tuple[str, Rejected]](), {}
        for number, block in enumerate(read_blocks(file.path, wanted, rejected)):
            output.notes["columns"] = block.schema.metadata[b"columns"].decode()
            rows = block.filter(pc.field("case") != "").replace_schema_metadata()
            output.write_table(f"work/read/{name}-{number:05}.parquet", rows, rows.schema)
            output.counts.update({"rows": len(rows), _NO_CASE: len(block) - len(rows)})
            output.notes["forms"] = find_forms(rows) | output.notes["forms"]
        write_rejected(output, "read", name, rejected)

    return store.ensure(f"read/{name}", recipe.without("group_column").of(file.checksum, file.path), make)


def _send(exchange: Exchange, blocks: Sequence[str], number: int) -> TaskFiles:
    rows = exchange.folder.read_table(blocks[number])
    cases = rows["case"].combine_chunks().dictionary_encode()
    return TaskFiles(exchange.send(number, rows, hash_texts(cases.dictionary.to_pylist())[cases.indices.to_numpy()]))


def _gather(store: Store, recipe: Recipe, exchange: Exchange, clock: Clock, column: str | None, bucket: int) -> Receipt:
    name = f"cases-{bucket:05}"

    def make(output: Output) -> None:
        rows, rejected = clock.timed(pa.concat_tables(exchange.receive(bucket)))
        write_rejected(output, "read", name, rejected)
        if len(rows):
            output.counts["timed rows"] = len(rows)
            documents = documents_of(rows := timelines(rows, clock.has_zones, output.counts), column)
            owners = documents.select(["doc_id", "group_id"]).take(ranks(rows["case"]))
            rows = pa.table(rows.columns + owners.columns, rows.column_names + owners.column_names)
            output.write_table(f"work/read/{name}.parquet", rows, rows.schema)
            output.write_table(f"documents/{name}.parquet", documents, DOCUMENTS)
            output.counts["documents"] = len(documents)
            output.counts["cases with a group"] = int(np.sum(pc.not_equal(documents["doc_id"], documents["group_id"])))

    return store.ensure(f"read/{name}", recipe, make)


def pair_cases(context: StageContext, prefix: str, events_folder: str, attributes: pa.Table | None) -> Outcome:
    """Without a saved model's `attributes`, they are found in the largest bucket, a random sample of the cases."""
    read, store = context.inputs["read"], context.store
    names = [receipt.name.partition("/")[2] for receipt in read.receipts]
    sample = names[int(np.argmax([receipt.counts["timed rows"] for receipt in read.receipts]))]
    recipe = context.recipe.of(read.fingerprint)

    def describe(output: Output) -> None:
        found = find_attributes(_rows(store.folder, sample)) if attributes is None else attributes
        output.write(ATTRIBUTES_FILE, parquet_bytes(found, ATTRIBUTES))

    described = store.ensure(f"{prefix}attributes", recipe, describe)
    pair = partial(_pair, store, recipe, prefix, events_folder, context.settings)
    outcome = Outcome.of([described, *context.executor.map("cases", pair, names)])
    if cut := outcome.counts.get(CUT):
        context.log(f"Warning: there are {cut:,} {CUT}. Activities come before attributes.")
    if attributes is None and not outcome.counts.get("pairs"):
        bound = " within --max-wait" * bool(context.settings.max_wait)
        raise InputError(f"no pairs were found: no case has rows at two different times{bound}")
    return outcome


def _rows(folder: Folder, name: str) -> pa.Table:
    return folder.read_table(f"work/read/{name}.parquet")


def _pair(store: Store, recipe: Recipe, prefix: str, events_folder: str, settings: Settings, name: str) -> Receipt:
    def make(output: Output) -> None:
        attributes, wait = store.folder.read_table(ATTRIBUTES_FILE), seconds_of(settings.max_wait)
        tables = log_tables(_rows(store.folder, name), attributes, settings.max_gap, wait, output.counts)
        for table, rows in tables.items():
            output.write_table(
                f"{events_folder if table == 'events' else table}/{name}.parquet", rows, LOG_TABLES[table]
            )
        output.counts["pairs"] = len(tables["pairs"])

    return store.ensure(prefix + name, recipe, make)
