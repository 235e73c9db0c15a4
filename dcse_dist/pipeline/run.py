"""The loop over the stages, and what is recorded between them."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

from distributed import Client
from threadpoolctl import threadpool_limits

from dcse_dist.errors import InputError
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.parsing.sizing import parser_workers
from dcse_dist.pipeline.plan import StagePlan, is_only_upgrade
from dcse_dist.pipeline.prepare import Prepared
from dcse_dist.pipeline.stages.stage import Outcome, Stage, StageContext
from dcse_dist.runtime.executor.connection import dask_executor
from dcse_dist.runtime.executor.preflight import check_workers
from dcse_dist.runtime.progress import Progress, duration
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.lease import Lease, hold
from dcse_dist.runtime.store.partitions import Store, damaged_partition, is_result
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.record import RunRecord, library_versions, record_to_continue
from dcse_dist.runtime.store.tables import count_parts
from dcse_dist.settings import APPLY, OPTIONS, STAGES

LEFT_AS_IT_IS = "An earlier version of dcse-dist finished this run, and it stays as it is unless you add --overwrite."


def run_job(prepared: Prepared, progress: Progress, overwrite: bool, client: Client | None = None) -> None:
    folder, settings = prepared.folder, prepared.settings
    for notice in prepared.notices:
        progress.log(notice)
    steps = prepared.plan(record := record_to_continue(folder))
    if not overwrite and is_only_upgrade(record, prepared.wanted(steps)):
        if damaged := damaged_partition(folder):
            raise InputError(f"{folder.location} is damaged in {damaged}. {LEFT_AS_IT_IS} That would mend it too.")
        progress.log(f"{LEFT_AS_IT_IS} --dry-run shows what an upgrade would redo.")
        return
    _refuse_loss(steps, folder, overwrite)
    for step in prepared.wanted(steps):
        if step.stage.early:
            step.stage.early(settings, progress.log)
    # One BLAS thread, as on the workers: the result must not depend on this machine's cores.
    with hold(folder, progress.snapshot, progress.log) as lease, threadpool_limits(1):
        steps = prepared.plan(record := record_to_continue(folder))
        _refuse_loss(steps, folder, overwrite)
        store = Store(lease, prepared.donor)
        store.take_stock({name: stage.files for name, stage in record.stages.items()})
        if not record.stages:
            record.save(folder)  # for `dcse status`, while a batch queue keeps the workers waiting
        with dask_executor(settings, client, progress, folder, partial(default_workers, prepared, steps)) as executor:
            check_workers(executor, store, [file.path for file in prepared.files if prepared.files_are_given])
            # Only now, so that a cluster that cannot work costs no result.
            _discard_outdated(record, steps, store, progress)
            _record_job(record, prepared, steps, progress)
            context = StageContext(settings, Recipe(), {}, prepared.files, store, executor)
            run_stages([(step.stage, step.recipe) for step in prepared.wanted(steps)], context, record)


def run_stages(planned: Sequence[tuple[Stage, Recipe]], context: StageContext, record: RunRecord) -> None:
    """`context.inputs` has the outcomes of any stages before these."""
    outcomes = dict(context.inputs)
    for stage, recipe in planned:
        context.executor.progress.stage = stage.name
        inputs = {name: outcomes[name] for name in stage.reads}
        recipe = replace(recipe, models=stage.models(context.settings, inputs, context.log))
        if inputs:
            recipe = replace(recipe, inputs={name: outcome.recipe.fingerprint for name, outcome in inputs.items()})
        outcomes[stage.name] = _run_stage(stage, replace(context, recipe=recipe, inputs=inputs), record)


def _run_stage(stage: Stage, context: StageContext, record: RunRecord) -> Outcome:
    """A finished stage runs too: its partitions are checked, and a damaged one is made again."""
    began, spent, lease = time.perf_counter(), context.executor.cpu_seconds(), context.store.lease
    if not (was_finished := record.is_finished(stage.name)):
        record.begin(stage.name, context.recipe)
        _save_record(record, lease)
    entry = record.stages[stage.name]
    outcome = replace(stage.function(context), recipe=context.recipe)
    context.store.prune(stage.name, receipts := [*outcome.receipts, *outcome.others])
    seconds = time.perf_counter() - began
    verb = "checked" if (entry.fingerprint, entry.counts) == (outcome.fingerprint, outcome.counts) else "done"
    if verb == "done":
        entry.seconds = round(seconds, 2)
        entry.cpu_seconds = {who: round(now - spent[who], 2) for who, now in context.executor.cpu_seconds().items()}
        # A mended partition may differ from the lost one, as when a rejected document now parses.
        order = (*STAGES, APPLY)
        for later in record.stages.keys() & order[order.index(stage.name) + 1 :] if was_finished else ():
            record.stages[later].finished = False
    entry.finished, entry.fingerprint, entry.counts = True, outcome.fingerprint, outcome.counts
    entry.files = sorted(file for receipt in receipts for file in receipt.files if is_result(file))
    entry.recipe, entry.parts = context.recipe, count_parts(stage.results, entry.files)
    _save_record(record, lease)
    headline = f"{outcome.counts.get(stage.headline, 0):,} {stage.headline}"
    context.log(f"{stage.name}: {verb} in {duration(seconds)}; {headline}")
    return outcome


def default_workers(prepared: Prepared, steps: list[StagePlan]) -> int:
    settings = prepared.settings
    parses = any(step.stage.name == "parse" and step.has_work for step in prepared.wanted(steps))
    return parser_workers(ParserOptions.of(settings) if parses else ParserOptions())


def _refuse_loss(steps: list[StagePlan], folder: Folder, overwrite: bool) -> None:
    lost = [step for step in steps if step.replaces]
    if lost and not overwrite:
        names = ", ".join(step.stage.name for step in lost)
        raise InputError(
            f"this would replace finished work in {folder.location} ({names}): {lost[0].reason}.\n"
            f"Add --overwrite to replace it, or start a new run on it with --from {folder.location} -o NEW. "
            "--dry-run shows what would be redone."
        )


def _discard_outdated(record: RunRecord, steps: list[StagePlan], store: Store, progress: Progress) -> None:
    """The record keeps its old recipes meanwhile, so that after a crash the same plan is made again."""
    outdated = [step for step in steps if step.outdates]
    for step in outdated:
        record.stages[step.stage.name].finished = False
        if any(cause.kind == "revision" for cause in step.causes):
            progress.log(f"{step.stage.name}: {step.reason}")
    _save_record(record, store.lease)
    for step in outdated:
        if not step.stage.incremental:  # those replace their own, a partition at a time
            store.remove_results(step.stage.name)


def _record_job(record: RunRecord, prepared: Prepared, steps: list[StagePlan], progress: Progress) -> None:
    settings, libraries = prepared.settings, library_versions()
    for step in steps:
        if step.outdates and step.stage.incremental:
            record.begin(step.stage.name, step.recipe)
        elif step.outdates:
            del record.stages[step.stage.name]
    for name, before in record.libraries.items():
        if name != "dcse-dist" and libraries.get(name, before) != before:
            progress.log(f"Warning: {name} is now {libraries[name]}; the work that is kept was done with {before}.")
    record.settings = {name: value for name, value in asdict(settings).items() if OPTIONS[name].group != "compute"}
    record.inputs, record.libraries = list(map(asdict, prepared.files)), libraries
    record.save(prepared.folder)


def _save_record(record: RunRecord, lease: Lease) -> None:
    lease.check()
    record.save(lease.folder)
