"""The paper's objective, Eq. 7: draw the subtrees in proportion to exp(beta HSIC) = exp(lam |C|^2)."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from operator import and_
from typing import Any

import numpy as np

from dcse_dist.model.features.subtree_features import features
from dcse_dist.model.sampler.coordinator import Field, Sums, Trace
from dcse_dist.model.sampler.field_scorer import FieldScorer
from dcse_dist.model.sampler.kernel_field import KernelField, Moments, Moving, start_moments
from dcse_dist.model.sampler.serial import SerialField
from dcse_dist.model.shards import Shard
from dcse_dist.model.training import ObjectiveResult, Training, spectrum_columns
from dcse_dist.model.workspace import FINAL_MASKS, Arrays, MaskStore

# With lam above this, a pair's own term in C holds it in place under the parallel chain's field.
MOST_PARALLEL_LAMBDA = 2.0


class Hsic:
    state_type = Moments

    def __init__(self, training: Training) -> None:
        settings, self.training = training.settings, training
        self.lam, self.word_cost = settings.beta_per_pair / training.size, float(settings.word_cost or 0)
        self.store = training.workspace.mask_store(settings.start, settings.seed)
        sticky = self.lam > MOST_PARALLEL_LAMBDA
        self.is_serial = settings.sampler == "serial" or (settings.sampler is None and sticky)
        self.steps = 1 if self.is_serial else 2
        if self.is_serial:
            training.workspace.log("The serial chain runs on one worker.")
        elif sticky:
            training.workspace.log("Warning: with so few pairs for this beta, the parallel chain mixes slowly.")

    def start(self) -> Moments:
        training = self.training
        if training.settings.start == "whole":
            return training.whole
        return start_moments(training.workspace, training.shards, self.store, training.mapping.rank)

    def field(self, state: Moments, sweep: int, step: int) -> tuple[Field, Sequence[Any]]:
        settings, shards = self.training.settings, self.training.shards
        if self.is_serial:
            key = np.random.default_rng([settings.seed, sweep - 1]).integers(0, 2**64, dtype=np.uint64)
            return SerialField(state, self.lam, self.word_cost, key, self.store, sweep), [shards]
        rng, moving = np.random.default_rng([settings.seed, sweep - 1, step]), Moving(settings.steps, self.word_cost)
        matrix, keys = draw_field(state.cross, self.lam, rng), rng.integers(0, 2**63, len(shards))
        return KernelField(
            step, matrix.T if step else matrix, state.means[1 - step], moving, keys, self.store, sweep
        ), shards

    def update(self, state: Moments, step: int, sums: Sums) -> Moments:
        return Moments(*sums["moments"]) if self.is_serial else state.after(step, sums)

    def review(self, state: Moments, sweep: int) -> tuple[Moments, dict[str, Any]]:
        size, words = self.training.size, int(state.words.sum())
        target = self.lam * float(np.sum(state.cross**2)) - self.word_cost * words
        return state, spectrum_columns(state.cross, size) | {
            "objective": target / size,
            "words_kept": words / (2 * size),
        }

    def is_finished(self, state: Moments) -> bool:
        return False

    def can_resume(self, sweep: int) -> bool:
        shards = range(len(self.training.shards))
        return not sweep or self.training.workspace.reduce(partial(self.store.has, sweep), shards, and_)

    def result(self, state: Moments, trace: Trace) -> ObjectiveResult:
        training, sample = self.training, self.training.encode(self.training.sample)
        a, b = (features(sample.space, forest, forest.whole()) for forest in sample.forests)
        # A new pair adds 2 r a^T C b + r^2 |a|^2 |b|^2 to N^2 HSIC.
        unit, r = (
            training.settings.score_spread / mismatch_spread(state.cross, a, b),
            training.size / (training.size + 1),
        )
        scorer = FieldScorer(
            unit * state.cross, state.means, unit * r / 2, unit * self.word_cost / (2 * r * self.lam), unit
        )
        last = partial(_last_masks, self.store, len(trace) - 1)
        masks = training.workspace.keep_each(FINAL_MASKS, asdict(training.settings), last, training.shards)
        return ObjectiveResult(scorer, np.linalg.svd(state.cross, compute_uv=False), masks)


def draw_field(cross: np.ndarray, lam: float, rng: np.random.Generator) -> np.ndarray:
    """Of the auxiliary W given the subtrees. Given W, they are independent with this log weight."""
    return 2 * lam * (cross + rng.standard_normal(cross.shape) / np.sqrt(2 * lam))


def mismatch_spread(field: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    """The standard deviation of a_i^T field b_j over all i and j, with a and b centred; 1 if it is 0."""
    pulled, b = (a - a.mean(axis=0)) @ field, b - b.mean(axis=0)
    variance = np.sum((pulled.T @ pulled) * (b.T @ b)) / (len(a) * len(b))
    return float(np.sqrt(variance)) if variance > 1e-18 else 1.0


def _last_masks(store: MaskStore, sweep: int, shard: Shard) -> Arrays:
    return {"masks": np.stack(store.read(shard.number, shard.forests(), (sweep, sweep)))}
