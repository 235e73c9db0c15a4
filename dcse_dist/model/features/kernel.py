"""Kernels between unit vectors. The zero vector stands for a subtree without a word vector."""

from dataclasses import dataclass

import numpy as np

COSINE, GAUSSIAN, LAPLACIAN = 0, 1, 2
KINDS = {"cosine": COSINE, "gaussian": GAUSSIAN, "laplacian": LAPLACIAN}


@dataclass(frozen=True)
class Kernel:
    """cos(u, v), exp(-|u - v|^2 / (2 h^2)) or exp(-|u - v| / h), for bandwidth h."""

    name: str
    bandwidth: float = 1.0

    @property
    def kind(self) -> int:
        return KINDS[self.name]

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """(n, d), (m, d) -> (n, m). A zero row has the value 0 with everything."""
        cosines = left @ right.T
        if self.kind == COSINE:
            return cosines
        squares = np.maximum(2 - 2 * cosines, 0)
        squares[squares < 1e-12] = 0  # the root below would blow rounding up to 1e-8
        if self.kind == GAUSSIAN:
            values = np.exp(-squares / (2 * self.bandwidth**2))
        else:
            values = np.exp(-np.sqrt(squares) / self.bandwidth)
        return values * np.outer(left.any(axis=1), right.any(axis=1))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 1e-6)


def median_bandwidth(units: np.ndarray) -> float:
    """The median distance between distinct points. With ties included it could be 0: "said" is common."""
    units = units[units.any(axis=1)]
    units = units[:: max(1, len(units) // 1000)]
    squares = (2 - 2 * units @ units.T)[np.triu_indices(len(units), 1)]
    squares = squares[squares > 1e-6]
    return float(np.sqrt(np.median(squares))) if len(squares) else 1.0
