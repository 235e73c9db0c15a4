"""One pass that gives the fit its coordinates, and a start in closed form: canonical correlations of the two sides."""

from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dcse_dist.model.objectives.contrastive.lessons import Lesson
from dcse_dist.model.objectives.contrastive.loss import TURNING
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.workspace import Arrays

_RIDGE = 0.5  # of the correlations, as a share of the mean variance
_SYMMETRIC_SHARE, _TURNING_SHARE = 0.5, 0.35  # the start is shrunk: the pairs that gave it flatter it


class Moments(NamedTuple):
    """Of each tree's mean subtree under the prior. Its feature has a block and a 1 for the root, then for the rest."""

    pairs: int
    cross: np.ndarray  # x by y
    square: np.ndarray  # over both sides
    row_sums: np.ndarray  # (2, rows): each learnt row's weight in roots and in arguments
    row_squares: np.ndarray
    total: np.ndarray

    def added(self, other: "Moments") -> "Moments":
        return Moments._make(map(add, self, other))


def moments(rows: int, lesson: Lesson) -> Moments:
    design, features, _, _ = lesson.load()
    words, roots, pairs = len(features), len(design.root_words), design.pairs
    weights = sparse.csr_array((design.expected, design.parts[:, 0], design.offsets), shape=(2 * pairs, words))
    blocks = np.zeros((words, 2, features.shape[1] + 1), np.float32)
    for block, part in enumerate((slice(roots), slice(roots, words))):
        blocks[part, block, :-1], blocks[part, block, -1] = features[part], 1
    x, y, spread = weights[:pairs], weights[pairs:], blocks.reshape(words, 2 * blocks.shape[2])
    cross = design.by_block(features, x.T @ (y @ spread))
    square = design.by_block(features, x.T @ (x @ spread) + y.T @ (y @ spread))

    def by_row(values: np.ndarray) -> np.ndarray:
        places = np.append(design.rows, rows)[design.parts[:, 1:].ravel() - words]
        return np.bincount(places, np.repeat(values, 2), rows + 1)[:-1]

    sums = np.stack([by_row(design.expected * ((design.parents >= 0) == block)) for block in (0, 1)])
    total = design.by_block(features, weights.sum(axis=0)[:, None])[:, 0].astype(np.float64)
    return Moments(pairs, cross.astype(np.float64), square.astype(np.float64), sums, by_row(design.expected**2), total)


def find_start(summed: Moments, rank: int, settings: FitSettings) -> Arrays:
    """The arrays of `problem.Problem`."""
    (pairs, cross, square, row_sums, row_squares, total), size = summed, 2 * (rank + 1)

    # Each block's map of 1 is whatever centres its vectors. A shift of them all would be far the stiffest direction.
    weights = np.maximum(total.reshape(2, -1)[:, -1:], 1e-9)
    centring = np.zeros((2, rank + 1, 2, rank))
    for block, mean in enumerate(total.reshape(2, -1)[:, :-1] / weights):
        centring[block, :, block] = np.vstack([np.eye(rank), -mean])
    tie = np.linalg.cholesky([[1, settings.block_tie], [settings.block_tie, 1]])
    axes = centring.reshape(size, -1) @ np.kron(tie, np.eye(rank))
    masses, turn = np.linalg.eigh(axes.T @ square @ axes)
    axes, masses = axes @ turn, np.maximum(masses, 0)

    variances = masses / (2 * pairs)
    whitening = 1 / np.sqrt(variances + _RIDGE * variances.mean() + settings.block_penalty / np.sqrt(pairs))
    directions, signs = _directions(whitening[:, None] * (axes.T @ cross @ axes) * whitening / pairs, settings)
    return {
        "pairs": np.array(pairs),
        "axes": axes.astype(np.float32),
        "row_means": (row_sums / weights).astype(np.float32),
        "masses": np.concatenate([masses, row_squares]).astype(np.float32),
        "signs": signs.astype(np.float32),
        "start": (whitening[:, None] * directions).astype(np.float32),
    }


def _directions(correlations: np.ndarray, settings: FitSettings) -> tuple[np.ndarray, np.ndarray]:
    """Node vectors, a row for each coordinate, whose field is the strongest part of `correlations`; and the signs."""
    values, vectors = np.linalg.eigh((correlations + correlations.T) / 2)
    strongest = np.argsort(-abs(values), kind="stable")[: settings.symmetric_dimensions]
    symmetric = _SYMMETRIC_SHARE * vectors[:, strongest] * np.sqrt(abs(values[strongest]))
    # The antisymmetric part turns planes. Times i it is Hermitian, and an eigenvector's two parts span such a plane.
    speeds, planes = np.linalg.eigh(0.5j * (correlations - correlations.T))
    fastest = np.argsort(-speeds, kind="stable")[: min(settings.turning_planes, len(speeds) // 2)]
    turning = _TURNING_SHARE * planes[:, fastest] * np.sqrt(2 * np.maximum(speeds[fastest], 0))
    directions = np.column_stack([np.zeros((len(values), TURNING)), turning.imag, turning.real, symmetric])
    return directions, np.concatenate([np.zeros(TURNING + 2 * len(fastest)), np.where(values[strongest] < 0, -1, 1)])
