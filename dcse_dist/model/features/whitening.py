"""Centring and decorrelating word vectors, so that no frequent direction dominates the cosine."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Whitening:
    mean: np.ndarray  # (d,)
    matrix: np.ndarray  # (d, d)

    @classmethod
    def identity(cls, dimension: int) -> "Whitening":
        return cls(np.zeros(dimension), np.eye(dimension))

    @classmethod
    def fit(cls, vectors: np.ndarray, counts: np.ndarray, ridge: float) -> "Whitening":
        """Whiten `vectors` (n, d) under their words' frequencies. The mean squared length becomes 1.

        `ridge` is a share of the mean eigenvalue.
        """
        weights = counts / counts.sum()
        mean = weights @ vectors
        spread = (vectors - mean) * np.sqrt(weights)[:, None]
        values, axes = np.linalg.eigh(spread.T @ spread)
        if values.sum() <= 1e-12 * (mean @ mean):  # the words share one vector, and all spread is rounding
            return cls.identity(vectors.shape[1])
        damped = values + ridge * values.mean()
        return cls(mean, (axes / np.sqrt(damped * (values / damped).sum())) @ axes.T)

    def transform(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.mean) @ self.matrix
