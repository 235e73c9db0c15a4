"""A fit that starts from another model: that model's parameters, in this fit's coordinates."""

import numpy as np

from dcse_dist.model.features.subtree_features import Space
from dcse_dist.model.features.vocabulary import Vocabulary
from dcse_dist.model.items import kind_of
from dcse_dist.model.objectives.contrastive.design import Parameters, word_features
from dcse_dist.model.objectives.contrastive.rows import Rows
from dcse_dist.model.objectives.contrastive.scorer import SumScorer
from dcse_dist.model.training import Training

_MOST_WORDS, _RIDGE = 20_000, 1e-3


def origin_of(training: Training, features: np.ndarray, rows: Rows) -> Parameters:
    """The two kernels are whitened on different words, so the blocks are carried over by least squares.

    `features` are those of the training words, and `rows` include the other model's.
    """
    assert training.prior and isinstance(training.prior.scorer, SumScorer)
    scorer = training.prior.scorer
    model, chosen = training.prior, np.argsort(-training.counts, kind="stable")[:_MOST_WORDS]
    stop_words = kind_of(training.settings.items).stop_words
    vocabulary = Vocabulary.look_up(training.words.take(chosen), training.vectors, stop_words)
    vectors = vocabulary.embed(model.whitening, model.role_weight)
    space = Space.of(model.mapping, model.mapping.word_table(vectors))
    theirs, ours = scorer.scale * word_features(space, vectors, scorer.centre), features[chosen].astype(np.float64)
    carry = np.linalg.solve(ours.T @ ours + _RIDGE * np.eye(ours.shape[1]), ours.T @ theirs)
    blocks = np.stack([np.vstack([carry @ block[:-1], block[-1]]) for block in scorer.parameters.blocks])
    learnt = np.zeros((len(rows.keys), blocks.shape[2]), np.float32)
    learnt[rows.find(scorer.rows.keys)] = scorer.parameters.rows
    return scorer.parameters._replace(blocks=blocks.astype(np.float32), rows=learnt)
