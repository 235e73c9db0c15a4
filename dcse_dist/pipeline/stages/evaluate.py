"""The evaluate stage: extractions/ for all pairs; predictions/ and metrics.json for the held-out ones."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.evaluation import held_out
from dcse_dist.evaluation.splits import Layout
from dcse_dist.mining.extractions import KEPT, PAIR_COLUMNS, write_extractions
from dcse_dist.model.features.vectors import load_vectors
from dcse_dist.model.fitted import Model
from dcse_dist.model.scorer import extract_pairs
from dcse_dist.model.shards import Shard, stored_shards
from dcse_dist.model.workspace import FINAL_MASKS, kept
from dcse_dist.pipeline.stages.stage import Outcome, Stage, StageContext
from dcse_dist.runtime.store.folder import Folder, json_bytes
from dcse_dist.runtime.store.partitions import Output, Receipt, Store
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.schemas import PREDICTIONS


def _run(context: StageContext) -> Outcome:
    store, (factorization, fitted) = context.store, context.inputs["fit"].receipts
    layout = Layout.from_json(store.folder, fitted.notes["layout"])
    shards = stored_shards(store.folder, context.settings.items, layout.shards, factorization)
    recipe = context.recipe.of(fitted.fingerprint)
    extract = partial(_extract, store, recipe, _model(store.folder), bool(fitted.notes["masks"]))
    receipts = context.executor.map("extractions", extract, shards)
    return Outcome.of([*receipts, store.ensure("evaluate/test", recipe, partial(_test, context, layout))])


def _model(folder: Folder) -> Model:
    return Model.load(lambda name: folder.read(f"model/{name}"))


def _extract(store: Store, recipe: Recipe, model: Model, has_masks: bool, shard: Shard) -> Receipt:
    """The training pairs of a shard, with the subtrees that the fit ended on, if it moved any."""
    name = f"train-{shard.number:05}"

    def make(output: Output) -> None:
        pairs = shard.pairs.read(PAIR_COLUMNS)
        masks = list(kept(store.folder, FINAL_MASKS, shard.number)()["masks"]) if has_masks else None
        write_extractions(output, name, "train", pairs, extract_pairs(model, pairs, shard.load(), masks))

    return store.ensure(f"evaluate/{name}", recipe, make)


def _test(context: StageContext, layout: Layout, output: Output) -> None:
    metrics = held_out.UNTESTED | context.inputs["fit"].receipts[-1].notes["metrics"]
    predictions = PREDICTIONS.empty_table()
    if layout.test:
        model, seed = _model(context.store.folder), context.settings.split_seed
        vectors = model.own_vectors or load_vectors(context.settings.vectors, context.log)
        pairs, scored, measured = held_out.evaluate(model, vectors, layout, seed, context.executor)
        positive = pc.equal(pairs["kind"], "positive")
        write_extractions(output, "test-00000", "test", pairs.filter(positive), scored.filter(positive))
        predictions = pa.table(
            {name: (scored if name in scored.column_names else pairs)[name] for name in PREDICTIONS.names}
        )
        metrics |= measured
        output.counts["test pairs"] = metrics["test_pairs"]
    output.write_table("predictions/test-00000.parquet", predictions, PREDICTIONS)
    output.write("metrics.json", json_bytes(metrics))


STAGE = Stage(
    name="evaluate",
    reads=("pair", "fit"),
    writes=("extractions/", "predictions/", "metrics.json", f"{KEPT}/"),
    settings=(),
    revisions={"evaluation": 8},
    function=_run,
    headline="extractions",
)
