import numpy as np
import pytest

from dcse_dist.model.features.whitening import Whitening

RIDGE = 0.3
RNG = np.random.default_rng(0)
VECTORS = RNG.standard_normal((60, 6)) * [10, 5, 3, 2, 1, 0.01] @ np.linalg.qr(RNG.standard_normal((6, 6)))[0] + 4
COUNTS = RNG.integers(1, 30, 60)


def test_the_words_of_the_text_come_out_centred_and_decorrelated_up_to_the_ridge():
    text = np.repeat(VECTORS, COUNTS, axis=0)
    white = Whitening.fit(VECTORS, COUNTS, RIDGE).transform(text)
    assert white.mean(axis=0) == pytest.approx(0, abs=1e-9)
    before = np.cov(text.T, bias=True)
    shrunk = np.linalg.solve(before + RIDGE * np.trace(before) / 6 * np.eye(6), before)
    assert np.cov(white.T, bias=True) == pytest.approx(shrunk / np.trace(shrunk))


def test_fewer_words_than_dimensions_do_not_blow_up_an_unseen_word():
    whitening = Whitening.fit(VECTORS[:3], COUNTS[:3], RIDGE)
    assert np.linalg.norm(whitening.transform(VECTORS), axis=1).max() < 100


@pytest.mark.parametrize("counts", [[5], [1, 2, 4], [3, 3, 1, 7, 9, 11, 2]])
def test_words_that_share_one_vector_are_left_as_they_are(counts):
    """Centring would leave only rounding errors, and whitening would blow those up."""
    vectors = np.repeat(VECTORS[:1], len(counts), axis=0)
    assert Whitening.fit(vectors, np.array(counts), RIDGE).transform(VECTORS) == pytest.approx(VECTORS)
