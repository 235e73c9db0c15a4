"""A field between words, at work: pairs' scores and extractions, and the contrastive loss with its gradient."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dcse_dist.model.features.node_vectors import (
    EARLINESS,
    INTERCEPT,
    LENGTH,
    MEASURES,
    SCALARS,
    TOPIC,
    TURNING,
    WORTH,
    Nodes,
    Parameters,
)
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.forest import MAX_NODES, Item, all_nodes
from dcse_dist.model.sampler.coordinator import Sums
from dcse_dist.model.sampler.prior import COUNTED_SUBTREES, Recurrence
from dcse_dist.model.sampler.search import best_parts, new_searching, smallest_part
from dcse_dist.model.sampler.slices import Slice
from dcse_dist.model.sampler.sums import SCORING, TRAINING, Summing, log_mean, new_summing
from dcse_dist.runtime.compiled import ONE, bit, borrowing, compiled, draw, inlined

_SPREAD_TREES = 2048  # of a slice, from which the covariance of the vectors is taken


@dataclass(frozen=True)
class RowSums:
    """A gradient in those of the learnt rows that occur."""

    used: np.ndarray  # in order
    rows: np.ndarray

    def __add__(self, other: "RowSums") -> "RowSums":
        used = np.union1d(self.used, other.used)
        rows = np.zeros((len(used), self.rows.shape[1]), np.float32)
        rows[np.searchsorted(used, self.used)] = self.rows
        rows[np.searchsorted(used, other.used)] += other.rows
        return RowSums(used, rows)


class Table(NamedTuple):
    """The field for the words of some `Nodes`."""

    vectors: np.ndarray  # `Nodes.table`
    features: np.ndarray  # `Nodes.features`
    lengths: np.ndarray  # of the features
    topics: np.ndarray  # of the features
    signs: np.ndarray
    turning: int  # the size of each of the two halves
    scalars: np.ndarray
    temperature: float
    key: np.uint64


@dataclass(frozen=True)
class WordField:
    items: str
    parameters: Parameters
    temperature: float
    key: int = 0  # with a pair's labels, the randomness of its walk

    def sums(self, share: Slice) -> Sums:
        """The loss, its gradient in each of the parameters, and what the coordinator needs to know of its curvature."""
        nodes, features, batches, orders = share.load()
        table, work = self._table(nodes, features), new_summing(TRAINING)
        loss, slopes, scalars, curvature = _gradient(kind_of(self.items).propose(), nodes, table, batches, orders, work)
        means = nodes.mean_terms()[:_SPREAD_TREES] @ table.vectors
        return {
            "loss": loss,
            "blocks": nodes.by_block(features, slopes),
            "rows": RowSums(nodes.rows, slopes[len(features) :]),
            "scalars": scalars,
            "curvature": curvature,  # in the scalars
            "spread": means.T @ means / max(len(means), 1),  # the covariance of the trees' mean vectors
            "slices": 1,
            "pairs": batches.size,
            "proposed": work.tally[0],
            "accepted": work.tally[1],
        }

    def score(
        self, nodes: Nodes, words: np.ndarray, gains: np.ndarray | None = None, recurrence: Recurrence | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's score. With each node's `gains` in the prior, less its charge, also each tree's extraction."""
        # float64 keeps a word's rounding apart from that of the words around it.
        table, none = self._table(nodes, nodes.features(words).astype(np.float64)), np.zeros(0, np.uint64)
        prior = np.zeros(0) if gains is None else gains, recurrence or Recurrence(none, none, np.zeros(0))
        scores, masks = _score(kind_of(self.items).propose(), nodes, table, *prior, new_summing(SCORING))
        return scores, masks

    def _table(self, nodes: Nodes, features: np.ndarray) -> Table:
        vectors, topics = nodes.table(features, self.parameters), (features @ self.parameters.topics).astype(np.float32)
        features = features.astype(np.float32, copy=False)
        lengths = np.sqrt(np.einsum("ij,ij->i", features, features)) + np.float32(1e-6)
        # Copies, since numba would compile again for the read-only arrays that Dask delivers.
        signs, scalars = np.array(self.parameters.signs), np.array(self.parameters.scalars)
        turning = int(np.count_nonzero(signs == 0) - TURNING) // 2
        return Table(
            vectors, features, lengths, topics, signs, turning, scalars, float(self.temperature), np.uint64(self.key)
        )


class _Placed(NamedTuple):
    """A tree, with the place of its first node among all nodes and among the gathered vectors."""

    item: Item
    start: int
    first: int


class _Terms(NamedTuple):
    """Of a pair, for each node of x and each of y."""

    values: np.ndarray  # see `sums`
    likeness: np.ndarray  # the measures, and last that of topic
    both: np.ndarray  # the chance that both are kept


@inlined
def _new_terms() -> _Terms:
    shape = MAX_NODES, MAX_NODES
    return _Terms(np.zeros(shape), np.zeros((*shape, MEASURES + 1)), np.zeros(shape))


@inlined
def _placed(nodes: Nodes, tree: int, first: int) -> _Placed:
    start, stop = nodes.offsets[tree], nodes.offsets[tree + 1]
    whole = all_nodes(stop - start)
    item = Item(nodes.parents[start:stop], nodes.links[start:stop], whole, whole ^ np.uint64(nodes.hollow[tree]))
    return _Placed(item, start, first)


@borrowing
def _gather(nodes: Nodes, table: Table, tree: _Placed, vectors: np.ndarray) -> None:
    """The tree's node vectors into vectors[0]; the field times each into vectors[1], and its transpose into [2]."""
    half = np.uint64(table.turning)
    for node in range(len(tree.item.links)):
        place, row = tree.start + node, tree.first + node
        vectors[0, row] = 0
        for term in nodes.terms[nodes.term_offsets[place] : nodes.term_offsets[place + 1]]:
            for d in range(vectors.shape[2]):
                vectors[0, row, d] += nodes.weights[place] * table.vectors[term, d]
        for d in range(vectors.shape[2]):
            vectors[1, row, d] = vectors[2, row, d] = table.signs[d] * vectors[0, row, d]
        for e in range(np.uint64(TURNING), np.uint64(TURNING) + half):
            vectors[1, row, e], vectors[1, row, e + half] = vectors[0, row, e + half], -vectors[0, row, e]
            vectors[2, row, e], vectors[2, row, e + half] = -vectors[0, row, e + half], vectors[0, row, e]


@borrowing
def _pair_score(
    propose: Any, nodes: Nodes, table: Table, x: _Placed, y: _Placed, vectors: np.ndarray, terms: _Terms, work: Summing
) -> float:
    """Also writes the pair's `terms`."""
    features, scalars, likeness, key = table.features, table.scalars, terms.likeness, table.key
    x_size, y_size = len(x.item.links), len(y.item.links)
    for i in range(x_size):
        u = nodes.terms[nodes.term_offsets[x.start + i]]
        for j in range(y_size):
            v, product = nodes.terms[nodes.term_offsets[y.start + j]], np.float32(0)
            alike = topic = np.float32(0)
            for d in range(vectors.shape[2]):
                product += vectors[0, x.first + i, d] * vectors[1, y.first + j, d]
            for d in range(features.shape[1]):
                alike += features[u, d] * features[v, d]
            for d in range(table.topics.shape[1]):
                topic += table.topics[u, d] * table.topics[v, d]
            weight = nodes.weights[x.start + i] * nodes.weights[y.start + j]
            cosine = max(alike, np.float32(0)) / (table.lengths[u] * table.lengths[v])
            rare = nodes.rarity[x.start + i] * nodes.rarity[y.start + j]
            likeness[i, j, 0] = weight * alike
            likeness[i, j, 1] = weight * cosine * cosine
            likeness[i, j, 2] = weight * (nodes.labels[x.start + i] == nodes.labels[y.start + j])
            likeness[i, j, 3] = weight * cosine * cosine * rare
            likeness[i, j, 4] = weight * topic
            kind, term = MEASURES * ((i > 0) + (j > 0)), product + scalars[TOPIC] * likeness[i, j, 4]
            for measure in range(MEASURES):
                term += scalars[kind + measure] * likeness[i, j, measure]
            terms.values[i, j] = term / table.temperature
    # A root is always kept, so what a node brings on its own goes with the other side's root.
    for i in range(x_size):
        terms.values[i, 0] += (vectors[0, x.first + i, WORTH] + vectors[0, x.first + i, EARLINESS]) / table.temperature
        key += nodes.labels[x.start + i]
    for j in range(y_size):
        terms.values[0, j] += (vectors[0, y.first + j, WORTH] - vectors[0, y.first + j, EARLINESS]) / table.temperature
        key += nodes.labels[y.start + j]
    inside = log_mean(propose, terms.values, x.item, y.item, draw(key)[1], terms.both, work)
    return table.temperature * inside + scalars[INTERCEPT] + scalars[LENGTH] * np.log(x_size * y_size)


@inlined
def _path(item: Item, node: int) -> np.uint64:
    mask = smallest_part(item) if node == 0 else ONE
    while node > 0:
        mask, node = mask | bit(node), int(item.parents[node])
    return mask


@compiled
def _score(
    propose: Any, nodes: Nodes, table: Table, gains: np.ndarray, recurrence: Recurrence, work: Summing
) -> tuple[np.ndarray, np.ndarray]:
    pairs, terms, searching = len(nodes.hollow) // 2, _new_terms(), new_searching(COUNTED_SUBTREES, 4, 0)
    scores, masks, form = np.empty(pairs), np.zeros(2 * pairs, np.uint64), terms.values
    vectors = np.zeros((3, 2 * MAX_NODES, len(table.signs)), np.float32)
    for pair in range(pairs):
        x, y = _placed(nodes, pair, 0), _placed(nodes, pairs + pair, MAX_NODES)
        _gather(nodes, table, x, vectors)
        _gather(nodes, table, y, vectors)
        scores[pair] = _pair_score(propose, nodes, table, x, y, vectors, terms, work)
        if not len(gains):
            continue
        items, shape, strongest = (x.item, y.item), (len(x.item.links), len(y.item.links)), (0, 0)
        for i in range(shape[0]):
            for j in range(shape[1]):
                own = gains[x.start + i] * (j == 0) + gains[y.start + j] * (i == 0)
                form[i, j] = table.temperature * form[i, j] + own
                if i and j and (not strongest[0] or form[i, j] > form[strongest]):
                    strongest = i, j
        for side in range(2):  # from the whole trees twice, from the roots, and from the two words that pull most
            searching.starts[:2, side], searching.starts[2, side] = items[side].whole, smallest_part(items[side])
            searching.starts[3, side] = _path(items[side], strongest[side])
        recurrences = (
            Recurrence(recurrence.node_keys[x.start :], recurrence.keys, recurrence.bonuses),
            Recurrence(recurrence.node_keys[y.start :], recurrence.keys, recurrence.bonuses),
        )
        masks[pair], masks[pairs + pair], _ = best_parts(propose, items, form, shape, searching, None, recurrences)
    return scores, masks


@borrowing
def _push(x: _Placed, y: _Placed, slope: float, terms: _Terms, vectors: np.ndarray, scalars: np.ndarray) -> None:
    """Add `slope` times the score's gradient in the nodes to vectors[3]. That in the scalars goes to `scalars`."""
    x_size, y_size, both = len(x.item.links), len(y.item.links), terms.both
    scalars[:] = 0
    scalars[INTERCEPT], scalars[LENGTH] = 1, np.log(x_size * y_size)
    for i in range(x_size):
        for j in range(y_size):
            share = np.float32(slope * both[i, j])
            for d in range(vectors.shape[2]):
                vectors[3, x.first + i, d] += share * vectors[1, y.first + j, d]
            for d in range(vectors.shape[2]):
                vectors[3, y.first + j, d] += share * vectors[2, x.first + i, d]
            for measure in range(MEASURES):
                scalars[MEASURES * ((i > 0) + (j > 0)) + measure] += both[i, j] * terms.likeness[i, j, measure]
            scalars[TOPIC] += both[i, j] * terms.likeness[i, j, MEASURES]
        vectors[3, x.first + i, WORTH] += slope * both[i, 0]
        vectors[3, x.first + i, EARLINESS] += slope * both[i, 0]
    for j in range(y_size):
        vectors[3, y.first + j, WORTH] += slope * both[0, j]
        vectors[3, y.first + j, EARLINESS] -= slope * both[0, j]


@inlined
def _softplus(value: float) -> float:
    return max(value, 0.0) + np.log1p(np.exp(-abs(value)))


@compiled
def _gradient(
    propose: Any, nodes: Nodes, table: Table, batches: np.ndarray, orders: np.ndarray, work: Summing
) -> tuple[Any, ...]:
    """The loss of the `batches` (m, size) of pairs, in which each x is mismatched with every other y.

    `orders` weighs each pair's contrast with its reverse. Returns the loss, its gradient in the table's vectors and in
    the scalars, and the Gauss-Newton matrix of the scalars.
    """
    pairs, size, width = len(nodes.hollow) // 2, batches.shape[1], len(table.signs)
    loss, slopes, terms, reverse_terms = 0.0, np.zeros_like(table.vectors), _new_terms(), _new_terms()
    scalars, curvature, one = np.zeros(SCALARS), np.zeros((SCALARS, SCALARS)), np.zeros(SCALARS)
    vectors = np.zeros((4, 2 * size * MAX_NODES + 1, width), np.float32)
    trees, firsts = np.zeros(2 * size, np.int64), np.zeros(2 * size + 1, np.int64)
    for batch in range(len(batches)):
        for place in range(2 * size):
            trees[place] = batches[batch, place % size] + pairs * (place // size)
            tree = _placed(nodes, trees[place], firsts[place])
            firsts[place + 1] = firsts[place] + len(tree.item.links)
            _gather(nodes, table, tree, vectors)
        vectors[3, : firsts[-1]] = 0

        for a in range(size):
            for b in range(size, 2 * size):
                x, y, true = _placed(nodes, trees[a], firsts[a]), _placed(nodes, trees[b], firsts[b]), b == a + size
                value = _pair_score(propose, nodes, table, x, y, vectors, terms, work)
                weight, chance = 1.0 if true else 1 / (size - 1), 1 / (1 + np.exp(-value))
                loss += weight * _softplus(-value if true else value)
                slope = weight * (chance - true)
                if true and orders[trees[a]]:
                    lead = value - _pair_score(propose, nodes, table, y, x, vectors, reverse_terms, work)
                    loss += orders[trees[a]] * _softplus(-lead)
                    against = orders[trees[a]] / (1 + np.exp(lead))
                    _push(y, x, against, reverse_terms, vectors, one)
                    for p in range(SCALARS):
                        scalars[p] += against * one[p]
                    slope -= against
                _push(x, y, slope, terms, vectors, one)
                for p in range(SCALARS):
                    scalars[p] += slope * one[p]
                    bend = weight * chance * (1 - chance) * one[p]
                    for q in range(SCALARS):
                        curvature[p, q] += bend * one[q]

        for place in range(2 * size):
            for node in range(nodes.offsets[trees[place]], nodes.offsets[trees[place] + 1]):
                row = firsts[place] + node - nodes.offsets[trees[place]]
                for term in range(nodes.term_offsets[node], nodes.term_offsets[node + 1]):
                    for d in range(width):
                        slopes[nodes.terms[term], d] += nodes.weights[node] * vectors[3, row, d]
    return loss, slopes, scalars, curvature
