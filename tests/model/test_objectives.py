import numpy as np
import pytest

from dcse_dist.model.objectives.hsic import Hsic
from dcse_dist.model.sampler.field_scorer import mismatch_spread

RNG = np.random.default_rng(0)
A = RNG.standard_normal((200, 16)) + 1
B = A @ RNG.standard_normal((16, 16)) + RNG.standard_normal((200, 16))
MOMENT = (A - A.mean(axis=0)).T @ B


def gradient(objective, moment, step=1e-3):
    def value(matrix):
        return objective.value(matrix, np.linalg.svd(matrix, compute_uv=False))

    nudges = step * np.eye(moment.size).reshape(-1, *moment.shape)
    return np.reshape([value(moment + nudge) - value(moment - nudge) for nudge in nudges], moment.shape) / (2 * step)


def test_the_hsic_field_is_the_gradient_plus_noise_of_variance_two_lambda():
    objective, rng = Hsic(3.0), np.random.default_rng(0)
    noise = np.array([objective.field(MOMENT, rng) for _ in range(200)]) - gradient(objective, MOMENT)
    assert noise.mean() == pytest.approx(0, abs=0.05)
    assert noise.var() == pytest.approx(2 * objective.lam, rel=0.03)


def test_the_spread_is_that_of_all_mismatched_scores():
    scores = (A - A.mean(axis=0)) @ MOMENT @ (B - B.mean(axis=0)).T
    assert mismatch_spread(MOMENT, A, B) == pytest.approx(scores.std())
    assert mismatch_spread(np.zeros((3, 3)), np.ones((5, 3)), np.ones((5, 3))) == 1
