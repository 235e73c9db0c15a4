"""A fitted model, and its files. With the word vectors, it scores pairs whose words it never saw."""

import io
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.kernel import COSINE, Kernel
from dcse_dist.model.features.label_vectors import LabelVectors
from dcse_dist.model.features.subtree_features import Encoded
from dcse_dist.model.features.vectors import Vectors
from dcse_dist.model.features.vocabulary import Vocabulary, count_words
from dcse_dist.model.features.whitening import Whitening
from dcse_dist.model.items import kind_of
from dcse_dist.model.sampler.field_scorer import FieldScorer
from dcse_dist.model.sampler.sum_scorer import SumScorer
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.training import Scorer
from dcse_dist.runtime.store.folder import array_bytes, checksum, json_bytes
from dcse_dist.runtime.store.ids import fingerprint

_ARRAYS = ("whole_moment", "whole_means", "spectrum", "mismatched")
_MATRICES = ("whitening", "pivots", "factor", "whole_moment")  # float64, stored in fewer bytes where nothing is lost
_FACTS = ("role_weight", "protagonist", "vectors", "parser", "stop_words", "pivot_words", "is_inherited", "is_shared")
_SCORERS: dict[str, Callable[..., Scorer]] = {"sum": SumScorer.load, "field": FieldScorer.load}


@dataclass(frozen=True)
class Model:
    settings: FitSettings
    whitening: Whitening
    role_weight: float  # see Vocabulary.embed
    mapping: CholeskyMap
    scorer: Scorer
    whole_moment: np.ndarray  # C of the unpruned trees
    whole_means: np.ndarray
    spectrum: np.ndarray  # singular values of the dependence that was learnt
    mismatched: np.ndarray  # sorted scores of mismatched training pairs, for percentiles
    stop_words: list[str]
    protagonist: str
    vectors: dict[str, str]  # name and checksum
    own_vectors: LabelVectors | None  # the vectors themselves, if they came from no file
    parser: dict[str, str]  # the settings `parser` and `coreference`; the model's identity if one was used
    pivot_words: list[str] | None  # what the pivots were invented from; None if they are training pairs' subtrees
    is_inherited: bool = False  # the fit started from another model
    is_shared: bool = False  # it has been through `sharing.shareable`

    def vocabulary(self, pairs: pa.Table, vectors: Vectors) -> Vocabulary:
        return Vocabulary.look_up(count_words([pairs])["word"].combine_chunks(), vectors, self.stop_words)

    def encode(self, pairs: pa.Table, vocabulary: Vocabulary) -> Encoded:
        vectors = vocabulary.embed(self.whitening, self.role_weight)
        return Encoded.of(kind_of(self.settings.items), pairs, vocabulary.words, vectors, self.mapping)

    def percentiles(self, scores: np.ndarray) -> np.ndarray:
        below = sum(np.searchsorted(self.mismatched, scores, side) for side in ("left", "right"))
        return np.asarray(50 * below / len(self.mismatched))

    def on_common_axes(self) -> "Model":
        """The same model, a cosine one on axes that come from all pairs together. Other kernels need their pivots.

        A pivot is the sum of one training subtree's word vectors, and those words can be recovered from it.
        The rows of L^-1 P are orthonormal, so any rotation of them is a set of pivots whose factor is I.
        """
        mapping, identity = self.mapping, np.eye(self.mapping.rank)
        if mapping.kernel.kind != COSINE or np.array_equal(mapping.factor, identity):
            return self
        axes = np.linalg.svd(self.whole_moment)[0]
        # A sum is computed in single precision anyway, and the model is a quarter smaller so.
        precision = np.float32 if isinstance(self.scorer, SumScorer) else np.float64

        def rounded(matrix: np.ndarray) -> np.ndarray:
            return matrix.astype(precision).astype(np.float64)

        pivots = rounded(axes.T @ mapping.inverse @ mapping.pivots)
        turned = self.on_axes(replace(mapping, pivots=pivots, factor=identity), axes)
        whitening = Whitening(self.whitening.mean, rounded(self.whitening.matrix))
        return replace(turned, whitening=whitening, whole_moment=rounded(turned.whole_moment))

    def on_axes(self, mapping: CholeskyMap, axes: np.ndarray) -> "Model":
        """With another `mapping`, whose feature b stands for this one's b @ axes.T."""
        moment, means = axes.T @ self.whole_moment @ axes, self.whole_means @ axes
        return replace(self, mapping=mapping, scorer=self.scorer.on_axes(axes), whole_moment=moment, whole_means=means)

    @property
    def checksum(self) -> str:
        return fingerprint([checksum(content) for _, content in self.files()])

    def files(self) -> Iterator[tuple[str, bytes]]:
        arrays = {
            "whitening_mean": self.whitening.mean,
            "whitening": self.whitening.matrix,
            "pivots": self.mapping.pivots,
            "factor": self.mapping.factor,
            **{name: getattr(self, name) for name in _ARRAYS},
            **self.scorer.arrays(),
        }
        if self.own_vectors:
            arrays["label_vectors"] = self.own_vectors.matrix
            yield "labels.json", json_bytes(self.own_vectors.words.to_pylist())
        for name, array in arrays.items():
            yield f"{name}.npy", array_bytes(_narrowest(array) if name in _MATRICES else array)
        facts = {
            "settings": asdict(self.settings),
            "kernel": asdict(self.mapping.kernel),
            "rank": self.mapping.rank,
            "residual": self.mapping.residual,
            "own_vectors": bool(self.own_vectors),
            **self.scorer.facts(),
        }
        yield "model.json", json_bytes(facts | {name: getattr(self, name) for name in _FACTS})

    @classmethod
    def load(cls, read: Callable[[str], bytes]) -> "Model":
        def array(name: str) -> np.ndarray:
            stored = np.load(io.BytesIO(read(f"{name}.npy")))
            return np.ascontiguousarray(stored, np.float64 if name in _MATRICES else None)

        facts = json.loads(read("model.json"))
        own_vectors = None
        if facts["own_vectors"]:
            labels = pa.array(json.loads(read("labels.json")), pa.string())
            own_vectors = LabelVectors(labels, array("label_vectors"), facts["vectors"]["name"])
        others: dict[str, Any] = {name: array(name) for name in _ARRAYS} | {name: facts[name] for name in _FACTS}
        return cls(
            settings=FitSettings.of(facts["settings"]),
            whitening=Whitening(array("whitening_mean"), array("whitening")),
            mapping=CholeskyMap(Kernel(**facts["kernel"]), array("pivots"), array("factor"), facts["residual"]),
            scorer=_SCORERS[facts["scorer"]](array, facts),
            own_vectors=own_vectors,
            **others,
        )


def _narrowest(matrix: np.ndarray) -> np.ndarray:
    return next(
        (narrow for narrow in (matrix != 0, matrix.astype(np.float32)) if np.array_equal(narrow, matrix)), matrix
    )
