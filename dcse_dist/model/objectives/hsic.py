"""The paper's objective: sample the subtrees in proportion to exp(beta HSIC)."""

from dataclasses import dataclass

import numpy as np

from dcse_dist.model import shards
from dcse_dist.model.sampler import serial
from dcse_dist.model.sampler.chain import Sweep, parallel_sweep, run_chain
from dcse_dist.model.sampler.coordinator import State
from dcse_dist.model.sampler.field_scorer import FieldScorer, mismatch_spread, sample_features
from dcse_dist.model.sampler.search import SearchTarget
from dcse_dist.model.sampler.subtrees import Subtrees
from dcse_dist.model.training import Fitted, Training

# With beta / N^2 above this, a pair's own term in C holds it in place under the parallel chain's field.
MOST_PARALLEL_LAMBDA = 2.0


@dataclass(frozen=True)
class Hsic:
    """The paper's target, Eq. 7: exp(beta HSIC) = exp(lam |C|^2), with lam = beta / N^2."""

    lam: float
    own_weight = 0.0
    content_only = False

    def field(self, moment: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw the auxiliary W given the subtrees. Given W, they are independent with this log weight."""
        return 2 * self.lam * (moment + rng.standard_normal(moment.shape) / np.sqrt(2 * self.lam))

    def value(self, moment: np.ndarray, spectrum: np.ndarray) -> float:
        return self.lam * float(spectrum @ spectrum)


def fit(training: Training) -> Fitted:
    settings, size = training.settings, training.size
    hsic, word_cost = Hsic(settings.beta_per_pair / size), settings.word_cost or 0.0
    state, trace, masks = run_chain(training, hsic, word_cost, _sweep(training, hsic, word_cost))
    # A new pair adds 2 r a^T C b + r^2 |a|^2 |b|^2 to N^2 HSIC. `scale` only sets the search's temperature.
    scale, r = settings.score_spread / mismatch_spread(state.moment, *sample_features(training)), size / (size + 1)
    target = SearchTarget(scale * state.moment, state.means, scale * r / 2, scale * word_cost / (2 * r * hsic.lam))
    return Fitted(FieldScorer(target, scale, 0.0), trace, np.linalg.svd(state.moment, compute_uv=False), masks)


def _sweep(training: Training, hsic: Hsic, word_cost: float) -> Sweep:
    settings, sticky = training.settings, hsic.lam > MOST_PARALLEL_LAMBDA
    if settings.sampler == "serial" or (settings.sampler is None and sticky):
        training.workspace.log("The serial chain runs in this process.")
        space, forests = shards.join(training.shards)

        def serial_sweep(state: State, subtrees: Subtrees) -> tuple[State, float]:
            masks = subtrees.joined(state.sweep)
            state, acceptance = serial.sweep(state, space, forests, masks, hsic.lam, word_cost, settings.seed)
            subtrees.write_joined(state.sweep, masks)
            return state, acceptance

        return serial_sweep
    if sticky:
        training.workspace.log("Warning: with so few pairs for this beta, the parallel chain mixes slowly.")
    return parallel_sweep(training, hsic, word_cost)
