"""The estimator in memory, with scikit-learn's habits."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from dcse_dist import checks
from dcse_dist.errors import InputError
from dcse_dist.events.pairing import EventOptions
from dcse_dist.model import estimator
from dcse_dist.model.features.label_vectors import vectors_of_function, vectors_of_mapping
from dcse_dist.model.features.vectors import Vectors, find_vectors, load_vectors
from dcse_dist.model.fitted import Model
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.given import GivenPairs, with_ids
from dcse_dist.model.items.kind import Reading
from dcse_dist.model.scorer import extract_pairs
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import in_memory
from dcse_dist.model.workspace import Workspace
from dcse_dist.parsing.models import ParserOptions, ensure_model, model_identity
from dcse_dist.results.export.fitted import export_fit
from dcse_dist.results.new_pairs import make_trees
from dcse_dist.results.stored_model import usable_models
from dcse_dist.runtime.executor.executor import IN_PROCESS
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import SIDES, TRACE
from dcse_dist.settings import IDENTITY, OPTIONS, PRESETS, Settings, check, resolve, unknown

VectorsGiven = str | os.PathLike[str] | Mapping[Any, Any] | Callable[[list[Any]], Any] | None

_MODEL_SETTINGS = [name for name, option in OPTIONS.items() if option.group == "model"]
_PARAMETERS = ("seed", "preset", "items", "parser", "protagonist", *_MODEL_SETTINGS)


def _defaults(preset: object) -> dict[str, Any]:
    values = Settings(**PRESETS[check("preset", preset or "default")]).values(_PARAMETERS)
    return values | {"vectors": None, "items": None}


@dataclass(frozen=True)
class _FitState:
    settings: Settings
    fit: estimator.Fit
    model: Model  # on the axes of an export, so that both score alike
    function: Callable[[list[Any]], Any] | None  # that gives the vectors of new labels
    pairs: pa.Table
    extracted: pa.Table


class DCSE:
    """Learns, from pairs (x, y), which part of x goes with which part of y.

    An item is a sentence, a set of labels, a `Tree`, a `Sequence` or a `Graph`.
    `vectors` is what `--vectors` takes, a mapping from labels
    to vectors, or a function from a list of labels to an array with a row each. Without it, a sentence's words get
    the default vectors, and any other label is like itself only. `settings` are the model's flags, with _ for -.
    """

    items_: str  # the kind of the items: sentences, sets, trees, sequences or graphs
    extractions_: pa.Table  # of the training pairs, with the columns of `extract`
    trace_: pa.Table  # a row a sweep

    def __init__(self, vectors: VectorsGiven = None, seed: int = 0, **settings: Any) -> None:
        vars(self).update(_defaults(None))
        self.set_params(vectors=vectors, seed=seed, **settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _PARAMETERS}

    def set_params(self, **params: Any) -> Self:
        """Their values are checked by `fit`. A new `preset` changes the settings that are at the old one's values."""
        for name in params.keys() - _PARAMETERS:
            known = f"{name} is a setting of `dcse_dist.run`, not of the model" * (name in OPTIONS)
            raise InputError(known or unknown(name, list(_PARAMETERS)))
        if "preset" in params:
            old, new = _defaults(vars(self)["preset"]), _defaults(params["preset"])
            vars(self).update({name: new[name] for name in new if new[name] != old[name] == getattr(self, name)})
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = _defaults(None)
        chosen = (
            f"{name}={value!r:.40}" for name, value in self.get_params().items() if repr(value) != repr(defaults[name])
        )
        return f"DCSE({', '.join(chosen)})"

    def fit(self, x: Iterable[Any], y: Iterable[Any]) -> Self:
        """`x` and `y` are equally long, and all their items are of one kind."""
        chosen = {name: checks.plain(value) for name, value in self.get_params().items()}
        source = chosen["vectors"]
        if isinstance(source, Mapping) or callable(source):
            chosen["vectors"] = IDENTITY
        elif source is not None:
            checks.text("vectors", source, "a name, a path, a mapping or a function")
        given = GivenPairs.of(x, y, chosen["items"] and check("items", chosen["items"]))
        settings = resolve(chosen | {"items": given.items, "pair_columns": SIDES})
        if len(given.sides) < 2:
            raise InputError(f"a fit needs at least 2 pairs, not {len(given.sides)}")
        vectors: Vectors | None = None
        if isinstance(source, Mapping):
            vectors = vectors_of_mapping(source)
        elif settings.vectors != IDENTITY:
            vectors = load_vectors(settings.vectors, Progress().log)
        reading = _reading(settings)
        pairs, function = with_ids(_trees(given, reading)), source if callable(source) and not vectors else None
        if function:
            vectors = vectors_of_function(function, given.labels(pairs))
        parser = asdict(reading.parser) | reading.parser_model if reading else {}
        with threadpool_limits(1):  # as in a run: the result must not depend on this machine's cores
            training = estimator.prepare(
                in_memory(pairs), vectors, FitSettings.of(asdict(settings)), Workspace.in_memory()
            )
            fit = estimator.fit(replace(training, **usable_models(settings, vectors)), settings.protagonist, parser)
            extracted = pa.concat_tables(
                extract_pairs(fit.model, shard.pairs.read(pairs.column_names), shard.load(), fit.masks_of(shard))
                for shard in training.shards
            )
            model = Model.load(dict(fit.model.files()).__getitem__).on_common_axes()
        if (coverage := fit.metrics["vector_coverage"]) < estimator.GOOD_COVERAGE:
            warnings.warn(f"only {coverage:.1%} of the words or labels have a vector", stacklevel=2)
        self._fitted = _FitState(settings, fit, model, function, pairs, extracted)
        self.items_, self.extractions_ = given.items, _table(given, pairs, extracted)
        self.trace_ = pa.Table.from_pylist(fit.trace, TRACE)
        return self

    def extract(self, x: Iterable[Any], y: Iterable[Any]) -> pa.Table:
        """A row a pair: the labels `x_kept` and `y_kept`, the same as text in `x_event` and `y_event`, and `score`."""
        fitted = self._require_fit()
        model, given = fitted.model, GivenPairs.of(x, y, fitted.settings.items)
        if not given.sides:
            return self.extractions_.slice(0, 0)
        pairs = _trees(given, _reading(fitted.settings))
        vectors = model.own_vectors or find_vectors(model.vectors, Progress().log)
        if fitted.function:
            vectors = vectors_of_function(fitted.function, given.labels(pairs), vectors.dimension)
        vocabulary = model.vocabulary(pairs, vectors)
        with threadpool_limits(1):
            blocks = (block.table for block in in_memory(pairs))
            parts = [extract_pairs(model, block, model.encode(block, vocabulary.used_in(block))) for block in blocks]
        return _table(given, pairs, pa.concat_tables(parts))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model and the training pairs' rules into a new folder, as `dcse export` does."""
        fitted, target = self._require_fit(), Folder.at(checks.path("folder", folder))
        export_fit(fitted.fit, fitted.settings, fitted.pairs, fitted.extracted, target)

    def _require_fit(self) -> _FitState:
        if "_fitted" not in vars(self):
            raise InputError("this DCSE is not fitted yet: call fit(x, y) first")
        return self._fitted


def _reading(settings: Settings) -> Reading | None:
    if not kind_of(settings.items).is_text:
        return None
    parser = ParserOptions(settings.parser)
    ensure_model(parser, Progress().log)
    return Reading(parser, model_identity(parser), EventOptions(protagonist=settings.protagonist))


def _trees(given: GivenPairs, reading: Reading | None) -> pa.Table:
    distinct = {sides: place for place, sides in enumerate(dict.fromkeys(given.sides))}
    trees, problems = make_trees(kind_of(given.items), reading, list(distinct), IN_PROCESS)
    for sides, problem in problems.items():
        raise InputError(f"pair {given.sides.index(sides)}: {problem}")
    return trees.take(np.array([distinct[sides] for sides in given.sides]))


def _table(given: GivenPairs, pairs: pa.Table, extracted: pa.Table) -> pa.Table:
    kept = {f"{side}_kept": given.kept(pairs, side, extracted[f"{side}_kept"]) for side in SIDES}
    if kind_of(given.items).links:
        kept |= {f"{side}_places": extracted[f"{side}_kept"] for side in SIDES}
    return pa.table(kept | {name: extracted[name] for name in ("x_event", "y_event", "score")})
