import numpy as np
import pytest

from dcse_dist.model.objectives.hsic import draw_field, mismatch_spread

RNG = np.random.default_rng(0)
A = RNG.standard_normal((200, 16)) + 1
B = A @ RNG.standard_normal((16, 16)) + RNG.standard_normal((200, 16))
MOMENT = (A - A.mean(axis=0)).T @ B


def test_the_hsic_field_is_the_targets_gradient_plus_noise_of_variance_two_lambda():
    lam, rng = 3.0, np.random.default_rng(0)
    noise = np.array([draw_field(MOMENT, lam, rng) for _ in range(200)]) - 2 * lam * MOMENT
    assert noise.mean() == pytest.approx(0, abs=0.05)
    assert noise.var() == pytest.approx(2 * lam, rel=0.03)


def test_the_spread_is_that_of_all_mismatched_scores():
    scores = (A - A.mean(axis=0)) @ MOMENT @ (B - B.mean(axis=0)).T
    assert mismatch_spread(MOMENT, A, B) == pytest.approx(scores.std())
    assert mismatch_spread(np.zeros((3, 3)), np.ones((5, 3)), np.ones((5, 3))) == 1
