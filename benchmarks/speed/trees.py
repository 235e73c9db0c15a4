"""Generated pairs of sentence trees with the sizes of real ones, so that benchmarks need no corpus.

A tree has 16 words on average, 7 of them content words, drawn by Zipf's law. The two sides of a pair
share a topic in some of their words, which gives the sampler something to find.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from gensim.models import KeyedVectors

from dcse_dist.events.syntax import SUBJECT
from dcse_dist.model.items.forest import Forest
from dcse_dist.runtime.store.ids import to_hex
from dcse_dist.runtime.store.schemas import PAIRS, SIDES

WORDS, DIMENSION, TOPICS = 12_000, 300, 200
_CONTENT_SHARE, _ON_TOPIC = 0.4, 0.3
_NAMES = [f"word{number}" for number in range(WORDS)]
_DOCUMENTS, _DOCUMENT_PAIRS = 500, 50  # in a partition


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


def write_vectors(path: Path) -> Path:
    vectors = KeyedVectors(DIMENSION)
    vectors.add_vectors(_NAMES, word_vectors(np.random.default_rng(0)))
    vectors.save_word2vec_format(str(path), binary=True)
    return path


def partition(rng: np.random.Generator) -> pa.Table:
    """A file of pairs/. Its documents are those of `sentences`."""
    rows = np.arange(_DOCUMENTS * _DOCUMENT_PAIRS)
    topics, documents, zeros = rng.integers(0, TOPICS, len(rows)), to_hex(rows // _DOCUMENT_PAIRS), np.zeros_like(rows)
    columns = {"pair_id": to_hex(rows), "doc_id": documents, "group_id": documents, "chain": zeros, "gap": zeros}
    columns |= {"protagonist": pa.repeat("someone", len(rows)), "cue": pa.repeat("text", len(rows))}
    for step, side in enumerate(SIDES):
        offsets, parents, words = tree_arrays((topics + step) % TOPICS, rng)
        keys, labels = (pa.array([*_NAMES, stop]).take(words % (WORDS + 1)) for stop in ("", "the"))
        indexes = np.arange(len(words)) - np.repeat(offsets[:-1], np.diff(offsets))
        nodes = {"indexes": indexes, "parents": parents, "words": keys, "labels": labels, "attached": indexes < 0}
        event = {name: pa.ListArray.from_arrays(offsets, values) for name, values in nodes.items()}
        event |= {"sentence": zeros, "root": rows % _DOCUMENT_PAIRS + step, "mention": zeros, "negated": rows < 0}
        event |= {"verb": keys.take(offsets[:-1]), "slot": pa.repeat(SUBJECT, len(rows))}
        event["text"] = pc.binary_join(event["labels"], " ")
        event |= {"event_id": to_hex(2 * rows + step), "status": pa.repeat("actual", len(rows))}
        columns |= {f"{side}_{name}": column for name, column in event.items()}
    return pa.table(columns).select(PAIRS.names).cast(PAIRS)


def sentences() -> pa.Table:
    """One for each document, for the report to quote."""
    ids = to_hex(np.arange(_DOCUMENTS)).to_pylist()
    return pa.Table.from_pylist([{"doc_id": one, "sentence": 0, "words": ["text"], "spaces": [False]} for one in ids])
