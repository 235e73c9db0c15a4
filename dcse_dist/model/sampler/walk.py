"""Metropolis-Hastings on one subtree under a fixed field: what workers do in training and at test time."""

from typing import NamedTuple

import numpy as np

from dcse_dist.model.features.kernel import GAUSSIAN
from dcse_dist.model.features.subtree_features import Space, decay_rate, gaussian, laplacian
from dcse_dist.model.items.forest import MAX_NODES, TINY, Forest, add_rows, is_empty_set
from dcse_dist.model.sampler.moves import Links, accepts, choose, moves_after, moves_of
from dcse_dist.runtime.compiled import ONE, bit, count_bits, draw, inlined, lowest_bit


class Scratch(NamedTuple):
    gram: np.ndarray  # (64, 64): inner products of the tree's content words
    overlap: np.ndarray  # (64): each content word's inner product with the subtree's vector
    total: np.ndarray  # float32 (k): the sum of the subtree's table rows; unused for cosine


@inlined
def new_scratch(rank: int) -> Scratch:
    return Scratch(np.zeros((MAX_NODES, MAX_NODES)), np.zeros(MAX_NODES), np.zeros(rank, np.float32))


@inlined
def _radial_weight(space: Space, total: np.ndarray, word: int, sign: float, square: float, pull: np.ndarray) -> float:
    """pull . k(P, x'), where x' has `word` added (sign 1) or dropped (-1), and this squared length."""
    scale, step, rate = np.float32(1 / np.sqrt(square)), np.float32(sign), decay_rate(space)
    weight = 0.0
    if space.kind == GAUSSIAN:
        for pivot in range(len(total)):
            weight += pull[pivot] * gaussian((total[pivot] + step * space.table[word, pivot]) * scale, rate)
    else:
        for pivot in range(len(total)):
            weight += pull[pivot] * laplacian((total[pivot] + step * space.table[word, pivot]) * scale, rate)
    return weight


@inlined
def walk(
    space: Space,
    forest: Forest,
    tree: int,
    links: Links,
    root: int,
    mask: np.uint64,
    pull: np.ndarray,
    word_cost: float,
    steps: int,
    key: np.uint64,
    scratch: Scratch,
    radial: bool,
) -> tuple[np.uint64, np.uint64, int]:
    """Make `steps` proposals from `mask`. Returns the last subtree, the best one, and the number accepted.

    A subtree's log weight is its pull, less `word_cost` a content word. For cosine, `pull` has each
    content word's projection on the field, and a proposal costs O(1). For the `radial` kernels it has
    a weight a pivot, and a proposal costs O(k).
    """
    moves = moves_of(links, root, mask)
    if not moves:
        return mask, mask, 0
    content, start = forest.content[tree], forest.offsets[tree]
    size = count_bits(content)
    gram, overlap = scratch.gram, scratch.overlap
    place = forest.gram_offsets[tree]
    for row in range(size):
        overlap[row] = 0
        for column in range(row + 1):
            gram[row, column] = gram[column, row] = forest.gram[place]
            place += 1
    square, linear, kept = 0.0, 0.0, mask & content
    while kept:
        row = count_bits(content & (bit(lowest_bit(kept)) - ONE))
        square += 2 * overlap[row] + gram[row, row]
        linear += 0.0 if radial else pull[row]
        for column in range(size):
            overlap[column] += gram[row, column]
        kept &= kept - ONE
    weight = 0.0
    if radial:
        scratch.total[:] = 0
        add_rows(forest, tree, mask, space.table, 1.0, scratch.total)
    if square > TINY:
        weight = _radial_weight(space, scratch.total, 0, 0.0, square, pull) if radial else linear / np.sqrt(square)

    best, lead, accepted = mask, 0.0, 0  # lead: of the current subtree over the best
    for _ in range(steps):
        key, bits = draw(key)
        node = choose(moves, bits)
        new_mask = mask ^ bit(node)
        if is_empty_set(forest, tree, root, new_mask):
            continue
        new_moves = moves_after(links, root, new_mask, moves, node)
        if not content & bit(node):
            if accepts(0.0, moves, new_moves, bits):
                mask, moves, accepted = new_mask, new_moves, accepted + 1
            continue
        row, word = count_bits(content & (bit(node) - ONE)), forest.words[start + node]
        sign = 1.0 if new_mask & bit(node) else -1.0
        new_square = square + 2 * sign * overlap[row] + gram[row, row]
        new_linear = 0.0 if radial else linear + sign * pull[row]
        if new_square <= TINY or not new_mask & content:
            new_weight = 0.0
        elif radial:
            new_weight = _radial_weight(space, scratch.total, word, sign, new_square, pull)
        else:
            new_weight = new_linear / np.sqrt(new_square)
        gain = new_weight - weight - sign * word_cost
        if not accepts(gain, moves, new_moves, bits):
            continue
        mask, moves, accepted = new_mask, new_moves, accepted + 1
        square, linear, weight = new_square, new_linear, new_weight
        for column in range(size):
            overlap[column] += sign * gram[row, column]
        if radial:
            for pivot in range(len(scratch.total)):
                scratch.total[pivot] += np.float32(sign) * space.table[word, pivot]
        lead += gain
        if lead > 0:
            best, lead = mask, 0.0
    return mask, best, accepted
