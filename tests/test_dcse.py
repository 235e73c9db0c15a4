"""The estimator in memory."""

import copy
import pickle
import subprocess
import sys
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest

from dcse_dist import DCSE, InputError, Tree, open_run
from tests.baskets import planted_baskets, share_recovered

X, Y, PLANTED = planted_baskets(600, seed=1, rules=4, labels=30, size=4)
NEW_X, NEW_Y, NEW_PLANTED = planted_baskets(100, seed=2, rules=4, labels=30, size=4)


@pytest.fixture(scope="module")
def model():
    return DCSE().fit(X, Y)


@pytest.mark.parametrize(("rules", "labels"), [(20, 200), (100, 4000)])
def test_held_out_baskets_are_cut_to_their_planted_items(rules, labels):
    x, y, _ = planted_baskets(5000, 1, rules, labels)
    new_x, new_y, planted = planted_baskets(500, 2, rules, labels)
    assert share_recovered(DCSE().fit(x, y).extract(new_x, new_y), planted) >= 0.9


def test_nothing_is_recovered_from_baskets_that_were_paired_at_random():
    assert share_recovered(DCSE().fit(X, Y[1:] + Y[:1]).extract(NEW_X, NEW_Y), NEW_PLANTED) < 0.3


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"objective": "hsic", "sampler": "parallel", "start": "root"},
        {"objective": "hsic", "sampler": "parallel", "kernel": "gaussian", "rank": 40, "start": "random"},
        {"objective": "hsic", "sampler": "serial"},
    ],
)
def test_a_set_is_never_cut_to_nothing_however_dear_a_label_is(settings):
    fitted = DCSE(word_cost=1e4, sweeps=2, **settings).fit(X, Y)
    large = [sorted({*x, *y}) for x, y in zip(NEW_X, NEW_Y, strict=True)]  # searched, not enumerated
    for table in (fitted.extractions_, fitted.extract(NEW_X, large[::-1])):
        sizes = [len(kept) for side in "xy" for kept in table[f"{side}_kept"].to_pylist()]
        assert min(sizes) == 1
        assert np.mean(sizes) < 1.5 or fitted.objective == "hsic"  # which charges nothing for a label


@pytest.mark.parametrize("kernel", ["gaussian", "laplacian"])
@pytest.mark.parametrize("objective", ["contrastive", "hsic"])
@pytest.mark.parametrize("bandwidth", [0.01, 100])
def test_the_extreme_bandwidths_give_finite_scores(kernel, objective, bandwidth):
    fitted = DCSE(kernel=kernel, objective=objective, bandwidth=bandwidth, sweeps=1, rank=20).fit(X[:200], Y[:200])
    assert np.isfinite(fitted.extract(NEW_X, NEW_Y)["score"].to_numpy()).all()


def test_any_two_members_can_be_kept_without_the_third():
    triples = [[a, b, c] for a, b, c in combinations("abcdef", 3)]
    x = [[f"{pair} one", f"{pair} two", noise] for pair in range(3) for triple in triples for noise in triple] * 2
    y = [[basket[0][0]] for basket in x]
    kept = DCSE(word_cost=0).fit(x, y).extract([["1 one", "a", "1 two"]], [["1"]])["x_kept"].to_pylist()
    assert kept == [["1 one", "1 two"]]


def test_the_order_of_a_set_its_repeats_and_its_container_change_nothing(model):
    expected = model.extract(NEW_X, NEW_Y)
    assert model.extract(map(frozenset, NEW_X), [y[::-1] + y[:1] for y in NEW_Y]) == expected
    assert model.extract(np.array(NEW_X), pa.array(NEW_Y)) == expected
    assert expected.column_names == ["x_kept", "y_kept", "x_event", "y_event", "score"]
    assert model.extract([], []).schema == expected.schema


def test_labels_are_taken_as_they_are_and_numbers_come_back_as_numbers():
    for labels in (["the", "The", "x", "a, b"], [0, 1, 2, -3]):
        x, y = [[labels[number % 2]] for number in range(200)], [[labels[2 + number % 2]] for number in range(200)]
        found = DCSE().fit(x, y).extract([labels[:1]] * 2, [labels[2:3], labels[3:]]).to_pydict()
        assert (found["x_kept"], found["y_kept"]) == ([labels[:1]] * 2, [labels[2:3], labels[3:]])
        assert found["score"][0] > found["score"][1]


def test_an_unseen_label_is_dropped_unless_the_set_has_no_other(model):
    found = model.extract([[*NEW_X[0], "new"], ["new", "a, b"]], NEW_Y[:2]).to_pydict()
    assert found["x_kept"] == [[NEW_PLANTED[0][0]], ["a, b", "new"]]
    assert found["x_event"][1] == '"a, b", new'
    assert np.isfinite(found["score"]).all()


def test_what_is_kept_of_a_tree_hangs_from_its_root():
    def trees(baskets, planted, side):
        noise = ([item for item in basket if item != pair[side]] for basket, pair in zip(baskets, planted, strict=True))
        return [
            Tree([a, "branch", "root", pair[side], b], [2, 2, -1, 1, 3])
            for (a, b, _), pair in zip(noise, planted, strict=True)
        ]

    fitted = DCSE().fit(trees(X, PLANTED, 0), trees(Y, PLANTED, 1))
    found = fitted.extract(trees(NEW_X, NEW_PLANTED, 0), trees(NEW_Y, NEW_PLANTED, 1))["x_kept"].to_pylist()
    assert np.mean([kept == ["branch", "root", x] for kept, (x, _) in zip(found, NEW_PLANTED, strict=True)]) >= 0.9


def test_a_mapping_a_function_and_a_file_of_vectors_agree_and_reach_unseen_labels(tmp_path):
    labels = sorted({item for basket in X + Y for item in basket})
    vectors = dict(zip(labels, np.random.default_rng(0).normal(size=(30, 24)).round(3), strict=True))
    vectors["twin"] = vectors[NEW_PLANTED[0][0]]
    (file := tmp_path / "vectors.txt").write_text("".join(f"{k} {' '.join(map(str, v))}\n" for k, v in vectors.items()))
    x = [["twin" if item == NEW_PLANTED[0][0] else item for item in NEW_X[0]]]
    given = (vectors, lambda labels: [vectors[label] for label in labels], file)
    first, *others = (DCSE(source).fit(X, Y).extract(x, NEW_Y[:1]).to_pylist() for source in given)
    assert first[0]["x_kept"] == ["twin"]
    assert others == [first, first]


def test_a_saved_model_is_an_export_that_scores_alike_and_has_the_planted_rules(model, exported, tmp_path):
    model.save(tmp_path / "model")
    of_stories = {"scripts", "script_edges", "script_events", "links", "forks", "label_keys.npz"}
    assert {path.name for path in (tmp_path / "model").iterdir()} == {
        path.name for path in exported.iterdir()
    } - of_stories
    run, expected = open_run(tmp_path / "model"), model.extract(NEW_X, NEW_Y)
    scored = run.score(zip(map(set, NEW_X), NEW_Y, strict=True), quiet=True)
    assert scored.select(["x_event", "y_event"]) == expected.select(["x_event", "y_event"])
    assert scored["score"].to_numpy() == pytest.approx(expected["score"].to_numpy())
    assert {(rule["x_event"], rule["y_event"]) for rule in run.rules(4).to_pylist()} == set(PLANTED)
    assert run.metrics["training_pairs"] == len(X)
    with pytest.raises(InputError, match="not an empty folder"):
        model.save(tmp_path / "model")


def test_sentences_are_parsed_and_their_model_is_saved(tmp_path):
    places = ["at noon", "in the garden", "on Sunday", "near the river", "yesterday"]
    stories = [
        ("She ate soup", "She felt full"),
        ("He broke his leg", "He cried"),
        ("They bought a boat", "They sailed"),
    ]
    pairs = [(f"{x} {here}.", f"{y} {there}.") for x, y in stories for here in places for there in places]
    fitted = DCSE().fit(*zip(*pairs, strict=True))
    new = [("I bought a boat in Paris.", "I sailed."), ("I bought a boat in Paris.", "I cried.")]
    true, false = fitted.extract(*zip(*new, strict=True)).to_pylist()
    assert (true["y_event"], true["y_kept"]) == ("X sail", ["sailed"])
    assert true["score"] > false["score"]
    fitted.save(tmp_path / "model")
    assert open_run(tmp_path / "model").score(new)["score"].to_pylist() == pytest.approx(
        [true["score"], false["score"]]
    )


def test_sets_load_no_parser_and_fill_no_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DCSE_CACHE", str(tmp_path / "cache"))
    code = "import sys, dcse_dist; dcse_dist.DCSE().fit([{1}, {2}] * 9, [{3}, {4}] * 9); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "dcse_dist.model.estimator" in modules
    assert {"spacy", "stanza", "gensim", "sklearn"}.isdisjoint(modules)
    assert not (tmp_path / "cache").exists()


def test_parameters_follow_scikit_learns_rules(model):
    original = DCSE({"a": [1.0]}, seed=3, preset="paper", rank=7)
    params = copy.deepcopy(original.get_params(deep=False))
    twin = DCSE(**params)  # what sklearn.base.clone does, and then checks
    assert all(value is params[name] for name, value in twin.get_params().items())
    assert (twin.objective, twin.rank) == ("hsic", 7)
    assert twin.set_params(preset="default", seed=0, vectors=None) is twin
    assert repr(twin) == "DCSE(rank=7)"
    assert not [name for name in vars(twin) if name.endswith("_")]
    assert (model.items_, len(model.extractions_), model.trace_["sweep"][0].as_py()) == ("sets", len(X), 0)
    assert pickle.loads(pickle.dumps(model)).extract(NEW_X, NEW_Y) == model.extract(NEW_X, NEW_Y)
    assert DCSE(**model.get_params()).fit(X, Y).extractions_ == model.extractions_


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DCSE(rnk=3), "did you mean 'rank'"),
        (lambda: DCSE(objective="capped").fit(X, Y), "Use the default, --objective contrastive"),
        (lambda: DCSE(start="root").fit(X, Y), "--start has no effect under --objective contrastive"),
        (lambda: DCSE(beta_per_pair=5).fit(X, Y), "--beta-per-pair has no effect"),
        (lambda: DCSE(sampler="parallel").fit(X, Y), "--sampler has no effect"),
        (lambda: DCSE(objective="hsic", prior="builtin:fiction").fit(X, Y), "--prior has no effect"),
        (lambda: DCSE(kernel="gaussian", bandwidth=1e-300).fit(X, Y), "--bandwidth must be from 0.01 to 100"),
        (lambda: DCSE(kernel="gaussian", bandwidth=1e300).fit(X, Y), "--bandwidth must be from 0.01 to 100"),
        (lambda: DCSE(workers=3), "not of the model"),
        (lambda: DCSE(rank="3").fit(X, Y), "rank must be a whole number"),
        (lambda: DCSE(vectors=3).fit(X, Y), "vectors must be a name, a path, a mapping or a function"),
        (lambda: DCSE({"a": [1], "b": [1, 2]}).fit(X, Y), "the same number of numbers"),
        (lambda: DCSE({"a": [np.nan]}).fit(X, Y), "'a' has a number that is not finite"),
        (lambda: DCSE({"a": [1]}).fit(X, Y), "vectors for only 0.0%"),
        (lambda: DCSE(lambda labels: np.ones((2, 2))).fit(X, Y), "for each of 30 labels"),
        (lambda: DCSE().extract(X, Y), "not fitted yet"),
        (lambda: DCSE().fit("one", "two"), "x must be a list of items"),
        (lambda: DCSE().fit(X, None), "y must be a list of items"),
        (lambda: DCSE().fit(X, Y[1:]), "x has 600 items and y has 599"),
        (lambda: DCSE().fit([], []), "at least 2 pairs"),
        (lambda: DCSE().fit([1, 2], [3, 4]), r"x\[0\] must be a sentence, or a set"),
        (lambda: DCSE().fit(X[:2], [{"a"}, "text"]), r"y\[1\] must be a set"),
        (lambda: DCSE().fit(X[:2], [{"a"}, set()]), r"y\[1\]: the set is empty"),
        (lambda: DCSE().fit(X[:2], [{"a"}, [1.5]]), r"y\[1\]: a label must be text or a whole number"),
        (lambda: DCSE().fit(X[:2], [{"a"}, list(range(64))]), "64 labels, and the limit is 63"),
        (lambda: Tree("ab", [-1, 0]), "labels must be a list"),
        (lambda: Tree(["a", "b"], [-1]), "2 labels and 1 parents"),
        (lambda: Tree(["a", "b"], [-1, -1]), "2 roots"),
        (lambda: Tree(["a", "b"], [-1, 2]), "the parent of node 1 is 2"),
        (lambda: Tree(["a", "b", "c"], [-1, 2, 1]), "cycle"),
        (lambda: Tree(range(65), range(-1, 64)), "must have 1 to 64"),
    ],
)
def test_bad_input_is_refused_with_its_place_and_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
