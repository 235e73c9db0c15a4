"""The sum over subtrees and its gradient against enumeration, exact and sampled. A broken walk fails."""

import numpy as np
import pytest

from dcse_dist.model.items.forest import Item, tree_links
from dcse_dist.model.items.moves import grow_or_shrink
from dcse_dist.model.sampler.sums import SCORING, Effort, log_mean, new_summing
from tests.model.contrastive.slow import enumerate_pair, random_parents, subtrees
from tests.model.problems import without_hastings

# Its number of moves varies much from subtree to subtree, which the Hastings factor must make up for.
BROOM = [-1, 0, 1, 2, 2, 2, 2, 2]
SAMPLED = Effort(most_listed=1, rounds=2000, gradient_rounds=20_000)


def item(parents, hollow):
    parents, whole = np.array(parents, np.int8), 2 ** len(parents) - 1
    return Item(parents, tree_links(np.array([0, len(parents)]), parents), np.uint64(whole), np.uint64(whole - hollow))


def compute(terms, x, y, hollow=(False, False), effort=SCORING, propose=grow_or_shrink, key=0):
    """The log mean, its gradient, and the number of proposals made."""
    padded, both, work = np.zeros((64, 64)), np.zeros((64, 64)), new_summing(effort)
    padded[: len(x), : len(y)] = terms
    total = log_mean(propose(), padded, item(x, hollow[0]), item(y, hollow[1]), np.uint64(key), both, work)
    return total, both[: len(x), : len(y)], work.tally[0]


def expected(terms, x, y, hollow=(False, False)):
    xs, ys = subtrees(x, hollow[0]), subtrees(y, hollow[1])
    total, chances, _ = enumerate_pair(terms, xs, ys)
    return total - np.log(len(xs) * len(ys)), chances


def test_the_sum_is_exact_when_one_tree_is_small():
    rng = np.random.default_rng(0)
    for _ in range(150):
        x, y = (random_parents(rng, size) for size in rng.permutation([rng.integers(1, 8), rng.integers(1, 10)]))
        hollow = tuple(bool(len(tree) > 1 and rng.random() < 0.4) for tree in (x, y))
        terms = rng.choice([0.3, 3.0]) * rng.standard_normal((len(x), len(y)))
        (total, both, proposals), (wanted, chances) = compute(terms, x, y, hollow), expected(terms, x, y, hollow)
        assert total == pytest.approx(wanted)
        assert both == pytest.approx(chances, abs=1e-9)
        assert not proposals


def errors_of_the_walk(hollow, propose):
    """The largest in the log mean and in a chance, under strong terms."""
    rng, errors = np.random.default_rng(1), []
    for _ in range(5):
        terms = 0.4 * rng.standard_normal((8, 8))
        total, both, _ = compute(terms, BROOM, BROOM, (hollow, hollow), SAMPLED, propose)
        wanted, chances = expected(terms, BROOM, BROOM, (hollow, hollow))
        errors.append((abs(total - wanted), abs(both - chances).max()))
    return np.max(errors, axis=0)


@pytest.mark.parametrize("hollow", [False, True])
def test_a_long_walk_gives_the_sum_and_its_gradient(hollow):
    assert (errors_of_the_walk(hollow, grow_or_shrink) < [0.03, 0.02]).all()


def test_the_walk_is_wrong_without_the_hastings_factor():
    assert errors_of_the_walk(False, without_hastings)[1] > 0.05


def test_the_walk_that_scores_two_large_trees_is_close_and_not_biased():
    rng, star, errors = np.random.default_rng(1), [-1, *[0] * 8], []
    for key in range(40):
        terms = 0.15 * rng.standard_normal((9, 9))
        total, _, proposals = compute(terms, star, star, key=key)
        assert proposals
        errors.append(total - expected(terms, star, star)[0])
    assert np.abs(errors).max() < 0.04
    assert abs(np.mean(errors)) < 0.005


@pytest.mark.parametrize("sign", [1, -1])
def test_huge_terms_do_not_overflow(sign):
    chain = list(range(-1, 63))
    total, both, _ = compute(np.full((64, 64), sign * 50.0), chain, chain, (True, True), Effort(64, 3, 3))
    assert np.isfinite(both).all()
    assert 0 < sign * total < np.inf
