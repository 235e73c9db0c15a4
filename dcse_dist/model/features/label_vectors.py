"""Vectors that come from no file, so that a model carries them: the user's own, or those of labels without any."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.errors import InputError
from dcse_dist.model.features.vectors import find_rows
from dcse_dist.settings import IDENTITY


class LabelVectors:
    def __init__(self, words: pa.Array, matrix: np.ndarray, name: str) -> None:
        self.words, self.matrix, self.dimension = words, matrix, matrix.shape[1]
        digest = hashlib.sha256("\n".join(words.to_pylist()).encode())
        digest.update(matrix.tobytes())
        self.identity = {"name": name, "checksum": digest.hexdigest()}

    def rows(self, words: pa.Array) -> np.ndarray:
        """As `WordVectors.rows`, except that a label that is like itself only is not like its lower case."""
        if self.identity["name"] == IDENTITY:
            return np.asarray(pc.index_in(words, self.words).fill_null(-1).to_numpy())
        return find_rows(words, self.words.cast(pa.large_string()), pa.array(np.arange(len(self.words))))


def identity_vectors(labels: pa.Array, dimension: int) -> LabelVectors:
    """The first `dimension` labels get an axis each, so the commonest should come first.

    Any others get random signs. Their cosine with another label is then about 1 / sqrt(dimension), not 0:
    the kernel of more labels than that has no exact factorization of this rank.
    """
    dimension = max(min(dimension, len(labels)), 1)
    signs = np.random.default_rng(0).integers(0, 2, (len(labels), dimension), np.int8) * 2 - 1
    matrix = signs * np.float32(dimension**-0.5)
    matrix[:dimension] = np.eye(dimension)[: len(labels)]
    return LabelVectors(labels, matrix, IDENTITY)


def vectors_of_mapping(mapping: Mapping[Any, Any]) -> LabelVectors:
    if not mapping:
        raise InputError("vectors is an empty mapping")
    return _checked(list(map(str, mapping)), list(mapping.values()))


def vectors_of_function(
    function: Callable[[list[Any]], Any], labels: Sequence[Any], dimension: int | None = None
) -> LabelVectors:
    """`dimension` is that of the fit, if there was one."""
    found = _checked(list(map(str, labels)), function(list(labels)) if labels else np.zeros((0, dimension or 1)))
    if dimension not in (None, found.dimension):
        raise InputError(f"vectors gave {found.dimension} numbers per label, and {dimension} in the fit")
    return found


def _checked(labels: Sequence[str], vectors: Any) -> LabelVectors:
    """From a row of numbers for each label. A vector that is zero counts as missing."""
    try:
        matrix = np.array(vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"vectors must give each label the same number of numbers: {error}") from None
    if matrix.ndim != 2 or len(matrix) != len(labels) or not matrix.shape[1]:
        raise InputError(
            f"vectors must give a row of numbers for each of {len(labels):,} labels, not the shape {matrix.shape}"
        )
    squares = np.einsum("ij,ij->i", matrix, matrix)
    for row in np.flatnonzero(~np.isfinite(squares)).tolist():
        raise InputError(f"the vector of {labels[row]!r} has a number that is not finite, or is too large")
    return LabelVectors(pa.array(labels, pa.string()).filter(squares > 0), matrix[squares > 0], "own vectors")
