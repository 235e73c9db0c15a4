"""The paper's baselines, which know an event by its verb and the protagonist's slot (Eq. 14 to 16).

`counts` is sparse, (n, n): how often each (verb, slot) was followed by each in training.
`x` and `y` number the (verb, slot) of the pairs to score.
"""

import numpy as np
from scipy import sparse

from dcse_dist.model.features.kernel import unit_rows

UNSEEN = -1e9  # the lowest score, for a pair never seen; finite, so that every tool can rank it


def pmi(counts: sparse.csr_array, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Eq. 14."""
    return _log_ratio(counts[x, y] * float(counts.sum()), counts.sum(axis=1)[x] * counts.sum(axis=0)[y].astype(float))


def conditional(counts: sparse.csr_array, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Eq. 15."""
    return _log_ratio(counts[x, y], counts.sum(axis=1)[x])


def fixed_phsic(
    counts: sparse.csr_array, vectors: np.ndarray, slots: np.ndarray, x: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """PHSIC under Eq. 16, given each (verb, slot)'s vector and slot (0 or 1).

    That kernel is indefinite, so it has no Cholesky factor. But the features onehot(slot) (x) [unit(v), 1]
    give Eq. 16 plus 1, and centring removes the constant.
    """
    extended = np.column_stack([unit_rows(vectors.astype(np.float64)), np.ones(len(vectors))])
    features = np.hstack([extended * (slots == slot)[:, None] for slot in (0, 1)])
    a, b = (features - counts.sum(axis=axis) @ features / counts.sum() for axis in (1, 0))
    return row_products(a @ (a.T @ (counts @ b)), x, b, y)


def row_products(left: np.ndarray, x: np.ndarray, right: np.ndarray, y: np.ndarray) -> np.ndarray:
    """left[x] . right[y], row by row, without holding all the gathered rows at once."""
    blocks = [slice(start, start + 4096) for start in range(0, len(x), 4096)]
    return np.concatenate([np.einsum("ij,ij->i", left[x[block]], right[y[block]]) for block in blocks])


def _log_ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    scores = np.full(len(above), UNSEEN)
    seen = above > 0
    scores[seen] = np.log(above[seen] / below[seen])
    return scores
