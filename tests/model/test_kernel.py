import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances, rbf_kernel

from dcse_dist.model.features.kernel import Kernel, median_bandwidth, unit_rows

UNITS = unit_rows(np.random.default_rng(0).standard_normal((20, 5)))


def test_kernels_agree_with_scikit_learn():
    left, right = UNITS[:8], UNITS[8:]
    assert Kernel("cosine")(left, right) == pytest.approx(cosine_similarity(left, right))
    assert Kernel("gaussian", 0.5)(left, right) == pytest.approx(rbf_kernel(left, right, gamma=2))
    assert Kernel("laplacian", 0.5)(left, right) == pytest.approx(np.exp(-2 * euclidean_distances(left, right)))


@pytest.mark.parametrize("name", ["cosine", "gaussian", "laplacian"])
def test_a_point_is_like_itself_but_the_zero_vector_is_like_nothing(name):
    units = unit_rows(np.concatenate([np.zeros((1, 5)), 3 * UNITS]))
    values = Kernel(name)(units, units)
    assert not values[0].any()
    assert not values[:, 0].any()
    assert np.diag(values)[1:] == pytest.approx(1, abs=1e-12)


def test_the_default_bandwidth_is_the_median_distance():
    assert median_bandwidth(UNITS[:7]) == pytest.approx(np.median(pdist(UNITS[:7])))


def test_the_default_bandwidth_ignores_ties_and_zero_rows():
    units = np.concatenate([np.repeat(UNITS[:1], 300, axis=0), UNITS[1:2], np.zeros((300, 5))])
    assert median_bandwidth(units) == pytest.approx(np.linalg.norm(UNITS[0] - UNITS[1]))


@pytest.mark.parametrize("copies", [1, 50])
def test_one_distinct_point_still_gets_a_usable_bandwidth(copies):
    assert median_bandwidth(np.repeat(UNITS[:1], copies, axis=0)) == 1
