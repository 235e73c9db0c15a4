"""The feature a(x) of a subtree, from the word table of an incomplete-Cholesky map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.kernel import COSINE, GAUSSIAN
from dcse_dist.model.features.vocabulary import build_forests
from dcse_dist.model.items.forest import Forest, add_rows, inverse_length
from dcse_dist.model.items.kind import Kind
from dcse_dist.runtime.compiled import compiled, exp32, inlined

_BLOCK = 2048


class Space(NamedTuple):
    """A `CholeskyMap` over a vocabulary, as compiled code takes it."""

    kind: int
    bandwidth: float
    table: np.ndarray  # float32 (V, k): CholeskyMap.word_table
    inverse: np.ndarray  # float64 (k, k): L^-1. The cosine table has it folded in.

    @classmethod
    def of(cls, mapping: CholeskyMap, table: np.ndarray) -> "Space":
        return cls(mapping.kernel.kind, float(mapping.kernel.bandwidth), table, np.array(mapping.inverse))


class Encoded(NamedTuple):
    """Some pairs, over a vocabulary of their own."""

    kind: Kind
    space: Space
    forests: tuple[Forest, Forest]
    vectors: np.ndarray  # (V, d), as the kernel sees them

    @classmethod
    def of(cls, kind: Kind, pairs: pa.Table, words: pa.Array, vectors: np.ndarray, mapping: CholeskyMap) -> "Encoded":
        forests = build_forests(pairs, words, vectors, kind.links)
        return cls(kind, Space.of(mapping, mapping.word_table(vectors)), forests, vectors)


@inlined
def gaussian(cosine: np.float32, rate: np.float32) -> np.float32:
    return exp32(min(cosine - np.float32(1), np.float32(0)) * rate)


@inlined
def laplacian(cosine: np.float32, rate: np.float32) -> np.float32:
    return exp32(-np.sqrt(max(np.float32(2) - np.float32(2) * cosine, np.float32(0))) * rate)


@inlined
def decay_rate(space: Space) -> np.float32:
    return np.float32(1 / space.bandwidth**2 if space.kind == GAUSSIAN else 1 / space.bandwidth)


@inlined
def write_column(space: Space, forest: Forest, tree: int, mask: np.uint64, out: np.ndarray) -> None:
    """Into float32 `out`: a(x) for cosine, else the kernel column k(P, x), which L^-1 turns into a(x)."""
    out[:] = 0
    scale = inverse_length(forest, tree, mask)
    if scale == 0:
        return
    add_rows(forest, tree, mask, space.table, scale, out)
    rate = decay_rate(space)
    if space.kind == GAUSSIAN:
        for pivot in range(len(out)):
            out[pivot] = gaussian(out[pivot], rate)
    elif space.kind != COSINE:
        for pivot in range(len(out)):
            out[pivot] = laplacian(out[pivot], rate)


@compiled
def columns(space: Space, forest: Forest, masks: np.ndarray, first: int) -> np.ndarray:
    """`write_column` for the trees from `first` on, one a mask, as float64 rows."""
    out = np.empty((len(masks), space.table.shape[1]))
    column = np.empty(space.table.shape[1], np.float32)
    for row in range(len(masks)):
        write_column(space, forest, first + row, masks[row], column)
        for pivot in range(len(column)):
            out[row, pivot] = column[pivot]
    return out


def features(space: Space, forest: Forest, masks: np.ndarray, first: int = 0) -> np.ndarray:
    """(n, k): a(x) of each subtree."""
    rows = columns(space, forest, masks, first)
    return rows if space.kind == COSINE else rows @ space.inverse.T


def phsic(
    space: Space, forests: Sequence[Forest], masks: Sequence[np.ndarray], field: np.ndarray, means: np.ndarray
) -> np.ndarray:
    """(a(x) - mean a)^T field (b(y) - mean b) for each pair. With C as the field, that is Eq. 5."""
    scores = np.empty(forests[0].size)
    for first in range(0, len(scores), _BLOCK):
        rows = slice(first, first + _BLOCK)
        a, b = (features(space, forests[side], np.array(masks[side][rows]), first) - means[side] for side in (0, 1))
        scores[rows] = np.einsum("ij,ij->i", a @ field, b)
    return scores
