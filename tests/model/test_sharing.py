"""What fewer than three groups have does not leave in a model."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from dcse_dist import InputError
from dcse_dist.model import estimator
from dcse_dist.model.features.label_vectors import vectors_of_mapping
from dcse_dist.model.features.tally import Tally
from dcse_dist.model.fitted import Model
from dcse_dist.model.items.trees import Tree
from dcse_dist.model.sharing import shareable
from tests.model.contrastive.slow import baskets, fit, score, table_of, train

PAIRS = baskets(np.random.default_rng(0), 400, rules=4, noise=12, size=3)
# Two groups have the secret, each in many pairs.
SECRET = table_of("sets", [(["secret", "a0"], ["secret"])] * 100 + PAIRS, [0, 1] * 50 + list(range(2, 402)))


def stored(model):
    return Model.load(dict(model.files()).__getitem__)


def scores(model, table):
    return score(model, table)["score"].to_numpy()


def test_a_tally_of_parts_knows_the_counts_and_which_keys_three_groups_have():
    rng = np.random.default_rng(0)
    keys, groups = rng.integers(60, size=300), rng.integers(5, size=300)
    found = defaultdict(list)
    for key, group in zip(keys, groups, strict=True):
        found[key].append(group)
    first, second, third = (Tally.of(keys[part::3], groups[part::3]) for part in range(3))
    common = dict(zip(*(first + second + third).common(), strict=True))
    assert common == {key: len(owners) for key, owners in found.items() if len(set(owners)) >= 3}
    assert 10 < len(common) < 55


@pytest.mark.parametrize("kernel", ["cosine", "gaussian"])
def test_a_rare_label_goes_and_the_other_pairs_score_as_they_did(kernel):
    model = fit(SECRET, kernel=kernel, sweeps=2).model
    shared = stored(shareable(model, [SECRET.slice(0, 51), SECRET.slice(51)]))
    assert b"secret" in b"".join(content for _, content in model.files())
    assert b"secret" not in b"".join(content for _, content in shared.files())
    assert len(shared.own_vectors.words) == len(model.own_vectors.words) - 1
    assert scores(shared, SECRET)[100:] == pytest.approx(scores(model, SECRET)[100:], abs=1e-3)
    assert dict(shareable(shared, []).files()) == dict(shared.files())


@pytest.mark.parametrize("objective", ["contrastive", "hsic"])
@pytest.mark.parametrize("kernel", ["gaussian", "laplacian"])
def test_no_shared_pivot_holds_a_rare_word_even_if_the_fits_did(kernel, objective):
    """The fit sees each pair as a group, as it sees the parts of a book. The secret has the first axis."""
    labels = ["secret", *sorted({label for pair in PAIRS for side in pair for label in side})]
    vectors = vectors_of_mapping(dict(zip(labels, np.eye(len(labels)), strict=True)))
    in_parts = table_of("sets", [(["secret", "a0"], ["secret"])] * 100 + PAIRS)
    training = train(in_parts, vectors=vectors, kernel=kernel, whiten=False, sweeps=2)
    model = estimator.fit(replace(training, settings=replace(training.settings, objective=objective))).model
    assert model.mapping.pivots[:, 0].any()
    for fitted in (model, replace(model, pivot_words=None)):
        shared = stored(shareable(fitted, [SECRET]))
        assert not shared.mapping.pivots[:, 0].any()
        assert np.corrcoef(scores(shared, SECRET)[100:], scores(model, SECRET)[100:])[0, 1] > 0.9


def test_the_row_of_a_rare_subtree_goes_unless_a_public_model_has_it():
    trees = [Tree(["meet", "spy"], [-1, 0]), Tree(["see", "spy"], [-1, 0]), Tree(["meet", "friend"], [-1, 0])] * 20
    pairs = list(zip(trees, trees, strict=True))
    model = fit(table_of("trees", pairs), sweeps=1).model
    table = table_of("trees", pairs, [place % 6 if place % 3 == 0 else place for place in range(60)])
    assert len(shareable(model, [table]).scorer.rows.keys) == len(model.scorer.rows.keys) - 1
    assert len(shareable(model, [table], model).scorer.rows.keys) == len(model.scorer.rows.keys)
    with pytest.raises(InputError, match="Export the run itself"):
        shareable(model, [])
