"""The parse stage: documents/ to parses/, a sentence a row, in Universal Dependencies with coreference."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from dcse_dist.corpus.rejections import judge_rejections
from dcse_dist.errors import DcseError
from dcse_dist.parsing import coreference
from dcse_dist.parsing.isolation import stop_parsers
from dcse_dist.parsing.models import ParserOptions, ensure_model, model_identity
from dcse_dist.parsing.partitions import ParseTask, model_checksum, parse_partition
from dcse_dist.parsing.sections import parse_long_documents
from dcse_dist.parsing.stored_trees import find_stored_trees
from dcse_dist.pipeline.stages.stage import CarriedOver, Log, Outcome, Stage, StageContext
from dcse_dist.runtime.executor.preflight import require_on_workers
from dcse_dist.runtime.store.partitions import Receipt, total_counts
from dcse_dist.runtime.store.recipes import Identity
from dcse_dist.runtime.store.record import PARSER_MODEL
from dcse_dist.settings import Settings

# Raising this parses every corpus again. What can be mended in the resolver or the events is mended there.
PARSER_REVISION = 2


def _models(settings: Settings, inputs: Mapping[str, Outcome] | None, log: Log) -> dict[str, Identity]:
    options = ParserOptions.of(settings)
    if inputs is None:
        try:
            return {PARSER_MODEL: model_identity(options)}
        except DcseError:
            return {}
    if not any(chunk.notes.get("raw") for chunk in inputs["read"].receipts):
        return {}
    ensure_model(options, log)
    return {PARSER_MODEL: model_identity(options)}


def _run(context: StageContext) -> Outcome:
    if context.settings.is_log:
        return Outcome.of([])
    options = ParserOptions(**context.recipe.settings)
    if model := context.recipe.models.get(PARSER_MODEL):
        require_on_workers(context.executor, partial(model_checksum, options), model["checksum"], "the parser's model")
    tasks = [task for chunk in context.inputs["read"].receipts for task in _tasks(context, chunk, options)]
    tasks = _with_stored_trees(context, tasks)
    receipts = context.executor.map("documents", parse_partition, tasks, lambda task: task.characters)
    if long := [
        replace(task, recipe=task.recipe.of(task.recipe.inputs, row), rows=range(row, row + 1))
        for task, receipt in zip(tasks, receipts, strict=True)
        for row in receipt.notes["long"]
    ]:
        receipts += parse_long_documents(context.executor, _with_stored_trees(context, [*long, *tasks])[: len(long)])
    if model:
        context.executor.on_every_worker(stop_parsers)
    judge_rejections(context.store.folder, receipts, total_counts(receipts).get("documents", 0), context.log)
    return Outcome.of(receipts)


def _tasks(context: StageContext, chunk: Receipt, options: ParserOptions) -> Iterator[ParseTask]:
    """A slow parser takes a chunk in several partitions."""
    size, characters, raw = chunk.counts["documents"], chunk.notes["characters"], chunk.notes["raw"]
    count = min(size, max(1, round(characters / options.needs.partition_characters))) if raw else 1
    recipe = context.recipe if raw else context.recipe.without(PARSER_MODEL)
    for start, stop in pairwise(size * number // count for number in range(count + 1)):
        own = recipe.of(chunk.notes["documents"], start, stop)
        yield ParseTask(context.store, own, chunk.name.partition("/")[2], range(start, stop), characters / count)


def _with_stored_trees(context: StageContext, tasks: Sequence[ParseTask]) -> list[ParseTask]:
    wanted = {f"parse/{task.name}": f"documents/{task.chunk}.parquet" for task in tasks}
    stored = find_stored_trees(context.store, context.executor, context.recipe, wanted)
    return [replace(task, stored=stored.get(f"parse/{task.name}", ())) for task in tasks]


STAGE = Stage(
    name="parse",
    reads=("read",),
    writes=("parses/",),
    settings=("parser", "coreference", "parser_model"),
    revisions={"parser": PARSER_REVISION, "resolver": coreference.REVISION},
    function=_run,
    headline="sentences",
    models=_models,
    incremental=True,
    carried_over=CarriedOver("the stored trees", unless=("parser", "coreference", "parser_model", PARSER_MODEL)),
)
