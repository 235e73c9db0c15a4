import numpy as np
import pyarrow as pa
import pytest

from dcse_dist.mining.rules.containment import Trees, text_keys
from dcse_dist.mining.rules.event_types import Types, label_events
from dcse_dist.mining.rules.proposals import rule_keys
from dcse_dist.runtime.store.schemas import EVENT
from tests.mining.random_trees import flat, prunings, random_event


def keys(texts):
    return text_keys(pa.chunked_array([list(texts)], pa.string()), " ").tolist()


@pytest.fixture(scope="module")
def events():
    rng = np.random.default_rng(0)
    return [random_event(rng, most=9) for _ in range(80)]


def test_a_tree_contains_what_pruning_it_can_write(events):
    found = Trees.of(pa.Table.from_pylist(events, EVENT), " ").contained()
    for number, event in enumerate(events):
        assert sorted(found.keys[found.trees == number].tolist()) == sorted(keys(prunings(event)))


def test_only_known_subtrees_are_found(events):
    known = {text for event in events[:10] for text in prunings(event)}
    found = Trees.of(pa.Table.from_pylist(events, EVENT), " ").contained(np.unique(np.array(keys(known), np.uint64)))
    for number, event in enumerate(events):
        assert set(found.keys[found.trees == number].tolist()) == set(keys(known.intersection(prunings(event))))


def test_a_subtree_loses_only_a_word_that_nothing_hangs_from():
    labels, parents = ["X fall", "in", "deep", "love", "again"], [-1, 3, 3, 0, 0]
    trees = Trees.of(
        pa.table({"labels": [labels], "parents": [parents], "attached": [[n == 1 for n in range(5)]]}), " "
    )
    found = trees.contained()
    _, smaller = trees.one_word_less(found.take(np.flatnonzero(found.sizes == 3)))
    assert set(smaller.tolist()) == set(keys(["X fall in love again", "X fall in deep love"]))


def test_events_that_swap_words_have_other_keys():
    words = ["X", "not", "go", "know", "see"]
    texts = [*words, *(f"{a} {b}" for a in words for b in words), *(f"X {a} {b}" for a in words for b in words)]
    x, y = np.meshgrid(*[np.array(keys(texts), np.uint64)] * 2)
    assert len(np.unique(rule_keys(x.ravel(), y.ravel()))) == len(texts) ** 2


def test_an_event_takes_its_best_type_or_else_its_verb():
    merits = {"X fall": 0.5, "X fall ill": 1.4, "X fall again": 0, "X fall ill again": 0, "X sleep": 0.5}
    order = np.argsort(known := np.array(keys(merits), np.uint64))
    types = Types(known[order], np.array(list(merits.values()))[order], *np.zeros((2, 0), int))
    texts = ["X fall +ill +again", "X fall +again", "X sleep +soundly", "X not yawn +twice"]
    table = pa.Table.from_pylist(list(map(flat, texts)), EVENT).append_column("event_id", [texts])
    labelled = label_events(table, types)
    assert labelled["event"].to_pylist() == ["X fall ill", "X fall", "X sleep", "X not yawn"]
    assert labelled["phrase"].to_pylist() == ["X falls ill", "X falls", "X sleeps", "X does not yawn"]
