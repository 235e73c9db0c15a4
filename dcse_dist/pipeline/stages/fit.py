"""The fit stage: the estimator on Dask, from the training pairs to model/ and trace.parquet."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from dcse_dist.evaluation.splits import lay_out
from dcse_dist.model import estimator
from dcse_dist.model.features.vectors import WordVectors, load_vectors
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.workspace import FINAL_MASKS, Workspace
from dcse_dist.pipeline.stages.stage import Log, Outcome, Stage, StageContext
from dcse_dist.results.stored_model import GENERAL, earlier_models, usable_models
from dcse_dist.runtime.store.cache import files_checksum
from dcse_dist.runtime.store.partitions import Output, Receipt, Store, stored_receipt
from dcse_dist.runtime.store.recipes import Identity, Recipe
from dcse_dist.runtime.store.record import PARSER_MODEL
from dcse_dist.runtime.store.schemas import TRACE
from dcse_dist.settings import IDENTITY, OPTIONS, Settings

_MASKS = f"fit/{FINAL_MASKS}-"


def _models(settings: Settings, inputs: Mapping[str, Outcome] | None, log: Log) -> dict[str, Identity]:
    """A file of vectors counts by its content, not by its path."""
    path = Path(settings.vectors).expanduser()
    mark = f"file {files_checksum([path])[:16]}" if path.is_file() else settings.vectors
    names = {"prior": Path(settings.prior or "").name, "general": GENERAL}
    models = {role: {"name": names[role], "checksum": one.checksum} for role, one in earlier_models(settings).items()}
    return {"word vectors": {"name": path.name, "checksum": mark}, **models}


def _vectors(settings: Settings, log: Log) -> WordVectors | None:
    return None if settings.vectors == IDENTITY else load_vectors(settings.vectors, log)


def _early(settings: Settings, log: Log) -> None:
    usable_models(settings, _vectors(settings, log))  # rather than find a wrong path after the parse


def _run(context: StageContext) -> Outcome:
    settings, vectors, parse = context.settings, _vectors(context.settings, context.log), context.inputs["parse"].recipe
    layout = lay_out(context.store.folder, context.inputs["pair"].receipts, settings, context.executor)
    recipe = context.recipe.of(
        context.inputs["pair"].fingerprint, layout.fingerprint, vectors and vectors.identity["checksum"]
    )
    workspace = Workspace(context.store, context.executor, recipe)
    training = estimator.prepare(layout.shards, vectors, FitSettings.of(asdict(settings)), workspace)
    training = replace(training, **usable_models(settings, vectors))

    def make(output: Output) -> None:
        fit = estimator.fit(training, settings.protagonist, {**parse.settings, **parse.models.get(PARSER_MODEL, {})})
        for name, content in fit.model.files():
            output.write(f"model/{name}", content)
        output.write_table("trace.parquet", pa.Table.from_pylist(fit.trace, TRACE), TRACE)
        output.counts.update(fit.counts)
        output.notes |= {"layout": layout.to_json(), "metrics": fit.metrics}
        output.notes["masks"] = fit.masks and asdict(workspace.receipts[-1].recipe)
        output.notes["kept"] = [receipt.name for receipt in workspace.receipts[1:]]

    own = recipe.of(recipe.inputs, training.vectors.identity)
    model = context.store.ensure("fit/model", own, make)
    made = {receipt.name for receipt in workspace.receipts}
    names = [name for name in model.notes["kept"] if name not in made]
    kept = context.executor.gather("checking", partial(_kept, context.store, model.notes["masks"]), names)
    if any(receipt is None and name.startswith(_MASKS) for name, receipt in zip(names, kept, strict=True)):
        model, kept = context.store.make("fit/model", own, make), []
    return Outcome.of([workspace.receipts[0], model], [*workspace.receipts[1:], *filter(None, kept)])


def _kept(store: Store, masks_recipe: Mapping[str, Any], name: str) -> Receipt | None:
    """The subtrees that a chain ended on are a result. What else a finished fit kept only helps another."""
    return store.find(name, Recipe(**masks_recipe)) if name.startswith(_MASKS) else stored_receipt(store.folder, name)


STAGE = Stage(
    name="fit",
    reads=("parse", "pair"),
    writes=("model/", "trace.parquet", "work/fit/"),
    settings=(
        *(field.name for field in fields(FitSettings) if field.name in OPTIONS),
        *("prior", "split", "split_seed", "train_pairs", "test_pairs", "test_share"),
    ),
    revisions={"fit": 10},
    function=_run,
    headline="training pairs",
    models=_models,
    early=_early,
)
