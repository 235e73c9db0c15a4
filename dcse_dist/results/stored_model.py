"""The model of a finished run, in the form in which it may be shared."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.model.features.vectors import Vectors
from dcse_dist.model.fitted import Model
from dcse_dist.model.items import kind_of
from dcse_dist.model.sharing import shareable
from dcse_dist.results.reading import finished_record
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.migrations import model_file
from dcse_dist.settings import NO_BACKGROUND, Settings

GENERAL = Settings.background  # the built-in model that stands behind a corpus


def load_model(folder: Folder) -> Model:
    """Without its pivots, as an export holds it: a run and its export then agree to the last bit."""
    record = finished_record(folder, "fit")
    try:
        return Model.load(partial(model_file, folder, record.settings)).on_common_axes()
    except (ValueError, KeyError, TypeError, EOFError) as error:
        raise folder.damaged("model", error) from None


def shared_model(folder: Folder, pairs: Iterable[pa.Table]) -> Model:
    """As it may leave. `pairs` are the run's, with `sharing.COLUMNS`."""
    name = finished_record(folder, "fit").settings.get("prior") or GENERAL
    return shareable(load_model(folder), pairs, load_model(Folder.at(name)) if name.startswith("builtin:") else None)


def earlier_models(settings: Settings) -> dict[str, Model]:
    """Those that a fit builds on, by their names in `Training`."""
    names = {"prior": settings.prior}
    if settings.objective == "contrastive" and kind_of(settings.items).is_text:
        names["general"] = GENERAL
    return {
        role: load_model(Folder.at(name)) for role, name in names.items() if name and settings.prior != NO_BACKGROUND
    }


def usable_models(settings: Settings, vectors: Vectors | None) -> dict[str, Any]:
    """`earlier_models`, if a fit with these `vectors` can start from the one that `--prior` names."""
    models = earlier_models(settings)
    if model := models.get("prior"):
        if model.settings.objective != "contrastive":
            raise InputError(f"--prior needs a contrastive model, and {settings.prior} is {model.settings.objective}")
        if not vectors or vectors.identity["checksum"] != model.vectors["checksum"]:
            name = model.vectors["name"]
            raise InputError(f"--prior {settings.prior} needs the vectors that it was fitted with, {name}")
    return models
