"""Preconditioned gradient steps with momentum, several a sweep. It keeps what did best on the development pairs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dcse_dist.model.objectives.contrastive.problem import Problem
from dcse_dist.model.workspace import Arrays

MOST_STEPS, _LEAST_LESSONS = 16, 2  # a sweep, and a step. Neither depends on the workers.
_LEAST_GAIN = 0.002  # in the development loss per pair, for which another sweep is made
_PATIENCE = 4  # steps without such a gain
_RATE, _MOMENTUM = 0.1, 0.5
_FAINT, _DOUBT = 0.1, 5
_NOISE = 0.6  # the rate falls with this power of the steps in a sweep, since each then sees fewer pairs
_DECAY = 0.7  # of the rate, over `MOST_STEPS`


@dataclass(frozen=True)
class Descent:
    """All that a checkpoint needs: a sweep draws no random numbers."""

    place: np.ndarray
    velocity: np.ndarray
    rate: float
    value: float  # the penalised loss per pair, as the latest sweep met it
    best: np.ndarray
    best_loss: float  # per development pair; without any, the least `value`
    idle: int

    @classmethod
    def begin(cls, problem: Problem) -> "Descent":
        """On few pairs the closed form is mostly noise. Unless it clearly does well, a faint copy is the start."""
        place = problem.start()
        loss, faint_loss = problem.development_losses(place, place * np.float32(_FAINT))
        if loss and faint_loss and faint_loss - loss < _DOUBT / np.sqrt(problem.found["pairs"]):
            place, loss = place * np.float32(_FAINT), faint_loss
        value = problem.evaluate(place, range(1)).value
        return cls(place, np.zeros_like(place), _RATE, value, place, loss or value, 0)

    @classmethod
    def read(cls, arrays: Arrays) -> "Descent":
        values: dict[str, Any] = {name: array if array.ndim else array.item() for name, array in arrays.items()}
        return cls(**values)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @property
    def finished(self) -> bool:
        return self.idle >= _PATIENCE

    def sweep(self, problem: Problem) -> "Descent":
        """Its result is the mean of the places in its second half, which is steadier than the last of them."""
        steps = min(MOST_STEPS, max(len(problem.lessons) // _LEAST_LESSONS, 1))
        place, velocity, value, mean = self.place, self.velocity, 0.0, np.zeros_like(self.place)
        for step in range(steps):
            point = problem.evaluate(place, range(step, len(problem.lessons), steps))
            if not point.value < 2 * self.value:
                return replace(self, place=self.best, velocity=np.zeros_like(place), rate=self.rate / 2)
            velocity = np.float32(_MOMENTUM) * velocity - np.float32(self.rate / steps**_NOISE) * problem.direction(
                point
            )
            place, value = place + velocity, value + point.value / steps
            mean += place * np.float32((step >= steps // 2) / (steps - steps // 2))
        loss = problem.development_losses(mean)[0] or value
        idle = 0 if loss < self.best_loss - _LEAST_GAIN else self.idle + steps
        best, best_loss = (mean, loss) if loss < self.best_loss else (self.best, self.best_loss)
        return Descent(place, velocity, self.rate * _DECAY ** (steps / MOST_STEPS), value, best, best_loss, idle)
