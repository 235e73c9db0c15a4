"""The model of a finished run, in the form in which it may be shared."""

from collections.abc import Iterable
from functools import partial

import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.model.features.vectors import Vectors
from dcse_dist.model.fitted import Model
from dcse_dist.model.sharing import shareable
from dcse_dist.results.reading import finished_record
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.migrations import model_file
from dcse_dist.settings import Settings


def load_model(folder: Folder) -> Model:
    """Without its pivots, as an export holds it: a run and its export then agree to the last bit."""
    record = finished_record(folder, "fit")
    try:
        return Model.load(partial(model_file, folder, record.settings)).on_common_axes()
    except (ValueError, KeyError, TypeError, EOFError) as error:
        raise folder.damaged("model", error) from None


def shared_model(folder: Folder, pairs: Iterable[pa.Table]) -> Model:
    """As it may leave. `pairs` are the run's, with `sharing.COLUMNS`."""
    prior = finished_record(folder, "fit").settings.get("prior") or ""
    return shareable(load_model(folder), pairs, load_model(Folder.at(prior)) if prior.startswith("builtin:") else None)


def load_prior(settings: Settings, vectors: Vectors | None) -> Model | None:
    """The model that `--prior` names, if a fit with these `vectors` can start from it."""
    if not settings.prior:
        return None
    model = load_model(Folder.at(settings.prior))
    if model.settings.objective != "contrastive":
        raise InputError(f"--prior needs a contrastive model, and {settings.prior} is {model.settings.objective}")
    if not vectors or vectors.identity["checksum"] != model.vectors["checksum"]:
        raise InputError(f"--prior {settings.prior} needs the vectors that it was fitted with, {model.vectors['name']}")
    return model
