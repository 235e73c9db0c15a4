"""The penalised loss as a function of one flat vector: the workers' parts, and the coordinator's use of their sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import add
from typing import NamedTuple

import numpy as np

from dcse_dist.model.objectives.contrastive import loss
from dcse_dist.model.objectives.contrastive.design import Parameters, Prior
from dcse_dist.model.objectives.contrastive.lessons import Lesson
from dcse_dist.model.objectives.contrastive.loss import EARLINESS, INTERCEPT, SCALARS, TURNING, WORTH
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.workspace import Arrays, Workspace

_SPREAD_TREES = 2048  # of a lesson, from which the covariance of the vectors is taken
_SCALARS_PACE = 5  # their curvature is known whole, and that of the vectors only row by row


class Part(NamedTuple):
    """The answer of some lessons."""

    loss: float
    blocks: np.ndarray  # the gradient in each of the `Parameters`
    scalars: np.ndarray
    curvature: np.ndarray  # in the scalars
    spread: np.ndarray  # (width, width): the sum of the lessons' covariances of the trees' mean vectors
    pairs: int
    used: np.ndarray  # the learnt rows that occur, in order
    rows: np.ndarray  # the gradient in those alone

    def added(self, other: "Part") -> "Part":
        used = np.union1d(self.used, other.used)
        rows = np.zeros((len(used), self.rows.shape[1]), np.float32)
        rows[np.searchsorted(used, self.used)] = self.rows
        rows[np.searchsorted(used, other.used)] += other.rows
        return Part._make([*map(add, self[:-2], other[:-2]), used, rows])


class Point(NamedTuple):
    """What some lessons found at a place, scaled up to all pairs."""

    value: float  # the penalised loss per pair
    gradient: np.ndarray
    curvature: np.ndarray
    spread: np.ndarray


def study(prior: Prior, parameters: Parameters, lesson: Lesson) -> Part:
    """A worker's task."""
    design, features, batches, orders = lesson.load()
    field = design.field(features, parameters._replace(rows=parameters.rows[design.rows]), prior)
    total, table, scalars, curvature = loss.gradient(design.nodes(features), field, batches, orders)
    offsets = design.offsets[: _SPREAD_TREES + 1]
    vectors = field.table[design.parts[: offsets[-1]]].sum(axis=1) * design.expected[: offsets[-1], None]
    means = np.add.reduceat(vectors, offsets[:-1])
    spread, blocks = means.T @ means / max(len(means), 1), design.by_block(features, table)
    return Part(total, blocks, scalars, curvature, spread, batches.size, design.rows, table[len(features) : -1])


@dataclass(frozen=True)
class Problem:
    """The coordinates are a row for each of the blocks' axes and for each learnt row, and last the scalars."""

    settings: FitSettings
    workspace: Workspace
    prior: Prior
    lessons: Sequence[Lesson]
    development: Lesson | None
    found: Arrays  # by `start.find_start`

    def start(self) -> np.ndarray:
        place = np.zeros(len(self._penalties) * len(self.found["signs"]) + SCALARS, np.float32)
        self._split(place)[0][: len(self.found["start"])] = self.found["start"]
        return place

    def parameters(self, place: np.ndarray) -> Parameters:
        (vectors, scalars), axes = self._split(place), self.found["axes"]
        coordinates, rows = np.split(vectors, [axes.shape[1]])
        blocks = (axes @ coordinates).reshape(2, -1, vectors.shape[1])
        blocks[:, -1] -= self.found["row_means"] @ rows
        if "origin_rows" in self.found:  # the coordinates, and so the penalty, are of the distance from there
            blocks, rows = blocks + self.found["origin_blocks"], rows + self.found["origin_rows"]
            scalars = scalars + self.found["origin_scalars"]
        return Parameters(blocks, rows, np.array(self.found["signs"]), scalars.astype(np.float64))

    def evaluate(self, place: np.ndarray, numbers: Sequence[int]) -> Point:
        """By these lessons."""
        parameters, axes, pairs = self.parameters(place), self.found["axes"], int(self.found["pairs"])
        part = self._study(parameters, [self.lessons[number] for number in numbers])
        rows = -self.found["row_means"].T @ part.blocks.reshape(2, -1, len(parameters.signs))[:, -1]
        rows[part.used] += part.rows
        (vectors, own), scale = self._split(place), pairs / part.pairs
        pieces = [(axes.T @ part.blocks).ravel(), rows.ravel(), part.scalars]
        gradient = scale * np.concatenate(pieces, dtype=np.float32)
        gradient += np.concatenate([(self._penalties * vectors).ravel(), own])
        value = (scale * part.loss + self.penalty(place)) / pairs
        return Point(value, gradient, scale * part.curvature, part.spread.astype(np.float64) / len(numbers))

    def development_losses(self, *places: np.ndarray) -> Sequence[float | None]:
        """Per pair."""
        if self.development is None:
            return [None] * len(places)
        tried = partial(_mean_loss, self.prior, [self.parameters(place) for place in places], self.development)
        return list(self.workspace.reduce(tried, range(len(places)), add))

    def _study(self, parameters: Parameters, lessons: Sequence[Lesson]) -> Part:
        return Part(*self.workspace.reduce(partial(study, self.prior, parameters), lessons, Part.added))

    def penalty(self, place: np.ndarray) -> float:
        vectors, scalars = self._split(place)
        return float(np.sum(self._penalties * vectors**2, dtype=np.float64) + scalars @ scalars) / 2

    def direction(self, point: Point) -> np.ndarray:
        """The gradient over the curvature that each row would have alone: its mass times its partners' covariance."""
        signs, order = self.found["signs"], self.settings.order_weight
        bend = point.curvature[INTERCEPT, INTERCEPT] / self.found["pairs"]
        signs, spread = signs[TURNING:], point.spread[TURNING:, TURNING:]
        partners, turning = np.outer(signs, signs) * spread * bend, np.count_nonzero(signs == 0)
        quarter = np.kron(np.array([[0, 1], [-1, 0]]), np.eye(int(turning) // 2))
        partners[:turning, :turning] = quarter @ spread[:turning, :turning] @ quarter.T * (bend + order)
        variances, turn = np.zeros(TURNING + len(signs), np.float32), np.eye(TURNING + len(signs), dtype=np.float32)
        variances[WORTH], variances[EARLINESS] = bend, bend + order
        variances[TURNING:], turn[TURNING:, TURNING:] = np.linalg.eigh(partners)
        vectors, scalars = self._split(point.gradient)
        curvatures = np.outer(self.found["masses"], np.maximum(variances, 0)) + self._penalties
        vectors = (vectors @ turn / curvatures) @ turn.T
        free = slice(0 if self.settings.learn_likeness else INTERCEPT, None)
        moves = np.zeros(SCALARS)
        moves[free] = _SCALARS_PACE * np.linalg.solve((point.curvature + np.eye(SCALARS))[free, free], scalars[free])
        return np.concatenate([vectors.ravel(), moves], dtype=np.float32)

    @cached_property
    def _penalties(self) -> np.ndarray:
        """(vectors, width). The scalars' is 1."""
        settings, counts = self.settings, (self.found["axes"].shape[1], self.found["row_means"].shape[1])
        by_row = np.repeat([settings.block_penalty * np.sqrt(self.found["pairs"]), settings.row_penalty], counts)
        by_column = np.ones(len(self.found["signs"]))
        by_column[WORTH], by_column[EARLINESS] = settings.worth_penalty, settings.earliness_penalty
        return np.outer(by_row, by_column).astype(np.float32)

    def _split(self, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return place[:-SCALARS].reshape(len(self._penalties), -1), place[-SCALARS:]


def _mean_loss(prior: Prior, choices: Sequence[Parameters], lesson: Lesson, number: int) -> list[float]:
    part = study(prior, choices[number], lesson)
    return [part.loss / part.pairs]
