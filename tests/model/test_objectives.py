import numpy as np
import pytest

from dcse_dist.model.objectives.capped import Capped, clip_spectrum
from dcse_dist.model.objectives.hsic import Hsic
from dcse_dist.model.sampler.field_scorer import mismatch_spread
from dcse_dist.model.settings import FitSettings

SETTINGS = FitSettings()
RNG = np.random.default_rng(0)
A = RNG.standard_normal((200, 16)) + 1
B = A @ RNG.standard_normal((16, 16)) + RNG.standard_normal((200, 16))
MOMENT = (A - A.mean(axis=0)).T @ B


def gradient(objective, moment, step=1e-3):
    def value(matrix):
        return objective.value(matrix, np.linalg.svd(matrix, compute_uv=False))

    nudges = step * np.eye(moment.size).reshape(-1, *moment.shape)
    return np.reshape([value(moment + nudge) - value(moment - nudge) for nudge in nudges], moment.shape) / (2 * step)


def test_the_capped_field_is_the_gradient_of_its_value():
    objective = Capped(float(np.median(np.linalg.svd(MOMENT, compute_uv=False))), 0.3, MOMENT.T, 0.75, 1.0)
    field = objective.field(MOMENT, np.random.default_rng(0))
    assert field == pytest.approx(gradient(objective, MOMENT), abs=1e-3)
    assert field != pytest.approx(objective.scale * MOMENT, abs=1)


def test_the_hsic_field_is_the_gradient_plus_noise_of_variance_two_lambda():
    objective, rng = Hsic(3.0), np.random.default_rng(0)
    noise = np.array([objective.field(MOMENT, rng) for _ in range(200)]) - gradient(objective, MOMENT)
    assert noise.mean() == pytest.approx(0, abs=0.05)
    assert noise.var() == pytest.approx(2 * objective.lam, rel=0.03)


def test_below_the_cap_own_leaves_exactly_the_other_pairs_field():
    objective = Capped(1e9, 0.3, MOMENT, 0.0, 0.0)
    a, b = A - A.mean(axis=0), B - B.mean(axis=0)
    without_own = objective.scoring_field(MOMENT) @ b[0] - objective.own_weight * (b[0] @ b[0]) * a[0]
    assert without_own == pytest.approx(objective.scoring_field(a[1:].T @ b[1:]) @ b[0])


@pytest.mark.parametrize("cap", [1.0, 300.0, 1e9])
def test_clipping_keeps_the_singular_vectors(cap):
    left, spectrum, right = np.linalg.svd(MOMENT)
    assert clip_spectrum(MOMENT, cap) == pytest.approx(left * np.minimum(spectrum, cap) @ right, abs=1e-6)


def test_calibration_sets_the_spread_of_mismatched_scores():
    objective = Capped.calibrate(MOMENT, A, B, SETTINGS)
    scores = (A - A.mean(axis=0)) @ objective.field(MOMENT, RNG) @ (B - B.mean(axis=0)).T
    assert scores.std() == pytest.approx(SETTINGS.score_spread)
    assert objective.cap < np.linalg.norm(MOMENT, 2)


def test_a_score_is_the_fields_plus_a_share_of_the_kernel_between_the_sides():
    objective = Capped.calibrate(MOMENT, A, B, SETTINGS)
    extra = A[0] @ (objective.scoring_field(MOMENT) - objective.field(MOMENT, RNG)) @ B[0]
    eleventh = np.linalg.svd(MOMENT, compute_uv=False)[10]
    assert extra == pytest.approx(objective.scale * SETTINGS.likeness * eleventh * A[0] @ B[0])


def test_calibration_survives_pairs_that_are_all_alike():
    same, nothing = np.ones((5, 3)), np.zeros((3, 3))
    assert mismatch_spread(nothing, same, same) == 1
    assert not Capped.calibrate(nothing, same, same, SETTINGS).scoring_field(nothing).any()
