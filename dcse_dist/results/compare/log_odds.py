"""Which items are typical of which values: log odds with an informative prior (Monroe, Colaresi and Quinn 2008).

Their test takes every occurrence for independent, and one book's favourite verb would pass it. So an item's counts
are first divided by how much more they vary between groups than chance allows. A burst then counts about once.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import betainc

from dcse_dist.significance import MOST_Q, benjamini_hochberg

FEWEST_GROUPS = 3
_PRIOR_SHARE = 0.1  # the prior is the whole corpus, at this share of its weight


class Moments(NamedTuple):
    """Sums over groups, with a row a value and a column an item. A group's *size* is its number of events."""

    counts: csr_array
    squares: csr_array
    products: csr_array  # of count and size
    groups: csr_array  # that have the item
    sizes: csr_array  # in one column
    size_squares: csr_array
    mentions: csr_array  # as `counts`, with what is not told as happening

    @classmethod
    def of(
        cls, counts: csr_array, sizes: np.ndarray, values: np.ndarray, n_values: int, mentions: csr_array
    ) -> "Moments":
        """A row of `counts` is what one group has under one of the `values`."""
        rows, counts, column = np.arange(len(values)), counts.astype(np.float64), sizes[:, None].astype(np.float64)
        owners = csr_array((np.ones(len(rows)), (values, rows)), shape=(n_values, len(rows)))
        terms = (counts, counts.power(2), counts * column, counts.sign(), column, column**2, mentions)
        return cls(*(csr_array(owners @ term) for term in terms))

    def added(self, later: "Moments") -> "Moments":
        """`later` may know more items."""
        for own, other in zip(self, later, strict=True):
            own.resize(other.shape)
        return Moments(*(own + other for own, other in zip(self, later, strict=True)))

    def of_common_items(self) -> tuple["Moments", np.ndarray]:
        """Without those that too few groups have to be typical of anything, which are most; and the others' places."""
        items = np.flatnonzero(self.groups.sum(axis=0) >= FEWEST_GROUPS)
        by_item = {name: sums for name, sums in self._asdict().items() if not name.startswith("size")}
        return self._replace(**{name: sums[:, items].sorted_indices() for name, sums in by_item.items()}), items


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


def typical(moments: Moments) -> Typical:
    sums, sizes, size_squares = moments[:4], moments.sizes.sum(axis=1), moments.size_squares.sum(axis=1)
    groups = coo_array(moments.groups)
    value, item = (places[groups.data >= FEWEST_GROUPS] for places in groups.coords)
    own_size, all_size = sizes[value], sizes.sum()
    value, item, own_size = (array[own_size < all_size] for array in (value, item, own_size))
    if not len(item):
        return Typical(*np.zeros((len(Typical._fields), 0), np.int64))
    own, own_squares, own_products, own_groups = (one.sorted_indices()[value, item] for one in sums)
    total, squares, products, all_groups = (one.sum(axis=0) for one in sums)
    total = total[item]

    def spread(
        count: np.ndarray, squares: np.ndarray, products: np.ndarray, size: np.ndarray, wide: np.ndarray
    ) -> np.ndarray:
        """The sum of the rows' squared residuals, over the count."""
        return np.asarray((squares - 2 * count / size * products + (count / size) ** 2 * wide) / count)

    inside = spread(own, own_squares, own_products, own_size, size_squares[value])
    overall = spread(total, squares[item], products[item], all_size, size_squares.sum())
    burst = np.maximum(np.maximum(overall, inside), 1)
    ours, theirs, prior = own / burst, (total - own) / burst, _PRIOR_SHARE * total / burst
    rates = (
        (ours + prior) / (own_size + _PRIOR_SHARE * all_size),
        (theirs + prior) / ((1 + _PRIOR_SHARE) * all_size - own_size),
    )
    odds = [rate / np.maximum(1 / burst - rate, 1e-12) for rate in rates]
    z = np.log(odds[0] / odds[1]) / np.sqrt(1 / (ours + prior) + 1 / (theirs + prior))
    # z is far from normal for a rare item, so the test is binomial. Each value and item that could pass counts as one.
    p = betainc(ours, theirs + 1, own_size / all_size)
    q = _q_values(p, value, int((all_groups >= FEWEST_GROUPS).sum()), int(np.count_nonzero(sizes)))
    found = (value, item, z, q, rates[0] / rates[1], *(one.astype(np.int64) for one in (own, total - own, own_groups)))
    return Typical(*(array[(q < MOST_Q) & (z > 0)] for array in found))


def _q_values(p: np.ndarray, value: np.ndarray, items: int, values: int) -> np.ndarray:
    """Benjamini and Hochberg's among all values or within the one, whichever is larger. `value` is in order.

    Among all alone, the true findings of other values would let through a list of flukes for one that has none.
    """
    within = [benjamini_hochberg(own, items) for own in np.split(p, np.flatnonzero(np.diff(value)) + 1)]
    return np.asarray(np.maximum(benjamini_hochberg(p, items * values), np.concatenate(within)))
