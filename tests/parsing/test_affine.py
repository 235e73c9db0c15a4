import numpy as np
import pytest

from dcse_dist.parsing.fast_spacy.affine import affine


@pytest.mark.parametrize(("rows", "inputs", "outputs"), [(1, 1, 1), (6, 96, 16), (31, 7, 51), (13, 288, 288)])
def test_a_product_is_numpys_and_each_row_is_what_it_would_be_alone(rows, inputs, outputs):
    rng = np.random.default_rng(0)
    x, weights, bias = (
        rng.standard_normal(shape, np.float32) for shape in [(rows, inputs), (outputs, inputs), outputs]
    )
    product = affine(x, weights, bias)
    np.testing.assert_allclose(product, x.astype(float) @ weights.T + bias, atol=1e-4)
    np.testing.assert_array_equal(product, np.vstack([affine(row[None], weights, bias) for row in x]))


def test_weights_longer_than_a_row_make_a_convolution():
    x = np.arange(10, dtype=np.float32).reshape(5, 2)
    sums = affine(x, np.ones((1, 6), np.float32), np.zeros(1, np.float32))
    assert sums.ravel().tolist() == [15, 27, 39]
