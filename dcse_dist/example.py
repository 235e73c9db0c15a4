"""The experiment of the paper's section 5.2, on twelve pairs of our own: small enough to check by eye."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa

from dcse_dist.events.pairing import EventOptions
from dcse_dist.model import estimator
from dcse_dist.model.features.subtree_features import features
from dcse_dist.model.features.vectors import load_vectors
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.given import with_ids
from dcse_dist.model.items.kind import Reading
from dcse_dist.model.scorer import extract_pairs
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import in_memory
from dcse_dist.model.training import Training
from dcse_dist.model.workspace import Workspace
from dcse_dist.parsing.models import ParserOptions, ensure_model, model_identity
from dcse_dist.parsing.spacy_models import DEFAULT_MODEL
from dcse_dist.runtime.store.schemas import SIDES
from dcse_dist.settings import PRESETS

# Three groups of four: a meal, a meal with friends, trouble. Places and times are spread over all three,
# and the last pair has friends who tell nothing about what follows.
PAIRS = (
    ("She had breakfast at the station.", "She was full until noon."),
    ("We had lunch on Tuesday.", "We were full on the train."),
    ("He had dinner in the garden.", "He was full that night."),
    ("They had supper yesterday.", "They were full at home."),
    ("He had lunch with friends at the harbour.", "He was happy until midnight."),
    ("They had dinner with friends on Sunday.", "They were happy on the bus."),
    ("I had breakfast with friends in the park.", "I was happy that morning."),
    ("She had supper with friends today.", "She was happy at school."),
    ("We had trouble at the airport.", "We cried until dawn."),
    ("I had trouble on Friday.", "I cried on the ferry."),
    ("They had trouble in the office.", "They cried that evening."),
    ("He had trouble with friends in winter.", "He cried at church."),
)
BETA, SWEEPS = 3e3, 200


@dataclass(frozen=True)
class Snapshot:
    """The twelve pairs at one state of the chain."""

    events: list[tuple[str, str]]
    grams: tuple[np.ndarray, np.ndarray]  # the centred Gram matrices of x and of y, (12, 12)
    hsic: float


def run_example(
    seed: int = 0, beta: float = BETA, sweeps: int = SWEEPS, log: Callable[[str], None] = lambda _: None
) -> tuple[Snapshot, Snapshot]:
    """Before and after the paper's method: raw vectors, the cosine kernel, HSIC and the serial chain.

    The spaCy model is fetched if it is missing, which `log` is told.
    """
    pairs, training = _prepare(log)
    (shard,) = training.shards
    encoded = shard.load()

    def snapshot(after: int) -> Snapshot:
        settings = replace(training.settings, seed=seed, beta_per_pair=beta / len(PAIRS), sweeps=after)
        fit = estimator.fit(replace(training, settings=settings))
        masks = fit.masks_of(shard)
        assert masks is not None
        extracted = extract_pairs(fit.model, pairs, encoded, masks)
        a, b = (features(encoded.space, forest, kept) for forest, kept in zip(encoded.forests, masks, strict=True))
        a, b = a - a.mean(axis=0), b - b.mean(axis=0)
        events = list(zip(*(extracted[f"{side}_event"].to_pylist() for side in SIDES), strict=True))
        return Snapshot(events, (a @ a.T, b @ b.T), fit.trace[-1]["hsic"])

    return snapshot(0), snapshot(sweeps)


@cache
def _prepare(log: Callable[[str], None]) -> tuple[pa.Table, Training]:
    """The words are fewer than the rank, so the factorization spans every subtree and the kernel is exact."""
    parser = ParserOptions()
    ensure_model(parser, log)
    pairs, _ = kind_of("sentences").trees(Reading(parser, model_identity(parser), EventOptions(unit="sentence")), PAIRS)
    settings = FitSettings.of(PRESETS["paper"] | {"sampler": "serial"})
    return pairs, estimator.prepare(
        in_memory(with_ids(pairs)), load_vectors(DEFAULT_MODEL, log), settings, Workspace.in_memory()
    )
