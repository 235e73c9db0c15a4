"""Where a contrastive fit starts, and its coordinates. One pass gives the two sides' canonical correlations."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from dcse_dist.model.features.node_vectors import SCALARS, TURNING, Parameters, find_keys, word_features
from dcse_dist.model.features.subtree_features import Space
from dcse_dist.model.features.vocabulary import Vocabulary
from dcse_dist.model.sampler.coordinator import Sums, add_sums
from dcse_dist.model.sampler.slices import Slice
from dcse_dist.model.sampler.sum_scorer import SumScorer
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.training import Training
from dcse_dist.model.workspace import Arrays

if TYPE_CHECKING:
    from dcse_dist.model.fitted import Model

_RIDGE = 0.5  # of the correlations, as a share of the mean variance
_SYMMETRIC_SHARE, _TURNING_SHARE = 0.5, 0.35  # the start is shrunk: the pairs that gave it flatter it
_CARRIED_WORDS, _CARRYING_RIDGE = 20_000, 1e-3
_MEASURED_SLICES, _TOPICS = 160, 64


def find_start(training: Training, slices: Sequence[Slice], survey: Arrays) -> Arrays:
    """The coordinates' `axes` and `masses`, the `row_means` that centre them, and the `start` with its `signs`."""
    settings, rank, measured = training.settings, training.mapping.rank, slices[:: -(-len(slices) // _MEASURED_SLICES)]
    sums = training.workspace.reduce(partial(_moments, len(survey["keys"])), measured, add_sums, step="start")
    pairs, total, scale = sums["pairs"], sums["total"].reshape(2, -1), len(slices) / len(measured)

    # Each block's map of 1 is whatever centres its vectors. A shift of them all would be far the stiffest direction.
    weights, centring = np.maximum(total[:, -1:], 1e-9), np.zeros((2, rank + 1, 2, rank))
    for block, mean in enumerate(total[:, :-1] / weights):
        centring[block, :, block] = np.vstack([np.eye(rank), -mean])
    tie = np.linalg.cholesky([[1, settings.block_tie], [settings.block_tie, 1]])
    axes = centring.reshape(2 * (rank + 1), -1) @ np.kron(tie, np.eye(rank))
    masses, turn = np.linalg.eigh(axes.T @ sums["square"] @ axes)
    axes, masses = axes @ turn, np.maximum(masses, 0)

    variances = masses / (2 * pairs)
    whitening = 1 / np.sqrt(variances + _RIDGE * variances.mean() + settings.block_penalty / np.sqrt(pairs))
    directions, signs = _directions(whitening[:, None] * (axes.T @ sums["cross"] @ axes) * whitening / pairs, settings)
    found = {
        "pairs": np.array(scale * pairs),
        "axes": axes,
        "row_means": sums["row_sums"][:, survey["own_rows"]] / weights,
        "masses": scale * np.concatenate([masses, sums["row_squares"][survey["own_rows"]]]),
        "signs": signs,
        "start": whitening[:, None] * directions,
    }
    return {name: array.astype(np.float32) for name, array in found.items()}


def _moments(rows: int, share: Slice) -> Sums:
    """Of each tree's mean subtree. Its feature has a block and a 1 for the root, and then the same for the rest."""
    nodes, features, _, _ = share.load()
    words, (roots,), pairs, terms = len(features), nodes.root_words, len(nodes.hollow) // 2, nodes.mean_terms()
    blocks = np.zeros((words, 2, features.shape[1] + 1), np.float32)
    for block, part in enumerate((slice(roots), slice(roots, words))):
        blocks[part, block, :-1], blocks[part, block, -1] = features[part], 1
    trees = terms[:, :words]
    means = trees @ blocks.reshape(words, 2 * blocks.shape[2])
    places = np.concatenate([np.full(words, rows), nodes.rows])[nodes.terms]
    in_root = np.repeat(nodes.parents < 0, np.diff(nodes.term_offsets))
    return {
        "pairs": pairs,
        "cross": nodes.by_block(features, trees[:pairs].T @ means[pairs:]).astype(np.float64),
        "square": nodes.by_block(features, trees.T @ means).astype(np.float64),
        "total": nodes.by_block(features, trees.sum(axis=0)[:, None]).astype(np.float64),
        "row_sums": np.stack([np.bincount(places, terms.data * own, rows + 1) for own in (in_root, ~in_root)]),
        "row_squares": np.bincount(places, terms.data**2, rows + 1),
    }


def _directions(correlations: np.ndarray, settings: FitSettings) -> tuple[np.ndarray, np.ndarray]:
    """Node vectors, a row for each coordinate, whose field is the strongest part of `correlations`; and the signs."""
    values, vectors = np.linalg.eigh((correlations + correlations.T) / 2)
    strongest = np.argsort(-abs(values), kind="stable")[: settings.symmetric_dimensions]
    symmetric = _SYMMETRIC_SHARE * vectors[:, strongest] * np.sqrt(abs(values[strongest]))
    # The antisymmetric part turns planes. Times i it is Hermitian, and an eigenvector's two parts span such a plane.
    speeds, planes = np.linalg.eigh(0.5j * (correlations - correlations.T))
    fastest = np.argsort(-speeds, kind="stable")[: min(settings.turning_planes, len(speeds) // 2)]
    turning = _TURNING_SHARE * planes[:, fastest] * np.sqrt(2 * np.maximum(speeds[fastest], 0))
    directions = np.column_stack([np.zeros((len(values), TURNING)), turning.imag, turning.real, symmetric])
    return directions, np.concatenate([np.zeros(TURNING + 2 * len(fastest)), np.where(values[strongest] < 0, -1, 1)])


def origin(training: Training, survey: Arrays, signs: np.ndarray, model: "Model | None") -> Parameters:
    """The parameters from which a fit measures its distance: zero, or those of another `model`.

    That model's features, and the vectors as they came, are carried over to this fit's features by least squares.
    """
    chosen = np.argsort(-training.counts, kind="stable")[:_CARRIED_WORDS]
    vocabulary = Vocabulary.look_up(training.words.take(chosen), training.vectors, ())
    ours, shares = survey["features"][chosen].astype(float), training.counts[chosen] / training.counts[chosen].sum()
    inverse = np.linalg.inv(ours.T @ ours + _CARRYING_RIDGE * np.eye(ours.shape[1])) @ ours.T
    centred = vocabulary.vectors - shares @ vocabulary.vectors
    variances, directions = (values[..., -_TOPICS:] for values in np.linalg.eigh(centred.T * shares @ centred))
    topics = (inverse @ (centred @ directions) / np.sqrt(max(variances.sum(), 1e-12))).astype(np.float32)
    if model is None:
        blocks, rows = (
            np.zeros((*shape, len(signs)), np.float32) for shape in ((2, len(inverse) + 1), survey["keys"].shape)
        )
        return Parameters(blocks, rows, signs, np.zeros(SCALARS), topics)
    scorer = model.scorer
    assert isinstance(scorer, SumScorer)
    vectors, theirs = vocabulary.embed(model.whitening, model.role_weight), scorer.parameters
    space = Space.of(model.mapping, model.mapping.word_table(vectors))
    carry = inverse @ (scorer.scale * word_features(space, vectors, scorer.centre))
    blocks = np.stack([np.vstack([carry @ block[:-1], block[-1]]) for block in theirs.blocks], dtype=np.float32)
    rows = np.zeros((len(survey["keys"]), len(theirs.signs)), np.float32)
    rows[find_keys(survey["keys"], scorer.rows.keys)] = theirs.rows
    return theirs._replace(blocks=blocks, rows=rows, topics=topics)
