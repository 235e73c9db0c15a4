"""What a command would do to a run folder, and why. `--dry-run` prints this; `--overwrite` is asked by it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dcse_dist.corpus.files import shown_path
from dcse_dist.corpus.inputs import InputFile
from dcse_dist.pipeline.stages.stage import Stage, all_stages
from dcse_dist.runtime.store.ids import fingerprint
from dcse_dist.runtime.store.recipes import Change, Recipe
from dcse_dist.runtime.store.record import RunRecord, StageRecord
from dcse_dist.settings import Settings, resolve

_ADDED, _LOST = "added files", "lost files"


@dataclass(frozen=True)
class StagePlan:
    """A step of the plan: what becomes of one stage."""

    stage: Stage
    recipe: Recipe
    action: str  # "run", "resume", "keep", "reuse", "update" (some partitions) or "redo"
    reason: str
    replaces: bool = False  # the user's change loses finished work
    causes: tuple[Change, ...] = ()

    @property
    def outdates(self) -> bool:
        return self.action in ("redo", "update")

    @property
    def has_work(self) -> bool:
        return self.action not in ("keep", "reuse")


def make_plan(
    record: RunRecord,
    settings: Settings,
    files: Sequence[InputFile],
    stages: Sequence[Stage],
    donor: RunRecord | None,
    revisions: Mapping[str, int],
) -> list[StagePlan]:
    """`revisions` stand in for today's, where the donor's documents are taken as they were read."""
    offered = make_plan(donor, settings, files, all_stages(), None, revisions) if donor else None
    steps: dict[str, StagePlan] = {}
    for number, stage in enumerate(stages):
        earlier = record.stages.get(stage.name)
        inputs = {name: steps[name].recipe.fingerprint for name in stage.reads}
        recipe = _recipe(stage, settings, inputs or {"files": fingerprint([file.checksum for file in files])}, earlier)
        recipe = replace(recipe, revisions={name: revisions.get(name, own) for name, own in stage.revisions.items()})
        if earlier is None:
            steps[stage.name] = _first_step(stage, recipe, offered[number] if offered else None)
            continue
        changes = _changes(recipe, earlier.recipe, settings)
        own = [change for change in changes if change.kind != "input"]
        inherited = [cause for name in stage.reads for cause in steps[name].causes]
        if not stage.reads and len(own) < len(changes):
            inherited = [_input_change(record, files)]
        if causes := tuple(dict.fromkeys(own + inherited or changes * earlier.finished)):
            steps[stage.name] = _outdated_step(stage, recipe, earlier, own, causes)
        elif not stage.reads and [file["path"] for file in record.inputs] != [file.path for file in files]:
            steps[stage.name] = StagePlan(stage, recipe, "update", "the input files have moved")
        else:
            state = ("keep", "finished") if earlier.finished else ("resume", "not finished")
            steps[stage.name] = StagePlan(stage, recipe, *state)
    return list(steps.values())


def is_only_upgrade(record: RunRecord, steps: Sequence[StagePlan]) -> bool:
    """Whether an earlier version has finished these steps, and nothing but the code has changed since."""
    kinds = {cause.kind for step in steps for cause in step.causes}
    return kinds == {"revision"} and all(record.is_finished(step.stage.name) for step in steps)


def _changes(recipe: Recipe, before: Recipe, settings: Settings) -> list[Change]:
    """A setting that an upgrade has removed, or has added and the user has left alone, is part of that upgrade."""
    changes = recipe.changes(before)
    if not any(change.kind == "revision" for change in changes):
        return changes
    defaults = resolve({"preset": settings.preset}).values(recipe.settings)
    chosen = {name for name, value in recipe.settings.items() if name in before.settings or value != defaults[name]}
    return [change for change in changes if change.kind != "setting" or change.name in chosen]


def _recipe(stage: Stage, settings: Settings, inputs: Mapping[str, str], earlier: StageRecord | None) -> Recipe:
    """Which models a stage needs is known once it has begun. One that this machine lacks counts as unchanged."""
    recipe = stage.recipe(settings, {}, inputs)
    if earlier is None:
        return recipe
    here = stage.models(settings, None, lambda message: None)
    same = not any(change.kind == "setting" for change in _changes(recipe, earlier.recipe, settings))
    used = earlier.recipe.models
    return replace(recipe, models={name: here.get(name, used[name]) for name in used if same or name in here})


def _first_step(stage: Stage, recipe: Recipe, offered: StagePlan | None) -> StagePlan:
    if offered and offered.action == "keep":
        return StagePlan(stage, recipe, "reuse", "the other run has it")
    if offered and offered.action in ("update", "resume") and stage.carried_over:
        return StagePlan(stage, recipe, "run", f"{stage.carried_over.what} of the other run are kept: {offered.reason}")
    return StagePlan(stage, recipe, "run", offered.reason if offered and offered.outdates else "not started")


def _outdated_step(
    stage: Stage, recipe: Recipe, earlier: StageRecord, own: Sequence[Change], causes: tuple[Change, ...]
) -> StagePlan:
    chosen = [cause for cause in causes if cause.kind != "revision"]
    reason = "; ".join(cause.text for cause in dict.fromkeys([*own, *chosen] or causes))
    if carried_over := stage.carried_over:
        # Half a parse may be days of work. One that found no model for its settings has nothing to lose.
        begun = earlier.finished or bool(earlier.recipe.models)
        if any(change.name in carried_over.unless for change in own):
            return StagePlan(stage, recipe, "redo", reason, begun and bool(chosen), causes)
        shrinks = any(cause.name != _ADDED for cause in chosen)
        return StagePlan(stage, recipe, "update", f"{reason}; {carried_over.what} are kept", begun and shrinks, causes)
    if stage.incremental and all(cause.name in (_ADDED, _LOST) for cause in chosen):
        if len(chosen) == len(causes):
            return StagePlan(stage, recipe, "update", f"only for the inputs that differ: {reason}", False, causes)
        return StagePlan(stage, recipe, "redo", reason, False, causes)
    return StagePlan(stage, recipe, "redo", reason, earlier.finished and bool(chosen), causes)


def _input_change(record: RunRecord, files: Sequence[InputFile]) -> Change:
    before = [InputFile(**file) for file in record.inputs]
    old, new = ({file.checksum for file in group} for group in (before, files))
    gone = {file.path for file in before if file.checksum not in new}
    come = {file.path for file in files if file.checksum not in old}
    kinds = {"added": come - gone, "changed": come & gone, "removed": gone - come}
    described = [
        f"{shown_path(min(paths))}{f' and {len(paths) - 1} more' if len(paths) > 1 else ''} {kind}"
        for kind, paths in kinds.items()
        if paths
    ]
    text = "; ".join(described) or "the order or the copies of the input files changed"
    return Change("input", _LOST if gone else _ADDED, text)
