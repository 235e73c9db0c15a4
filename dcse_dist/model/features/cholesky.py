"""The incomplete-Cholesky map a(x) = L^-1 k(P, x): features whose products approximate the kernel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dcse_dist.model.features.kernel import COSINE, Kernel, unit_rows

# A point whose residual is below this is spanned already. As a pivot it would blow up float32 rounding.
TOLERANCE = 1e-5


@dataclass(frozen=True)
class CholeskyMap:
    kernel: Kernel
    pivots: np.ndarray  # P, (k, d) unit vectors
    factor: np.ndarray  # L, (k, k) lower triangular, with L L^T = k(P, P)
    residual: float  # the share of the sample's kernel trace that the map misses

    @classmethod
    def fit(cls, kernel: Kernel, units: np.ndarray, rank: int, rng: np.random.Generator) -> "CholeskyMap":
        """Choose up to `rank` pivots among `units` (n, d), each in proportion to its residual (RPCholesky).

        Takes one kernel column a pivot, never the n x n matrix. At least one row must be non-zero.
        """
        # Normalised again: under the Laplacian's root, a float32 unit vector is not quite like itself.
        units = unit_rows(units[units.any(axis=1)].astype(np.float64))
        residuals = np.ones(len(units))
        columns = np.zeros((min(rank, len(units)), len(units)))
        chosen: list[int] = []
        for step in range(len(columns)):
            weights = np.where(residuals > TOLERANCE, residuals, 0)
            if not weights.any():
                break
            pivot = int(rng.choice(len(units), p=weights / weights.sum()))
            column = kernel(units, units[pivot : pivot + 1])[:, 0] - columns[:step, pivot] @ columns[:step]
            columns[step] = column / np.sqrt(column[pivot])
            residuals = np.maximum(residuals - columns[step] ** 2, 0)
            chosen.append(pivot)
        factor = np.tril(columns[: len(chosen), chosen].T)
        return cls(kernel, units[chosen], factor, float(residuals.mean()))

    @property
    def rank(self) -> int:
        return len(self.pivots)

    @cached_property
    def inverse(self) -> np.ndarray:
        return np.tril(np.linalg.inv(self.factor))

    def transform(self, units: np.ndarray) -> np.ndarray:
        """(n, d) unit or zero vectors -> (n, k) features."""
        return self.kernel(units, self.pivots) @ self.inverse.T

    def word_table(self, vectors: np.ndarray) -> np.ndarray:
        """(V, d) -> (V, k): rows that add up over a subtree's words, as the word vectors do.

        Divided by the length of the subtree's vector, the sum is a(x) itself for cosine, and the
        cosines with the pivots for the other kernels.
        """
        basis = self.inverse @ self.pivots if self.kernel.kind == COSINE else self.pivots
        return (vectors @ basis.T).astype(np.float32)
