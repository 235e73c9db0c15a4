"""Loading spaCy's model in half a second: without its half a million strings, and with its vectors left on disk."""

import contextlib
import math
from pathlib import Path

import numpy as np
import spacy
import srsly
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.vectors import BaseVectors

from dcse_dist.errors import DcseError
from dcse_dist.parsing.spacy_models import DEFAULT_MODEL, model_folder
from dcse_dist.runtime.store.cache import cache_folder, files_checksum, fill_once


def load_pipeline() -> Language:
    folder = model_folder(DEFAULT_MODEL)
    nlp = spacy.load(folder, exclude=["ner", "senter", "strings", "vectors"])
    nlp.vocab.vectors = _MappedVectors(folder / "vocab")
    return nlp


class _MappedVectors(BaseVectors):
    """As much of a table of vectors as prediction needs. All parsers of a machine share the pages that they touch."""

    def __init__(self, folder: Path) -> None:
        self._matrix = np.load(folder / "vectors", mmap_mode="r")
        self._keys, self._rows, self._ranks = _cached_index(folder / "key2row")

    def get_batch(self, keys: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self._keys[:-1], keys)
        known = self._keys[places] == keys
        vectors = np.zeros((len(keys), self._matrix.shape[1]), np.float32)
        vectors[known] = self._matrix[self._rows[places[known]]]
        return vectors

    def rank(self, word: str) -> float:
        """Its place among the model's words, which are listed by frequency."""
        place = np.searchsorted(self._keys[:-1], key := np.uint64(get_string_id(word)))
        return float(self._ranks[place]) if self._keys[place] == key else math.inf


def _cached_index(path: Path) -> np.ndarray:
    entry = cache_folder() / "vector-index" / files_checksum([path])
    with contextlib.suppress(DcseError, OSError, ValueError, EOFError):  # the cache may be read-only, or damaged
        fill_once(entry, lambda folder: np.save(folder / "index.npy", _index(path)), log=lambda _: None)
        return np.load(entry / "index.npy", mmap_mode="r")
    return _index(path)


def _index(path: Path) -> np.ndarray:
    """The words' hashes in order, above their rows and their ranks."""
    rows = srsly.read_msgpack(path)
    index = np.array([np.fromiter(column, np.uint64) for column in (rows.keys(), rows.values(), range(len(rows)))])
    return np.ascontiguousarray(index[:, np.argsort(index[0])])
