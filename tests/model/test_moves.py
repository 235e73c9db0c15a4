import numba
import numpy as np
import pytest
from dcse_dist.model.sampler.moves import accepts, choose, link, moves_after, moves_of, new_links
from scipy.stats import chisquare

from dcse_dist.runtime.compiled import bit, draw, exp32
from tests.model.problems import forest_of
from tests.model.reference import Tree, random_tree, to_mask, to_set

VECTORS = np.random.default_rng(0).standard_normal((10, 3))


@numba.njit
def wander(forest, content_only, mask, steps):
    """Take every proposal. A row has the subtree, M(x) as updated from step to step, and M(x) found afresh."""
    links, key, rows = new_links(), np.uint64(7), np.zeros((steps, 3), np.uint64)
    root, nodes = link(forest, 0, content_only, links)
    mask &= nodes
    moves = moves_of(links, root, mask)
    for step in range(steps):
        rows[step, 0], rows[step, 1], rows[step, 2] = mask, moves, moves_of(links, root, mask)
        if moves:
            key, bits = draw(key)
            node = choose(moves, bits)
            mask ^= bit(node)
            moves = moves_after(links, root, mask, moves, node)
    return rows


@numba.njit
def propose(gain, moves, new_moves, times):
    """For each node, how often it was chosen and then refused, or chosen and accepted."""
    key, counts = np.uint64(0), np.zeros((64, 2), np.int64)
    for _ in range(times):
        key, bits = draw(key)
        counts[choose(moves, bits), np.int64(accepts(gain, moves, new_moves, bits))] += 1
    return counts


def visit(tree, content_only, steps):
    rows = wander(forest_of([tree], VECTORS), content_only, to_mask(tree.nodes), steps)
    return {tuple(map(to_set, row)) for row in np.unique(rows, axis=0)}


@pytest.mark.parametrize("size", range(1, 9))
def test_moves_reach_every_rooted_subtree_and_nothing_else(size):
    rng = np.random.default_rng(size)
    for tree in (random_tree(rng, size, 10) for _ in range(10)):
        expected = {(subtree, tree.moves(subtree), tree.moves(subtree)) for subtree in tree.subtrees()}
        assert visit(tree, False, 5000) == expected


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
    visited = visit(tree, False, 150)
    assert len(visited) > 5
    for subtree, updated, fresh in visited:
        assert tree.holds(subtree)
        assert updated == fresh == tree.moves(subtree)


def test_stepping_over_stop_words_reaches_the_same_sets_of_content_words():
    rng = np.random.default_rng(0)
    for tree in (random_tree(rng, 8, 10, stop_share=0.5) for _ in range(30)):
        visited = visit(tree, True, 5000)
        assert {subtree for subtree, _, _ in visited} == {tree.visible(subtree) for subtree in tree.subtrees()}
        assert all(updated == fresh for _, updated, fresh in visited)


@pytest.mark.parametrize("gain", [-np.inf, -1e9, -3.0, -0.7, -0.05, 0.0, 0.3, 1.0, 1e9])
@pytest.mark.parametrize("moves_then", [1, 3, 10])
def test_proposals_are_uniform_and_accepted_by_equation_10(gain, moves_then):
    nodes, times = [0, 31, 63], 300_000
    counts = propose(gain, to_mask(nodes), to_mask(range(moves_then)), times)[nodes]
    assert counts.sum() == times
    assert chisquare(counts.sum(axis=1)).pvalue > 1e-3
    # For each node apart, since one random number serves both the choice and the acceptance.
    expected = np.exp(min(0, gain + np.log(len(nodes) / moves_then)))
    assert counts[:, 1] / counts.sum(axis=1) == pytest.approx(expected, abs=0.006)


def test_the_fast_exponential_has_float32_precision():
    exponential = numba.njit(lambda x: exp32(x))
    points = -np.geomspace(1e-8, 20, 2000).astype(np.float32)
    assert [exponential(x) for x in points] == pytest.approx(np.exp(points.astype(float)), rel=2e-6)
    assert 0 <= exponential(np.float32(-1e30)) < 1e-30
