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
from dcse_dist.model.sampler import coordinator
from dcse_dist.model.sampler.subtrees import Subtrees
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

    def named_keys(self) -> np.ndarray:
        """The hashes that it holds of words and subtrees."""

    def without(self, keys: np.ndarray) -> "Scorer":
        """One that knows nothing of these."""


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer
    trace: list[dict[str, Any]]  # rows of schemas.TRACE
    spectrum: np.ndarray  # singular values of the dependence that was learnt
    masks: Sequence[Loader] | None = None  # each shard's extractions; without them, the scorer finds those too


@dataclass(frozen=True)
class Training:
    settings: FitSettings
    workspace: Workspace
    shards: Sequence[Shard]
    vectors: Vectors
    words: pa.Array  # the content words of all shards
    counts: np.ndarray  # how often each occurs
    coverage: float  # the share of content words that have a vector
    whitening: Whitening
    role_weight: float
    mapping: CholeskyMap
    pivot_words: list[str] | None  # see `Model`
    sample: pa.Table  # the trees of some training pairs
    prior: "Model | None" = None  # to start from

    @property
    def size(self) -> int:
        return sum(shard.size for shard in self.shards)

    @property
    def whole_moment(self) -> np.ndarray:
        """C of the unpruned trees."""
        return np.array(self.whole["moment"])

    @property
    def whole_means(self) -> np.ndarray:
        return np.array(self.whole["means"])

    @cached_property
    def whole(self) -> Arrays:
        """The `moment`, `means` and `words` of the unpruned trees' `coordinator.State`."""

        def make() -> Arrays:
            state = coordinator.start(self.mapping.rank, self.subtrees("whole"))
            return {"moment": state.moment, "means": state.means, "words": np.array(state.words)}

        return self.workspace.share("whole", {}, make)()

    def encode(self, pairs: pa.Table) -> Encoded:
        words, stop_words = count_words([pairs])["word"].combine_chunks(), kind_of(self.settings.items).stop_words
        vocabulary = Vocabulary.look_up(words, self.vectors, stop_words)
        return Encoded.of(pairs, vocabulary.words, vocabulary.embed(self.whitening, self.role_weight), self.mapping)

    def subtrees(self, start: str) -> Subtrees:
        return Subtrees(self.workspace, self.shards, start, self.settings.seed)
