"""The scorer of `hsic`: a pair is worth what its best subtrees are under a frozen field."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.model.features.subtree_features import Encoded, features, phsic
from dcse_dist.model.sampler.search import SearchTarget, search, size_allowance
from dcse_dist.model.training import Scores, Training


@dataclass(frozen=True)
class FieldScorer:
    """A pair's score is a^T field b over `field_scale`, less `allowance` times `search.size_allowance`."""

    target: SearchTarget
    field_scale: float  # the factor in the target's field that sets the search's temperature
    allowance: float

    @classmethod
    def load(cls, array: Callable[[str], np.ndarray], facts: Mapping[str, Any]) -> "FieldScorer":
        target = SearchTarget(array("field"), array("means"), facts["own"], facts["word_cost"])
        return cls(target, facts["unit"], facts["allowance"])

    def arrays(self) -> dict[str, np.ndarray]:
        return {"field": self.target.field, "means": self.target.means}

    def facts(self) -> dict[str, Any]:
        target = self.target
        return {
            "scorer": "field",
            "own": target.own_weight,
            "word_cost": target.word_cost,
            "unit": self.field_scale,
            "allowance": self.allowance,
        }

    def score(self, pairs: pa.Table, encoded: Encoded, masks: Sequence[np.ndarray] | None = None) -> Scores:
        space, forests = encoded.space, encoded.forests
        if masks is None:
            found, scores = search(space, forests, self.target)
            masks, scores = list(found), scores / self.field_scale
        else:
            scores = phsic(space, forests, masks, self.target.field / self.field_scale, self.target.means)
        scores = scores - self.allowance * size_allowance(forests)
        return Scores(masks, scores, scores)

    def on_axes(self, axes: np.ndarray) -> "FieldScorer":
        field, means = axes.T @ self.target.field @ axes, self.target.means @ axes
        return replace(self, target=self.target._replace(field=field, means=means))

    def named_keys(self) -> np.ndarray:
        return np.zeros(0, np.uint64)

    def without(self, keys: np.ndarray) -> "FieldScorer":
        return self


def sample_features(training: Training) -> list[np.ndarray]:
    """Of some whole trees, (n, k) a side."""
    encoded = training.encode(training.sample)
    return [features(encoded.space, forest, forest.whole()) for forest in encoded.forests]


def mismatch_spread(field: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    """The standard deviation of a_i^T field b_j over all i and j, with a and b centred; 1 if it is 0."""
    pulled, b = (a - a.mean(axis=0)) @ field, b - b.mean(axis=0)
    variance = np.sum((pulled.T @ pulled) * (b.T @ b)) / (len(a) * len(b))
    return float(np.sqrt(variance)) if variance > 1e-18 else 1.0
