"""Group near-duplicates, such as reprinted wire stories, by MinHash and locality-sensitive hashing.

Two documents whose sets of word shingles have Jaccard similarity J share a band's key with probability
J ** _ROWS, so they are linked with probability 1 - (1 - J ** _ROWS) ** BANDS. No pair is ever compared.
"""

import hashlib
import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dcse_dist.corpus.minhash import combine, hash_words, minhashes

BANDS = 32
_ROWS = 6
_SHINGLE_WORDS = 4
# Short texts that differ in a word or two are often different facts, and would link up in long chains.
_MIN_WORDS = 50
_WORD = re.compile(r"\w+")


def band_keys(text: str) -> np.ndarray:
    """uint64[BANDS]. A short text shares keys only with texts of the same words."""
    words = _WORD.findall(text.casefold())
    if len(words) < _MIN_WORDS:
        digest = hashlib.blake2b((" ".join(words) or text).encode(), digest_size=8).digest()
        return np.full(BANDS, int.from_bytes(digest), np.uint64)
    shingles = np.lib.stride_tricks.sliding_window_view(hash_words(words), _SHINGLE_WORDS)
    return combine(minhashes(shingles, np.array([0]), BANDS * _ROWS).reshape(BANDS, _ROWS))


def band_links(keys: np.ndarray) -> np.ndarray:
    """From one band's keys, uint64[n], to int64[m, 2] links with m < n: a path through each set of equals."""
    order = np.argsort(keys, kind="stable").astype(np.int64)
    equal = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
    return np.column_stack([order[equal], order[equal + 1]])


def group_labels(n: int, links: Sequence[np.ndarray]) -> np.ndarray:
    """int64[n]: for each document, the index of the first document of its group."""
    labels = np.arange(n, dtype=np.int64)
    for band in links:  # a band at a time, as most links repeat those of earlier bands
        ends = labels[band]
        ends = ends[ends[:, 0] != ends[:, 1]]
        if len(ends):
            graph = coo_array((np.ones(len(ends), bool), (ends[:, 0], ends[:, 1])), shape=(n, n))
            count, components = connected_components(graph, directed=False)
            first = np.full(count, n, np.int64)
            np.minimum.at(first, components, np.arange(n))
            labels = first[components[labels]]
    return labels
