"""Pairs with their extractions and scores, as a table."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from dcse_dist.model.features.kernel import unit_rows
from dcse_dist.model.features.subtree_features import Encoded, phsic
from dcse_dist.model.features.vocabulary import Vocabulary, whole_sums
from dcse_dist.model.fitted import Model
from dcse_dist.model.items.forest import HOLLOW, nodes_kept
from dcse_dist.model.sampler.sum_scorer import SumScorer
from dcse_dist.runtime.store.schemas import SIDES

# What `extract_pairs` reads of a pairs table.
EVENT_COLUMNS = [
    f"{side}_{name}"
    for side in SIDES
    for name in ("indexes", "parents", "words", "labels", "attached", "slot", "negated")
]
CONTEXT, _STORY_DECAY = 8, 0.8  # the events of a story that count, and how much less each does than the next


def score_pairs(model: Model, vocabulary: Vocabulary, pairs: pa.Table) -> pa.Table:
    """The columns of `extract_pairs`, and `whole_score`: PHSIC of the unpruned trees."""
    encoded = model.encode(pairs, vocabulary)
    wholes = [forest.whole() for forest in encoded.forests]
    whole = phsic(encoded.space, encoded.forests, wholes, model.whole_moment, model.whole_means)
    return extract_pairs(model, pairs, encoded).append_column("whole_score", [whole])


def whole_scores(model: Model, vocabulary: Vocabulary, pairs: pa.Table) -> np.ndarray:
    """`whole_score` alone, and 0 where a side has no word with a vector. A query does not wait for compiled code."""
    vectors = vocabulary.embed(model.whitening, model.role_weight)
    x, y = (unit_rows(whole_sums(pairs, side, vocabulary.words, vectors)) for side in SIDES)
    a, b = (model.mapping.transform(units) - mean for units, mean in zip((x, y), model.whole_means, strict=True))
    return np.einsum("ij,ij->i", a @ model.whole_moment, b) * (x.any(axis=1) & y.any(axis=1))


def link_scores(model: Model, vocabulary: Vocabulary, pairs: pa.Table) -> np.ndarray:
    """The model's best measure of how well y follows x, without an extraction; 0 where a side has no known word.

    That is the `score` of `contrastive`, a log odds. Under the other objectives it is `whole_score`.
    """
    if not isinstance(model.scorer, SumScorer):
        return whole_scores(model, vocabulary, pairs)
    encoded = model.encode(pairs, vocabulary)
    x, y = encoded.forests
    return np.where((x.content != 0) & (y.content != 0), model.scorer.sums(pairs, encoded), 0)


def story_weights(length: int) -> np.ndarray:
    """How much each event of a story says about the next one. The latest comes last; they add up to 1."""
    weights = _STORY_DECAY ** np.arange(length)[::-1]
    return np.asarray(weights / weights.sum())


def extract_pairs(
    model: Model, pairs: pa.Table, encoded: Encoded, masks: Sequence[np.ndarray] | None = None
) -> pa.Table:
    """`score` and `kept_score`; for each side `_event`, `_kept`, and the content words in the subtree and in the tree.

    `masks` are the subtrees that the fit ended on, for training pairs.
    """
    scores, columns = model.scorer.score(pairs, encoded, masks), {}
    for side, forest, mask in zip(SIDES, encoded.forests, scores.masks, strict=True):
        chosen = nodes_kept(forest.offsets, mask) & (forest.words != HOLLOW)
        columns[f"{side}_event"], columns[f"{side}_kept"] = encoded.kind.write(pairs, side, chosen)
        columns[f"{side}_words_kept"] = forest.words_kept(mask)
        columns[f"{side}_words_in_all"] = forest.words_kept(forest.content)
    return pa.table(columns | {"score": scores.score, "kept_score": scores.kept_score})
