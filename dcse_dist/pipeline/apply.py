"""A job that reads new documents with a saved model."""

from collections.abc import Callable
from dataclasses import replace

from dcse_dist.errors import InputError
from dcse_dist.pipeline.job import Job
from dcse_dist.pipeline.prepare import Prepared, prepare
from dcse_dist.pipeline.stages import apply, parse, read
from dcse_dist.results.applying import Knowledge
from dcse_dist.results.reading import finished_record
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.store.folder import Folder, checksum
from dcse_dist.runtime.store.ids import fingerprint
from dcse_dist.runtime.store.schemas import ATTRIBUTES_FILE
from dcse_dist.settings import OPTIONS


def prepare_to_apply(source: Folder, vectors: str | None, job: Job, log: Callable[[str], None]) -> Prepared:
    """The new documents' events are found as the model's own were, by default with the same parser."""
    recorded = (record := finished_record(source, "report")).settings
    if recorded["pair_columns"]:
        raise InputError("this model was fitted on ready-made pairs. `dcse score` takes new ones.")
    if job.output and source.holds(Folder.at(job.output).location):
        raise InputError(f"{job.output} lies in the model's folder. Give another folder with -o.")
    saved = SavedModel.open(source, vectors, log)
    knowledge = Knowledge.read(source, saved.model)
    content = [checksum(array.tobytes()) for array in (*knowledge.types, *knowledge.sought)]
    merges = knowledge.merges.table.to_pylist()
    identity = {"name": "saved model", "checksum": fingerprint(saved.model.checksum, content, knowledge.steps, merges)}
    inherited = [name for name, option in OPTIONS.items() if option.group == "events" or name in parse.STAGE.settings]
    attributes = source.read_table(ATTRIBUTES_FILE) if record.is_log else None
    inherited += ["items", "case_column", "activity_column", "time_column"] * (attributes is not None)
    job = replace(job, chosen={name: recorded.get(name) for name in inherited} | {**job.chosen})
    return prepare(job, [read.STAGE, parse.STAGE, apply.stage_of(saved, knowledge, identity, attributes)])
