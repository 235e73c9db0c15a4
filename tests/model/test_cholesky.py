import numpy as np
import pytest

from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.kernel import Kernel, unit_rows
from tests.model.problems import BANDWIDTH, KERNELS
from tests.model.reference import gram


def points(count, dimension=12, seed=0):
    return unit_rows(np.random.default_rng(seed).standard_normal((count, dimension)) + 0.5)


def fit(name, units, rank):
    return CholeskyMap.fit(Kernel(name, BANDWIDTH), units, rank, np.random.default_rng(0))


@pytest.mark.parametrize("name", KERNELS)
def test_the_map_is_exact_at_full_rank_also_against_new_points(name):
    units, new = points(40), points(10, seed=1)
    mapping = fit(name, units, 1000)
    assert mapping.rank == (12 if name == "cosine" else 40)
    assert mapping.residual < 1e-9
    both = np.concatenate([units, new])
    assert mapping.transform(both) @ mapping.transform(units).T == pytest.approx(gram(name, BANDWIDTH, both, units))


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_duplicate_and_zero_rows_are_never_pivots(name, precision):
    distinct = points(5)
    units = np.concatenate([np.zeros((3, 12)), *[distinct] * 20]).astype(precision)
    mapping = fit(name, units, 50)
    assert sorted(mapping.pivots[:, 0]) == pytest.approx(sorted(distinct[:, 0]))
    features = mapping.transform(units.astype(np.float64))
    assert not features[:3].any()
    assert features @ features.T == pytest.approx(gram(name, BANDWIDTH, units, units), abs=1e-3)


@pytest.mark.parametrize("name", KERNELS)
def test_the_residual_is_the_share_of_the_trace_missed_and_falls_with_the_rank(name):
    units, residuals = points(100), []
    for rank in (1, 3, 10):
        mapping = fit(name, units, rank)
        features = mapping.transform(units)
        missed = gram(name, BANDWIDTH, units, units) - features @ features.T
        assert mapping.rank == rank
        assert mapping.residual == pytest.approx(np.trace(missed) / len(units))
        assert np.linalg.eigvalsh(missed).min() > -1e-9
        residuals.append(mapping.residual)
    assert residuals[0] > residuals[1] > residuals[2]


def test_fitting_evaluates_one_kernel_column_a_pivot():
    evaluated = []

    class Counting(Kernel):
        def __call__(self, left, right):
            evaluated.append(len(left) * len(right))
            return super().__call__(left, right)

    CholeskyMap.fit(Counting("gaussian"), points(2000), 20, np.random.default_rng(0))
    assert evaluated == [2000] * 20


def test_a_rare_direction_is_found_among_many_copies_of_a_common_one():
    units = np.eye(3)[[0] * 5000 + [1, 2]]
    assert fit("cosine", units, 3).residual < 1e-12
