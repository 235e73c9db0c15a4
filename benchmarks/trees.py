"""Generated pairs of sentence trees with the sizes of real ones, so that benchmarks need no corpus.

A tree has 16 words on average, 7 of them content words, drawn by Zipf's law. The two sides of a pair
share a topic in some of their words, which gives the sampler something to find.
"""

import numpy as np

from dcse_dist.sampler.forest import Forest

WORDS, DIMENSION, TOPICS = 12_000, 300, 200
_CONTENT_SHARE, _ON_TOPIC = 0.4, 0.3


def word_vectors(rng: np.random.Generator) -> np.ndarray:
    topics = rng.standard_normal((TOPICS, DIMENSION))
    vectors = topics[np.arange(WORDS) % TOPICS] + 1.2 * rng.standard_normal((WORDS, DIMENSION))
    return ((vectors + 0.5 * rng.standard_normal(DIMENSION)) / np.sqrt(DIMENSION)).astype(np.float32)


def tree_arrays(topics: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Offsets, parents and words of a tree a topic. As in a parse, most words hang on a content word."""
    sizes = np.clip(np.round(rng.gamma(5.5, 3.0, len(topics))), 4, 30).astype(np.int64)
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], sizes)
    content = np.repeat(1 + rng.binomial(sizes - 1, _CONTENT_SHARE), sizes)
    parents = np.where(places == 0, -1, (rng.random(len(places)) ** 1.5 * np.minimum(places, content)).astype(int))
    frequencies = 1 / (np.arange(WORDS) + 10.0)
    words = rng.choice(WORDS, len(places), p=frequencies / frequencies.sum())
    words = np.where(rng.random(len(words)) < _ON_TOPIC, words - words % TOPICS + np.repeat(topics, sizes), words)
    return offsets, parents, np.where(places < content, words, -1)


def forests(size: int, vectors: np.ndarray, rng: np.random.Generator) -> tuple[Forest, Forest]:
    topics = rng.integers(0, TOPICS, size)
    x, y = (Forest.build(*tree_arrays(side, rng), vectors) for side in (topics, (topics + 1) % TOPICS))
    return x, y
