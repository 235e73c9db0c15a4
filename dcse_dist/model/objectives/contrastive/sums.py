"""The sum over all pairs of subtrees of two trees, its gradient, and its largest term.

A tree is its `parents`: the root is node 0, and a node comes after its parent. Two subtrees s and t have the log
weight f(s, t), the sum of terms[i, j] over i in s and j in t. A tree that is `hollow` has a root without a word,
and must keep another node too. Given t, the sum over s takes one pass up the tree. So only one side is listed.
"""

from typing import NamedTuple

import numpy as np

from dcse_dist.model.items.forest import MAX_NODES
from dcse_dist.runtime.compiled import ONE, bit, borrowing, inlined

MOST_LISTED = 64  # subtrees. If both trees have more, the sum is bounded from below by mean field.
_ROUNDS = 3  # of mean field, and of the search that follows it
_LARGEST_EXPONENT = 600.0  # float64 holds exp of this

# The rows of the scratch array. Each has an entry a node.
_BELOW, _ODDS, _FIELD, _X_KEPT, _Y_KEPT, _WEIGHTS = 0, 1, 2, 3, 4, 5
_SHARES = _WEIGHTS + MOST_LISTED
_FACTORS = _SHARES + MOST_LISTED


class Shape(NamedTuple):
    """Where a tree lies in an array of parents."""

    start: int
    size: int
    hollow: bool


@inlined
def new_scratch() -> tuple[np.ndarray, np.ndarray]:
    """Numbers by node; and for each listed subtree its mask, the subtree that it extends, and the node added."""
    return np.zeros((_FACTORS + MAX_NODES, MAX_NODES)), np.zeros((3, MOST_LISTED), np.int64)


@borrowing
def softplus(value: float) -> float:
    return max(value, 0.0) + np.log1p(np.exp(-abs(value)))


@borrowing
def _count_subtrees(parents: np.ndarray, tree: Shape, scratch: np.ndarray) -> float:
    for node in range(tree.size):
        scratch[_BELOW, node] = 1
    for node in range(tree.size - 1, 0, -1):
        scratch[_BELOW, parents[tree.start + node]] *= 1 + scratch[_BELOW, node]
    return scratch[_BELOW, 0]


@borrowing
def _list_subtrees(parents: np.ndarray, tree: Shape, listed: np.ndarray) -> int:
    listed[0, 0], count = 1, 1
    for node in range(1, tree.size):
        for earlier in range(count):
            if listed[0, earlier] >> parents[tree.start + node] & 1:
                listed[0, count], listed[1, count], listed[2, count] = listed[0, earlier] | 1 << node, earlier, node
                count += 1
    return count


@borrowing
def log_sum(
    terms: np.ndarray,
    parents: np.ndarray,
    x: Shape,
    y: Shape,
    both: np.ndarray,
    scratch: np.ndarray,
    listed: np.ndarray,
) -> float:
    """The log of the sum of exp f(s, t). Writes its gradient, the chance that s has i and t has j, to both[i, j]."""
    x_count, y_count = _count_subtrees(parents, x, scratch), _count_subtrees(parents, y, scratch)
    reach = 0.0
    for i in range(x.size):
        for j in range(y.size):
            reach += abs(terms[i, j])
    if min(x_count, y_count) > MOST_LISTED or reach > _LARGEST_EXPONENT:
        return _mean_field(terms, parents, x, y, both, scratch)

    flip = x_count < y_count
    summed, other = (y, x) if flip else (x, y)
    for j in range(other.size):
        for i in range(summed.size):
            scratch[_FACTORS + j, i] = np.exp(terms[j, i] if flip else terms[i, j])
    count, total = _list_subtrees(parents, other, listed), 0.0
    for t in range(count):
        weights, shares = _WEIGHTS + t, _SHARES + t
        for i in range(summed.size):
            earlier = scratch[_WEIGHTS + listed[1, t], i] if t else 1.0
            scratch[weights, i] = earlier * scratch[_FACTORS + listed[2, t], i]
            scratch[_BELOW, i] = 0  # the weight of all that may hang from the node, the empty choice aside
        for i in range(summed.size - 1, 0, -1):
            above, odds = parents[summed.start + i], scratch[weights, i] * (1 + scratch[_BELOW, i])
            scratch[_BELOW, above] += odds * (1 + scratch[_BELOW, above])
            scratch[_ODDS, i] = odds / (1 + odds)
        root = 0.0 if other.hollow and not t else scratch[weights, 0]
        scratch[shares, 0] = root * (1 + scratch[_BELOW, 0])
        for i in range(1, summed.size):
            scratch[shares, i] = scratch[_SHARES + t, parents[summed.start + i]] * scratch[_ODDS, i]
        if summed.hollow:
            scratch[shares, 0] = root * scratch[_BELOW, 0]
        total += scratch[shares, 0]

    # A node is in the subtree that added it, and in all that extend that one.
    for i in range(x.size):
        for j in range(y.size):
            both[i, j] = 0
    for t in range(count - 1, -1, -1):
        for i in range(summed.size):
            share = scratch[_SHARES + t, i]
            if flip:
                both[listed[2, t], i] += share / total
            else:
                both[i, listed[2, t]] += share / total
            scratch[_SHARES + listed[1, t], i] += share
    return np.log(total)


@borrowing
def _marginals(parents: np.ndarray, tree: Shape, scratch: np.ndarray, kept: int) -> float:
    """The log sum over one tree's subtrees, whose nodes have the log weights in _FIELD. Row `kept` gets the chances."""
    for node in range(tree.size):
        scratch[_BELOW, node] = 0
    for node in range(tree.size - 1, 0, -1):
        odds = max(scratch[_FIELD, node] + scratch[_BELOW, node], -_LARGEST_EXPONENT)
        gain = softplus(odds)
        scratch[_BELOW, parents[tree.start + node]] += gain
        scratch[_ODDS, node] = np.exp(odds - gain)
    filled = -np.expm1(-scratch[_BELOW, 0]) if tree.hollow else 1.0
    scratch[kept, 0] = 1 / filled
    for node in range(1, tree.size):
        scratch[kept, node] = scratch[kept, parents[tree.start + node]] * scratch[_ODDS, node]
    scratch[kept, 0] = 1
    return scratch[_FIELD, 0] + scratch[_BELOW, 0] + np.log(filled)


@borrowing
def log_prior(parents: np.ndarray, tree: Shape, cost: float, scratch: np.ndarray, kept: np.ndarray) -> float:
    """The log sum of exp(-cost) a node other than the root. Writes each node's chance to `kept`."""
    for node in range(tree.size):
        scratch[_FIELD, node] = -cost if node else 0.0
    total = _marginals(parents, tree, scratch, _X_KEPT)
    for node in range(tree.size):
        kept[tree.start + node] = scratch[_X_KEPT, node]
    return total


@borrowing
def _pull(terms: np.ndarray, x: Shape, y: Shape, side: int, scratch: np.ndarray) -> None:
    """Into _FIELD: the log weights of one side's nodes, given how far the other side's are kept."""
    for node in range(y.size if side else x.size):
        total = 0.0
        for other in range(x.size if side else y.size):
            total += (terms[other, node] if side else terms[node, other]) * scratch[_Y_KEPT - side, other]
        scratch[_FIELD, node] = total


@borrowing
def _mean_field(
    terms: np.ndarray, parents: np.ndarray, x: Shape, y: Shape, both: np.ndarray, scratch: np.ndarray
) -> float:
    """The best bound that takes s and t for independent. It starts from an even chance for each of y's nodes."""
    for j in range(y.size):
        scratch[_Y_KEPT, j] = 0.5 if j else 1.0
    bound = 0.0
    for _ in range(_ROUNDS):
        _pull(terms, x, y, 0, scratch)
        bound = _marginals(parents, x, scratch, _X_KEPT)
        for i in range(x.size):
            bound -= scratch[_X_KEPT, i] * scratch[_FIELD, i]
        _pull(terms, x, y, 1, scratch)
        bound += _marginals(parents, y, scratch, _Y_KEPT)
    for i in range(x.size):
        for j in range(y.size):
            both[i, j] = scratch[_X_KEPT, i] * scratch[_Y_KEPT, j]
    return bound


@borrowing
def _best_reply(
    terms: np.ndarray, parents: np.ndarray, x: Shape, y: Shape, side: int, scratch: np.ndarray
) -> tuple[np.uint64, float]:
    """One side's best subtree and its log weight, given the other side's row of `scratch`. Writes its own row."""
    tree, kept = y if side else x, _X_KEPT + side
    _pull(terms, x, y, side, scratch)
    first = 0  # the root's best child
    for node in range(tree.size - 1, 0, -1):
        above, gain = parents[tree.start + node], scratch[_FIELD, node]
        scratch[_FIELD, above] += max(gain, 0.0)
        if above == 0 and (first == 0 or gain >= scratch[_FIELD, first]):
            first = node
    weight, mask = scratch[_FIELD, 0], ONE
    if tree.hollow:
        weight += min(scratch[_FIELD, first], 0.0)
    scratch[kept, 0] = 1
    for node in range(1, tree.size):
        wanted = scratch[_FIELD, node] > 0 or (tree.hollow and node == first)
        scratch[kept, node] = scratch[kept, parents[tree.start + node]] * wanted
        if scratch[kept, node]:
            mask |= bit(node)
    return mask, weight


@borrowing
def likeliest(
    terms: np.ndarray, parents: np.ndarray, x: Shape, y: Shape, scratch: np.ndarray, listed: np.ndarray
) -> tuple[np.uint64, np.uint64]:
    """The masks of the s and t with the largest f(s, t).

    If neither tree can be listed, the sides reply to each other in turn, starting from each of y's nodes.
    """
    x_count, y_count = _count_subtrees(parents, x, scratch), _count_subtrees(parents, y, scratch)
    exact = min(x_count, y_count) <= MOST_LISTED
    side = int(exact and x_count < y_count)  # the one that replies first
    other = x if side else y
    top, best = -np.inf, (ONE, ONE)
    for start in range(int(other.hollow), _list_subtrees(parents, other, listed) if exact else other.size + 1):
        if exact:
            given = np.uint64(listed[0, start])
        else:  # the path to a node, and last the whole tree
            given, node = (ONE, start) if start < other.size else (~np.uint64(0), 0)
            while node > 0:
                given, node = given | bit(node), int(parents[other.start + node])
        for node in range(other.size):
            scratch[_Y_KEPT - side, node] = 1.0 if given & bit(node) else 0.0
        reply, weight = _best_reply(terms, parents, x, y, side, scratch)
        for _ in range(0 if exact else _ROUNDS):
            given, _ = _best_reply(terms, parents, x, y, 1 - side, scratch)
            reply, weight = _best_reply(terms, parents, x, y, side, scratch)
        if weight > top:
            top, best = weight, (given, reply) if side else (reply, given)
    return best
