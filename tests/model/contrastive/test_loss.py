"""The score against its equation, and the coordinator's gradient against differences of the loss."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from dcse_dist.model.features.content_trees import ContentTrees
from dcse_dist.model.features.node_vectors import (
    EARLINESS,
    INTERCEPT,
    LENGTH,
    MEASURES,
    SCALARS,
    TOPIC,
    TURNING,
    WORTH,
    find_keys,
)
from dcse_dist.model.items.trees import Tree
from dcse_dist.model.objectives.contrastive import Contrastive
from dcse_dist.model.sampler.coordinator import add_sums
from dcse_dist.model.sampler.word_field import WordField
from tests.model.contrastive.slow import random_parents, subtrees, table_of, train


@pytest.fixture(scope="module")
def posed():
    """Random trees, a objective over them, and a place where no parameter is zero."""
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 6, (24, 2))
    pairs = [[Tree(rng.integers(5, size=size).tolist(), random_parents(rng, size)) for size in pair] for pair in sizes]
    table = table_of("trees", pairs, cues=["after", "text", None] * 8)
    training = train(table, shards=2, row_count=3, symmetric_dimensions=6, turning_planes=2, temperature=1.5)
    objective = Contrastive(training)
    place = (0.2 * rng.standard_normal(len(objective.penalties))).astype(np.float32)
    return (
        table,
        training,
        objective,
        place,
        replace(objective.scorer(place), parameters=objective.parameters(place), charge=0.05),
    )


def sums_at(objective, place):
    return add_sums(*map(WordField("trees", objective.parameters(place), 1.5).sums, objective.slices))


def slow_score(scorer, trees, table, first, second):
    """docs/method.md's equation for two of the `trees`, and the likeliest subtrees."""
    blocks, rows, signs, scalars, topics = scorer.parameters
    owners, keys = trees.row_keys()
    found, rows, sides = find_keys(scorer.rows.keys, keys), np.vstack([rows, np.zeros(len(signs))]), []
    for tree in (first, second):
        nodes = np.arange(*trees.offsets[tree : tree + 2])
        size, features, block = len(nodes), table[trees.words[nodes]], np.minimum(np.arange(len(nodes)), 1)
        weights = np.where(
            block, scorer.weighting.argument_weight / max(size - 1, 1) ** 0.5, size**-scorer.weighting.root_damping
        )
        vectors = np.einsum("nk,nkd->nd", np.column_stack([features, np.ones(size)]), blocks[block])
        vectors = weights[:, None] * (vectors + [rows[found[owners == node]].sum(axis=0) for node in nodes])
        kept = subtrees(trees.parents[nodes].tolist(), False)
        sides.append((nodes, features, block, weights, vectors, kept, np.full(len(kept), -np.log(len(kept)))))
    (x, y), (a, b), blocks, weights, (u, v), (s, t), priors = zip(*sides, strict=True)

    field, planes = np.diag(signs), (np.count_nonzero(signs == 0) - TURNING) // 2
    field[TURNING : TURNING + 2 * planes, TURNING : TURNING + 2 * planes] = np.kron([[0, 1], [-1, 0]], np.eye(planes))
    close = np.maximum(a @ b.T / np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1)), 0) ** 2
    rarity = np.outer(*(scorer.rows.rarity[found[nodes]] for nodes in (x, y)))
    measures = np.stack([a @ b.T, close, np.equal.outer(trees.labels[x], trees.labels[y]), close * rarity], axis=2)
    likeness = (scalars[:INTERCEPT].reshape(3, MEASURES)[np.add.outer(*blocks)] * measures).sum(axis=2)
    likeness += scalars[TOPIC] * a @ topics @ topics.T @ b.T
    exponents = s @ (u @ field @ v.T + np.outer(*weights) * likeness) @ t.T
    exponents += np.add.outer(s @ (u[:, WORTH] + u[:, EARLINESS]), t @ (v[:, WORTH] - v[:, EARLINESS]))
    exponents = exponents / scorer.weighting.temperature + np.add.outer(*priors)
    charged = exponents - scorer.charge / scorer.weighting.temperature * np.add.outer(s.sum(axis=1), t.sum(axis=1))
    i, j = np.unravel_index(charged.argmax(), charged.shape)
    return (
        scorer.weighting.temperature * logsumexp(exponents)
        + scalars[INTERCEPT]
        + scalars[LENGTH] * np.log(len(x) * len(y)),
        s[i],
        t[j],
    )


def test_the_score_and_the_extraction_are_those_of_the_equation(posed):
    table, training, _, _, scorer = posed
    encoded = training.encode(table)
    trees, words = ContentTrees.of(table, encoded.forests), scorer.word_table(encoded)
    scores = scorer.score(table, encoded)
    wanted, xs, ys = zip(*(slow_score(scorer, trees, words, pair, 24 + pair) for pair in range(24)), strict=True)
    assert scores.score == pytest.approx(wanted, abs=1e-4)
    extraction = trees.cut(np.array([flags @ 2 ** np.arange(len(flags)) for flags in (*xs, *ys)], np.uint64))
    assert np.array_equal(scores.masks, extraction.masks())
    assert 48 < len(extraction.words) < len(trees.words)
    alone = [slow_score(scorer, extraction, words, pair, 24 + pair)[0] for pair in range(24)]
    assert scores.kept_score == pytest.approx(alone, abs=1e-4)


def test_the_loss_contrasts_each_pair_with_its_mismatches_and_its_reverse(posed):
    table, training, objective, place, scorer = posed
    encoded, settings = training.encode(table), training.settings
    trees, words = ContentTrees.of(table, encoded.forests), scorer.word_table(encoded)
    total = 0.0
    for number, share in enumerate(objective.slices):
        dealt = np.arange(24).reshape(2, 2, 6)[:, number].ravel()  # a half of each shard
        for batch in dealt[share.load()[2]]:
            for x in batch:
                scores = np.array([slow_score(scorer, trees, words, x, 24 + y)[0] for y in batch])
                true, order = scores[batch == x][0], settings.order_weight * (1 if x % 3 else settings.cue_weight)
                total += np.logaddexp(0, -true) + np.logaddexp(0, scores[batch != x]).mean()
                total += order * np.logaddexp(0, slow_score(scorer, trees, words, 24 + x, x)[0] - true)
    assert sums_at(objective, place)["loss"] == pytest.approx(total, rel=1e-4)


def test_the_gradient_is_that_of_the_loss(posed):
    _, _, objective, place, scorer = posed
    gradient, rng = objective.gradient(place, sums_at(objective, place)), np.random.default_rng(1)
    coordinates = np.arange(len(place))
    scalars, vectors = coordinates[-SCALARS:], coordinates[:-SCALARS].reshape(-1, len(scorer.parameters.signs))
    blocks, rows = np.split(vectors, [-len(scorer.rows.keys)])
    for chosen in [*scalars, *blocks.T, *rows.T]:
        step = np.zeros_like(place)
        step[chosen] = 0.003 * rng.choice([-1, 1], np.shape(chosen))
        ahead, behind = (24 * objective.value(near, sums_at(objective, near)) for near in (place + step, place - step))
        assert (ahead - behind) / 2 == pytest.approx(gradient @ step, abs=2e-4)
