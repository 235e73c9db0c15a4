"""The sum over all pairs of parts of two items, and its gradient: exact where a tree is small, and else by the walk.

Two parts s and t have the log weight f(s, t), the sum of terms[i, j] over i in s and j in t. The items are
`ContentTrees`. Given t, the sum over the subtrees s takes one pass up the tree, so only one side is listed.
"""

from typing import Any, NamedTuple

import numpy as np

from dcse_dist.model.items.forest import MAX_NODES, Item, is_tree
from dcse_dist.model.items.moves import list_subtrees
from dcse_dist.model.sampler.walk import walk, write_pull
from dcse_dist.runtime.compiled import ONE, borrowing, draw, inlined

_LARGEST_EXPONENT = 600.0  # float64 holds exp of this
_WARMING_ROUNDS = 1
# The rows of `Summing.numbers`. Each has an entry a node, and x and y have a centre each.
_BELOW, _ODDS, _FIELD, _GIVEN, _CHANCES, _CENTRE, _FACTORS = 0, 1, 2, 3, 4, 5, 7
_WEIGHTS = _FACTORS + MAX_NODES


class Effort(NamedTuple):
    most_listed: int  # subtrees. If both trees have more, the sum is sampled.
    rounds: int  # of the walk, for the sum
    gradient_rounds: int


TRAINING, SCORING = Effort(32, 3, 3), Effort(64, 32, 0)


class Summing(NamedTuple):
    """Room to work, and the tally of all walks so far."""

    effort: Effort
    numbers: np.ndarray
    listed: np.ndarray  # see `list_subtrees`
    tally: np.ndarray  # proposals, and those accepted


def new_summing(effort: Effort) -> Summing:
    numbers = np.zeros((_WEIGHTS + 2 * effort.most_listed, MAX_NODES))
    return Summing(effort, numbers, np.zeros((4, effort.most_listed), np.uint64), np.zeros(2, np.int64))


@borrowing
def log_mean(
    propose: Any, terms: np.ndarray, x: Item, y: Item, key: np.uint64, both: np.ndarray, work: Summing
) -> float:
    """The log of the mean of exp f(s, t). Writes its gradient, the chance that s has i and t has j, to both[i, j]."""
    reach = 0.0
    for i in range(len(x.links)):
        for j in range(len(y.links)):
            reach += abs(terms[i, j])
            both[i, j] = 0
    if not is_tree(x) or reach > _LARGEST_EXPONENT:
        work.numbers[_CENTRE : _CENTRE + 2] = 0
        return _annealed(propose, terms, x, y, key, both, work)
    x_count, y_count = _count_subtrees(x, work.numbers), _count_subtrees(y, work.numbers)
    log_count = np.log((x_count - _is_hollow(x)) * (y_count - _is_hollow(y)))
    if min(x_count, y_count) <= work.effort.most_listed:
        return np.log(_listed_sum(terms, x, y, x_count < y_count, both, work)) - log_count
    return _centre(terms, x, y, work.numbers) + _annealed(propose, terms, x, y, key, both, work) - log_count


@inlined
def _is_hollow(tree: Item) -> bool:
    return not tree.required & ONE


@inlined
def _count_subtrees(tree: Item, numbers: np.ndarray) -> float:
    numbers[_BELOW, : len(tree.links)] = 1
    for node in range(len(tree.links) - 1, 0, -1):
        numbers[_BELOW, tree.parents[node]] *= 1 + numbers[_BELOW, node]
    return numbers[_BELOW, 0]


@inlined
def _sum_subtrees(tree: Item, numbers: np.ndarray, weights: int, shares: int, root_weight: float) -> float:
    """Of the products of the nodes' `weights`. The row `shares` gets the sum of those that have each node."""
    for i in range(len(tree.links)):
        numbers[_BELOW, i] = 0  # the weight of all that may hang from the node, the empty choice aside
    for i in range(len(tree.links) - 1, 0, -1):
        above, odds = tree.parents[i], numbers[weights, i] * (1 + numbers[_BELOW, i])
        numbers[_BELOW, above] += odds * (1 + numbers[_BELOW, above])
        numbers[_ODDS, i] = odds / (1 + odds)
    numbers[shares, 0] = root_weight * (1 + numbers[_BELOW, 0])
    for i in range(1, len(tree.links)):
        numbers[shares, i] = numbers[shares, tree.parents[i]] * numbers[_ODDS, i]
    if _is_hollow(tree):
        numbers[shares, 0] = root_weight * numbers[_BELOW, 0]
    return numbers[shares, 0]


@borrowing
def _listed_sum(terms: np.ndarray, x: Item, y: Item, flip: bool, both: np.ndarray, work: Summing) -> float:
    summed, other = (y, x) if flip else (x, y)
    numbers, listed, size, shares = work.numbers, work.listed, len(summed.links), _WEIGHTS + work.effort.most_listed
    for j in range(len(other.links)):
        for i in range(size):
            numbers[_FACTORS + j, i] = np.exp(terms[j, i] if flip else terms[i, j])
    count, total = list_subtrees(other.links, 0, listed.shape[1], listed)[0], 0.0
    for t in range(count):
        earlier, added = np.int64(listed[1, t]), np.int64(listed[2, t])
        for i in range(size):
            numbers[_WEIGHTS + t, i] = (numbers[_WEIGHTS + earlier, i] if t else 1.0) * numbers[_FACTORS + added, i]
        root_weight = numbers[_WEIGHTS + t, 0] if listed[0, t] & other.required else 0.0
        total += _sum_subtrees(summed, numbers, _WEIGHTS + t, shares + t, root_weight)
    # A node is in the subtree that added it, and in all that extend that one.
    for t in range(count - 1, -1, -1):
        earlier, added = np.int64(listed[1, t]), np.int64(listed[2, t])
        for i in range(size):
            both[(added, i) if flip else (i, added)] += numbers[shares + t, i] / total
            numbers[shares + earlier, i] += numbers[shares + t, i]
    return total


@borrowing
def _chances(tree: Item, numbers: np.ndarray, row: int) -> float:
    """The log sum over a tree's subtrees under the log weights in _FIELD. `row` gets each node's chance."""
    for node in range(len(tree.links)):
        numbers[_FACTORS, node] = np.exp(numbers[_FIELD, node])
    total = _sum_subtrees(tree, numbers, _FACTORS, row, 1.0)
    for node in range(len(tree.links)):
        numbers[row, node] /= total
    return numbers[_FIELD, 0] + np.log(total)


@borrowing
def _centre(terms: np.ndarray, x: Item, y: Item, numbers: np.ndarray) -> float:
    """Find m and n near the means of s and t. Returns the exact log sum of f(s, t) - f(s - m, t - n).

    That leaves the walk only a small remainder to estimate. Any m and n would do, and others only add noise.
    """
    shape, total = (len(x.links), len(y.links)), 0.0
    numbers[_CENTRE + 1] = 0.5
    numbers[_CENTRE + 1, 0] = 1
    for turn in range(6):
        side = turn % 2
        write_pull(terms, side, shape, numbers[_CENTRE + 1 - side], numbers[_FIELD])
        log_sum = _chances(y if side else x, numbers, _CENTRE + side if turn < 4 else _CHANCES)
        total += log_sum * (turn >= 4)
    for j in range(shape[1]):
        total -= numbers[_FIELD, j] * numbers[_CENTRE + 1, j]
    return total


@borrowing
def _annealed(
    propose: Any, terms: np.ndarray, x: Item, y: Item, key: np.uint64, both: np.ndarray, work: Summing
) -> float:
    """What f(s - m, t - n) adds to the log sum: its mean while the walk takes in more and more of it.

    Then the walk goes on under the whole of f, for the gradient. Where no sum can be taken, m = n = 0.
    """
    numbers, rounds, shape = work.numbers, work.effort.rounds, (len(x.links), len(y.links))
    total, given, moved = 0.0, x.whole, y.whole
    for turn in range(-2 * _WARMING_ROUNDS, 2 * (rounds + work.effort.gradient_rounds)):
        side, share = turn % 2, min(max((turn // 2 + 0.5) / rounds, 0.0), 1.0)
        given, moved = moved, given
        for node in range(shape[1 - side]):
            centre = numbers[_CENTRE + 1 - side, node]
            numbers[_GIVEN, node] = centre + share * (np.int64(given >> np.uint64(node) & ONE) - centre)
        write_pull(terms, side, shape, numbers[_GIVEN], numbers[_FIELD])
        key, bits = draw(key)
        steps = 2 * shape[side] - np.int64(bits & ONE)  # if all are accepted, an even number would keep the parity
        moved, _, accepted = walk(propose, y if side else x, moved, numbers[_FIELD], steps, bits, None)
        work.tally[0] += steps
        work.tally[1] += accepted
        if turn < 0 or not side:
            continue
        if numbers[_CENTRE, 0]:  # the mean of t given s is less noisy than t
            _chances(y, numbers, _CHANCES)
        else:
            for j in range(shape[1]):
                numbers[_CHANCES, j] = moved >> np.uint64(j) & ONE
        for i in range(shape[0]):
            kept = np.int64(given >> np.uint64(i) & ONE)
            for j in range(shape[1]):
                if turn < 2 * rounds:
                    total += (
                        (kept - numbers[_CENTRE, i]) * terms[i, j] * (numbers[_CHANCES, j] - numbers[_CENTRE + 1, j])
                    )
                else:
                    both[i, j] += kept * numbers[_CHANCES, j] / work.effort.gradient_rounds
    return total / rounds
