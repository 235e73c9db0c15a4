import re

import numpy as np
import pytest
from scipy import sparse

from dcse_dist.corpus.groups.duplicates import BANDS, band_keys, band_links, group_labels
from dcse_dist.corpus.read import ReadOptions, read_file


def group(texts):
    keys = np.array([band_keys(text) for text in texts])
    return group_labels(len(texts), [band_links(keys[:, band]) for band in range(BANDS)])


def story(seed, length=300):
    return " ".join(f"w{word}" for word in np.random.default_rng(seed).integers(2000, size=length))


def test_an_updated_story_joins_its_original_and_boilerplate_joins_nothing():
    footer = story(9, 40)
    texts = [story(0), f"{story(1)} {footer}", f"UPDATE: {story(0)} {story(2, 30)}", f"{story(3)} {footer}"]
    assert group(texts).tolist() == [0, 1, 0, 3]


def test_short_texts_group_only_with_the_same_words():
    start = story(0, 30)
    assert group([f"{start} rose.", f"{start} fell.", f"{start.upper()} rose!"]).tolist() == [0, 1, 0]


def test_keys_are_the_same_in_every_process():
    keys = band_keys(" ".join(map(str, range(60))))
    assert (keys.dtype, keys.shape, int(keys[0])) == (np.uint64, (BANDS,), 1115237726022837436)


def test_links_grow_linearly_with_a_group():
    assert band_links(np.zeros(1000, np.uint64)).shape == (999, 2)


def test_groups_join_across_bands():
    links = [np.array([[3, 4]]), np.empty((0, 2), np.int64), np.array([[1, 2]]), np.array([[4, 2]])]
    assert group_labels(6, links).tolist() == [0, 1, 1, 1, 1, 5]


def test_no_documents_give_no_labels():
    assert len(group_labels(0, [band_links(np.empty(0, np.uint64))])) == 0


@pytest.mark.slow
def test_groups_on_newswire_agree_with_exact_jaccard(shared):
    documents = read_file(str(shared / "news/reuters_c50.jsonl.gz"), ReadOptions())
    texts = list(dict.fromkeys(document.text for document in documents))
    numbers, shingles, starts = {}, [], [0]
    for text in texts:
        words = re.findall(r"\w+", text.casefold())
        shingles += {numbers.setdefault(tuple(words[i : i + 4]), len(numbers)) for i in range(len(words) - 3)}
        starts.append(len(shingles))
    matrix = sparse.csr_array((np.ones(len(shingles), np.float32), shingles, starts))
    common, sizes = sparse.triu(matrix @ matrix.T, 1).tocoo(), np.diff(starts)
    jaccard = common.data / (sizes[common.row] + sizes[common.col] - common.data)

    labels = group(texts)
    together = labels[common.row] == labels[common.col]
    members = np.bincount(labels)
    precision = (jaccard[together] >= 0.3).sum() / (members * (members - 1) // 2).sum()
    recall = together[jaccard >= 0.5].mean()
    print(f"{len(texts)} articles, {(members > 0).sum()} groups; {precision=:.3f}, {recall=:.3f}")
    for low, high in [(0, 0.2), (0.2, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 2)]:
        found = together[(low <= jaccard) & (jaccard < high)]
        print(f"similarity from {low}: {found.sum()} of {len(found)} pairs grouped")
    assert precision > 0.99
    assert recall > 0.9
