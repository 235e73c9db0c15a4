"""HSIC with C's singular values capped, and anchored to the whole trees."""

from dataclasses import dataclass

import numpy as np

from dcse_dist.model.sampler.chain import parallel_sweep, run_chain
from dcse_dist.model.sampler.field_scorer import FieldScorer, mismatch_spread, sample_features
from dcse_dist.model.sampler.search import SearchTarget
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.training import Fitted, Training

load = FieldScorer.load


@dataclass(frozen=True)
class Capped:
    """A Huber function of C's singular values, plus C's agreement with the whole trees' C.

    The Huber function's gradient is C with the singular values clipped at `cap`, so no single direction
    can take all pairs over. The `anchor` keeps what the dropped words had taught. This optimises; it
    does not sample a distribution.
    """

    cap: float
    scale: float
    anchor: np.ndarray  # C of the whole trees, clipped
    anchor_share: float
    likeness: float
    content_only = True

    @classmethod
    def calibrate(cls, moment: np.ndarray, a: np.ndarray, b: np.ndarray, settings: FitSettings) -> "Capped":
        """From C of the whole trees, and a sample of their features (n, k) for each side."""
        spectrum = np.linalg.svd(moment, compute_uv=False)
        spectrum = spectrum[spectrum > 1e-5 * spectrum[0]]
        if not len(spectrum):
            return cls(1.0, 1.0, moment, settings.anchor, 0.0)
        cap, eleventh = (float(spectrum[: place + 1][-1]) for place in (settings.capped_directions, 10))
        anchor = clip_spectrum(moment, cap)
        scale = settings.score_spread / mismatch_spread(anchor, a, b)
        return cls(cap, scale, anchor, settings.anchor, settings.likeness * eleventh)

    @property
    def own_weight(self) -> float:
        """A pair's term is in C in full. The anchor holds its whole trees' term, which counts for a quarter."""
        return self.scale * (1 - self.anchor_share + self.anchor_share / 4)

    def field(self, moment: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._gradient(moment)

    def scoring_field(self, moment: np.ndarray) -> np.ndarray:
        """Events that follow each other tend to be alike, which few pairs are too few to teach."""
        return self._gradient(moment) + self.scale * self.likeness * np.eye(len(moment))

    def value(self, moment: np.ndarray, spectrum: np.ndarray) -> float:
        clipped, share = np.minimum(spectrum, self.cap), self.anchor_share
        huber = clipped @ (spectrum - clipped / 2)
        return self.scale * float((1 - share) * huber + share * np.sum(self.anchor * moment))

    def _gradient(self, moment: np.ndarray) -> np.ndarray:
        share = self.anchor_share
        return self.scale * ((1 - share) * clip_spectrum(moment, self.cap) + share * self.anchor)


def fit(training: Training) -> Fitted:
    settings = training.settings
    a, b = sample_features(training)
    capped = Capped.calibrate(training.whole_moment, a, b, settings)
    word_cost = settings.capped_word_cost if settings.word_cost is None else settings.word_cost
    state, trace, masks = run_chain(training, capped, word_cost, parallel_sweep(training, capped, word_cost))
    target = SearchTarget(capped.scoring_field(state.moment), state.means, 0.0, word_cost)
    spectrum = np.linalg.svd(state.moment, compute_uv=False)
    return Fitted(FieldScorer(target, 1.0, settings.allowance), trace, spectrum, masks)


def clip_spectrum(moment: np.ndarray, cap: float) -> np.ndarray:
    """Only the large singular values matter here, so the cheaper eigenproblem of C^T C is accurate enough."""
    squares, axes = np.linalg.eigh(moment.T @ moment)
    large = squares > cap**2
    axes = axes[:, large]
    return moment - (moment @ axes * (1 - cap / np.sqrt(squares[large]))) @ axes.T
