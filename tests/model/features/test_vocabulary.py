from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from dcse_dist.events.columns import event_columns
from dcse_dist.events.pairing import Pair
from dcse_dist.model.features.vectors import load_vectors
from dcse_dist.model.features.vocabulary import Vocabulary, add_counts, build_forests, count_words
from dcse_dist.model.features.whitening import Whitening
from tests.events.trees import events_of, sentence

TEXTS = [
    "He//PRP/2/nsubj/0 fought//VBD/0/root wolves//NNS/2/obj",
    "Wolves//NNS/2/nsubj fought//VBD/0/root him//PRP/2/obj/0",
    "He//PRP/3/nsubj/0 never//RB/3/advmod fought//VBD/0/root wolves//NNS/3/obj",
    "He//PRP/2/nsubj/0 fought//VBD/0/root zzz//NN/2/obj",
]


@pytest.fixture
def planted(tmp_path):
    """The forests of TEXTS, each paired with itself, and the x trees' vectors."""

    def call(role_weight):
        (tmp_path / "vectors.txt").write_text("2 2\nfought 1 0\nwolves 0 1\n")
        found = [(events_of([one])[0], one) for one in map(sentence, TEXTS)]
        pairs = event_columns([(Pair(event, event), [one]) for event, one in found])
        words = count_words([pairs])["word"].combine_chunks()
        vocabulary = Vocabulary.look_up(words, load_vectors(str(tmp_path / "vectors.txt"), print), ())
        vectors = vocabulary.embed(Whitening.identity(2), role_weight)
        forests = build_forests(pairs, vocabulary.words, vectors)
        return forests, forests[0].sum_vectors(forests[0].whole(), vectors).tolist()

    return call


def test_roles_tell_object_and_negation_apart(planted):
    assert planted(0.5)[1] == [[1, 1, 0, 0], [1, 1, 0.5, 0], [1, 1, 0, 0.5], [1, 0, 0, 0]]


def test_without_roles_only_the_words_count(planted):
    assert planted(0)[1] == [[1, 1], [1, 1], [1, 1], [1, 0]]


def test_counts_add_up_over_many_tables():
    rng = np.random.default_rng(0)
    lists = [rng.choice(list("abcdefgh"), 5).tolist() for _ in range(50)]
    total = add_counts(pa.table({"word": words, "count": [1] * 5}) for words in lists)
    assert list(zip(*total.to_pydict().values(), strict=True)) == sorted(Counter(np.ravel(lists).tolist()).items())
