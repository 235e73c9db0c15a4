"""What a stage declares, what it is given, and what it gives back."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from dcse_dist.corpus.inputs import InputFile
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.ids import fingerprint
from dcse_dist.runtime.store.partitions import Receipt, Store, total_counts
from dcse_dist.runtime.store.recipes import Identity, Recipe
from dcse_dist.settings import STAGES, Settings

Log = Callable[[str], None]


@dataclass(frozen=True)
class Outcome:
    receipts: Sequence[Receipt]  # of the partitions that later stages read
    counts: dict[str, int]
    others: Sequence[Receipt] = ()  # of the stage's own working partitions. What no receipt lists is removed.
    recipe: Recipe = field(default_factory=Recipe)  # the stage's; the pipeline fills it in

    @classmethod
    def of(cls, receipts: Sequence[Receipt], others: Sequence[Receipt] = ()) -> "Outcome":
        return cls(receipts, total_counts(receipts), others)

    @property
    def fingerprint(self) -> str:
        return fingerprint([receipt.fingerprint for receipt in self.receipts])


@dataclass(frozen=True)
class StageContext:
    settings: Settings
    recipe: Recipe  # the stage's; `Recipe.of` gives a partition's
    inputs: Mapping[str, Outcome]  # of the stages that it reads
    files: Sequence[InputFile]  # the run's input files
    store: Store
    executor: Executor

    def log(self, message: str) -> None:
        self.executor.progress.log(message)


@dataclass(frozen=True)
class CarriedOver:
    """Dear work that a stage carries over from its outdated partitions."""

    what: str
    unless: tuple[str, ...]  # one of these revisions, settings or models changes


def _no_models(settings: Settings, inputs: Mapping[str, Outcome] | None, log: Log) -> dict[str, Identity]:
    return {}


@dataclass(frozen=True)
class Stage:
    name: str
    reads: tuple[str, ...]  # earlier stages; with none, the input files
    writes: tuple[str, ...]  # the files and folders/ that it makes for users
    settings: tuple[str, ...]
    revisions: Mapping[str, int]  # by the code that each stands for. Raise one when that code's output changes.
    function: Callable[[StageContext], Outcome]
    headline: str  # the count that sums the stage up
    # The models that it needs for these inputs, fetched if need be. The plan gives None, and nothing is fetched.
    models: Callable[[Settings, Mapping[str, Outcome] | None, Log], dict[str, Identity]] = _no_models
    # Called before the first stage, for what should fail or begin early.
    early: Callable[[Settings, Log], object] | None = None
    incremental: bool = False  # it works a partition at a time, so added files only add to it
    carried_over: CarriedOver | None = None

    @property
    def results(self) -> list[str]:
        """What it writes for users."""
        return [name for name in self.writes if not name.startswith("work/")]

    def recipe(self, settings: Settings, models: Mapping[str, Identity], inputs: Mapping[str, str]) -> Recipe:
        return Recipe(self.revisions, settings.values(self.settings), models, inputs)


def all_stages() -> list[Stage]:
    return [importlib.import_module(f"dcse_dist.pipeline.stages.{name}").STAGE for name in STAGES]
