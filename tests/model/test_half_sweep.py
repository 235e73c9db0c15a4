"""A worker's step, on many copies of one pair: each copy ends as an independent draw under the field."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from dcse_dist.model.sampler.half_sweep import MoveSettings, Request, half_sweep
from scipy.special import softmax
from scipy.stats import chisquare

from tests.model.problems import KERNELS, Problem
from tests.model.reference import Tree, to_mask, to_set

# A stop word at the root and inside, a word that occurs twice, and a root that is not the first node.
MOVING = Tree((2, 0, -1, 2, 3, 3), (0, 1, -1, -1, 2, 1))
PARTNER = Tree((-1, 0, 0), (3, -1, 4))
COPIES = 3000
VECTORS = np.random.default_rng(0).standard_normal((5, 4))


@cache
def copies(kernel, side):
    sides = [MOVING] * COPIES, [PARTNER] * COPIES
    return Problem(sides[side], sides[1 - side], VECTORS, kernel)


def agreement(kernel, side, own, rules, claimed_own=None):
    """The p-value of the subtrees drawn, under the log weights that `Request` promises."""
    problem, rng = copies(kernel, side), np.random.default_rng(1)
    rank = problem.mapping.rank
    field, (mean, other_mean) = rng.standard_normal((rank, rank)), 0.3 * rng.standard_normal((2, rank))
    masks = tuple(forest.whole() for forest in problem.forests)
    part = half_sweep(problem.space, problem.forests, masks, Request(side, field, own, mean, other_mean, rules), 5)

    def feature(tree, subtree):
        return problem.mapping.transform(tree.unit(subtree, VECTORS)[None])[0]

    a, b = feature(MOVING, MOVING.nodes) - mean, feature(PARTNER, PARTNER.nodes) - other_mean
    force = field @ b - (own if claimed_own is None else claimed_own) * (b @ b) * a
    states = list({MOVING.visible(subtree) if rules.content_only else subtree for subtree in MOVING.subtrees()})
    weights = [feature(MOVING, state) @ force - rules.word_cost * len(MOVING.content(state)) for state in states]
    found = Counter(map(to_set, part.masks))
    assert found.keys() <= set(states)
    return chisquare([found[state] for state in states], COPIES * softmax(weights)).pvalue


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("side", [0, 1])
def test_subtrees_are_drawn_by_their_weight_after_hundreds_of_deltas(kernel, side):
    assert agreement(kernel, side, 0.0, MoveSettings(400, 0.4, False)) > 1e-3


@pytest.mark.parametrize("kernel", KERNELS)
def test_own_takes_the_pairs_term_out_of_the_field(kernel):
    rules = MoveSettings(400, 0.0, False)
    assert agreement(kernel, 0, 0.7, rules) > 1e-3
    assert agreement(kernel, 0, 0.7, rules, claimed_own=0.0) < 1e-9


@pytest.mark.parametrize("kernel", KERNELS)
def test_stepping_over_stop_words_draws_sets_of_content_words(kernel):
    assert agreement(kernel, 0, 0.0, MoveSettings(400, 0.4, True)) > 1e-3


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
def test_a_tree_with_one_move_does_not_merely_flip(kernel):
    """Every proposal is accepted here, so an even number of steps would always bring it back."""
    trees = [Tree((-1, 0), (0, -1))] * 400
    problem = Problem(trees, trees, VECTORS, kernel)
    masks = tuple(forest.whole() for forest in problem.forests)
    request = Request(0, np.zeros((1, 1)), 0.0, np.zeros(1), np.zeros(1), MoveSettings(32, 0.0, False))
    part = half_sweep(problem.space, problem.forests, masks, request, 0)
    assert np.mean(part.masks == to_mask({0})) == pytest.approx(0.5, abs=0.1)
    assert part.accepted == part.proposed > 0
    assert (masks[0] == to_mask({0, 1})).all()
