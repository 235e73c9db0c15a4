"""Which items are typical of which values: log odds with an informative prior (Monroe, Colaresi and Quinn 2008).

Their test takes every occurrence for independent, and one book's favourite verb would pass it. So an item's counts
are first divided by how much more they vary between groups than chance allows. A burst then counts about once.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import betainc

FEWEST_GROUPS, MOST_Q = 3, 0.05
_PRIOR_SHARE = 0.1  # the prior is the whole corpus, at this share of its weight


class Typical(NamedTuple):
    """Arrays with an entry for each item that is typical of a value."""

    values: np.ndarray
    items: np.ndarray
    z: np.ndarray
    q_value: np.ndarray
    ratio: np.ndarray
    n: np.ndarray
    n_others: np.ndarray
    n_groups: np.ndarray


def typical(counts: csr_array, sizes: np.ndarray, values: np.ndarray) -> Typical:
    """A row of `counts` is what one group has under one of the `values`, among so many events as `sizes` says."""
    rows, sizes = np.arange(len(values)), sizes.astype(np.float64)
    owners = csr_array((np.ones(len(rows)), (values, rows)), shape=(values.max(initial=0) + 1, len(rows)))
    counts = counts.astype(np.float64)
    sums = [counts, counts.power(2), csr_array(counts * sizes[:, None]), counts.sign()]
    groups = coo_array(owners @ sums[3])
    value, item = (places[groups.data >= FEWEST_GROUPS] for places in groups.coords)
    own_size, all_size = (owners @ sizes)[value], sizes.sum()
    value, item, own_size = (array[own_size < all_size] for array in (value, item, own_size))
    if not len(item):
        return Typical(*np.zeros((len(Typical._fields), 0), np.int64))
    own, own_squares, own_products, own_groups = ((owners @ one).sorted_indices()[value, item] for one in sums)
    total, squares, products, all_groups = (one.sum(axis=0) for one in sums)
    total = total[item]

    def spread(
        count: np.ndarray, squares: np.ndarray, products: np.ndarray, size: np.ndarray, wide: np.ndarray
    ) -> np.ndarray:
        """The sum of the rows' squared residuals, over the count."""
        return np.asarray((squares - 2 * count / size * products + (count / size) ** 2 * wide) / count)

    inside = spread(own, own_squares, own_products, own_size, (owners @ sizes**2)[value])
    burst = np.maximum(np.maximum(spread(total, squares[item], products[item], all_size, sizes @ sizes), inside), 1)
    ours, theirs, prior = own / burst, (total - own) / burst, _PRIOR_SHARE * total / burst
    rates = (
        (ours + prior) / (own_size + _PRIOR_SHARE * all_size),
        (theirs + prior) / ((1 + _PRIOR_SHARE) * all_size - own_size),
    )
    odds = [rate / np.maximum(1 / burst - rate, 1e-12) for rate in rates]
    z = np.log(odds[0] / odds[1]) / np.sqrt(1 / (ours + prior) + 1 / (theirs + prior))
    # z is far from normal for a rare item, so the test is binomial. Each value and item that could pass counts as one.
    p = betainc(ours, theirs + 1, own_size / all_size)
    q = _benjamini_hochberg(p, owners.shape[0] * int((all_groups >= FEWEST_GROUPS).sum()))
    found = (value, item, z, q, rates[0] / rates[1], *(one.astype(np.int64) for one in (own, total - own, own_groups)))
    return Typical(*(array[(q < MOST_Q) & (z > 0)] for array in found))


def _benjamini_hochberg(p: np.ndarray, tests: int) -> np.ndarray:
    order, q = np.argsort(p, kind="stable"), np.empty(len(p))
    q[order] = np.minimum.accumulate((p[order] * tests / np.arange(1, len(p) + 1))[::-1])[::-1]
    return np.minimum(q, 1)
