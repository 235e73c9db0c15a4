"""A worker's half sweep: move one side's subtrees under the field, and sum their part of C."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.subtree_features import Space, columns
from dcse_dist.model.items.forest import MAX_NODES, Forest, add_rows, dot_row, inverse_length
from dcse_dist.model.sampler.moves import link, new_links
from dcse_dist.model.sampler.walk import new_scratch, walk
from dcse_dist.runtime.compiled import ONE, bit, compiled, count_bits, draw, inlined, lowest_bit

_BLOCK = 512  # rows of dense features at a time, for the kernels that are not linear


class MoveSettings(NamedTuple):
    """How subtrees move."""

    steps: int  # proposals per subtree
    word_cost: float
    content_only: bool  # see moves.link


@dataclass(frozen=True)
class Request:
    """What the coordinator asks of every shard. `a` is the side that moves, `b` the other.

    Subtree i has the log weight a^T (field b_i - own_weight |b_i|^2 a_i), where a_i, its feature before the
    half sweep, and b_i are centred. `own_weight` takes a pair's own term out of the field.
    """

    side: int
    field: np.ndarray  # (k, k)
    own_weight: float
    mean: np.ndarray  # of a
    other_mean: np.ndarray  # of b
    proposals: MoveSettings


@dataclass(frozen=True)
class Part:
    """A shard's answer."""

    masks: np.ndarray
    moment: np.ndarray  # sum of a_i (b_i - mean b)^T: over all shards, that is C
    total: np.ndarray  # sum of a_i
    words: int  # content words kept
    proposed: int
    accepted: int


def half_sweep(
    space: Space, forests: tuple[Forest, Forest], masks: tuple[np.ndarray, np.ndarray], request: Request, key: int
) -> Part:
    """A pure function of its arguments. `forests` and `masks` are (x, y)."""
    forest, other = forests[request.side], forests[1 - request.side]
    moved, other_masks = np.array(masks[request.side]), np.array(masks[1 - request.side])
    run = _cosine if space.kind == COSINE else _radial
    moment, total, tally = run(space, forest, other, moved, other_masks, request, np.uint64(key))
    return Part(moved, moment, total, int(forest.words_kept(moved).sum()), int(tally[0]), int(tally[1]))


def _cosine(
    space: Space,
    forest: Forest,
    other: Forest,
    masks: np.ndarray,
    other_masks: np.ndarray,
    request: Request,
    key: np.uint64,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A feature is a sum of table rows, so both matrix products are taken once a word, not once a pair."""
    field = request.field.astype(np.float32)
    pulled = space.table @ field.T if request.proposals.steps else space.table
    means = np.stack([request.mean, request.other_mean, request.field @ request.other_mean]).astype(np.float32)
    partners, weights, tally = _cosine_loop(
        space, forest, other, masks, other_masks, pulled, means, float(request.own_weight), request.proposals, key
    )
    return space.table.T @ partners, (weights.astype(np.float32) @ space.table).astype(np.float64), tally


@inlined
def _plan(proposals: MoveSettings, nodes: np.uint64, key: np.uint64) -> tuple[np.uint64, np.uint64, int]:
    """The next key, this tree's key, and its number of steps, which must not depend on its state.

    The parity is random, since a tree whose every proposal is accepted would otherwise come back
    to where it began. Trees of few content words need few steps.
    """
    key, bits = draw(key)
    movable = count_bits(nodes) - 1
    steps = min(proposals.steps, 6 * movable) if proposals.content_only else proposals.steps
    return key, bits, (steps - int(np.int64(bits & ONE)) if movable else 0)


@compiled
def _cosine_loop(
    space: Space,
    forest: Forest,
    other: Forest,
    masks: np.ndarray,
    other_masks: np.ndarray,
    pulled: np.ndarray,
    means: np.ndarray,
    own_weight: float,
    proposals: MoveSettings,
    key: np.uint64,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    table, rank = space.table, space.table.shape[1]
    partners, weights = np.zeros(table.shape, np.float32), np.zeros(len(table))
    b, force, pull = np.empty(rank, np.float32), np.empty(rank, np.float32), np.empty(MAX_NODES)
    links, scratch, tally = new_links(), new_scratch(rank), np.zeros(2, np.int64)
    for tree in range(len(masks)):
        start, content = forest.offsets[tree], forest.content[tree]
        other_scale = inverse_length(other, tree, other_masks[tree])
        for column in range(rank):
            b[column] = -means[1, column]
        add_rows(other, tree, other_masks[tree], table, other_scale, b)

        root, nodes = link(forest, tree, proposals.content_only, links)
        key, tree_key, steps = _plan(proposals, nodes, key)
        if steps > 0:
            echo = np.float32(0)
            if own_weight:
                for column in range(rank):
                    echo += b[column] * b[column]
                echo *= np.float32(own_weight)
            for column in range(rank):
                force[column] = echo * means[0, column] - means[2, column]
            add_rows(other, tree, other_masks[tree], pulled, other_scale, force)
            if own_weight:
                add_rows(forest, tree, masks[tree], table, -echo * inverse_length(forest, tree, masks[tree]), force)
            remaining = content
            for row in range(count_bits(content)):
                pull[row] = dot_row(table, forest.words[start + lowest_bit(remaining)], force)
                remaining &= remaining - ONE
            mask = masks[tree] & nodes
            masks[tree], _, accepted = walk(
                space, forest, tree, links, root, mask, pull, proposals.word_cost, steps, tree_key, scratch, False
            )
            tally[0] += steps
            tally[1] += accepted

        scale, kept = np.float32(inverse_length(forest, tree, masks[tree])), masks[tree] & content
        while kept:
            word = forest.words[start + lowest_bit(kept)]
            weights[word] += scale
            for column in range(rank):
                partners[word, column] += scale * b[column]
            kept &= ~bit(lowest_bit(kept))
    return partners, weights, tally


def _radial(
    space: Space,
    forest: Forest,
    other: Forest,
    masks: np.ndarray,
    other_masks: np.ndarray,
    request: Request,
    key: np.uint64,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Works on kernel columns, with L^-1 folded into the field. It is ill-conditioned, hence float64."""
    inverse = space.inverse
    field, metric = inverse.T @ request.field @ inverse, inverse.T @ inverse
    mean, other_mean = np.linalg.solve(inverse, np.stack([request.mean, request.other_mean]).T).T
    moment, total, tally = np.zeros_like(field), np.zeros(len(field)), np.zeros(2, np.int64)
    for first in range(0, len(masks), _BLOCK):
        block = masks[first : first + _BLOCK]
        b = columns(space, other, other_masks[first : first + _BLOCK], first)
        b -= other_mean
        if request.proposals.steps:
            pulls = b @ field.T
            if request.own_weight:
                echo = request.own_weight * np.einsum("ij,ij->i", b @ metric, b)
                pulls -= echo[:, None] * ((columns(space, forest, block, first) - mean) @ metric)
            key = np.uint64(_radial_loop(space, forest, block, first, pulls, request.proposals, key, tally))
        a = columns(space, forest, block, first)
        moment += a.T @ b
        total += a.sum(axis=0)
    return inverse @ moment @ inverse.T, inverse @ total, tally


@compiled
def _radial_loop(
    space: Space,
    forest: Forest,
    masks: np.ndarray,
    first: int,
    pulls: np.ndarray,
    proposals: MoveSettings,
    key: np.uint64,
    tally: np.ndarray,
) -> np.uint64:
    links, scratch = new_links(), new_scratch(space.table.shape[1])
    for row in range(len(masks)):
        root, nodes = link(forest, first + row, proposals.content_only, links)
        key, tree_key, steps = _plan(proposals, nodes, key)
        mask = masks[row] & nodes
        masks[row], _, accepted = walk(
            space,
            forest,
            first + row,
            links,
            root,
            mask,
            pulls[row],
            proposals.word_cost,
            steps,
            tree_key,
            scratch,
            True,
        )
        tally[0] += steps
        tally[1] += accepted
    return key
