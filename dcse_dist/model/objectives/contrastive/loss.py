"""A worker's arithmetic: the scores of pairs, and the loss and its gradient over batches of them."""

from typing import Any, NamedTuple

import numpy as np

from dcse_dist.model.items.forest import MAX_NODES
from dcse_dist.model.objectives.contrastive.sums import Shape, likeliest, log_prior, log_sum, new_scratch, softplus
from dcse_dist.runtime.compiled import ONE, borrowing, compiled

# A node's vector: its own worth, how early it comes, two halves that turn with the order, and the rest.
WORTH, EARLINESS, TURNING = 0, 1, 2
# The scalars: the measures of likeness for each of root and root, root and argument, and two arguments.
MEASURES = 4
INTERCEPT, LENGTH, SCALARS = 3 * MEASURES, 3 * MEASURES + 1, 3 * MEASURES + 2


class Nodes(NamedTuple):
    """`Trees` with what a model adds to each node."""

    offsets: np.ndarray
    parents: np.ndarray
    labels: np.ndarray
    parts: np.ndarray  # int32 (nodes, 3): the rows of `Field.table` that add up to its vector
    weights: np.ndarray  # float32 a node
    rarity: np.ndarray  # float32 a node
    hollow: np.ndarray  # bool a tree
    priors: np.ndarray  # float64 a tree: the log sum of its subtrees' prior weights
    features: np.ndarray  # float32 (words, k): the kernel's, for the first of a node's parts
    lengths: np.ndarray  # float32 (words): of the features


class Field(NamedTuple):
    table: np.ndarray  # float32 (parts, width)
    signs: np.ndarray  # float32 (width): of the symmetric dimensions
    turning: int  # the size of each of the two halves
    scalars: np.ndarray
    cost: float  # of a node, in the prior
    temperature: float


@compiled
def priors(offsets: np.ndarray, parents: np.ndarray, hollow: np.ndarray, cost: float) -> tuple[np.ndarray, ...]:
    """`Nodes.priors`, and each node's chance of being kept under the prior."""
    totals, kept, scratch = np.empty(len(hollow)), np.empty(len(parents)), new_scratch()[0]
    for tree in range(len(hollow)):
        shape = Shape(offsets[tree], offsets[tree + 1] - offsets[tree], hollow[tree])
        totals[tree] = log_prior(parents, shape, cost, scratch, kept)
    return totals, kept


@borrowing
def _shape(nodes: Nodes, tree: int) -> Shape:
    return Shape(nodes.offsets[tree], nodes.offsets[tree + 1] - nodes.offsets[tree], nodes.hollow[tree])


@borrowing
def _gather(nodes: Nodes, field: Field, tree: Shape, vectors: np.ndarray, first: int) -> None:
    """The tree's node vectors, into the rows from `first` on."""
    table = field.table
    for node in range(tree.size):
        place = tree.start + node
        a, b, c, weight = nodes.parts[place, 0], nodes.parts[place, 1], nodes.parts[place, 2], nodes.weights[place]
        for d in range(table.shape[1]):
            vectors[first + node, d] = weight * (table[a, d] + table[b, d] + table[c, d])


@borrowing
def _turn(field: Field, vectors: np.ndarray, first: int, size: int, sign: np.float32, out: np.ndarray) -> None:
    """Apply the field between node vectors (sign 1), or its transpose (-1)."""
    half = np.uint64(field.turning)
    for row in range(first, first + size):
        for d in range(vectors.shape[1]):
            out[row, d] = field.signs[d] * vectors[row, d]
        for e in range(np.uint64(TURNING), np.uint64(TURNING) + half):
            out[row, e], out[row, e + half] = sign * vectors[row, e + half], -sign * vectors[row, e]


@borrowing
def _fill(
    nodes: Nodes, field: Field, x: Shape, y: Shape, x_first: int, y_first: int,
    vectors: np.ndarray, pulls: np.ndarray, likeness: np.ndarray, terms: np.ndarray,
) -> float:  # fmt: skip
    """Write the pair's `terms` and their `likeness` measures. Returns the part of the score outside the sum."""
    features, scalars = nodes.features, field.scalars
    for i in range(x.size):
        u = nodes.parts[x.start + i, 0]
        for j in range(y.size):
            v, product, alike = nodes.parts[y.start + j, 0], np.float32(0), np.float32(0)
            for d in range(vectors.shape[1]):
                product += vectors[x_first + i, d] * pulls[y_first + j, d]
            for d in range(features.shape[1]):
                alike += features[u, d] * features[v, d]
            weight = nodes.weights[x.start + i] * nodes.weights[y.start + j]
            cosine = max(alike, np.float32(0)) / (nodes.lengths[u] * nodes.lengths[v])
            rare = nodes.rarity[x.start + i] * nodes.rarity[y.start + j]
            likeness[i, j, 0] = weight * alike
            likeness[i, j, 1] = weight * cosine * cosine
            likeness[i, j, 2] = weight * (nodes.labels[x.start + i] == nodes.labels[y.start + j])
            likeness[i, j, 3] = weight * cosine * cosine * rare
            kind, term = MEASURES * ((i > 0) + (j > 0)), np.float64(product)
            for measure in range(MEASURES):
                term += scalars[kind + measure] * likeness[i, j, measure]
            terms[i, j] = term / field.temperature
    # A root is always kept, so what a node brings on its own goes with the other side's root.
    for i in range(x.size):
        terms[i, 0] += (
            vectors[x_first + i, WORTH] + vectors[x_first + i, EARLINESS]
        ) / field.temperature - field.cost * (i > 0)
    for j in range(y.size):
        terms[0, j] += (
            vectors[y_first + j, WORTH] - vectors[y_first + j, EARLINESS]
        ) / field.temperature - field.cost * (j > 0)
    return scalars[INTERCEPT] + scalars[LENGTH] * np.log(x.size * y.size)


@compiled
def score(nodes: Nodes, field: Field, charge: float, extract: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's score. With `extract`, also a flag for each node that is worth the `charge`."""
    pairs = len(nodes.hollow) // 2
    scores, kept = np.empty(pairs), np.zeros(len(nodes.parents), np.bool_)
    vectors = np.zeros((2 * MAX_NODES, field.table.shape[1]), np.float32)
    pulls, likeness = np.zeros_like(vectors), np.zeros((MAX_NODES, MAX_NODES, MEASURES))
    terms, both = np.zeros((MAX_NODES, MAX_NODES)), np.zeros((MAX_NODES, MAX_NODES))
    scratch, listed = new_scratch()
    for pair in range(pairs):
        x, y = _shape(nodes, pair), _shape(nodes, pairs + pair)
        _gather(nodes, field, x, vectors, 0)
        _gather(nodes, field, y, vectors, x.size)
        _turn(field, vectors, x.size, y.size, np.float32(1), pulls)
        outside = _fill(nodes, field, x, y, 0, x.size, vectors, pulls, likeness, terms)
        inside = log_sum(terms, nodes.parents, x, y, both, scratch, listed)
        scores[pair] = outside + field.temperature * (inside - nodes.priors[pair] - nodes.priors[pairs + pair])
        if extract:
            for i in range(1, x.size):
                terms[i, 0] -= charge / field.temperature
            for j in range(1, y.size):
                terms[0, j] -= charge / field.temperature
            x_mask, y_mask = likeliest(terms, nodes.parents, x, y, scratch, listed)
            for tree, mask in ((x, x_mask), (y, y_mask)):
                for node in range(tree.size):
                    kept[tree.start + node] = mask >> np.uint64(node) & ONE
    return scores, kept


@borrowing
def _push(
    x: Shape, y: Shape, x_first: int, y_first: int, slope: float, both: np.ndarray,
    likeness: np.ndarray, pulls: np.ndarray, back: np.ndarray, slopes: np.ndarray, scalars: np.ndarray,
) -> None:  # fmt: skip
    """Add `slope` times the score's gradient to the nodes' `slopes`. Its gradient in the scalars goes to `scalars`."""
    for place in range(SCALARS):
        scalars[place] = 0
    scalars[INTERCEPT], scalars[LENGTH] = 1, np.log(x.size * y.size)
    for i in range(x.size):
        for j in range(y.size):
            share = np.float32(slope * both[i, j])
            for d in range(slopes.shape[1]):
                slopes[x_first + i, d] += share * pulls[y_first + j, d]
            for d in range(slopes.shape[1]):
                slopes[y_first + j, d] += share * back[x_first + i, d]
            for measure in range(MEASURES):
                scalars[MEASURES * ((i > 0) + (j > 0)) + measure] += both[i, j] * likeness[i, j, measure]
        slopes[x_first + i, WORTH] += slope * both[i, 0]
        slopes[x_first + i, EARLINESS] += slope * both[i, 0]
    for j in range(y.size):
        slopes[y_first + j, WORTH] += slope * both[0, j]
        slopes[y_first + j, EARLINESS] -= slope * both[0, j]


@compiled
def gradient(nodes: Nodes, field: Field, batches: np.ndarray, orders: np.ndarray) -> tuple[Any, ...]:
    """The loss of the `batches` (m, size) of pairs, in which each x is mismatched with every other y.

    `orders` weighs each pair's contrast with its reverse. Returns the loss, its gradient in the table and in
    the scalars, and the Gauss-Newton matrix of the scalars.
    """
    pairs, size, width = len(nodes.hollow) // 2, batches.shape[1], field.table.shape[1]
    loss, table = 0.0, np.zeros_like(field.table)
    scalars, curvature, one = np.zeros(SCALARS), np.zeros((SCALARS, SCALARS)), np.zeros(SCALARS)
    vectors = np.zeros((2 * size * MAX_NODES, width), np.float32)
    pulls, back, slopes = np.zeros_like(vectors), np.zeros_like(vectors), np.zeros_like(vectors)
    likeness = np.zeros((MAX_NODES, MAX_NODES, MEASURES))
    terms, both = np.zeros((MAX_NODES, MAX_NODES)), np.zeros((MAX_NODES, MAX_NODES))
    reverse_likeness, reverse_both = np.zeros_like(likeness), np.zeros_like(both)
    scratch, listed = new_scratch()
    trees, firsts = np.zeros(2 * size, np.int64), np.zeros(2 * size + 1, np.int64)
    for batch in range(len(batches)):
        for place in range(2 * size):
            trees[place] = batches[batch, place % size] + pairs * (place // size)
            tree = _shape(nodes, trees[place])
            firsts[place + 1] = firsts[place] + tree.size
            _gather(nodes, field, tree, vectors, firsts[place])
        _turn(field, vectors, 0, firsts[-1], np.float32(1), pulls)
        _turn(field, vectors, 0, firsts[-1], np.float32(-1), back)
        for row in range(firsts[-1]):
            for d in range(width):
                slopes[row, d] = 0

        for a in range(size):
            for b in range(size, 2 * size):
                x, y, true = _shape(nodes, trees[a]), _shape(nodes, trees[b]), b == a + size
                outside = _fill(nodes, field, x, y, firsts[a], firsts[b], vectors, pulls, likeness, terms)
                inside = log_sum(terms, nodes.parents, x, y, both, scratch, listed)
                value = outside + field.temperature * (inside - nodes.priors[trees[a]] - nodes.priors[trees[b]])
                weight, chance = 1.0 if true else 1 / (size - 1), 1 / (1 + np.exp(-value))
                loss += weight * softplus(-value if true else value)
                slope = weight * (chance - true)
                if true and orders[trees[a]]:
                    _fill(nodes, field, y, x, firsts[b], firsts[a], vectors, pulls, reverse_likeness, terms)
                    reverse = log_sum(terms, nodes.parents, y, x, reverse_both, scratch, listed)
                    lead = field.temperature * (inside - reverse)
                    loss += orders[trees[a]] * softplus(-lead)
                    against = orders[trees[a]] / (1 + np.exp(lead))
                    _push(y, x, firsts[b], firsts[a], against, reverse_both, reverse_likeness, pulls, back, slopes, one)
                    for p in range(SCALARS):
                        scalars[p] += against * one[p]
                    slope -= against
                _push(x, y, firsts[a], firsts[b], slope, both, likeness, pulls, back, slopes, one)
                for p in range(SCALARS):
                    scalars[p] += slope * one[p]
                    bend = weight * chance * (1 - chance) * one[p]
                    for q in range(SCALARS):
                        curvature[p, q] += bend * one[q]

        for place in range(2 * size):
            tree = _shape(nodes, trees[place])
            for node in range(tree.size):
                weight32 = nodes.weights[tree.start + node]
                for part in range(3):
                    row = nodes.parts[tree.start + node, part]
                    for d in range(width):
                        table[row, d] += weight32 * slopes[firsts[place] + node, d]
    return loss, table, scalars, curvature
