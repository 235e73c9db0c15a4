import numpy as np
import pytest

from dcse_dist.model.features.kernel import unit_rows
from dcse_dist.model.features.subtree_features import features
from dcse_dist.model.items.forest import Forest, nodes_kept
from tests.model.problems import KERNELS, Problem, forest_of
from tests.model.reference import Tree, random_tree, to_set

RNG = np.random.default_rng(0)
VECTORS = RNG.standard_normal((30, 6))
TREES = [random_tree(RNG, size, 30) for size in (1, 2, 5, 9, 31, 32, 33, 63, 64, 64)]


def test_starting_states_are_rooted_subtrees():
    forest = forest_of(TREES, VECTORS)
    assert list(map(to_set, forest.whole())) == [tree.nodes for tree in TREES]
    assert list(map(to_set, forest.roots())) == [{tree.root} for tree in TREES]
    drawn = list(map(to_set, forest.random(np.random.default_rng(0))))
    assert all(tree.holds(subtree) for tree, subtree in zip(TREES, drawn, strict=True))
    assert any(1 < len(subtree) < len(tree.nodes) for tree, subtree in zip(TREES, drawn, strict=True))


def test_masks_are_read_as_the_sets_they_stand_for():
    forest = forest_of(TREES, VECTORS)
    for masks in (forest.whole(), forest.random(np.random.default_rng(1))):
        kept = list(zip(TREES, map(to_set, masks), strict=True))
        assert forest.words_kept(masks).tolist() == [len(tree.content(subtree)) for tree, subtree in kept]
        assert nodes_kept(forest.offsets, masks).tolist() == [
            node in part for tree, part in kept for node in sorted(tree.nodes)
        ]
        units = np.array([tree.unit(subtree, VECTORS) for tree, subtree in kept])
        assert unit_rows(forest.sum_vectors(masks, VECTORS)) == pytest.approx(units, abs=1e-6)


def test_joined_shards_are_the_forest_of_all_their_trees():
    joined = Forest.concatenate([forest_of(TREES[:3], VECTORS), forest_of(TREES[3:], VECTORS)])
    for found, expected in zip(joined, forest_of(TREES, VECTORS), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("kernel", KERNELS)
def test_compiled_features_are_the_cholesky_maps_below_full_rank_too(kernel):
    problem = Problem(TREES, TREES, VECTORS, kernel, rank=4)
    forest = problem.forests[0]
    for masks in (forest.whole(), forest.random(np.random.default_rng(2))):
        expected = problem.mapping.transform(problem.units(0, map(to_set, masks)))
        # At a pivot, the Laplacian's square root turns float32's 1e-7 into 5e-4.
        close = {"abs": 2e-3 if kernel == "laplacian" else 1e-5}
        assert features(problem.space, forest, masks) == pytest.approx(expected, **close)
        assert features(problem.space, forest, masks[4:], 4) == pytest.approx(expected[4:], **close)


@pytest.mark.parametrize("kernel", KERNELS)
def test_stop_words_alone_and_words_that_cancel_have_the_zero_feature(kernel):
    trees = [Tree((-1, 0), (-1, -1)), Tree((-1, 0), (0, 1))]
    problem = Problem(trees, trees, np.array([[1.0, 2.0], [-1.0, -2.0]]), kernel)
    forest = problem.forests[0]
    assert not features(problem.space, forest, forest.whole()).any()
    assert features(problem.space, forest, forest.roots())[1].any()
