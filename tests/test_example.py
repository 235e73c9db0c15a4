"""The paper's section 5.2, with the real parser and vectors."""

import numpy as np
import pytest

from dcse_dist.example import PAIRS, run_example

MEALS = ("breakfast", "lunch", "dinner", "supper")
EXPECTED = [
    *((f"X have {meal}", "X be full") for meal in MEALS),
    *[("X have with friend", "X be happy")] * 4,
    *[("X have trouble", "X cry")] * 4,
]


def test_most_seeds_keep_the_meal_the_friends_and_the_trouble_and_drop_places_and_times():
    assert sum(run_example(seed)[1].events == EXPECTED for seed in range(15)) > 7


def test_the_seed_that_the_demo_shows_is_one_of_them():
    before, after = run_example()
    assert after.events == EXPECTED
    assert all(
        len(whole) > len(kept)
        for pair in zip(before.events, EXPECTED, strict=True)
        for whole, kept in zip(*pair, strict=True)
    )
    assert "friend" in before.events[-1][0]


def test_the_gram_matrices_give_the_hsic_and_come_out_as_three_blocks():
    before, after = run_example()
    for snapshot in (before, after):
        x, y = snapshot.grams
        assert x.sum(axis=0) == pytest.approx(0, abs=1e-4)
        assert np.trace(x @ y) / len(PAIRS) ** 2 == pytest.approx(snapshot.hsic, rel=1e-4)
    same_group = np.kron(np.eye(3), np.ones((4, 4))) > 0
    assert all(np.array_equal(gram > 0, same_group) for gram in after.grams)
    assert not np.array_equal(before.grams[0] > 0, same_group)
