"""The extraction: the best two parts of a pair under a frozen field. A pair's result depends on that pair alone.

A small tree's candidates are all its subtrees. Any other item gets those on which the sides settle from a few starts,
as they reply to each other in turn. Every combination of the candidates is then tried.
"""

from typing import Any, NamedTuple

import numpy as np

from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.subtree_features import write_column
from dcse_dist.model.items.forest import MAX_NODES, Forest, Item, inverse_length, is_tree
from dcse_dist.model.items.moves import list_subtrees
from dcse_dist.model.sampler.prior import Recurrence, recurrence_bonus
from dcse_dist.model.sampler.walk import Subkernel, walk, write_pull
from dcse_dist.runtime.compiled import ONE, bit, borrowing, count_bits, draw, inlined, lowest_bit

_ROUNDS, _STEPS_A_WORD = 2, 4
_SHARPNESS = 20.0  # one over the temperature of a walk, where the field is in units of log odds


class KernelPair(NamedTuple):
    """A pair under `hsic`, whose parts are worth a^T field b + own_weight |a|^2 |b|^2, with a and b centred."""

    sides: tuple[Subkernel, Subkernel]
    forests: tuple[Forest, Forest]
    tree: int
    means: np.ndarray  # (2, k)
    own_weight: float
    column: np.ndarray  # float32 (k): room to work


class Searching(NamedTuple):
    """Room to work."""

    most_listed: int
    starts: np.ndarray  # uint64 (starts, 2): the caller's to fill
    listed: np.ndarray  # a side's candidates, as `list_subtrees` has them
    points: np.ndarray  # (2, candidates, width): their coordinates in the field
    values: np.ndarray  # (2, 2, candidates): what each is worth alone, and its squared length
    vectors: np.ndarray  # (3, width)


@inlined
def new_searching(most_listed: int, starts: int, rank: int) -> Searching:
    width, size = max(MAX_NODES + 1, rank), most_listed + starts
    candidates = np.zeros((2, 4, size), np.uint64), np.zeros((2, size, width)), np.zeros((2, 2, size))
    return Searching(most_listed, np.zeros((starts, 2), np.uint64), *candidates, np.zeros((3, width)))


@inlined
def root_of(item: Item) -> int:
    node = 0
    while item.parents[node] >= 0:
        node = item.parents[node]
    return node


@inlined
def smallest_part(item: Item) -> np.uint64:
    """The root, and of a set its first member too."""
    root = ONE << np.uint64(root_of(item))
    return root if root & item.required else root | ONE << np.uint64(lowest_bit(item.required))


@borrowing
def _write_feature(kernel: KernelPair, side: int, mask: np.uint64, out: np.ndarray) -> None:
    space, column = kernel.sides[side].space, kernel.column
    write_column(space, kernel.forests[side], kernel.tree, mask, column)
    for row in range(len(column)):
        total = column[row] if space.kind == COSINE else 0.0
        for pivot in range(0 if space.kind == COSINE else row + 1):
            total += space.inverse[row, pivot] * column[pivot]
        out[row] = total - kernel.means[side, row]


@borrowing
def _write_point(kernel: KernelPair | None, side: int, size: int, mask: np.uint64, out: np.ndarray) -> None:
    """A part's `size` coordinates: a flag a node. Under cosine those are scaled, and the mean's -1 comes last."""
    scale = 1.0
    if kernel is not None:
        if kernel.sides[side].space.kind != COSINE:
            return _write_feature(kernel, side, mask, out)
        scale, size = inverse_length(kernel.forests[side], kernel.tree, mask), size - 1
        out[size] = -1
    for node in range(size):
        out[node] = scale * np.int64(mask >> np.uint64(node) & ONE)
    return None


@inlined
def _best_subtree(tree: Item, pull: np.ndarray) -> np.uint64:
    """Where a subtree is worth the sum of its nodes' `pull`, one pass up the tree and one down find the best."""
    first = 0  # the root's best child
    for node in range(len(tree.links) - 1, 0, -1):
        pull[tree.parents[node]] += max(pull[node], 0.0)
        if tree.parents[node] == 0 and (first == 0 or pull[node] >= pull[first]):
            first = node
    mask = ONE if tree.required & ONE else ONE | bit(first)
    for node in range(1, len(tree.links)):
        if pull[node] > 0 and mask & bit(tree.parents[node]):
            mask |= bit(node)
    return mask


@borrowing
def _reply(
    propose: Any, item: Item, side: int, mask: np.uint64, key: np.uint64, vectors: np.ndarray, kernel: KernelPair | None
) -> np.uint64:
    """The best part under the pull in vectors[1], or the best that a walk from `mask` visits."""
    if kernel is None:
        if is_tree(item):
            return _best_subtree(item, vectors[1])
        for node in range(len(item.links)):
            vectors[1, node] *= _SHARPNESS
        return walk(propose, item, mask, vectors[1], 2 * _STEPS_A_WORD * len(item.links), key, None)[1]
    own, pull = kernel.sides[side], vectors[1]
    if own.space.kind != COSINE:
        write_pull(own.space.inverse, 1, own.space.inverse.shape, pull, vectors[2])
        pull = vectors[2]
    return walk(propose, item, mask, pull, _STEPS_A_WORD * count_bits(own.content), key, own)[1]


@borrowing
def best_parts(
    propose: Any, items: tuple[Item, Item], form: np.ndarray, shape: tuple[int, int], work: Searching,
    kernel: KernelPair | None, recurrences: tuple[Recurrence, Recurrence] | None,
) -> tuple[np.uint64, np.uint64, float]:  # fmt: skip
    """The masks, and their value under `form`, which is the field between the two sides' coordinates."""
    x_count, x_listed = list_subtrees(items[0].links, root_of(items[0]), work.most_listed, work.listed[0])
    y_count, y_listed = list_subtrees(items[1].links, root_of(items[1]), work.most_listed, work.listed[1])
    are_listed, starts, vectors = (
        (x_listed and is_tree(items[0]), y_listed and is_tree(items[1])),
        work.starts,
        work.vectors,
    )
    if recurrences is None:  # else the smallest subtrees of a large tree stay candidates, since those may recur
        x_count, y_count = x_count * are_listed[0], y_count * are_listed[1]
    counts = x_count + len(starts) * (not are_listed[0]), y_count + len(starts) * (not are_listed[1])
    key = items[0].whole * np.uint64(0x9E3779B1) ^ items[1].whole
    for start in range(0 if are_listed[0] and are_listed[1] else len(starts)):
        for turn in range(start, start + 2 * _ROUNDS):
            side = turn % 2
            _write_point(kernel, 1 - side, shape[1 - side], starts[start, 1 - side], vectors[0])
            write_pull(form, side, shape, vectors[0], vectors[1])
            key, bits = draw(key)
            starts[start, side] = _reply(propose, items[side], side, starts[start, side], bits, vectors, kernel)
        work.listed[0, 0, x_count + start], work.listed[1, 0, y_count + start] = starts[start, 0], starts[start, 1]

    own_weight = 0.0
    for side in range(2):
        for place in range(counts[side]):
            mask = work.listed[side, 0, place]
            _write_point(kernel, side, shape[side], mask, work.points[side, place])
            value = 0.0 if mask & items[side].required else -np.inf
            if recurrences is not None:
                value += recurrence_bonus(recurrences[side], mask)
            if kernel is not None:
                value -= kernel.sides[side].word_cost * count_bits(mask & kernel.sides[side].content)
                own_weight = kernel.own_weight
                _write_feature(kernel, side, mask, vectors[0])
                work.values[side, 1, place] = _dot(vectors[0], vectors[0], len(kernel.column))
            work.values[side, 0, place] = value
    top, best = -np.inf, (ONE, ONE, 0.0)
    for i in range(counts[0]):
        write_pull(form, 1, shape, work.points[0, i], vectors[1])
        for j in range(counts[1]):
            score = _dot(vectors[1], work.points[1, j], shape[1])
            gain = score + work.values[0, 0, i] + work.values[1, 0, j]
            gain += own_weight * work.values[0, 1, i] * work.values[1, 1, j]
            if gain > top:
                top, best = gain, (work.listed[0, 0, i], work.listed[1, 0, j], score)
    return best


@inlined
def _dot(left: np.ndarray, right: np.ndarray, size: int) -> float:
    total = 0.0
    for place in range(size):
        total += left[place] * right[place]
    return total
