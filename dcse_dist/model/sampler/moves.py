"""The paper's proposal (section 5.1): add a child of a kept word, or drop a kept leaf other than the root."""

from typing import NamedTuple

import numpy as np

from dcse_dist.model.items.forest import MAX_NODES, Forest
from dcse_dist.runtime.compiled import ONE, ZERO, bit, count_bits, inlined, lowest_bit


class Links(NamedTuple):
    """One tree's edges as masks. Reused from tree to tree."""

    children: np.ndarray  # uint64 a node
    parent: np.ndarray  # int64 a node; -1 at the root


@inlined
def new_links() -> Links:
    return Links(np.zeros(MAX_NODES, np.uint64), np.zeros(MAX_NODES, np.int64))


@inlined
def link(forest: Forest, tree: int, content_only: bool, links: Links) -> tuple[int, np.uint64]:
    """Fill `links`, and return the root and the mask of the nodes linked.

    With `content_only`, a word without a vector is stepped over. The sets of content words that
    can be reached stay the same, and no proposal is spent on a move that changes nothing.
    """
    start, size = forest.offsets[tree], forest.offsets[tree + 1] - forest.offsets[tree]
    content = forest.content[tree]
    for node in range(size):
        links.children[node] = ZERO
    root, nodes = 0, ZERO
    for node in range(size):
        above = np.int64(forest.parents[start + node])
        if above < 0:
            root = node
        elif content_only and not content & bit(node):
            continue
        else:
            while content_only and not content & bit(above) and forest.parents[start + above] >= 0:
                above = np.int64(forest.parents[start + above])
            links.children[above] |= bit(node)
        links.parent[node] = above
        nodes |= bit(node)
    return root, nodes


@inlined
def moves_of(links: Links, root: int, mask: np.uint64) -> np.uint64:
    """M(x): the nodes that a move may add or drop."""
    moves, kept = ZERO, mask
    while kept:
        node = lowest_bit(kept)
        moves |= links.children[node] & ~mask
        if not links.children[node] & mask:
            moves |= bit(node)
        kept &= kept - ONE
    return moves & ~bit(root)


@inlined
def moves_after(links: Links, root: int, mask: np.uint64, moves: np.uint64, node: int) -> np.uint64:
    """M(x') in O(1), where `mask` is x': x with `node` added or dropped."""
    above = links.parent[node]
    parent_is_leaf = np.uint64(links.children[above] & mask == ZERO) << np.uint64(above)
    return (((moves ^ links.children[node]) & ~bit(above)) | parent_is_leaf) & ~bit(root)


@inlined
def choose(moves: np.uint64, bits: np.uint64) -> int:
    """One of the moves, uniformly, by the upper half of `bits`."""
    for _ in range(((bits >> np.uint64(32)) * np.uint64(count_bits(moves))) >> np.uint64(32)):
        moves &= moves - ONE
    return lowest_bit(moves)


@inlined
def accepts(gain: float, moves: np.uint64, new_moves: np.uint64, bits: np.uint64) -> bool:
    """Eq. 10, by the lower half of `bits`. The Hastings factor is |M(x)| / |M(x')|."""
    uniform = (np.float64(bits & np.uint64(0xFFFFFFFF)) + 0.5) * 2.0**-32
    threshold, count = uniform * count_bits(new_moves), count_bits(moves)
    # 1 + g <= exp(g) <= 1 / (1 - g + g^2 / 2) for g <= 0 settle most proposals without the exponential.
    if threshold < count * (1 + gain):
        return True
    if gain < 0 and threshold * (1 - gain + 0.5 * gain * gain) >= count:
        return False
    return threshold < count * np.exp(gain)
