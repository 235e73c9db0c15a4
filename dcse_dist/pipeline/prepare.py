"""A job, checked against its run folder and with its inputs identified. Nothing is written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dcse_dist.corpus.inputs import InputFile, identify_inputs
from dcse_dist.errors import InputError
from dcse_dist.pipeline.job import Job
from dcse_dist.pipeline.plan import StagePlan, make_plan
from dcse_dist.pipeline.stages.read import revisions_to_adopt
from dcse_dist.pipeline.stages.stage import Stage, all_stages
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.migrations import current_settings
from dcse_dist.runtime.store.record import RunRecord, load_record, record_to_continue
from dcse_dist.settings import APPLY, OPTIONS, STAGES, Settings, resolve


@dataclass(frozen=True)
class Prepared:
    folder: Folder
    donor: Folder | None
    settings: Settings
    files: list[InputFile]
    files_are_given: bool  # otherwise they are the donor's, and need not exist any more
    donor_record: RunRecord | None
    stages: Sequence[Stage]
    notices: tuple[str, ...]  # for the user

    def plan(self, record: RunRecord) -> list[StagePlan]:
        """A step for every stage, also for those after `--until`."""
        donor = self.donor_record
        adopted = revisions_to_adopt(donor, self.settings) if donor and not self.files_are_given else {}
        return make_plan(record, self.settings, self.files, self.stages, donor, adopted)

    def wanted(self, steps: list[StagePlan]) -> list[StagePlan]:
        return steps[: STAGES.index(self.settings.until) + 1]


def prepare(job: Job, stages: Sequence[Stage] | None = None) -> Prepared:
    """Without `stages`, those of a run."""
    if not job.output:
        raise InputError("no run folder: give -o RUN, or `output` in the job file")
    if not job.inputs and not job.donor:
        raise InputError("no input: give files, folders or globs, or --from another run")
    folder, donor = Folder.at(job.output), Folder.at(job.donor) if job.donor else None
    if donor and donor.holds(folder.location):
        raise InputError("--from starts a new run: give another folder with -o")
    donor_record = load_record(donor) if donor else None
    record, stages = record_to_continue(folder), stages or all_stages()
    if record.stages.keys() - {stage.name for stage in stages}:
        command = "apply" if APPLY in record.stages else "run"
        raise InputError(f"{folder.location} holds the work of `dcse {command}`. Choose a new folder.")
    if donor_record and not job.inputs:
        if not donor_record.is_finished("read"):
            raise InputError(f"{job.donor} has not finished reading its inputs, so it has nothing to start from")
        inherited = {
            name: donor_record.settings.get(name) for name, option in OPTIONS.items() if option.group == "input"
        }
        settings = resolve(inherited | {**job.chosen})
        files = [InputFile(**file) for file in donor_record.inputs]
    else:
        settings = resolve(job.chosen)
        files = identify_inputs(job.inputs, record.inputs + (donor_record.inputs if donor_record else []), folder)
    if settings.parser_model and (pipeline := Path(settings.parser_model).expanduser()).is_dir():
        settings = replace(settings, parser_model=str(pipeline.absolute()))  # workers may run elsewhere
    _refuse_own_output(folder, settings, files if job.inputs else [])
    notice = current_settings(record.settings)[1]
    notices = job.notices or ((f"{folder.location}: {notice}.",) if notice else ())
    return Prepared(folder, donor, settings, files, bool(job.inputs), donor_record, stages, notices)


def _refuse_own_output(folder: Folder, settings: Settings, files: Sequence[InputFile]) -> None:
    """A run would replace what it has yet to read, and could never be repeated."""
    if settings.prior and Folder(Folder.at(settings.prior).path("model")).holds(folder.path("model")):
        raise InputError(
            f"--prior {settings.prior} is the model that this run would replace. "
            f"Start a new run with --from {folder.location} -o NEW."
        )
    for file in files:
        if folder.holds(file.path):
            raise InputError(f"the input {file.path} lies in the run folder {folder.location}: give another with -o")
