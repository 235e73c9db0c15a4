import pickle

import cloudpickle
import numba
import numpy as np
import pytest
from scipy.stats import chisquare

from dcse_dist.model.items import kind_of
from dcse_dist.model.items.moves import choose, grow_or_shrink, moves_of
from dcse_dist.model.sampler.walk import accepts
from dcse_dist.runtime.compiled import draw, exp32
from dcse_dist.settings import ITEMS
from tests.model.problems import forest_of
from tests.model.reference import Tree, random_tree, to_mask, to_set

VECTORS = np.random.default_rng(0).standard_normal((10, 3))


@numba.njit
def wander(propose, links, mask, steps):
    """Take every proposal. A row has the subtree and M(x)."""
    key, rows = np.uint64(7), np.zeros((steps, 2), np.uint64)
    for step in range(steps):
        rows[step, 0], rows[step, 1] = mask, moves_of(links, mask)
        key, bits = draw(key)
        mask = propose(links, mask, bits)[0]
    return rows


@numba.njit
def decide(gain, moves, hastings, times):
    """For each node, how often it was chosen and then refused, or chosen and accepted."""
    key, counts = np.uint64(0), np.zeros((64, 2), np.int64)
    for _ in range(times):
        key, bits = draw(key)
        counts[choose(moves, bits), np.int64(accepts(gain, hastings, bits))] += 1
    return counts


def visit(tree, steps):
    rows = wander(grow_or_shrink(), forest_of([tree], VECTORS).links, to_mask(tree.nodes), steps)
    return {tuple(map(to_set, row)) for row in np.unique(rows, axis=0)}


@pytest.mark.parametrize("size", range(1, 9))
def test_moves_reach_every_rooted_subtree_and_nothing_else(size):
    rng = np.random.default_rng(size)
    for tree in (random_tree(rng, size, 10) for _ in range(10)):
        expected = {(subtree, tree.moves(subtree)) for subtree in tree.subtrees()}
        assert visit(tree, 5000) == expected


@pytest.mark.parametrize(
    "tree",
    [
        random_tree(np.random.default_rng(0), 64, 10),
        Tree((*[63] * 63, -1), (0,) * 64),
        Tree(tuple(range(-1, 63)), (0,) * 64),
    ],
    ids=["random", "star rooted in the top bit", "path"],
)
def test_moves_are_right_with_64_nodes(tree):
    visited = visit(tree, 150)
    assert len(visited) > 5
    for subtree, moves in visited:
        assert tree.holds(subtree)
        assert moves == tree.moves(subtree)


@pytest.mark.parametrize("gain", [-np.inf, -1e9, -3.0, -0.7, -0.05, 0.0, 0.3, 1.0, 1e9])
@pytest.mark.parametrize("moves_then", [1, 3, 10])
def test_proposals_are_uniform_and_accepted_by_equation_10(gain, moves_then):
    nodes, times = [0, 31, 63], 300_000
    counts = decide(gain, to_mask(nodes), len(nodes) / moves_then, times)[nodes]
    assert counts.sum() == times
    assert chisquare(counts.sum(axis=1)).pvalue > 1e-3
    # For each node apart, since one random number serves both the choice and the acceptance.
    expected = np.exp(min(0, gain + np.log(len(nodes) / moves_then)))
    assert counts[:, 1] / counts.sum(axis=1) == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("items", ITEMS)
def test_a_kind_reaches_a_worker_with_its_moves(items):
    kind = kind_of(items)
    kind.propose()
    assert pickle.loads(cloudpickle.dumps(kind)).propose is kind.propose


def test_the_fast_exponential_has_float32_precision():
    exponential = numba.njit(lambda x: exp32(x))
    points = -np.geomspace(1e-8, 20, 2000).astype(np.float32)
    assert [exponential(x) for x in points] == pytest.approx(np.exp(points.astype(float)), rel=2e-6)
    assert 0 <= exponential(np.float32(-1e30)) < 1e-30
