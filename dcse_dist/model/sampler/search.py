"""Test-time DCSE: the best subtrees of a new pair under a frozen field."""

from typing import NamedTuple

import numpy as np

from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.subtree_features import Space, write_column
from dcse_dist.model.items.forest import MAX_NODES, Forest, dot_row, inverse_length, is_empty_set, smallest
from dcse_dist.model.sampler.moves import Links, link, new_links
from dcse_dist.model.sampler.walk import Scratch, new_scratch, walk
from dcse_dist.runtime.compiled import ONE, bit, compiled, count_bits, draw, inlined, lowest_bit

# Up to this many subtrees a side, every combination is tried. Larger trees are searched by the workers'
# step, alternating sides, and only the subtrees that it finds are combined.
EXHAUSTIVE = 24
_STARTS, _ROUNDS = 3, 2


class SearchTarget(NamedTuple):
    """Maximise a^T field b + own_weight |a|^2 |b|^2 - word_cost * content words, with a and b centred."""

    field: np.ndarray  # (k, k)
    means: np.ndarray  # (2, k)
    own_weight: float
    word_cost: float


def search(space: Space, forests: tuple[Forest, Forest], target: SearchTarget) -> tuple[np.ndarray, np.ndarray]:
    """The masks (2, n) of the best subtrees, and their a^T field b. A pair's result depends on that pair alone.

    The masks hold the root and content words; the words between those are implied.
    """
    if space.kind == COSINE:
        # The two means become the last two words. float64 keeps a row's rounding apart from its neighbours'.
        table = np.concatenate([space.table, target.means], dtype=np.float64)
        pulled = (table @ target.field).astype(np.float32)
        space = space._replace(table=table.astype(np.float32))
    else:
        pulled = space.table
    # Copies, since numba would compile again for the read-only or unaligned arrays that Dask delivers.
    target = SearchTarget(
        np.array(target.field, order="C"), np.array(target.means), float(target.own_weight), float(target.word_cost)
    )
    return _search(space, forests, pulled, target)


def size_allowance(forests: tuple[Forest, Forest]) -> np.ndarray:
    """A longer tree has more subtrees, so its best one scores higher by chance: in proportion to this."""
    x, y = (np.maximum(forest.words_kept(forest.content), 1) for forest in forests)
    return np.asarray(np.log(x * y))


@inlined
def _enumerate(links: Links, root: int, masks: np.ndarray, open_nodes: np.ndarray) -> int:
    """Write every rooted subtree into `masks` and return their number, or 0 if they are too many."""
    masks[0], open_nodes[0], count, done = bit(root), links.children[root], 1, 0
    while done < count:
        while open_nodes[done]:
            if count == EXHAUSTIVE:
                return 0
            node = lowest_bit(open_nodes[done])
            open_nodes[done] &= ~bit(node)
            masks[count], open_nodes[count] = masks[done] | bit(node), open_nodes[done] | links.children[node]
            count += 1
        done += 1
    return count


@inlined
def _list_words(space: Space, forest: Forest, tree: int, side: int, out: np.ndarray) -> int:
    """The table rows of the tree's content words, then that of its side's mean. Returns their number."""
    nodes, count = forest.content[tree], count_bits(forest.content[tree])
    for place in range(count):
        out[place] = forest.words[forest.offsets[tree] + lowest_bit(nodes)]
        nodes &= nodes - ONE
    out[count] = len(space.table) - 2 + side
    return count + 1


@compiled
def _coordinates(
    space: Space, forest: Forest, tree: int, mask: np.uint64, mean: np.ndarray, column: np.ndarray, out: np.ndarray
) -> None:
    """A centred feature: for cosine as weights on the rows of `_list_words`, else as its k entries."""
    if space.kind == COSINE:
        scale, nodes, count = inverse_length(forest, tree, mask), forest.content[tree], 0
        while nodes:
            out[count] = scale if mask & bit(lowest_bit(nodes)) else 0.0
            nodes, count = nodes & (nodes - ONE), count + 1
        out[count] = -1
    else:
        write_column(space, forest, tree, mask, column)
        for row in range(len(column)):
            total = 0.0
            for pivot in range(row + 1):
                total += space.inverse[row, pivot] * column[pivot]
            out[row] = total - mean[row]


@inlined
def _times(matrix: np.ndarray, rows: int, columns: int, vector: np.ndarray, out: np.ndarray) -> None:
    for row in range(rows):
        total = 0.0
        for column in range(columns):
            total += matrix[row, column] * vector[column]
        out[row] = total


@inlined
def _dot(left: np.ndarray, i: int, right: np.ndarray, j: int, size: int) -> float:
    total = 0.0
    for place in range(size):
        total += left[i, place] * right[j, place]
    return total


@compiled
def _respond(
    space: Space,
    forest: Forest,
    tree: int,
    links: Links,
    root: int,
    mask: np.uint64,
    pull: np.ndarray,
    word_cost: float,
    key: np.uint64,
    scratch: Scratch,
) -> np.uint64:
    """The best subtree that a walk from `mask` visits."""
    steps = 4 * count_bits(forest.content[tree])
    if space.kind == COSINE:
        return walk(space, forest, tree, links, root, mask, pull, word_cost, steps, key, scratch, False)[1]
    pull = pull[: len(space.inverse)] @ space.inverse
    return walk(space, forest, tree, links, root, mask, pull, word_cost, steps, key, scratch, True)[1]


@compiled
def _search(
    space: Space, forests: tuple[Forest, Forest], pulled: np.ndarray, target: SearchTarget
) -> tuple[np.ndarray, np.ndarray]:
    size, rank, linear = len(forests[0].content), len(target.field), space.kind == COSINE
    width = MAX_NODES + 1 if linear else rank
    best, scores = np.zeros((2, size), np.uint64), np.zeros(size)
    links, scratch, column = (new_links(), new_links()), new_scratch(rank), np.empty(rank, np.float32)
    roots, sizes, counts = np.zeros(2, np.int64), np.full(2, rank), np.zeros(2, np.int64)
    wholes, current, open_nodes = np.zeros(2, np.uint64), np.zeros(2, np.uint64), np.zeros(EXHAUSTIVE, np.uint64)
    words, masks = np.zeros((2, MAX_NODES + 1), np.int64), np.zeros((2, EXHAUSTIVE), np.uint64)
    points, pulls = np.zeros((2, EXHAUSTIVE, width)), np.zeros((EXHAUSTIVE, width))
    squares, costs = np.zeros((2, EXHAUSTIVE)), np.zeros((2, EXHAUSTIVE))
    xs, point, pull, gram = points[0], np.zeros(width), np.zeros(width), np.zeros((width, width))
    form = np.zeros((2, width, width))  # the field between the two sides' coordinates, and its transpose
    if not linear:
        form[0], form[1] = target.field, target.field.T

    for tree in range(size):
        for side in range(2):
            roots[side], wholes[side] = link(forests[side], tree, True, links[side])
            counts[side] = _enumerate(links[side], roots[side], masks[side], open_nodes)
            if linear:
                sizes[side] = _list_words(space, forests[side], tree, side, words[side])
        if linear:
            for j in range(sizes[1]):
                row = space.table[words[1, j]]
                for i in range(sizes[0]):
                    form[0, i, j] = form[1, j, i] = dot_row(pulled, words[0, i], row)

        if counts[0] == 0 or counts[1] == 0:
            key = wholes[0] * np.uint64(0x9E3779B1) ^ wholes[1]
            for attempt in range(_STARTS):
                # From both whole trees, x moving first, then y; last, from the roots.
                for side in range(2):
                    current[side] = wholes[side] if attempt < 2 else smallest(forests[side], tree, roots[side])
                for turn in range(2 * _ROUNDS):
                    side = (attempt + turn) % 2
                    other = 1 - side
                    _coordinates(space, forests[other], tree, current[other], target.means[other], column, point)
                    _times(form[side], sizes[side], sizes[other], point, pull)
                    key, bits = draw(key)
                    current[side] = _respond(
                        space, forests[side], tree, links[side], roots[side], current[side], pull,
                        target.word_cost, bits, scratch,
                    )  # fmt: skip
                for side in range(2):
                    if counts[side] == 0:
                        masks[side, attempt] = current[side]
            for side in range(2):
                counts[side] = counts[side] or _STARTS

        for side in range(2):
            forest, mean = forests[side], target.means[side]
            if target.own_weight and linear:
                for i in range(sizes[side]):
                    for j in range(i + 1):
                        gram[i, j] = gram[j, i] = dot_row(space.table, words[side, i], space.table[words[side, j]])
            for place in range(counts[side]):
                found = points[side, place]
                _coordinates(space, forest, tree, masks[side, place], mean, column, found)
                costs[side, place] = target.word_cost * count_bits(masks[side, place] & forest.content[tree])
                if is_empty_set(forest, tree, roots[side], masks[side, place]):
                    costs[side, place] = np.inf
                if side == 1:
                    _times(form[0], sizes[0], sizes[1], found, pulls[place])
                if target.own_weight:
                    if linear:
                        _times(gram, sizes[side], sizes[side], found, pull)
                    squares[side, place] = found[: sizes[side]] @ (pull if linear else found)[: sizes[side]]

        top = -np.inf
        for i in range(counts[0]):
            for j in range(counts[1]):
                score = _dot(xs, i, pulls, j, sizes[0])
                gain = score + target.own_weight * squares[0, i] * squares[1, j] - costs[0, i] - costs[1, j]
                if gain > top:
                    top, scores[tree], best[0, tree], best[1, tree] = gain, score, masks[0, i], masks[1, j]
    return best, scores
