"""PHSIC and test-time DCSE against dense Gram matrices and brute force."""

from itertools import product

import numpy as np
import pytest

from dcse_dist.model.features.subtree_features import phsic
from dcse_dist.model.objectives.hsic import mismatch_spread
from dcse_dist.model.sampler.field_scorer import EXHAUSTIVE, FieldScorer
from dcse_dist.model.settings import FitSettings
from tests.model import reference
from tests.model.problems import KERNELS, Problem, forest_of
from tests.model.reference import Tree, random_tree, to_set

WORDS = 20


def search(problem, forests, target):
    return tuple(map(np.array, target.search(problem.encoded(forests))))


def new_pairs(problem, count, nodes):
    rng = np.random.default_rng(5)
    sizes = rng.integers(*nodes, (2, count), endpoint=True)
    sides = [[random_tree(rng, size, len(problem.vectors)) for size in side] for side in sizes]
    return sides, tuple(forest_of(side, problem.vectors) for side in sides)


def whole_units(problem):
    return [problem.units(side, [tree.nodes for tree in problem.trees[side]]) for side in (0, 1)]


def goal_of(problem, own=0.0, word_cost=0.0):
    """A field at the scale that a fit gives it, since that is the temperature of the search on large trees."""
    state = problem.start()
    unit = FitSettings.score_spread / mismatch_spread(
        state.moments.cross, *map(problem.mapping.transform, whole_units(problem))
    )
    return FieldScorer(unit * state.moments.cross, state.moments.means, unit * own, word_cost, unit)


def values(problem, target, trees, candidates):
    """The target's value and a^T field b, for each x candidate by each y candidate."""
    a, b = (
        problem.mapping.transform(np.array([tree.unit(subtree, problem.vectors) for subtree in subtrees])) - mean
        for tree, subtrees, mean in zip(trees, candidates, target.means, strict=True)
    )
    words = ([len(tree.content(subtree)) for subtree in side] for tree, side in zip(trees, candidates, strict=True))
    scores = a @ target.field @ b.T
    return scores + target.own * np.outer((a**2).sum(1), (b**2).sum(1)) - target.word_cost * np.add.outer(
        *words
    ), scores


def shortfalls(problem, target, sides, forests):
    """How far each pair's result is below the best of all combinations of subtrees."""
    masks, scores = search(problem, forests, target)
    missed = []
    for row, trees in enumerate(zip(*sides, strict=True)):
        found = [[tree.connect(to_set(mask))] for tree, mask in zip(trees, masks[:, row], strict=True)]
        value, score = values(problem, target, trees, found)
        assert scores[row] == pytest.approx(score.item(), abs=0.1 if problem.kernel == "laplacian" else 2e-3)
        every = [list({tree.visible(subtree) for subtree in tree.subtrees()}) for tree in trees]
        missed.append(values(problem, target, trees, every)[0].max() - value.item())
    return np.array(missed)


@pytest.mark.parametrize("kernel", KERNELS)
def test_factorized_phsic_of_new_pairs_is_equation_5(kernel):
    problem = Problem.random(kernel, 15, (1, 6), shards=2)
    state, (x, y) = problem.start(), whole_units(problem)
    sides, forests = new_pairs(problem, 30, (1, 9))
    masks = [forest.random(np.random.default_rng(0)) for forest in forests]
    new_x, new_y = (
        [tree.unit(to_set(mask), problem.vectors) for tree, mask in zip(trees, side, strict=True)]
        for trees, side in zip(sides, masks, strict=True)
    )
    expected = reference.phsic(problem.gram(new_x, x), problem.gram(x, x), problem.gram(new_y, y), problem.gram(y, y))
    found = phsic(problem.space, forests, masks, state.moments.cross, state.moments.means)
    assert found == pytest.approx(expected, abs=2e-3 if kernel == "laplacian" else 1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("own", "word_cost"), [(0.0, 0.0), (0.0, 3.0), (0.5, 0.0)])
def test_small_trees_get_the_brute_force_optimum(kernel, own, word_cost):
    problem = Problem.random(kernel, 40, (1, 6), rank=12)
    missed = shortfalls(problem, goal_of(problem, own, word_cost), *new_pairs(problem, 60, (1, 5)))
    assert missed.max() < (0.1 if kernel == "laplacian" else 2e-3)


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
def test_the_result_maximises_dense_hsic_of_the_training_pairs_and_the_new_one(kernel):
    """The paper's own definition of the test-time step. The last pair is the new one."""
    for seed in range(10):
        full = Problem.random(kernel, 7, (3, 4), seed)
        fixed = [[tree.nodes for tree in side[:-1]] for side in full.trees]
        a, b = (full.mapping.transform(units[:-1]) for units in whole_units(full))
        target = FieldScorer((a - a.mean(axis=0)).T @ b, np.stack([a.mean(axis=0), b.mean(axis=0)]), 6 / 7 / 2, 0, 1)
        x, y = (side[-1] for side in full.trees)
        found = tuple(map(to_set, search(full, full.forests, target)[0][:, -1]))
        reached, *others = (
            full.hsic([*fixed[0], s], [*fixed[1], t]) for s, t in [found, *product(x.subtrees(), y.subtrees())]
        )
        assert reached == pytest.approx(max(others), rel=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
def test_enumeration_is_complete_up_to_its_limit(kernel):
    """Under a stop word, a path of n words has n + 1 subtrees."""
    rng = np.random.default_rng(0)
    problem = Problem.random(kernel, 40, (1, 6), rank=12)
    size, target = min(EXHAUSTIVE, 64), goal_of(problem)
    paths = [Tree(tuple(range(-1, size - 1)), (-1, *rng.integers(WORDS, size=size - 1).tolist())) for _ in range(20)]
    forests = forest_of(paths[:10], problem.vectors), forest_of(paths[10:], problem.vectors)
    every = [[set(range(length + 1)) for length in range(size)]] * 2
    best = [values(problem, target, trees, every)[0].max() for trees in zip(paths[:10], paths[10:], strict=True)]
    assert search(problem, forests, target)[1] == pytest.approx(best, abs=0.1)


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
def test_large_trees_come_close_to_the_optimum(kernel):
    problem = Problem.random(kernel, 200, (1, 6), words=100, dimension=30, rank=30)
    missed = shortfalls(problem, goal_of(problem, word_cost=3.0), *new_pairs(problem, 80, (10, 11)))
    assert np.mean(missed < 2e-3) > 0.8
    assert missed.mean() < 0.1 * FitSettings.score_spread


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_pairs_result_does_not_depend_on_its_neighbours(kernel):
    problem = Problem.random(kernel, 40, (1, 6), rank=12)
    target, (sides, forests) = goal_of(problem, 0.5, 1.0), new_pairs(problem, 200, (1, 64))
    masks, scores = search(problem, forests, target)
    for trees, side in zip(sides, masks, strict=True):
        for tree, found in zip(trees, map(to_set, side), strict=True):
            assert tree.visible(tree.connect(found)) == found
    for rows in (np.random.default_rng(0).permutation(200)[:120], [17]):
        others = tuple(forest_of([side[row] for row in rows], problem.vectors) for side in sides)
        other_masks, other_scores = search(problem, others, target)
        assert np.array_equal(other_masks, masks[:, rows])
        assert np.array_equal(other_scores, scores[rows])
