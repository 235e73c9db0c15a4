"""What `dcse apply` runs after read and parse: the pair stage's work, then a saved model on its events."""

import posixpath
from collections.abc import Mapping
from functools import partial

import numpy as np
import pyarrow as pa

from dcse_dist.events.columns import side_by_side
from dcse_dist.mining.merging import MERGES_FILE
from dcse_dist.model.features.vocabulary import Vocabulary, count_words
from dcse_dist.pipeline.stages import log, pair
from dcse_dist.pipeline.stages.stage import Log, Outcome, Stage, StageContext
from dcse_dist.results.applying import Knowledge
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.executor.sums import union
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.partitions import Output, Receipt, Store
from dcse_dist.runtime.store.recipes import Identity, Recipe
from dcse_dist.runtime.store.schemas import APPLIED_TABLES, MERGES, of_logs
from dcse_dist.settings import APPLY, Settings

_UNLABELLED = "work/events"


def stage_of(saved: SavedModel, knowledge: Knowledge, identity: Identity, attributes: pa.Table | None) -> Stage:
    """`attributes` are those of a log's model."""

    def models(settings: Settings, inputs: Mapping[str, Outcome] | None, log: Log) -> dict[str, Identity]:
        return {"saved model": identity}

    return Stage(
        name=APPLY,
        reads=pair.STAGE.reads,
        writes=(*pair.STAGE.writes, "event_types/", "matches/", "script_matches/", MERGES_FILE),
        settings=pair.STAGE.settings,
        revisions={**pair.STAGE.revisions, "applying": 1},
        function=partial(_run, saved, knowledge, attributes),
        headline="matches of rules",
        models=models,
        incremental=True,
    )


def _run(saved: SavedModel, knowledge: Knowledge, attributes: pa.Table | None, context: StageContext) -> Outcome:
    find_pairs = pair.pair_documents if attributes is None else partial(log.pair_cases, attributes=attributes)
    paired = find_pairs(context, f"{APPLY}/pairs-", _UNLABELLED).receipts
    files = [(receipt, file) for receipt in paired for file in receipt.files if file.startswith("pairs/")]
    tasks = [(posixpath.basename(file), context.recipe.of(receipt.fingerprint)) for receipt, file in files]
    names = [name for name, _ in tasks]
    words = context.executor.reduce(partial(_words, context.store.folder), names, union, step="words")
    vocabulary = Vocabulary.look_up(words, saved.vectors, saved.model.stop_words)  # workers may lack the vectors
    applied = context.executor.map("events", partial(_apply, context.store, knowledge, vocabulary), tasks)
    merged = context.store.ensure(f"{APPLY}/merges", context.recipe, partial(_write_merges, knowledge))
    return Outcome.of([*paired, *applied, merged])


def _write_merges(knowledge: Knowledge, output: Output) -> None:
    if len(knowledge.merges.table):
        output.write_table(MERGES_FILE, knowledge.merges.table, MERGES)


def _words(folder: Folder, file: str) -> pa.Array:
    events = folder.read_table(f"{_UNLABELLED}/{file}", ["parents", "words", "slot", "negated"])
    rows = np.arange(len(events))
    return count_words([side_by_side(events, rows, rows)])["word"].combine_chunks()


def _apply(store: Store, knowledge: Knowledge, vocabulary: Vocabulary, task: tuple[str, Recipe]) -> Receipt:
    file, recipe = task

    def make(output: Output) -> None:
        events, pairs = (store.folder.read_table(f"{table}/{file}") for table in (_UNLABELLED, "pairs"))
        tables = knowledge.tables(events, pairs, vocabulary)
        schemas = of_logs(APPLIED_TABLES) if "time" in events.column_names else APPLIED_TABLES
        for table, rows in tables.items():
            output.write_table(f"{table}/{file}", rows, schemas[table])
        output.counts["matches of rules"] = len(tables["matches"])
        output.counts["matches of scripts"] = len(tables["script_matches"])

    return store.ensure(f"{APPLY}/events-{file.removesuffix('.parquet')}", recipe, make)
