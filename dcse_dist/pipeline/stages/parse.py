"""The parse stage: documents/ to parses/, a sentence a row, in Universal Dependencies with coreference."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.chunks import chunk_file
from dcse_dist.corpus.document import Document, Rejected, Sentence
from dcse_dist.corpus.rejections import judge_rejections, write_rejected
from dcse_dist.errors import DcseError
from dcse_dist.parsing import coreference
from dcse_dist.parsing.attempts import ATTEMPTS, parse_counting_deaths
from dcse_dist.parsing.isolation import stop_parsers
from dcse_dist.parsing.models import ParserOptions, ensure_model, model_identity
from dcse_dist.parsing.stored_trees import StoredTrees, find_stored_trees
from dcse_dist.pipeline.stages.stage import CarriedOver, Log, Outcome, Stage, StageContext
from dcse_dist.runtime.executor.preflight import require_on_workers
from dcse_dist.runtime.garbage import seldom_collecting
from dcse_dist.runtime.store.partitions import Output, Receipt, Store, total_counts
from dcse_dist.runtime.store.recipes import Identity, Recipe
from dcse_dist.runtime.store.record import PARSER_MODEL
from dcse_dist.runtime.store.schemas import PARSES
from dcse_dist.settings import Settings

# Raising this parses every corpus again. What can be mended in the resolver or the events is mended there.
PARSER_REVISION = 1


@dataclass(frozen=True)
class _Task:
    store: Store
    recipe: Recipe
    chunk: str
    rows: range  # of the chunk's partition of documents/
    characters: float
    stored: Sequence[StoredTrees] = ()

    @property
    def name(self) -> str:
        """It follows the recipe, so that outdated trees stay whole until their successors are."""
        return f"{self.chunk}-{self.rows.start:06}-{self.recipe.fingerprint[:12]}"

    @property
    def options(self) -> ParserOptions:
        return ParserOptions(**self.recipe.settings)


def _models(settings: Settings, inputs: Mapping[str, Outcome] | None, log: Log) -> dict[str, Identity]:
    options = ParserOptions(settings.parser, settings.coreference)
    if inputs is None:
        try:
            return {PARSER_MODEL: model_identity(options)}
        except DcseError:
            return {}
    if not any(chunk.notes["raw"] for chunk in inputs["read"].receipts):
        return {}
    ensure_model(options, log)
    return {PARSER_MODEL: model_identity(options)}


def _run(context: StageContext) -> Outcome:
    options = ParserOptions(**context.recipe.settings)
    if model := context.recipe.models.get(PARSER_MODEL):
        require_on_workers(context.executor, partial(_checksum, options), model["checksum"], "the parser's model")
    tasks = [task for chunk in context.inputs["read"].receipts for task in _tasks(context, chunk, options)]
    wanted = {f"parse/{task.name}": f"documents/{task.chunk}.parquet" for task in tasks}
    stored = find_stored_trees(context.store, context.executor, context.recipe, wanted)
    tasks = [replace(task, stored=stored.get(f"parse/{task.name}", ())) for task in tasks]
    receipts = context.executor.map("documents", _parse, tasks, lambda task: task.characters)
    if model:
        context.executor.on_every_worker(stop_parsers)
    judge_rejections(context.store.folder, receipts, total_counts(receipts).get("documents", 0), context.log)
    return Outcome.of(receipts)


def _checksum(options: ParserOptions) -> str:
    return model_identity(options)["checksum"]


def _tasks(context: StageContext, chunk: Receipt, options: ParserOptions) -> Iterator[_Task]:
    """A slow parser takes a chunk in several partitions."""
    size, characters, raw = chunk.counts["documents"], chunk.notes["characters"], chunk.notes["raw"]
    count = min(size, max(1, round(characters / options.needs.partition_characters))) if raw else 1
    recipe = context.recipe if raw else context.recipe.without(PARSER_MODEL)
    for start, stop in pairwise(size * number // count for number in range(count + 1)):
        own = recipe.of(chunk.notes["documents"], start, stop)
        yield _Task(context.store, own, chunk.name.partition("/")[2], range(start, stop), characters / count)


def _parse(task: _Task) -> Receipt:
    name, store = f"parse/{task.name}", task.store
    receipt = store.ensure(name, task.recipe, partial(_make, task))
    # Memory is a matter of the machine, so a later run tries such documents again.
    if receipt.notes.get("short of memory", store.lease.token) != store.lease.token:
        return store.make(
            name, task.recipe, partial(_make, replace(task, stored=[StoredTrees.of(store.folder, receipt)]))
        )
    return receipt


@seldom_collecting()
def _make(task: _Task, output: Output) -> None:
    folder, options = task.store.folder, task.options
    listed = folder.read_table(f"documents/{task.chunk}.parquet", ["doc_id"])
    ids = listed["doc_id"].combine_chunks()[task.rows.start : task.rows.stop]
    chunk = folder.read_table(chunk_file(task.chunk))
    chunk = chunk.take(pc.index_in(ids, chunk["doc_id"].combine_chunks()))
    # Trees that come with a document are not known by its text.
    unparsed = chunk["doc_id"].filter(chunk["sentences"].is_null()).combine_chunks()
    parts, missing = [PARSES.empty_table()], ids
    for stored in task.stored:
        kept = stored.read(unparsed.filter(pc.is_in(unparsed, missing)))
        missing = missing.filter(pc.invert(pc.is_in(missing, kept["doc_id"].unique())))
        current = options.coreference == "neural" or stored.resolver == coreference.REVISION
        parts.append(kept if current else _resolved_again(kept))

    records = chunk.filter(pc.field("doc_id").isin(missing)).to_pylist()
    model = task.recipe.models.get(PARSER_MODEL)
    if records and model and _checksum(options) != model["checksum"]:
        raise DcseError("a worker that joined later has another parser model. Run `dcse fetch model` there.")
    documents = list(map(_document, records))
    results = parse_counting_deaths(task.store.lease, task.name, documents, options) if documents else []
    rows, rejected = [], []
    for record, result in zip(records, results, strict=True):
        if isinstance(result, Rejected):
            rejected.append((record["source"], result))
        else:
            rows += [
                {"doc_id": record["doc_id"], "sentence": number, **vars(found)} for number, found in enumerate(result)
            ]
    parses = pa.concat_tables([*parts, pa.Table.from_pylist(rows, PARSES)])
    parses = parses.take(pc.sort_indices(pc.index_in(parses["doc_id"], ids)))
    output.write_table(f"parses/{task.name}.parquet", parses, PARSES)
    write_rejected(output, "parse", task.name, rejected)
    words = pc.sum(pc.list_value_length(parses["words"])).as_py() or 0
    output.counts.update(documents=len(ids) - len(rejected), sentences=len(parses), words=words)
    output.notes["chunk"] = task.chunk
    if any("memory" in found.reason.lower() for _, found in rejected):
        output.notes["short of memory"] = task.store.lease.token


def _resolved_again(parses: pa.Table) -> pa.Table:
    entities = []
    for _, rows in groupby(parses.drop_columns("sentence").to_pylist(), itemgetter("doc_id")):
        sentences = [Sentence(**{name: value for name, value in row.items() if name != "doc_id"}) for row in rows]
        for sentence in sentences:
            sentence.entities = [-1] * len(sentence.words)
        coreference.resolve(sentences)
        entities += [sentence.entities for sentence in sentences]
    column = PARSES.field("entities")
    return parses.set_column(PARSES.get_field_index("entities"), column, pa.array(entities, column.type))


def _document(record: dict) -> Document:
    sentences = record["sentences"]
    return Document(
        record["name"],
        record["location"],
        record["text"],
        sentences=None if sentences is None else [Sentence(**sentence) for sentence in sentences],
        has_coreference=record["has_coreference"],
        is_pair=record["is_pair"],
    )


STAGE = Stage(
    name="parse",
    reads=("read",),
    writes=("parses/", "rejected/parse-", f"{ATTEMPTS}/"),
    settings=("parser", "coreference"),
    revisions={"parser": PARSER_REVISION, "resolver": coreference.REVISION},
    function=_run,
    headline="sentences",
    models=_models,
    incremental=True,
    carried_over=CarriedOver("the stored trees", unless=("parser", "coreference", PARSER_MODEL)),
)
