"""The scorer of `hsic`: a pair is worth what its best subtrees are under a frozen field."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.subtree_features import Encoded, Space, phsic
from dcse_dist.model.items.forest import MAX_NODES, Forest, Item, dot_row, is_tree, item_of, kept_ancestor
from dcse_dist.model.sampler.search import KernelPair, best_parts, new_searching, root_of, smallest_part
from dcse_dist.model.sampler.walk import kernel_scratch, subkernel
from dcse_dist.model.training import Scores
from dcse_dist.runtime.compiled import bit, compiled, inlined

EXHAUSTIVE = 24  # subtrees: of a tree with no more, all are tried


@dataclass(frozen=True)
class FieldScorer:
    """The best subtrees have the most a^T field b + own |a|^2 |b|^2 - word_cost * words, with a and b centred."""

    field: np.ndarray  # (k, k)
    means: np.ndarray  # (2, k)
    own: float
    word_cost: float
    unit: float  # of the score. It is a factor in all the above, and sets the search's temperature.
    allowance: float = 0.0  # off the score for the trees' log sizes, since a longer tree's best is higher by chance

    @classmethod
    def load(cls, array: Callable[[str], np.ndarray], facts: Mapping[str, Any]) -> "FieldScorer":
        return cls(array("field"), array("means"), facts["own"], facts["word_cost"], facts["unit"], facts["allowance"])

    def arrays(self) -> dict[str, np.ndarray]:
        return {"field": self.field, "means": self.means}

    def facts(self) -> dict[str, Any]:
        return {"scorer": "field"} | {name: getattr(self, name) for name in ("own", "word_cost", "unit", "allowance")}

    def score(self, pairs: pa.Table, encoded: Encoded, masks: Sequence[np.ndarray] | None = None) -> Scores:
        forests = encoded.forests
        if masks is None:
            masks, scores = self.search(encoded)
        else:
            scores = phsic(encoded.space, forests, masks, self.field, self.means)
        x, y = (np.maximum(forest.words_kept(forest.content), 1) for forest in forests)
        scores = scores / self.unit - self.allowance * np.log(x * y)
        return Scores(
            [mask & forest.significant() for mask, forest in zip(masks, forests, strict=True)], scores, scores
        )

    def search(self, encoded: Encoded) -> tuple[list[np.ndarray], np.ndarray]:
        """The masks of the best subtrees, and their a^T field b."""
        space, pulled = encoded.space, encoded.space.table
        if space.kind == COSINE:
            # The two means become the last two words. float64 keeps a row's rounding apart from its neighbours'.
            table = np.concatenate([space.table, self.means], dtype=np.float64)
            space, pulled = space._replace(table=table.astype(np.float32)), (table @ self.field).astype(np.float32)
        # Copies, since numba would compile again for the read-only or unaligned arrays that Dask delivers.
        field, means, weights = np.array(self.field, order="C"), np.array(self.means), (self.own, self.word_cost)
        masks, scores = _search(
            encoded.kind.propose(), space, encoded.forests, pulled, field, means, *map(float, weights)
        )
        return list(masks), scores

    def on_axes(self, axes: np.ndarray) -> "FieldScorer":
        return replace(self, field=axes.T @ self.field @ axes, means=self.means @ axes)


@inlined
def _content_item(forest: Forest, tree: int, links: np.ndarray) -> Item:
    """Words without a vector are stepped over, so that no proposal is spent on a move that changes nothing."""
    item = item_of(forest, tree)
    if not is_tree(item):
        return item
    whole = forest.content[tree] | bit(root_of(item))
    links[:] = 0
    for node in range(len(item.links)):
        if whole & bit(node):
            above = kept_ancestor(item.parents, whole, node)
            links[node if above < 0 else above] |= bit(node)
    return Item(item.parents, links[: len(item.links)], whole, item.required)


@compiled
def _search(
    propose: Any, space: Space, forests: tuple[Forest, Forest], pulled: np.ndarray,
    field: np.ndarray, means: np.ndarray, own_weight: float, word_cost: float,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    size, rank = len(forests[0].content), len(field)
    masks, scores, work = np.zeros((2, size), np.uint64), np.zeros(size), new_searching(EXHAUSTIVE, 3, rank)
    links, column = np.zeros((2, MAX_NODES), np.uint64), np.empty(rank, np.float32)
    form = np.zeros((MAX_NODES + 1, MAX_NODES + 1)) if space.kind == COSINE else field
    x_scratch, y_scratch = kernel_scratch(space), kernel_scratch(space)
    for tree in range(size):
        items = _content_item(forests[0], tree, links[0]), _content_item(forests[1], tree, links[1])
        x = subkernel(space, forests[0], tree, word_cost, x_scratch)
        y = subkernel(space, forests[1], tree, word_cost, y_scratch)
        shape = (len(x.words) + 1, len(y.words) + 1) if space.kind == COSINE else (rank, rank)
        for i in range(shape[0] if space.kind == COSINE else 0):
            for j in range(shape[1]):
                u = x.words[i] if i < len(x.words) else len(pulled) - 2
                v = y.words[j] if j < len(y.words) else len(pulled) - 1
                form[i, j] = dot_row(pulled, u, space.table[v]) if u >= 0 and v >= 0 else 0.0
        for side in range(2):  # from both whole trees, x moving first and then y; last, from the roots
            work.starts[:2, side], work.starts[2, side] = items[side].whole, smallest_part(items[side])
        kernel = KernelPair((x, y), forests, tree, means, own_weight, column)
        masks[0, tree], masks[1, tree], scores[tree] = best_parts(propose, items, form, shape, work, kernel, None)
    return masks, scores
