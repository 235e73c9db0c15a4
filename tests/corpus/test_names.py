import random
from collections import Counter
from functools import reduce
from itertools import combinations
from math import log, sqrt

import numpy as np
import pytest
from scipy.sparse import csr_array

from dcse_dist.corpus.groups.names import linked_labels, name_keys, name_links, spanning
from tests.corpus.samples import chapters, made_up_names


def links_of(texts, parts=1, blocks=1):
    keys = np.stack(list(map(name_keys, texts)))
    ids = np.unique(texts, return_inverse=True)[1]
    found = (name_links(ids, np.array_split(keys, blocks), part, parts) for part in range(parts))
    return spanning(reduce(csr_array.maximum, found))


def groups_of(texts, **options):
    labels, kept_apart = linked_labels(np.arange(len(texts)), links_of(texts, **options), np.ones(len(texts), bool))
    return {frozenset(np.array(texts)[labels == label]) for label in labels}, kept_apart


def test_chapters_form_their_books_however_the_work_is_cut():
    books = chapters(books=30, each=6)
    texts = [text for book in books for text in book]
    assert groups_of(texts) == (set(map(frozenset, books)), 0)
    random.Random(0).shuffle(texts)
    assert groups_of(texts, parts=3, blocks=7) == (set(map(frozenset, books)), 0)


def test_likeness_is_the_cosine_of_weighted_names():
    texts = [text for book in chapters(books=30, each=2) for text in book]
    counts = [Counter(word for word in text.replace(".", "").split() if word.istitle()) for text in texts]
    frequency = Counter(name for found in counts for name in found)
    weights = [
        {name: sqrt(count) * log(60 / frequency[name]) for name, count in found.items() if frequency[name] > 1}
        for found in counts
    ]
    links = links_of(texts).tocoo()
    assert links.nnz == 30
    for one, other, stored in zip(links.row, links.col, links.data, strict=True):
        product = sum(weight * weights[other].get(name, 0) for name, weight in weights[one].items())
        lengths = (sqrt(sum(weight**2 for weight in weights[at].values())) for at in (one, other))
        assert 2 - stored == pytest.approx(product / next(lengths) / next(lengths), rel=1e-4)


def test_reports_with_a_template_and_names_by_chance_stay_apart():
    rng, names = random.Random(0), made_up_names(3000)
    template = "so the Employee of the Company went to the Hospital, said the Inspector, with {} and {} and {}."
    assert links_of([template.format(*rng.sample(names, 3)) for _ in range(2000)]).nnz == 0


def test_copies_make_no_name_look_shared():
    texts = [f"so {one} met {other} and {one} and {other}." for one, other in combinations(made_up_names(20), 2)]
    assert links_of(texts * 2).nnz == 0


def test_a_few_books_stay_in_enough_groups_for_a_split():
    groups, kept_apart = groups_of([text for book in chapters(books=8, each=20) for text in book])
    assert max(map(len, groups)) <= 16 and kept_apart == 160
