"""Every setting, once: its default, its limits and its help. The stage that uses it lists it."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from dcse_dist.errors import InputError

STAGES = ("read", "parse", "pair", "fit", "evaluate", "report")  # the modules of dcse_dist.pipeline.stages, in order
APPLY = "apply"  # the stage that follows parse in `dcse apply`

LOG = "log"
ITEMS = ("sentences", "sets", "trees", "sequences", "graphs", LOG)  # the modules of dcse_dist.model.items
IDENTITY = "identity"  # in place of vectors: each label is like itself only

NO_BACKGROUND = "none"

# The settings that one objective alone uses.
OBJECTIVE_OF = {"prior": "contrastive", "sampler": "hsic", "beta_per_pair": "hsic", "start": "hsic"}
_OF_LOGS = ("case_column", "activity_column", "time_column", "max_wait")
_NOT_OF_LOGS = ("text_column", "pair_columns", "separator", "max_documents", "metadata")
_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "unit": "sentence",
        "max_gap": 0,
        "max_distance": "any",
        "order": "text",
        "protagonist": "keep",
        "whiten": False,
        "roles": False,
        "objective": "hsic",
        "sweeps": 35,
        "split": "pair",
    },
}


@dataclass(frozen=True)
class Option:
    group: str
    kind: type | tuple[str, ...]  # a type, or the choices
    help: str
    least: float = 0  # numbers only; a float with the least value 0 must exceed it
    word: str | None = None  # what a number may be instead, for no limit


def _setting(default: Any, *option: Any, **details: Any) -> Any:
    return field(default=default, metadata={"option": Option(*option, **details)})


@dataclass(frozen=True)
class Settings:
    # fmt: off
    preset: str = _setting("default", "run", tuple(PRESETS), "the defaults to start from")
    seed: int = _setting(0, "run", int, "of the pivots and the sampler")
    until: str = _setting("report", "run", STAGES, "the last stage to run")

    workers: int | None = _setting(None, "compute", int, "local processes (default: one a core, as memory allows); with a scheduler, how many to wait for", 1)  # noqa: E501
    scheduler: str | None = _setting(None, "compute", str, "address of a running Dask scheduler")
    scheduler_file: str | None = _setting(None, "compute", str, "file that a Dask scheduler wrote")
    timeout: float = _setting(600.0, "compute", float, "seconds to wait for a scheduler or for workers")

    max_documents: int | None = _setting(None, "input", int, "read only the first N documents", 1)
    doc_types: tuple[str, ...] = _setting(("story",), "input", tuple, "Gigaword document types to use")
    text_column: str | None = _setting(None, "input", str, "the column that holds a document's text; A,B joins several")
    separator: str | None = _setting(None, "input", str, "a line that ends a document inside a text file; \\n makes each line one")  # noqa: E501
    pair_columns: tuple[str, ...] | None = _setting(None, "input", tuple, "LEFT,RIGHT: the input is a table of ready-made pairs")  # noqa: E501
    items: str = _setting("sentences", "input", ITEMS, "what the cells of the pair columns hold; or log, for a table of cases, activities and times")  # noqa: E501
    case_column: str | None = _setting(None, "input", str, "of a log (default: found by its usual names)")
    activity_column: str | None = _setting(None, "input", str, "the same for the activity; A,B joins several")
    time_column: str | None = _setting(None, "input", str, "the same for the time; DATE,TIME joins two")
    group_column: str | None = _setting(None, "input", str, "documents that share this field are one group: one side of the split, one vote")  # noqa: E501
    metadata: str | None = _setting(None, "input", str, "a table that describes the input files; one column holds their names")  # noqa: E501
    skip_unreadable: bool = _setting(False, "input", bool, "go on without files that cannot be read")
    parser: str = _setting("spacy", "input", ("spacy", "stanza"), "for input that is not parsed yet")
    coreference: str = _setting("rules", "input", ("rules", "neural"), "neural is stanza's model")
    parser_model: str | None = _setting(None, "input", str, "another English spaCy pipeline, by name or path, such as en_core_web_trf")  # noqa: E501

    unit: str = _setting("clause", "events", ("sentence", "clause"), "what an event is")
    max_gap: int = _setting(2, "events", int, "events of the protagonist that may lie between the two; in a log 0 unless given")  # noqa: E501
    max_wait: str | None = _setting(None, "events", str, "in a log, the longest time between the two, such as 90m, 12h or 30d")  # noqa: E501
    max_distance: int | str = _setting(3, "events", int, "sentences that a pair's events may be apart, or any", word="any")  # noqa: E501
    order: str = _setting("time", "events", ("time", "text"), "of an actor's events: as cues such as after say, or as they are told")  # noqa: E501
    protagonist: str = _setting("mask", "events", ("mask", "keep"), "write X for it, or keep its words")

    vectors: str = _setting("en_core_web_lg", "model", str, "a spaCy or gensim name, or a word2vec, GloVe or fastText file")  # noqa: E501
    kernel: str = _setting("cosine", "model", ("cosine", "gaussian", "laplacian"), "between subtrees")
    bandwidth: float | None = _setting(None, "model", float, "of gaussian and laplacian (default: the median distance)")
    rank: int = _setting(300, "model", int, "of the incomplete-Cholesky factorization, at most", 1)
    whiten: bool = _setting(True, "model", bool, "centre and decorrelate the word vectors")
    roles: bool = _setting(True, "model", bool, "let the kernel see negation, and whether the protagonist is the object")  # noqa: E501
    objective: str = _setting("contrastive", "model", ("contrastive", "hsic"), "hsic is the paper's")
    prior: str | None = _setting(None, "model", str, "a run, an export or a built-in model for a contrastive fit to start from, or none (default: the built-in one, where it helps)")  # noqa: E501
    word_cost: float | None = _setting(None, "model", float, "charge a content word kept (default: 0.35 for contrastive, 0 for hsic)", -1)  # noqa: E501
    sampler: str | None = _setting(None, "model", ("parallel", "serial"), "default: parallel, but serial for hsic on fewer pairs than half of beta-per-pair")  # noqa: E501
    beta_per_pair: float = _setting(1e4, "model", float, "for hsic: beta over the number of training pairs")
    sweeps: int = _setting(10, "model", int, "passes over the training pairs")
    start: str = _setting("whole", "model", ("whole", "root", "random"), "the subtrees to start from")

    background: str = _setting("builtin:general", "rules", str, "a run, an export or a built-in model whose rules to test on this text, or none")  # noqa: E501
    merge: str | None = _setting(None, "rules", str, "a table of event, as: labels to count as another; an empty as drops one")  # noqa: E501

    split: str = _setting("document", "test", ("document", "pair"), "what is held out together")
    split_seed: int = _setting(0, "test", int, "of the split and the negatives")
    train_pairs: int | None = _setting(None, "test", int, "train on N pairs only", 2)
    test_pairs: int | None = _setting(None, "test", int, "hold out N pairs (default: a fifth, up to about 20,000)")
    test_share: float | None = _setting(None, "test", float, "hold out this share of the groups, whatever the size of the corpus", -1)  # noqa: E501
    # fmt: on

    @property
    def is_log(self) -> bool:
        return self.items == LOG

    def values(self, names: Iterable[str]) -> dict[str, Any]:
        """As JSON holds them."""
        values = {name: getattr(self, name) for name in names}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


OPTIONS: dict[str, Option] = {entry.name: entry.metadata["option"] for entry in fields(Settings)}

# Those that `dcse apply` takes. The others are the model's.
APPLY_SETTINGS = [
    name
    for name, option in OPTIONS.items()
    if option.group in ("input", "compute") and name not in ("pair_columns", "items")
]


def defaults_of_today() -> dict[str, Any]:
    return Settings().values(name for name, option in OPTIONS.items() if option.group != "compute")


def resolve(chosen: Mapping[str, Any]) -> Settings:
    """Those `chosen`, else the preset's values, else the defaults."""
    values = {name: check(name, value) for name, value in chosen.items() if value is not None}
    settings = Settings(**PRESETS[values.get("preset", "default")] | values)
    if settings.items != "sentences" and "vectors" not in values:
        settings = replace(settings, vectors=IDENTITY)
    if (is_log := settings.is_log) and "max_gap" not in values:
        settings = replace(settings, max_gap=0)
    conflicts = {
        **{
            f"--{name.replace('_', '-')} {'does not go with' if is_log else 'needs'} --items log": name in values
            for name in (_NOT_OF_LOGS if is_log else _OF_LOGS)
        },
        f"--items {settings.items} needs --pair-columns LEFT,RIGHT": (
            settings.items not in ("sentences", LOG) and not settings.pair_columns
        ),
        **{
            f"--{name.replace('_', '-')} has no effect under --objective {settings.objective}: it needs {needed}": (
                settings.objective != needed and getattr(settings, name) != getattr(Settings, name)
            )
            for name, needed in OBJECTIVE_OF.items()
        },
        "--coreference neural needs --parser stanza": (
            settings.coreference == "neural" and settings.parser != "stanza"
        ),
        "--parser-model names a spaCy pipeline: leave out --parser stanza": (
            settings.parser_model and settings.parser == "stanza"
        ),
        "--bandwidth needs --kernel gaussian or laplacian": settings.bandwidth and settings.kernel == "cosine",
        "--bandwidth must be from 0.01 to 100: it is a distance between vectors of length 1": (
            not 0.01 <= (settings.bandwidth or 1) <= 100
        ),
        "--test-share must be below 1, such as 0.1 for a tenth": (settings.test_share or 0) >= 1,
        "give --scheduler or --scheduler-file, not both": settings.scheduler and settings.scheduler_file,
        "give --text-column or --pair-columns, not both": settings.text_column and settings.pair_columns,
    }
    for message, found in conflicts.items():
        if found:
            raise InputError(message)
    return settings


def check(name: str, value: Any) -> Any:
    """`value` as `Settings` holds it, or an error that says what is wrong with it."""
    if name not in OPTIONS:
        raise InputError(unknown(name, list(OPTIONS)))
    option = OPTIONS[name]
    if name == "objective" and value == "capped":
        raise InputError("--objective capped is gone. Use the default, --objective contrastive, which predicts better.")
    if name == "max_wait":
        seconds_of(str(value))
    if option.word and isinstance(value, str) and value.lower() == option.word:
        return option.word
    if isinstance(option.kind, tuple):
        if not isinstance(value, str) or value not in option.kind:
            raise InputError(f"{name} must be one of {', '.join(option.kind)}, not {value!r}")
        return value
    if option.kind is tuple:
        items = [item.strip() for item in value.split(",")] if isinstance(value, str) else value
        if not (isinstance(items, list | tuple) and items and all(isinstance(item, str) and item for item in items)):
            raise InputError(f"{name} must be a list of names, not {value!r}")
        if name == "pair_columns" and len(items) != 2:
            raise InputError(f"pair_columns must name two columns, LEFT,RIGHT, not {value!r}")
        return tuple(items)
    if option.kind is float:
        number = isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
        if not number or value < 0 or value == option.least:
            raise InputError(f"{name} must be a number {'from' if option.least else 'above'} 0, not {value!r}")
        return float(value)
    if option.kind is int:
        if not isinstance(value, int) or isinstance(value, bool) or not option.least <= value < 2**63:
            allowed = f"a whole number from {option.least}" + (f" or {option.word}" if option.word else "")
            raise InputError(f"{name} must be {allowed}, not {value!r}")
    elif not isinstance(value, option.kind):
        raise InputError(f"{name} must be {'text' if option.kind is str else 'true or false'}, not {value!r}")
    return value


def seconds_of(wait: str | None) -> float:
    if wait is None:
        return math.inf
    if not (found := re.fullmatch(rf"(\d+\.?\d*) ?({'|'.join(_SECONDS)})", wait)):
        raise InputError(f"max_wait must be a number and one of {', '.join(_SECONDS)}, such as 30d, not {wait!r}")
    return float(found[1]) * _SECONDS[found[2]]


def unknown(name: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(name, known, n=1, cutoff=0.4)
    return f"unknown setting {name!r}" + (f"; did you mean {nearest[0]!r}?" if nearest else "")
