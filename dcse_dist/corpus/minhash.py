"""MinHash (Broder 1997): two texts agree in a hash with the chance of their shingles' Jaccard similarity."""

import zlib
from collections.abc import Sequence

import numpy as np

from dcse_dist.runtime.store.ids import scramble

_BLOCK = 2**16  # values at a time, which stay in the processor's cache


def hash_words(words: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint64, len(words))


def minhashes(shingles: np.ndarray, firsts: np.ndarray, count: int) -> np.ndarray:
    """uint64 (count, texts). A row of `shingles` has the hashes of its words; a text's rows start at its `firsts`."""
    hashes = combine(shingles)
    multipliers = scramble(np.arange(1, count + 1, dtype=np.uint64)) | np.uint64(1)  # odd: a permutation
    step = max(_BLOCK // max(len(hashes), 1), 1)
    blocks = (multipliers[start : start + step, None] * hashes for start in range(0, count, step))
    return np.concatenate([np.minimum.reduceat(block, firsts, axis=1) for block in blocks])


def combine(rows: np.ndarray) -> np.ndarray:
    """One hash for each row of a uint64 matrix."""
    combined = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        combined = scramble(combined + column)
    return combined
