"""The estimator: the one place where a model is fitted, whether on Dask or in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.model.features import factorization
from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.kernel import Kernel
from dcse_dist.model.features.label_vectors import LabelVectors, identity_vectors
from dcse_dist.model.features.vectors import Vectors
from dcse_dist.model.features.whitening import Whitening
from dcse_dist.model.fitted import Model
from dcse_dist.model.items import kind_of
from dcse_dist.model.objectives.contrastive import Contrastive
from dcse_dist.model.objectives.hsic import Hsic
from dcse_dist.model.sampler import coordinator
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import Pairs, Shard, encode
from dcse_dist.model.training import Training
from dcse_dist.model.workspace import Loader, Workspace
from dcse_dist.settings import Settings

GOOD_COVERAGE = 0.8
OBJECTIVES: dict[str, Any] = {"contrastive": Contrastive, "hsic": Hsic}


@dataclass(frozen=True)
class Fit:
    model: Model
    trace: list[dict[str, Any]]
    masks: Sequence[Loader] | None  # see `ObjectiveResult`
    counts: dict[str, int]
    metrics: dict[str, Any]  # the part of metrics.json that needs no test pairs

    def masks_of(self, shard: Shard) -> list[np.ndarray] | None:
        return list(self.masks[shard.number]()["masks"]) if self.masks else None


def prepare(pairs: Sequence[Pairs], vectors: Vectors | None, settings: FitSettings, workspace: Workspace) -> Training:
    """Factorize the kernel and encode `pairs`, a shard each. Without `vectors`, each word is like itself only."""
    uses = settings.named(*factorization.USES)
    shared = workspace.share(
        "factorization", uses, partial(factorization.factorize, pairs, vectors, settings, workspace)
    )
    found = shared()
    vectors = vectors or identity_vectors(found["labels"]["word"].combine_chunks(), settings.rank)
    kernel, coverage = Kernel(settings.kernel, float(found["bandwidth"])), float(found["coverage"])
    mapping = CholeskyMap(kernel, np.array(found["pivots"]), np.array(found["factor"]), float(found["residual"]))
    workspace.log(
        f"{'Warning: ' * (coverage < GOOD_COVERAGE)}{vectors.identity['name']} has vectors for {coverage:.1%} of the "
        f"content words. The {kernel.name} kernel's factorization has rank {mapping.rank} and residual "
        f"{mapping.residual:.3f}."
    )
    encoded = workspace.keep_each("shard", {}, partial(encode, settings.items, shared), pairs)
    shards = [Shard(number, settings.items, pairs[number], arrays, shared) for number, arrays in enumerate(encoded)]
    whitening = Whitening(np.array(found["whitening_mean"]), np.array(found["whitening"]))
    return Training(settings, workspace, shards, shared, vectors, whitening, mapping)


def fit(training: Training, protagonist: str = Settings.protagonist, parser: Mapping[str, str] | None = None) -> Fit:
    """`protagonist` and `parser` say how the pairs were made from text, so that the model's users make theirs alike."""
    settings, vectors, found = training.settings, training.vectors, training.factorization()
    whole = training.whole  # first, so that a resumed fit keeps its parts in the same order
    objective = OBJECTIVES[settings.objective](training)
    state, trace = coordinator.run(objective, training.workspace, settings.sweeps)
    fitted = objective.result(state, trace)
    mismatched, mapping = _mismatch(training.sample), training.mapping
    model = Model(
        settings=settings,
        whitening=training.whitening,
        role_weight=training.role_weight,
        mapping=mapping,
        scorer=fitted.scorer,
        whole_moment=whole.cross,
        whole_means=whole.means,
        spectrum=fitted.spectrum,
        mismatched=np.sort(fitted.scorer.score(mismatched, training.encode(mismatched)).score),
        stop_words=sorted(kind_of(settings.items).stop_words),
        protagonist=protagonist,
        vectors=vectors.identity,
        own_vectors=vectors if isinstance(vectors, LabelVectors) else None,
        parser=dict(parser or {}),
        pivot_words=found["pivot_words"]["word"].to_pylist() if "pivot_words" in found else None,
        is_inherited=fitted.is_inherited,
    )
    last = trace[-1]
    counts = {"training pairs": training.size, "shards": len(training.shards), "sweeps": last["sweep"]}
    metrics = {
        "training_pairs": training.size,
        "is_inherited": fitted.is_inherited,
        "hsic": last["hsic"],
        "top_share": last["top_share"],
        "vector_coverage": float(found["coverage"]),
        "factorization": {
            "kernel": mapping.kernel.name,
            "bandwidth": None if mapping.kernel.name == "cosine" else mapping.kernel.bandwidth,
            "rank": mapping.rank,
            "residual": mapping.residual,
        },
    }
    return Fit(model, trace, fitted.masks, counts, metrics)


def _mismatch(pairs: pa.Table) -> pa.Table:
    shifted = np.roll(np.arange(len(pairs)), len(pairs) // 2)
    return pa.table({name: pairs[name].take(shifted) if name[0] == "y" else pairs[name] for name in pairs.column_names})
