"""Group near-duplicates, such as reprinted wire stories, by MinHash and locality-sensitive hashing.

Two documents whose sets of word shingles have Jaccard similarity J share a band's key with probability
J ** _ROWS, so they are linked with probability 1 - (1 - J ** _ROWS) ** BANDS. No pair is ever compared.
"""

import hashlib
import re
import zlib
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

BANDS = 32
_ROWS = 6
_SHINGLE_WORDS = 4
# Short texts that differ in a word or two are often different facts, and would link up in long chains.
_MIN_WORDS = 50
_BLOCK = 1024  # shingles hashed at a time, to bound memory on a novel
_WORD = re.compile(r"\w+")


def band_keys(text: str) -> np.ndarray:
    """uint64[BANDS]. A short text shares keys only with texts of the same words."""
    words = _WORD.findall(text.casefold())
    if len(words) < _MIN_WORDS:
        digest = hashlib.blake2b((" ".join(words) or text).encode(), digest_size=8).digest()
        return np.full(BANDS, int.from_bytes(digest), np.uint64)
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint64, len(words))
    shingles = _combine(np.lib.stride_tricks.sliding_window_view(hashes, _SHINGLE_WORDS))
    multipliers = _mix(np.arange(1, BANDS * _ROWS + 1, dtype=np.uint64)) | np.uint64(1)  # odd: a permutation
    minima = np.full(BANDS * _ROWS, np.iinfo(np.uint64).max, np.uint64)
    for start in range(0, len(shingles), _BLOCK):
        permuted = shingles[start : start + _BLOCK, None] * multipliers
        np.minimum(minima, permuted.min(axis=0), out=minima)
    return _combine(minima.reshape(BANDS, _ROWS))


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


def _combine(rows: np.ndarray) -> np.ndarray:
    """One hash for each row of a uint64 matrix."""
    combined = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        combined = _mix(combined + column)
    return combined


def _mix(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser. Unlike NumPy's generators, it cannot change with a library's version."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
