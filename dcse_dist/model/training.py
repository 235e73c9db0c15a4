"""What an objective is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.subtree_features import Encoded
from dcse_dist.model.features.vectors import Vectors
from dcse_dist.model.features.vocabulary import Vocabulary, count_words
from dcse_dist.model.features.whitening import Whitening
from dcse_dist.model.items import kind_of
from dcse_dist.model.sampler.kernel_field import Moments, start_moments
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import Shard
from dcse_dist.model.workspace import Arrays, Loader, Workspace

if TYPE_CHECKING:
    from dcse_dist.model.fitted import Model


class Scores(NamedTuple):
    masks: Sequence[np.ndarray]  # the extraction, for x and for y
    score: np.ndarray
    kept_score: np.ndarray  # of the extraction alone


class Scorer(Protocol):
    """The part of a model that its objective made. A pair's result depends on that pair alone."""

    def score(self, pairs: pa.Table, encoded: Encoded, masks: Sequence[np.ndarray] | None = None) -> Scores:
        """`pairs` has `vocabulary.SCORED_COLUMNS`. `masks` are given only if the fit ended on some."""

    def arrays(self) -> Mapping[str, np.ndarray]:
        """Saved as model/NAME.npy, for the scorer's `load`."""

    def facts(self) -> Mapping[str, Any]:
        """Saved in model.json, for the scorer's `load`."""

    def on_axes(self, axes: np.ndarray) -> "Scorer":
        """See `Model.on_axes`."""


class ObjectiveResult(NamedTuple):
    scorer: Scorer
    spectrum: np.ndarray  # singular values of the dependence that was learnt
    masks: Sequence[Loader] | None = None  # each shard's extractions; without them, the scorer finds those too
    is_inherited: bool = False  # the fit started from another model


@dataclass(frozen=True)
class Training:
    settings: FitSettings
    workspace: Workspace
    shards: Sequence[Shard]
    factorization: Loader  # of `factorization.factorize`
    vectors: Vectors
    whitening: Whitening
    mapping: CholeskyMap
    prior: "Model | None" = None  # to start from
    general: "Model | None" = None  # a built-in one. Its counts stand behind the corpus's; it is the start if it helps.

    @property
    def size(self) -> int:
        return sum(shard.size for shard in self.shards)

    @property
    def words(self) -> pa.Array:
        """The content words of all shards."""
        return self.factorization()["words"]["word"].combine_chunks()

    @property
    def counts(self) -> np.ndarray:
        return np.asarray(self.factorization()["words"]["count"].to_numpy())

    @property
    def sample(self) -> pa.Table:
        """The trees of some training pairs."""
        return self.factorization()["sample"]

    @property
    def role_weight(self) -> float:
        return float(self.factorization()["role_weight"])

    @cached_property
    def whole(self) -> Moments:
        """Of the unpruned trees."""

        def make() -> Arrays:
            store = self.workspace.mask_store("whole", self.settings.seed)
            return start_moments(self.workspace, self.shards, store, self.mapping.rank)._asdict()

        found = self.workspace.share("whole", {}, make)()
        return Moments(*(np.array(found[name]) for name in Moments._fields))

    def encode(self, pairs: pa.Table) -> Encoded:
        kind = kind_of(self.settings.items)
        vocabulary = Vocabulary.look_up(count_words([pairs])["word"].combine_chunks(), self.vectors, kind.stop_words)
        return Encoded.of(
            kind, pairs, vocabulary.words, vocabulary.embed(self.whitening, self.role_weight), self.mapping
        )


def spectrum_columns(cross: np.ndarray, pairs: int) -> dict[str, Any]:
    """Of the trace: Eq. 4, and the share of it in C's first singular direction."""
    squares = np.maximum(np.linalg.eigvalsh(cross.T @ cross), 0)
    total = float(squares.sum())
    return {"hsic": total / pairs**2, "top_share": float(squares[-1]) / total if total else 0.0}
