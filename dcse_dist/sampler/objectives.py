"""What the coordinator makes of C: the field that moves subtrees, and the one that scores pairs."""

from dataclasses import dataclass

import numpy as np

CAPPED_DIRECTIONS = 10
SCORE_SPREAD = 10.0  # the standard deviation of mismatched pairs' scores, against which a word's cost is set


@dataclass(frozen=True)
class Hsic:
    """The paper's target, Eq. 7: exp(beta HSIC) = exp(lam |C|^2), with lam = beta / N^2."""

    lam: float
    own = 0.0
    content_only = False

    def field(self, moment: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw the auxiliary W given the subtrees. Given W, they are independent with this log weight."""
        return 2 * self.lam * (moment + rng.standard_normal(moment.shape) / np.sqrt(2 * self.lam))

    def scoring_field(self, moment: np.ndarray) -> np.ndarray:
        return moment

    def value(self, spectrum: np.ndarray) -> float:
        return self.lam * float(spectrum @ spectrum)


@dataclass(frozen=True)
class Capped:
    """A Huber function of C's singular values: quadratic up to `cap`, linear above.

    Its gradient, the field, is C with the singular values clipped, so no single direction can take
    all pairs over. This optimises; it does not sample a distribution.
    """

    cap: float
    scale: float
    content_only = True

    @classmethod
    def calibrate(cls, moment: np.ndarray, a: np.ndarray, b: np.ndarray) -> "Capped":
        """From C of the whole trees, and a sample of their features (n, k) for each side."""
        spectrum = np.linalg.svd(moment, compute_uv=False)
        spectrum = spectrum[spectrum > 1e-5 * spectrum[0]]
        cap = float(spectrum[: CAPPED_DIRECTIONS + 1][-1]) if len(spectrum) else 1.0
        return cls(cap, SCORE_SPREAD / mismatch_spread(clip_spectrum(moment, cap), a, b))

    @property
    def own(self) -> float:
        return self.scale

    def field(self, moment: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.scoring_field(moment)

    def scoring_field(self, moment: np.ndarray) -> np.ndarray:
        return self.scale * clip_spectrum(moment, self.cap)

    def value(self, spectrum: np.ndarray) -> float:
        clipped = np.minimum(spectrum, self.cap)
        return self.scale * float(clipped @ (spectrum - clipped / 2))


Objective = Hsic | Capped


def clip_spectrum(moment: np.ndarray, cap: float) -> np.ndarray:
    """Only the large singular values matter here, so the cheaper eigenproblem of C^T C is accurate enough."""
    squares, axes = np.linalg.eigh(moment.T @ moment)
    large = squares > cap**2
    axes = axes[:, large]
    return moment - (moment @ axes * (1 - cap / np.sqrt(squares[large]))) @ axes.T


def mismatch_spread(field: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    """The standard deviation of a_i^T field b_j over all i and j, with a and b centred; 1 if it is 0."""
    pulled, b = (a - a.mean(axis=0)) @ field, b - b.mean(axis=0)
    variance = np.sum((pulled.T @ pulled) * (b.T @ b)) / (len(a) * len(b))
    return float(np.sqrt(variance)) if variance > 1e-18 else 1.0
