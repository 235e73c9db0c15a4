"""Word vectors by name or from a file, converted once into a memory map in the cache."""

import copy
import hashlib
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dcse_dist.errors import DcseError, InputError
from dcse_dist.model.features import vector_files
from dcse_dist.model.features.vector_files import VectorTable
from dcse_dist.parsing import spacy_models
from dcse_dist.runtime.store.cache import cache_folder, files_checksum, fill_once

# gensim-data names its vectors by method, corpus and dimension: "glove-wiki-gigaword-100".
_GENSIM_NAME = re.compile(r"(word2vec|glove|fasttext|conceptnet)(-[a-z0-9]+)+-\d+")
_BLOCK_ROWS = 16_384


class Vectors(Protocol):
    identity: dict[str, str]  # name and checksum
    matrix: np.ndarray  # float32 (rows, dimension)
    dimension: int

    def rows(self, words: pa.Array) -> np.ndarray:
        """Each word's row of `matrix`, or -1."""


class WordVectors:
    """A converted table. `matrix` is a read-only float32 memory map of shape (rows, dimension)."""

    def __init__(self, folder: Path, name: str) -> None:
        try:
            self.identity = {"name": name, "checksum": (folder / "checksum").read_text()}
            self.matrix: np.ndarray = np.load(folder / "matrix.npy", mmap_mode="r")
            words = pq.ParquetFile(folder / "words.parquet").read()
        except (OSError, ValueError, EOFError) as error:
            raise DcseError(
                f"The converted vectors in {folder} are damaged ({error}). Delete that folder and try again."
            ) from error
        self.dimension: int = self.matrix.shape[1]
        self._words = words["word"]
        self._rows = words["row"]

    def rows(self, words: pa.Array) -> np.ndarray:
        """Each word's row of `matrix`: as it is, else in lower case, else capitalised, else -1.

        A vector that is zero or not finite counts as missing. Each call reads the whole vocabulary,
        so ask for many words at once.
        """
        return find_rows(words, self._words, self._rows)

    def among(self, words: pa.Array) -> "WordVectors":
        """Those of some words alone, in memory: workers need not have the whole table."""
        rows, few = self.rows(words), copy.copy(self)
        few.matrix = np.array(self.matrix[rows[rows >= 0]])
        few._words, few._rows = words.filter(rows >= 0).cast(pa.large_string()), pa.array(np.arange(len(few.matrix)))
        return few


def find_rows(words: pa.Array, known: pa.Array, rows: pa.Array) -> np.ndarray:
    if isinstance(words, pa.ChunkedArray):
        words = words.combine_chunks()
    words = words.cast(pa.large_string())
    forms = pa.concat_arrays([words, pc.utf8_lower(words), pc.utf8_capitalize(words)])
    wanted = pc.is_in(known, value_set=forms)  # so that the hash table is of the few words, not of the many
    found = rows.filter(wanted).take(pc.index_in(forms, value_set=known.filter(wanted))).fill_null(-1)
    exact, lower, capitalised = found.to_numpy().reshape(3, len(words))
    return np.where(exact >= 0, exact, np.where(lower >= 0, lower, capitalised))


def load_vectors(name_or_path: str, log: Callable[[str], None]) -> WordVectors:
    """The vectors of a file, a spaCy model or a gensim-data name, downloaded and converted if need be."""
    path = Path(os.path.expanduser(name_or_path))
    if path.is_file():
        try:
            source = files_checksum([path])
        except OSError as error:
            raise InputError(f"{path}: cannot read the vectors: {error.strerror}.") from error
        return _converted(source, path.name, lambda: vector_files.read_file(path), log)
    if vectors := _load_named(name_or_path, log):
        return vectors
    raise InputError(
        f"No word vectors at {name_or_path!r}. `--vectors` takes a word2vec, GloVe or fastText file, "
        "a spaCy model such as en_core_web_lg, or a gensim-data name such as word2vec-google-news-300."
    )


def find_vectors(identity: Mapping[str, str], log: Callable[[str], None]) -> WordVectors:
    """The very vectors that `identity` came from: in the cache, or else by their model's name."""
    name, checksum = identity["name"], identity["checksum"]
    for note in sorted((cache_folder() / "vectors").glob("[!.]*/checksum")):
        if note.read_text() == checksum:
            return WordVectors(note.parent, name)
    vectors = _load_named(name, log)
    if vectors and vectors.identity["checksum"] == checksum:
        return vectors
    trouble = "differ from those of that name here" if vectors else "are not on this machine"
    raise InputError(
        f"The model was fitted with the word vectors {name} (checksum {checksum[:12]}), which {trouble}. "
        "Pass their file with `--vectors`."
    )


def _load_named(name: str, log: Callable[[str], None]) -> WordVectors | None:
    if _GENSIM_NAME.fullmatch(name):
        return _converted(name, name, lambda: vector_files.read_gensim_data(name, log), log)
    downloadable = name in spacy_models.DOWNLOAD_MEGABYTES
    model = spacy_models.fetch_model(name, log) if downloadable else spacy_models.find_model(name)
    if model is None:
        return None
    source = files_checksum(sorted((model / "vocab").glob("[!.]*")))
    return _converted(source, name, lambda: vector_files.read_spacy_model(model, name), log)


def _converted(source: str, name: str, read: Callable[[], VectorTable], log: Callable[[str], None]) -> WordVectors:
    def convert(folder: Path) -> None:
        log(f"Converting the word vectors {name} (once)")
        _write(read(), folder, name)

    folder = cache_folder() / "vectors" / source
    fill_once(folder, convert, log)
    return WordVectors(folder, name)


def _write(table: VectorTable, folder: Path, name: str) -> None:
    matrix = np.require(table.matrix, np.float32, ["C_CONTIGUOUS", "WRITEABLE"])
    usable = np.empty(len(matrix), dtype=bool)
    for start in range(0, len(matrix), _BLOCK_ROWS):
        block = matrix[start : start + _BLOCK_ROWS]
        # By the squared norm, since the kernels can do as little with one that overflows.
        squares = np.einsum("ij,ij->i", block, block)
        usable[start : start + _BLOCK_ROWS] = np.isfinite(squares) & (squares > 0)
    if not usable.any():
        raise InputError(f"{name} holds no word vectors.")
    matrix[~usable] = 0
    words = pa.table({"word": pa.array(table.words, pa.large_string()), "row": table.rows})

    # Of the table, not of its file: compressing or renaming a file leaves the vectors the same.
    digest = hashlib.sha256("\n".join(table.words).encode())
    digest.update(table.rows.data)
    digest.update(matrix.data)
    np.save(folder / "matrix.npy", matrix)
    pq.write_table(words.filter(usable[table.rows]), folder / "words.parquet", use_dictionary=False)
    (folder / "checksum").write_text(digest.hexdigest())
