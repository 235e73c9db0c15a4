"""What the chains keep up to date, against dense Gram matrices; and what their results may depend on."""

import copy

import numpy as np
import pytest

from dcse_dist.model.features.subtree_features import features
from dcse_dist.model.sampler import serial
from dcse_dist.model.training import spectrum_columns
from tests.model.problems import KERNELS, Problem, subtrees_of
from tests.model.reference import Tree

CHAINS = ("parallel", "serial")
# Word tables are float32, and the Laplacian takes a square root of their rounding error.
PRECISION = {"cosine": 1e-4, "gaussian": 1e-4, "laplacian": 3e-3}


def run(problem, chain, lam, sweeps, seed=0, state=None, word_cost=0.0):
    state = state or problem.start()
    for _ in range(sweeps):
        state = problem.sweep(chain, state, lam, word_cost, seed)
    return state


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("shards", [1, 4])
def test_factorized_hsic_is_equation_4(kernel, shards):
    problem = Problem.random(kernel, 15, (1, 6), shards=shards)
    state = problem.start([forest.random(np.random.default_rng(0)) for forest in problem.forests])
    found = spectrum_columns(state.moments.cross, problem.size)
    assert found["hsic"] == pytest.approx(problem.hsic(*subtrees_of(state)), rel=PRECISION[kernel])


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_serial_delta_of_every_move_is_the_change_in_dense_hsic(kernel):
    problem = Problem.random(kernel, 6, (2, 5))
    state = problem.start([forest.random(np.random.default_rng(1)) for forest in problem.forests])
    before, changes, expected = subtrees_of(state), [], []
    a = [problem.mapping.transform(problem.units(side, before[side])) for side in (0, 1)]
    for side in (0, 1):
        for row, tree in enumerate(problem.trees[side]):
            for node in tree.moves(before[side][row]):
                after = copy.deepcopy(before)
                after[side][row] ^= {node}
                step = problem.mapping.transform(problem.units(side, after[side]))[row] - a[side][row]
                partner = a[1 - side][row] - state.moments.means[1 - side]
                changes.append(serial.change(state.moments.cross, *((partner, step) if side else (step, partner))))
                expected.append(problem.size**2 * (problem.hsic(*after) - problem.hsic(*before)))
    assert np.abs(expected).max() > 0.1
    assert changes == pytest.approx(expected, abs=PRECISION[kernel])


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("chain", CHAINS)
def test_the_state_is_still_true_after_many_moves(chain, kernel):
    problem = Problem.random(kernel, 12, (1, 6), shards=3)
    state = run(problem, chain, 0.3, 1000 if chain == "serial" else 20)
    subtrees = subtrees_of(state)
    assert subtrees != subtrees_of(problem.start())
    for side, trees in enumerate(problem.trees):
        kept = list(zip(trees, subtrees[side], strict=True))
        assert all(tree.holds(subtree) for tree, subtree in kept)
        assert state.moments.words[side] == sum(len(tree.content(subtree)) for tree, subtree in kept)
    a, b = (problem.mapping.transform(problem.units(side, subtrees[side])) for side in (0, 1))
    assert state.moments.means == pytest.approx(np.stack([a.mean(axis=0), b.mean(axis=0)]), abs=PRECISION[kernel])
    assert state.moments.cross == pytest.approx((a - a.mean(axis=0)).T @ b, abs=PRECISION[kernel])
    assert np.sum(state.moments.cross**2) / problem.size**2 == pytest.approx(
        problem.hsic(*subtrees), rel=PRECISION[kernel]
    )


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
def test_large_shards_of_64_node_trees_add_up_to_c(kernel):
    few = Problem.random(kernel, 10, (60, 64), rank=6)
    problem = Problem(*(side * 130 for side in few.trees), few.vectors, kernel, shards=2, rank=6)
    state = run(problem, "parallel", 0.01, 2)
    a, b = (features(problem.space, problem.forests[side], np.concatenate(state.masks[side])) for side in (0, 1))
    assert state.moments.cross == pytest.approx((a - a.mean(axis=0)).T @ b, abs=0.01)
    assert all(tree.holds(subtree) for tree, subtree in zip(problem.trees[1], subtrees_of(state)[1], strict=True))


@pytest.mark.parametrize("chain", CHAINS)
def test_a_chain_follows_from_its_state_and_seed_alone(chain):
    problem, lam = Problem.random("cosine", 20, (3, 7), shards=3), 0.5
    halfway = run(problem, chain, lam, 3)
    saved = copy.deepcopy(halfway)
    unbroken = subtrees_of(run(problem, chain, lam, 3, state=halfway))
    assert subtrees_of(halfway) == subtrees_of(saved)
    assert np.array_equal(halfway.moments.cross, saved.moments.cross)
    assert subtrees_of(run(problem, chain, lam, 3, state=saved)) == unbroken
    assert subtrees_of(run(problem, chain, lam, 3, state=saved, seed=1)) != unbroken


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
@pytest.mark.parametrize("method", ["serial", "parallel"])
def test_a_planted_dependence_is_found(method, kernel):
    """Under an empty root, each tree has a word that tells the pair's class and one that tells nothing."""
    rng = np.random.default_rng(0)
    classes = rng.integers(4, size=300).tolist()
    xs, ys = ([Tree((-1, 0, 0), (-1, word, int(rng.integers(4, 30)))) for word in classes] for _ in range(2))
    problem = Problem(xs, ys, np.eye(30), kernel, shards=2)
    state = run(problem, method, 0.5, 25)
    for side in subtrees_of(state):
        assert np.mean([subtree == {0, 1} for subtree in side]) > 0.9
