"""The workers' step: Metropolis-Hastings on one item's part, under a field that the other side's part gives.

Both objectives run it, in training and at test time, for every kind of item.
"""

from typing import Any, NamedTuple

import numpy as np

from dcse_dist.model.features.kernel import COSINE, GAUSSIAN
from dcse_dist.model.features.subtree_features import Space, decay_rate, gaussian, laplacian
from dcse_dist.model.items.forest import MAX_NODES, TINY, Forest, Item, all_nodes
from dcse_dist.model.items.moves import Proposal
from dcse_dist.runtime.compiled import ONE, borrowing, compiled, count_bits, draw, inlined, lowest_bit


class Subkernel(NamedTuple):
    """One item's words under the kernel. It makes a part's weight that of its feature, and not a sum over its nodes."""

    space: Space
    words: np.ndarray
    content: np.uint64
    word_cost: float
    gram: np.ndarray  # (65, 64): the content words' inner products, and last each one's with the present part
    totals: np.ndarray  # float32 (2, k): the sum of the table's rows, for the present part and the proposed one


@inlined
def kernel_scratch(space: Space) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros((MAX_NODES + 1, MAX_NODES)), np.zeros((2, space.table.shape[1]), np.float32)


@inlined
def subkernel(space: Space, forest: Forest, tree: int, word_cost: float, scratch: tuple[np.ndarray, ...]) -> Subkernel:
    (gram, totals), content, place = scratch, forest.content[tree], forest.gram_offsets[tree]
    rows = content
    while rows:
        row, rows = lowest_bit(rows), rows & (rows - ONE)
        columns = content & ~rows
        while columns:
            gram[row, lowest_bit(columns)] = gram[lowest_bit(columns), row] = forest.gram[place]
            columns, place = columns & (columns - ONE), place + 1
    return Subkernel(
        space, forest.words[forest.offsets[tree] : forest.offsets[tree + 1]], content, word_cost, gram, totals
    )


@inlined
def accepts(gain: float, hastings: float, bits: np.uint64) -> bool:
    """Eq. 10, by the lower half of `bits`."""
    uniform = (np.float64(bits & np.uint64(0xFFFFFFFF)) + 0.5) * 2.0**-32
    # 1 + g <= exp(g) <= 1 / (1 - g + g^2 / 2) for g <= 0 settle most proposals without the exponential.
    if uniform < hastings * (1 + gain):
        return True
    if gain < 0 and uniform * (1 - gain + 0.5 * gain * gain) >= hastings:
        return False
    return uniform < hastings * np.exp(gain)


@inlined
def _sign(mask: np.uint64, node: int) -> float:
    return 2.0 * np.int64(mask >> np.uint64(node) & ONE) - 1.0


@inlined
def _sum_changes(values: np.ndarray, flipped: np.uint64, mask: np.uint64) -> float:
    """How the sum of the kept nodes' `values` changes when the `flipped` nodes lead to `mask`."""
    total = 0.0
    while flipped:
        total += _sign(mask, lowest_bit(flipped)) * values[lowest_bit(flipped)]
        flipped &= flipped - ONE
    return total


@inlined
def write_pull(form: np.ndarray, side: int, shape: tuple[int, int], given: np.ndarray, pull: np.ndarray) -> None:
    """The field on one side, `given` the other: `form` of this `shape` times that, or for side 1 its transpose."""
    pull[: shape[side]] = 0
    for i in range(shape[0]):
        if side:
            for j in range(shape[1]):
                pull[j] += given[i] * form[i, j]
        else:
            total = 0.0
            for j in range(shape[1]):
                total += form[i, j] * given[j]
            pull[i] = total


@inlined
def _weigh(
    kernel: Subkernel | None, pull: np.ndarray, flipped: np.uint64, mask: np.uint64, linear: float, square: float
) -> tuple[float, float, float]:
    """The log weight of `mask`, its sum of pulls and its squared length; from the last two before the flips."""
    if kernel is None:
        linear += _sum_changes(pull, flipped, mask)
        return linear, linear, 0.0
    space, totals, flipped = kernel.space, kernel.totals, flipped & kernel.content
    if space.kind == COSINE:
        linear += _sum_changes(pull, flipped, mask)
    else:
        for pivot in range(totals.shape[1]):
            totals[1, pivot] = totals[0, pivot]
    rest = flipped
    while rest:
        node, rest = lowest_bit(rest), rest & (rest - ONE)
        square += _sign(mask, node) * (
            2 * kernel.gram[MAX_NODES, node] + _sum_changes(kernel.gram[node], flipped, mask)
        )
        if space.kind != COSINE:
            sign, word = np.float32(_sign(mask, node)), kernel.words[node]
            for pivot in range(totals.shape[1]):
                totals[1, pivot] += sign * space.table[word, pivot]
    weight = -kernel.word_cost * count_bits(mask & kernel.content)
    if square > TINY and mask & kernel.content:
        weight += linear / np.sqrt(square) if space.kind == COSINE else _radial_weight(space, totals[1], square, pull)
    return weight, linear, square


@borrowing
def _radial_weight(space: Space, total: np.ndarray, square: float, pull: np.ndarray) -> float:
    scale, rate, weight = np.float32(1 / np.sqrt(square)), decay_rate(space), 0.0
    if space.kind == GAUSSIAN:
        for pivot in range(len(total)):
            weight += pull[pivot] * gaussian(total[pivot] * scale, rate)
    else:
        for pivot in range(len(total)):
            weight += pull[pivot] * laplacian(total[pivot] * scale, rate)
    return weight


@inlined
def _commit(kernel: Subkernel, flipped: np.uint64, mask: np.uint64) -> None:
    """Make the part that was last weighed the present one."""
    flipped &= kernel.content
    while flipped:
        node, flipped = lowest_bit(flipped), flipped & (flipped - ONE)
        sign = _sign(mask, node)
        for other in range(len(kernel.words)):
            kernel.gram[MAX_NODES, other] += sign * kernel.gram[node, other]
    if kernel.space.kind != COSINE:
        for pivot in range(kernel.totals.shape[1]):
            kernel.totals[0, pivot] = kernel.totals[1, pivot]


@borrowing
def walk(
    propose: Any,
    item: Item,
    mask: np.uint64,
    pull: np.ndarray,
    steps: int,
    key: np.uint64,
    kernel: Subkernel | None,
) -> tuple[np.uint64, np.uint64, int]:
    """Make `steps` proposals from `mask`. Returns the last part, the best one, and the number accepted.

    A part's log weight is the sum of its nodes' `pull`. Under the cosine `kernel`, the sum is divided by the
    part's length. Under the others `pull` has a weight a pivot, and a proposal costs O(k).
    """
    if kernel is not None:
        kernel.gram[MAX_NODES, : len(kernel.words)] = 0
        if kernel.space.kind != COSINE:
            kernel.totals[0] = 0
    weight, linear, square = _weigh(kernel, pull, mask, mask, 0.0, 0.0)
    if kernel is not None:
        _commit(kernel, mask, mask)
    best, top, accepted = mask, weight, 0
    for _ in range(steps):
        key, bits = draw(key)
        other, hastings = propose(item.links, mask, bits)
        if not other & item.required:
            continue
        other_weight, other_linear, other_square = _weigh(kernel, pull, mask ^ other, other, linear, square)
        if accepts(other_weight - weight, hastings, bits):
            if kernel is not None:
                _commit(kernel, mask ^ other, other)
            mask, weight, linear, square, accepted = other, other_weight, other_linear, other_square, accepted + 1
            if weight > top + 1e-9 or hastings == np.inf:  # the second leaves a start that is no part
                best, top = mask, weight
    return mask, best, accepted


def draw_parts(propose: Proposal, links: np.ndarray, pull: np.ndarray, steps: int, count: int) -> np.ndarray:
    """Where `count` walks from the whole of one item end: with enough `steps`, a test of its kind's moves."""
    return np.asarray(_walks(propose(), np.array(links, np.uint64), np.array(pull, np.float64), steps, count))


@compiled
def _walks(propose: Any, links: np.ndarray, pull: np.ndarray, steps: int, count: int) -> np.ndarray:
    masks, whole = np.empty(count, np.uint64), all_nodes(len(links))
    item = Item(np.zeros(len(links), np.int8), links, whole, whole if links[0] else whole ^ ONE)
    for number in range(count):
        key = draw(np.uint64(number))[1]
        masks[number] = walk(propose, item, item.whole, pull, steps + number % 2, key, None)[0]
    return masks
