"""How a kind of item proposes its next part, and the paper's proposal for the subtrees of a tree (section 5.1).

A proposal gets an item's `Forest.links`, the mask of its present part, and random bits of which it may use the upper
32. It returns another mask and the Hastings factor q(present | other) / q(other | present).
"""

from collections.abc import Callable
from functools import cache, partial, update_wrapper
from typing import Any

import numpy as np

from dcse_dist.runtime.compiled import ONE, ZERO, bit, callback, count_bits, inlined, lowest_bit

Proposal = Callable[[], Any]  # gives the compiled function, which the sampler takes as an argument


def proposal(function: Callable[[np.ndarray, np.uint64, np.uint64], tuple[np.uint64, float]]) -> Proposal:
    """`function` is compiled when it is first needed, and must make no array. It reaches workers by its name."""
    compiled = cache(partial(callback, "Tuple((uint64, float64))(uint64[::1], uint64, uint64)", function))
    return update_wrapper(compiled, function)


@inlined
def choose(moves: np.uint64, bits: np.uint64) -> int:
    """One of the nodes in `moves`, uniformly, by the upper half of `bits`."""
    for _ in range(((bits >> np.uint64(32)) * np.uint64(count_bits(moves))) >> np.uint64(32)):
        moves &= moves - ONE
    return lowest_bit(moves)


@inlined
def moves_of(links: np.ndarray, mask: np.uint64) -> np.uint64:
    """M(x): the children of kept nodes, and the kept leaves. The root links to itself, so it is never a leaf."""
    moves = ZERO
    for node in range(len(links)):
        kept = mask >> np.uint64(node) & ONE
        moves |= (links[node] & ~mask & (ZERO - kept)) | (kept & np.uint64(links[node] & mask == 0)) << np.uint64(node)
    return moves


@proposal
def grow_or_shrink(links: np.ndarray, mask: np.uint64, bits: np.uint64) -> tuple[np.uint64, float]:
    moves = moves_of(links, mask)
    if not moves:
        return mask, 0.0
    other = mask ^ bit(choose(moves, bits))
    return other, count_bits(moves) / count_bits(moves_of(links, other))


@inlined
def list_subtrees(links: np.ndarray, root: int, most: int, listed: np.ndarray) -> tuple[int, bool]:
    """Write the `most` smallest subtrees to `listed` (4, most). Returns their number, and whether those are all.

    A subtree's column has its mask, the earlier subtree that it extends, the node added, and room to work.
    """
    listed[0, 0], listed[1, 0], listed[2, 0], listed[3, 0] = bit(root), 0, root, links[root] & ~bit(root)
    count, done = 1, 0
    while done < count:
        while listed[3, done]:
            if count == most:
                return count, False
            node = lowest_bit(listed[3, done])
            listed[3, done] &= ~bit(node)
            listed[0, count], listed[1, count], listed[2, count] = listed[0, done] | bit(node), done, node
            listed[3, count], count = listed[3, done] | links[node], count + 1
        done += 1
    return count, True
