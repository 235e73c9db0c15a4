"""Telling a sentence that many stories repeat, such as a wire service's background, from independent ones."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.minhash import hash_words, minhashes

_SHINGLE = 5  # words; a shorter shingle would take a set phrase for a copy


def wording_marks(sentences: pa.ChunkedArray, count: int) -> np.ndarray:
    """uint64 (count, n): the MinHashes of each sentence."""
    distinct = sentences.combine_chunks().dictionary_encode()
    # Padded with empty words, so that a short sentence has one shingle.
    padded = pc.binary_join_element_wise(pc.utf8_lower(distinct.dictionary), " " * (_SHINGLE - 1), "")
    split = pc.split_pattern(padded, " ")
    words, offsets = split.flatten().dictionary_encode(), split.offsets.to_numpy()
    hashes = hash_words(words.dictionary.to_pylist())[words.indices.to_numpy()]
    counts = np.maximum(np.diff(offsets) - 2 * (_SHINGLE - 1), 1)
    firsts = np.cumsum(counts) - counts
    starts = np.arange(counts.sum()) + np.repeat(offsets[:-1] - firsts, counts)
    shingles = np.stack([hashes[starts + place] for place in range(_SHINGLE)]).T
    return minhashes(shingles, firsts, count)[:, distinct.indices.to_numpy()]
