"""The pair stage: parses/ to events/, actors/ and pairs/."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import pyarrow.compute as pc

from dcse_dist.errors import InputError
from dcse_dist.events.finding import EventOptions
from dcse_dist.events.groups import SHORTEST_DIVIDED, are_few
from dcse_dist.events.partitions import PairTask, pair_long_documents, pair_whole_documents
from dcse_dist.events.tables import REVISION
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.given import document_pairs, side_events
from dcse_dist.parsing.english.detection import is_english
from dcse_dist.pipeline.stages.log import pair_cases
from dcse_dist.pipeline.stages.stage import Outcome, Stage, StageContext
from dcse_dist.runtime.store.partitions import Output, Receipt
from dcse_dist.runtime.store.schemas import ATTRIBUTES_FILE, TABLES

_FOREIGN = "documents that are not English"
_OTHER_LANGUAGES = (
    "The parser knows English alone. Parse other languages yourself, with coreference, and give CoNLL-U and --vectors."
)


def _run(context: StageContext) -> Outcome:
    if context.settings.is_log:
        return pair_cases(context, "pair/", "events", None)
    outcome = pair_documents(context, "pair/", "events")
    if not outcome.counts.get("pairs"):
        raise InputError(_why_no_pairs(context.inputs["parse"].counts, outcome.counts, context.settings.unit))
    return outcome


def pair_documents(context: StageContext, prefix: str, events_folder: str) -> Outcome:
    """The names of the partitions begin with `prefix`."""
    settings = context.settings
    distance = settings.max_distance if isinstance(settings.max_distance, int) else None
    options = EventOptions(settings.unit, settings.max_gap, settings.protagonist, distance, settings.order)
    parsed, chunks = context.inputs["parse"], {_chunk(receipt): receipt for receipt in context.inputs["read"].receipts}
    squares = sum(receipt.notes["squares"] for receipt in parsed.receipts)
    few = not settings.group_column and are_few(parsed.counts.get("sentences", 0), squares)

    def task(name: str, parses: list[Receipt]) -> PairTask:
        chunk = parses[0].notes["chunk"]
        files = {file: mark for one in parses for file, mark in one.files.items() if file.startswith("parses/")}
        divides = few and any(one.notes["longest"] >= SHORTEST_DIVIDED for one in parses)
        recipe = context.recipe.of(chunks[chunk].notes["documents"], chunks[chunk].notes["groups"], files, divides)
        return PairTask(context.store, recipe, prefix, name, chunk, list(files), options, divides, events_folder)

    whole, long = defaultdict(list), []
    for receipt in parsed.receipts:
        if "document" in receipt.notes:
            long.append(task(f"{receipt.notes['chunk']}-{receipt.notes['document']}", [receipt]))
        elif "long" in receipt.notes:
            whole[receipt.notes["chunk"]].append(receipt)
    tasks = [(task(name, parses), chunks[name].notes) for name, parses in whole.items()]
    receipts = context.executor.map(
        "documents", partial(_pair, settings.items), tasks, lambda one: one[1]["characters"]
    )
    outcome = Outcome.of(receipts + (pair_long_documents(context.executor, long) if long else []))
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


def _chunk(documents: Receipt) -> str:
    return documents.name.partition("/")[2]


def _pair(items: str, item: tuple[PairTask, Mapping[str, object]]) -> Receipt:
    """A chunk's documents but the long ones. The task comes with the read stage's notes on the chunk."""
    task, notes = item

    def make(output: Output) -> None:
        documents = task.store.folder.read_table(f"documents/{task.chunk}.parquet", ["doc_id", "group_id", "text"])
        if kind_of(items).is_text:
            pair_whole_documents(task, output)
        else:
            tables = {name: TABLES[name].empty_table() for name in ("events", "actors")}
            tables["pairs"] = document_pairs(items, documents)
            if items in ("sets", "trees"):
                tables["events"] = side_events(tables["pairs"])
                output.counts["events"] = len(tables["events"])
            task.write(output, task.name, tables)
        if notes["raw"]:
            openings = pc.utf8_slice_codeunits(documents["text"], 0, 5000).to_pylist()
            output.counts[_FOREIGN] = sum(not is_english(opening.split()) for opening in openings)

    return task.store.ensure(task.prefix + task.name, task.recipe, make)


STAGE = Stage(
    name="pair",
    reads=("read", "parse"),
    writes=("events/", "actors/", "pairs/", ATTRIBUTES_FILE),
    settings=("items", "unit", "max_gap", "max_wait", "max_distance", "order", "protagonist"),
    revisions={"event rules": REVISION},
    function=_run,
    headline="pairs",
    incremental=True,
)
