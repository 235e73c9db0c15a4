"""The pair stage: parses/ to events/, actors/ and pairs/."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.events.pairing import EventOptions
from dcse_dist.events.tables import REVISION, event_tables
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.given import document_pairs
from dcse_dist.parsing.english.detection import is_english
from dcse_dist.pipeline.stages.stage import Outcome, Stage, StageContext
from dcse_dist.runtime.garbage import seldom_collecting
from dcse_dist.runtime.store.partitions import Output, Receipt, Store
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.schemas import TABLES

_FOREIGN = "documents that are not English"
_OTHER_LANGUAGES = (
    "The parser knows English alone. Parse other languages yourself, with coreference, and give CoNLL-U and --vectors."
)


@dataclass(frozen=True)
class _Task:
    store: Store
    recipe: Recipe
    documents: Receipt
    parses: Sequence[str]
    options: EventOptions
    items: str
    prefix: str
    events_folder: str


def _run(context: StageContext) -> Outcome:
    outcome = pair_documents(context, "pair/", "events")
    if not outcome.counts.get("pairs"):
        raise InputError(_why_no_pairs(context.inputs["parse"].counts, outcome.counts, context.settings.unit))
    return outcome


def pair_documents(context: StageContext, prefix: str, events_folder: str) -> Outcome:
    """The names of the partitions begin with `prefix`."""
    settings = context.settings
    distance = settings.max_distance if isinstance(settings.max_distance, int) else None
    options = EventOptions(settings.unit, settings.max_gap, settings.protagonist, distance, settings.order)
    parses: dict[str, dict[str, str]] = defaultdict(dict)
    for receipt in context.inputs["parse"].receipts:
        files = {file: checksum for file, checksum in receipt.files.items() if file.startswith("parses/")}
        parses[f"read/{receipt.notes['chunk']}"] |= files
    tasks = []
    for documents in context.inputs["read"].receipts:
        own = parses[documents.name]
        recipe = context.recipe.of(documents.notes["documents"], documents.notes["groups"], own)
        tasks.append(_Task(context.store, recipe, documents, list(own), options, settings.items, prefix, events_folder))
    outcome = Outcome.of(
        context.executor.map("documents", _pair, tasks, lambda task: task.documents.notes["characters"])
    )
    foreign, documents_in_all = outcome.counts.get(_FOREIGN, 0), context.inputs["read"].counts["documents"]
    if foreign:
        message = f"{foreign:,} of {documents_in_all:,} documents are not English, so their events are unsound. "
        if 2 * foreign > documents_in_all and outcome.counts.get("pairs", 0) < 2:
            raise InputError(f"{message}{_OTHER_LANGUAGES}")
        context.log(f"Warning: {message}{_OTHER_LANGUAGES}")
    return outcome


def _why_no_pairs(parsed: dict[str, int], counts: dict[str, int], unit: str) -> str:
    filters = sorted(((count, name) for name, count in counts.items()), reverse=True)
    lines = "".join(f"\n  {count:,} {name}" for count, name in filters) or "\n  no verb was found"
    hint = "Try --unit clause, or more text." if unit == "sentence" else "Give more text."
    return (
        f"no pairs were found in {parsed.get('sentences', 0):,} sentences. The filters took these events:{lines}\n"
        f"A pair is two events of one document that share a protagonist. {hint} "
        "For a table of ready-made pairs, use --pair-columns."
    )


def _pair(task: _Task) -> Receipt:
    name = task.documents.name.partition("/")[2]
    return task.store.ensure(task.prefix + name, task.recipe, partial(_make, task, name))


@seldom_collecting()
def _make(task: _Task, name: str, output: Output) -> None:
    folder = task.store.folder
    documents = folder.read_table(f"documents/{name}.parquet", ["doc_id", "group_id", "is_pair", "text"])
    if kind_of(task.items).is_text:
        parses = pa.concat_tables(map(folder.read_table, task.parses))
        tables = event_tables(documents, parses, task.options, output.counts)
    else:
        tables = {name: TABLES[name].empty_table() for name in ("events", "actors")}
        tables["pairs"] = document_pairs(task.items, documents)
    for table, rows in tables.items():
        output.write_table(f"{task.events_folder if table == 'events' else table}/{name}.parquet", rows, TABLES[table])
    output.counts["pairs"] = len(tables["pairs"])
    if task.documents.notes["raw"]:
        output.counts[_FOREIGN] = sum(not is_english(text[:5000].split()) for text in documents["text"].to_pylist())


STAGE = Stage(
    name="pair",
    reads=("read", "parse"),
    writes=("events/", "actors/", "pairs/"),
    settings=("items", "unit", "max_gap", "max_distance", "order", "protagonist"),
    revisions={"event rules": REVISION},
    function=_run,
    headline="pairs",
    incremental=True,
)
