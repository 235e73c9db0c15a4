"""A worker's step, on many copies of one pair: each copy ends as an independent draw under the field."""

from collections import Counter

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import chisquare

from dcse_dist.model.items.moves import grow_or_shrink, proposal
from dcse_dist.model.sampler.kernel_field import KernelField, Moving
from dcse_dist.runtime.compiled import ONE, draw
from tests.model.problems import KERNELS, Problem
from tests.model.reference import Tree, to_mask, to_set

# A stop word at the root and inside, a word that occurs twice, and a root that is not the first node.
MOVING = Tree((2, 0, -1, 2, 3, 3), (0, 1, -1, -1, 2, 1))
PARTNER = Tree((-1, 0, 0), (3, -1, 4))
COPIES = 3000
VECTORS = np.random.default_rng(0).standard_normal((5, 4))


@proposal
def redraw(links, mask, bits):
    """Any subtree of a star whose root is node 0, so that several nodes change at once."""
    return (draw(bits)[1] & links[0]) | ONE, 1.0


def agreement(kernel, side, moving=MOVING, propose=grow_or_shrink):
    """The p-value of the subtrees drawn, under the log weights that `KernelField` promises."""
    sides, rng = ([moving] * COPIES, [PARTNER] * COPIES), np.random.default_rng(1)
    problem = Problem(sides[side], sides[1 - side], VECTORS, kernel, propose=propose)
    matrix, mean = rng.standard_normal([problem.mapping.rank] * 2), 0.3 * rng.standard_normal(problem.mapping.rank)
    masks = [forest.whole() for forest in problem.forests]
    KernelField(side, matrix, mean, Moving(400, 0.4), None, None, 0).move(problem.encoded(), masks, 5)

    def feature(tree, subtree):
        return problem.mapping.transform(tree.unit(subtree, VECTORS)[None])[0]

    force, states = matrix @ (feature(PARTNER, PARTNER.nodes) - mean), moving.subtrees()
    weights = [feature(moving, state) @ force - 0.4 * len(moving.content(state)) for state in states]
    found = Counter(map(to_set, masks[side]))
    assert found.keys() <= set(states)
    return chisquare([found[state] for state in states], COPIES * softmax(weights)).pvalue


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("side", [0, 1])
def test_subtrees_are_drawn_by_their_weight_after_hundreds_of_deltas(kernel, side):
    assert agreement(kernel, side) > 1e-3


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
def test_a_proposal_may_change_several_nodes(kernel):
    assert agreement(kernel, 0, Tree((-1, 0, 0, 0, 0), (0, 1, -1, 2, 4)), redraw) > 1e-3


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
def test_a_tree_with_one_move_does_not_merely_flip(kernel):
    """Every proposal is accepted here, so an even number of steps would always bring it back."""
    trees = [Tree((-1, 0), (0, -1))] * 400
    problem = Problem(trees, trees, VECTORS, kernel)
    masks = [forest.whole() for forest in problem.forests]
    sums = KernelField(0, np.zeros((1, 1)), np.zeros(1), Moving(32, 0.0), None, None, 0).move(
        problem.encoded(), masks, 0
    )
    assert np.mean(masks[0] == to_mask({0})) == pytest.approx(0.5, abs=0.1)
    assert sums["accepted"] == sums["proposed"] > 0
    assert (masks[1] == to_mask({0, 1})).all()
