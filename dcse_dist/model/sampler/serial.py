"""The paper's chain (section 4), one proposal at a time: the reference for the parallel one."""

import numpy as np

from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.subtree_features import Space, write_column
from dcse_dist.model.items.forest import Forest, is_empty_set
from dcse_dist.model.sampler.coordinator import State
from dcse_dist.model.sampler.moves import accepts, choose, link, moves_after, moves_of, new_links
from dcse_dist.runtime.compiled import bit, compiled, draw, inlined


def sweep(
    state: State,
    space: Space,
    forests: tuple[Forest, Forest],
    masks: np.ndarray,
    lam: float,
    word_cost: float,
    seed: int,
) -> tuple[State, float]:
    """2N proposals, each for a subtree drawn uniformly (Eq. 8), with lam = beta / N^2.

    `forests` hold all shards' trees, in order. Their `masks` (2, N) are changed in place.
    """
    moment, means = np.array(state.moment, order="C"), state.means.copy()
    key = np.random.default_rng([seed, state.sweep]).integers(0, 2**64, dtype=np.uint64)
    acceptance = _propose(space, forests, masks, moment, means, float(lam), float(word_cost), key)
    x_words, y_words = (int(forest.words_kept(side).sum()) for forest, side in zip(forests, masks, strict=True))
    return State(state.sweep + 1, state.size, moment, means, (x_words, y_words)), acceptance


@inlined
def _feature(space: Space, forest: Forest, tree: int, mask: np.uint64, column: np.ndarray) -> np.ndarray:
    write_column(space, forest, tree, mask, column)
    feature = column.astype(np.float64)
    return feature if space.kind == COSINE else space.inverse @ feature


@compiled
def change(moment: np.ndarray, u: np.ndarray, v: np.ndarray) -> float:
    """|C + u v^T|^2 - |C|^2: how N^2 HSIC changes when one of u and v is a move and the other its partner."""
    return 2 * (u @ (moment @ v)) + (u @ u) * (v @ v)


@compiled
def _propose(
    space: Space,
    forests: tuple[Forest, Forest],
    masks: np.ndarray,
    moment: np.ndarray,
    means: np.ndarray,
    lam: float,
    word_cost: float,
    key: np.uint64,
) -> float:
    size, rank = masks.shape[1], len(moment)
    links, column = new_links(), np.empty(rank, np.float32)
    proposed = accepted = 0
    for _ in range(2 * size):
        key, bits = draw(key)
        side, tree = divmod(np.int64(bits % np.uint64(2 * size)), size)
        forest, mask = forests[side], masks[side, tree]
        root, _ = link(forest, tree, False, links)
        moves = moves_of(links, root, mask)
        if not moves:
            continue
        proposed += 1
        key, bits = draw(key)
        node = choose(moves, bits)
        new_mask = mask ^ bit(node)
        if is_empty_set(forest, tree, root, new_mask):
            continue
        new_moves = moves_after(links, root, new_mask, moves, node)
        if not forest.content[tree] & bit(node):
            if accepts(0.0, moves, new_moves, bits):
                masks[side, tree], accepted = new_mask, accepted + 1
            continue
        step = _feature(space, forest, tree, new_mask, column) - _feature(space, forest, tree, mask, column)
        partner = _feature(space, forests[1 - side], tree, masks[1 - side, tree], column) - means[1 - side]
        u, v = (partner, step) if side else (step, partner)
        cost = word_cost if new_mask & bit(node) else -word_cost
        if accepts(lam * change(moment, u, v) - cost, moves, new_moves, bits):
            masks[side, tree], accepted = new_mask, accepted + 1
            for row in range(rank):
                means[side, row] += step[row] / size
                weight = u[row]
                for place in range(rank):
                    moment[row, place] += weight * v[place]
    return accepted / max(proposed, 1)
