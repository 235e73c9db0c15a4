"""Extractions of text are complete and recur; and what a built-in model adds to a small corpus."""

from dataclasses import replace

import numpy as np
import pytest

from dcse_dist.model import estimator
from dcse_dist.model.features.label_vectors import vectors_of_mapping
from dcse_dist.model.fitted import Model
from dcse_dist.model.items.trees import Tree
from dcse_dist.model.sharing import shareable
from tests.model.contrastive.slow import score, table_of, train

THINGS, PLACES, VERBS = ([f"{name}{number}" for number in range(12)] for name in ("thing", "place", "verb"))
WORDS = ["seize", "sleep", "seat", "secret", *THINGS, *PLACES, *VERBS]
VECTORS = vectors_of_mapping(dict(zip(WORDS, np.random.default_rng(0).standard_normal((len(WORDS), 50)), strict=True)))


def event(*words):
    return Tree(words, [-1, *[0] * (len(words) - 1)])


def story(count, seed=0):
    """Nothing depends on anything. "Seize" always has an object, and either verb now and then a place."""
    rng = np.random.default_rng(seed)

    def place():
        return [str(rng.choice(PLACES))] * (rng.random() < 0.3)

    return [(event("seize", str(rng.choice(THINGS)), *place()), event("sleep", *place())) for _ in range(count)]


def fit(pairs, groups=None, general=None, **settings):
    training = train(table_of("trees", pairs, groups), vectors=VECTORS, items="sentences", **{"sweeps": 2} | settings)
    return estimator.fit(replace(training, general=general)).model


def events(model, x, y):
    (row,) = score(model, table_of("trees", [(x, y)])).to_pylist()
    return row["x_event"], row["y_event"]


def chained(count, shift, seed):
    """Each verb is followed by the one `shift` places on."""
    firsts = np.random.default_rng(seed).integers(12, size=count)
    return [(event(VERBS[first]), event(VERBS[(first + shift) % 12])) for first in firsts]


def test_a_verb_that_mostly_has_a_complement_keeps_it_and_no_more():
    pair = event("seize", "seat", "place1"), event("sleep", "place2")
    assert events(fit(story(800), word_cost=2.0), *pair) == ("seize seat", "sleep")
    assert events(fit(story(800), word_cost=2.0, completeness=0.0), *pair) == ("seize", "sleep")


def test_of_two_wordings_the_one_that_recurs_is_kept():
    model = fit(story(800), completeness=0.0, word_cost=0.0)
    eager = replace(model.scorer, charge=-model.scorer.prior.recurrence * 3)  # without the prior, it keeps every word
    pair = event("seize", "thing1", "seat"), event("sleep")
    assert "seat" not in events(replace(model, scorer=eager), *pair)[0]
    assert events(replace(model, scorer=replace(eager, prior=None)), *pair)[0] == "seize thing1 seat"


def test_a_small_corpus_takes_what_it_lacks_from_the_built_in_counts():
    few, pair = chained(200, 1, 0), (event("seize", "seat"), event("sleep"))
    assert events(fit(few, general=fit(story(800)), word_cost=2.0), *pair)[0] == "seize seat"
    assert events(fit(few, word_cost=2.0), *pair)[0] == "seize"


@pytest.mark.parametrize("pairs", [40, 1000])
@pytest.mark.parametrize(("shift", "helps"), [(1, True), (5, False)])
def test_the_fit_starts_from_the_built_in_model_only_if_that_helps(pairs, shift, helps):
    general = fit(chained(3000, 1, 0), sweeps=10)
    assert fit(chained(pairs, shift, 1), general=general).is_inherited == helps


def test_an_export_tells_nothing_of_what_one_book_has_in_all_its_parts():
    """The built-in model has rows for the secret, so it is their change that would tell."""
    secret = [(event("seize", "secret"), event("secret"))] * 60
    general, pairs = fit(secret + story(800)), secret + story(800, 1)
    model, in_books = fit(pairs, general=general), table_of("trees", pairs, [0] * 60 + list(range(1, 801)))
    shared = Model.load(dict(shareable(model, [in_books], general).files()).__getitem__).scorer
    innocent = fit(story(800, 1), general=general).scorer
    assert set(model.scorer.prior.own.keys) > set(shared.prior.own.keys) == set(innocent.prior.own.keys)
    only_there = ~np.isin(model.scorer.rows.keys, fit(story(800, 1)).scorer.rows.keys)
    public = np.isin(general.scorer.rows.keys, model.scorer.rows.keys[only_there])
    untrained = general.scorer.parameters.rows[public] * model.is_inherited
    assert not np.array_equal(model.scorer.parameters.rows[only_there], untrained)
    assert np.array_equal(shared.parameters.rows[only_there], untrained)
    assert shareable(model, [in_books], fit(secret + story(700))).scorer.rows.keys.size == np.sum(~only_there)
