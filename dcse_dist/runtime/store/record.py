"""run.json: what a run was made from, and how far it has come."""

from dataclasses import asdict, dataclass, field
from importlib import metadata
from typing import Any

from dcse_dist.errors import InputError
from dcse_dist.runtime.store.folder import DamagedError, Folder, json_bytes
from dcse_dist.runtime.store.lease import LEASES
from dcse_dist.runtime.store.migrations import FORMAT_VERSION, current_record
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.settings import LOG

RECORD = "run.json"
PARSER_MODEL = "parser's model"  # its name in a recipe
_LIBRARIES = ("dcse-dist", "dask", "distributed", "numba", "numpy", "scipy", "pyarrow", "spacy", "stanza", "gensim")


@dataclass
class StageRecord:
    settings: dict[str, Any]
    finished: bool = False
    fingerprint: str | None = None
    counts: dict[str, int] = field(default_factory=dict)
    seconds: float = 0.0  # of the invocation that finished the stage
    cpu_seconds: dict[str, float] = field(default_factory=dict)  # of the same: see `Executor.cpu_seconds`
    recipe: Recipe = field(default_factory=Recipe)
    parts: dict[str, int] = field(default_factory=dict)  # how many files each of its tables has
    files: list[str] = field(default_factory=list)  # all that it wrote outside work/


@dataclass
class RunRecord:
    format_version: int = FORMAT_VERSION
    settings: dict[str, Any] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    inputs: list[dict[str, Any]] = field(default_factory=list)
    parser: dict[str, str] | None = None  # the model that made parses/
    stages: dict[str, StageRecord] = field(default_factory=dict)

    def is_finished(self, stage: str) -> bool:
        return stage in self.stages and self.stages[stage].finished

    @property
    def is_export(self) -> bool:
        return self.is_finished("report") and "read" not in self.stages

    @property
    def is_log(self) -> bool:
        return self.settings.get("items") == LOG

    def begin(self, stage: str, recipe: Recipe) -> None:
        self.stages[stage] = StageRecord(dict(recipe.settings), recipe=recipe)
        if stage == "parse":
            model = recipe.models.get(PARSER_MODEL)
            if not (model and self.parser and model["checksum"] == self.parser["checksum"]):
                self.parser = dict(model) if model else None

    def save(self, folder: Folder) -> None:
        folder.write(RECORD, json_bytes(asdict(self)))


def load_record(folder: Folder) -> RunRecord:
    if not folder.exists(RECORD):
        raise InputError(f"{folder.location} is not a run: it has no {RECORD}")
    try:
        content = current_record(folder.read_json(RECORD), folder)
        stages = content["stages"].items()
        stages = {name: StageRecord(**stage | {"recipe": Recipe(**stage["recipe"])}) for name, stage in stages}
        return RunRecord(**content | {"stages": stages})
    except (DamagedError, KeyError, TypeError, AttributeError):
        hint = " Delete it and run the same command again; no partition is lost." if folder.exists(LEASES) else ""
        raise InputError(f"{folder.path(RECORD)} is damaged, or was not written by dcse.{hint}") from None


def record_to_continue(folder: Folder) -> RunRecord:
    """The folder's record, or a new one if nothing there would be written over."""
    if folder.kind() == "file":
        raise InputError(f"{folder.location} is a file; a run needs a folder")
    if folder.exists(RECORD):
        record = load_record(folder)
        if "read" in record.stages or folder.exists(LEASES):
            return record
    elif folder.exists(LEASES) or _is_empty(folder):
        return RunRecord()
    raise InputError(
        f"{folder.location} is not empty and is not a run, so nothing is written there. Choose a new folder."
    )


def _is_empty(folder: Folder) -> bool:
    """An empty work/ counts as nothing: a run that was killed at its very start leaves one."""
    names = folder.names()
    return not names or (names == ["work"] and folder.kind("work") == "directory" and not folder.names("work"))


def library_versions() -> dict[str, str]:
    installed = ((name, next(iter(metadata.distributions(name=name)), None)) for name in _LIBRARIES)
    return {name: found.version for name, found in installed if found}
