"""The contrastive objective: subtrees are hidden, and the field is fitted against mismatched and reversed pairs.

The next field is a preconditioned gradient step with momentum. docs/method.md has the loss.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dcse_dist.model.features.content_trees import ContentTrees
from dcse_dist.model.features.node_vectors import (
    EARLINESS,
    INTERCEPT,
    MEASURES,
    SCALARS,
    TOPIC,
    TURNING,
    WORTH,
    LearntRows,
    Parameters,
    Weighting,
)
from dcse_dist.model.features.subtree_features import features
from dcse_dist.model.items import kind_of
from dcse_dist.model.sampler import coordinator, slices
from dcse_dist.model.sampler.coordinator import Field, Sums, Trace, add_sums
from dcse_dist.model.sampler.prior import EventCounts, EventPrior
from dcse_dist.model.sampler.start import find_start, origin
from dcse_dist.model.sampler.sum_scorer import SumScorer
from dcse_dist.model.sampler.word_field import WordField
from dcse_dist.model.training import ObjectiveResult, Training, spectrum_columns
from dcse_dist.model.workspace import Arrays

if TYPE_CHECKING:
    from dcse_dist.model.fitted import Model

MOST_STEPS, _LEAST_SLICES = 16, 2  # a sweep, and a step. Neither depends on the workers.
_LEAST_GAIN = 0.002  # in the development loss per pair, for which another sweep is made
_PATIENCE = 4  # steps without such a gain
_RATE, _MOMENTUM = 0.1, 0.5
_FAINT, _DOUBT = 0.1, 5
_NOISE = 0.6  # the rate falls with this power of the steps in a sweep, since each then sees fewer pairs
_DECAY = 0.7  # of the rate, over `MOST_STEPS`
MOST_HELPED_PAIRS, _TRIAL_STEPS = 500_000, 4
_TRUST = 0.5  # over the root of the number of pairs: by so much the built-in start may lose the trial, by chance
_LIKENESS, _SCALAR_PENALTY = 1.5, 0.5
_SCALARS_PACE = 5  # their curvature is known whole, and that of the vectors only row by row


class Descent(NamedTuple):
    """A place has a row for each of the blocks' axes and for each of the corpus's own rows, and last the scalars."""

    place: np.ndarray
    velocity: np.ndarray
    mean: np.ndarray  # of the places in the sweep's second half, which is steadier than the last of them
    best: np.ndarray
    best_loss: float = np.inf  # per development pair; without any, the least `value`
    rate: float = _RATE
    value: float = 0.0  # the penalised loss per pair, as this sweep met it
    ceiling: float = np.inf  # a value above this shows that the rate is too high
    idle: int = 0


def _candidate(training: Training) -> "Model | None":
    """The built-in model, if the fit could start from it. A large corpus needs no help."""
    general = training.general
    suits = general and general.vectors["checksum"] == training.vectors.identity["checksum"]
    return general if suits and training.size <= MOST_HELPED_PAIRS else None


class Contrastive:
    state_type = Descent

    def __init__(self, training: Training) -> None:
        self.training, self.settings, self.sample = training, training.settings, training.encode(training.sample)
        settings, workspace, self.model = training.settings, training.workspace, training.prior or _candidate(training)
        inherited = self.model.scorer.rows if self.model and isinstance(self.model.scorer, SumScorer) else None
        self.slices, self.development, self.survey = slices.prepare(training, inherited)
        self.steps = min(MOST_STEPS, max(len(self.slices) // _LEAST_SLICES, 1))
        uses = settings.named("block_tie", "block_penalty", "symmetric_dimensions", "turning_planes")
        self.found = workspace.share("start", uses, partial(find_start, training, self.slices, self.survey))()
        self.pairs, model = float(self.found["pairs"]), self.model
        if model and not training.prior:
            helps = workspace.share("trial", {}, partial(self._trial, model))()["helps"]
            workspace.log(
                f"On held-out pairs, a start from the built-in model {'helps' if helps else 'does not help'}."
            )
            model = model if helps else None
        self._start_from(model)

    def _start_from(self, model: "Model | None") -> None:
        """The coordinates, and so the penalty, are of the distance from the origin."""
        settings, self.model = self.settings, model
        self.origin = origin(self.training, self.survey, np.array(self.found["signs"]), model)
        counts = self.found["axes"].shape[1], len(self.survey["own_rows"])
        by_row = np.repeat([settings.block_penalty * np.sqrt(self.pairs), settings.row_penalty], counts)
        by_column = np.ones(len(self.origin.signs))
        by_column[WORTH], by_column[EARLINESS] = settings.worth_penalty, settings.earliness_penalty
        self.penalties = np.append(np.outer(by_row, by_column), np.full(SCALARS, _SCALAR_PENALTY)).astype(np.float32)

    def _trial(self, model: "Model") -> Arrays:
        """Whether it `helps`, by a short fit from each start. Without development pairs, all judge the bare starts."""
        losses = []
        for candidate in (None, model):
            self._start_from(candidate)
            if not self.development:
                losses.append(self._loss(self._untrained(), self.slices[0]))
                continue
            state, own = self.start(), []
            for sweep in range(-(-_TRIAL_STEPS // self.steps)):
                state = coordinator.sweep(self, self.training.workspace, state, sweep)[0]
                own.append(self._loss(state.mean, self.development))
            losses.append(min(own))
        return {"helps": np.array(losses[1] < losses[0] + _TRUST / np.sqrt(self.pairs))}

    def _untrained(self) -> np.ndarray:
        """What is known without training: the origin, and for words that like ones go together."""
        place = np.zeros_like(self.penalties)
        if not self.model and kind_of(self.settings.items).is_text:
            self._split(place)[1][[*range(0, INTERCEPT, MEASURES), TOPIC]] = _LIKENESS
        return place

    def start(self) -> Descent:
        """On few pairs the closed form is mostly noise. Unless it clearly does well, only a faint copy is added."""
        place = self._untrained()
        if not self.model:
            closed = np.zeros_like(place)
            self._split(closed)[0][: len(self.found["start"])] = self.found["start"]
            faint, judges = closed * np.float32(_FAINT), self.development
            is_noise = judges and self._loss(faint, judges) - self._loss(closed, judges) < _DOUBT / np.sqrt(self.pairs)
            place = place + faint if is_noise else closed
        value = self.value(place, self._sums(place, self.slices[0]))
        return Descent(place, np.zeros_like(place), place, place, value=value, ceiling=2 * value)

    def field(self, state: Descent, sweep: int, step: int) -> tuple[Field, Sequence[Any]]:
        return self._field(state.place, sweep), self.slices[step :: self.steps]

    def update(self, state: Descent, step: int, sums: Sums) -> Descent:
        value, rate, half = self.value(state.place, sums), state.rate, self.steps // 2
        if value < state.ceiling:
            direction = self._direction(self.gradient(state.place, sums), sums)
            velocity = np.float32(_MOMENTUM) * state.velocity - np.float32(rate / self.steps**_NOISE) * direction
            place = state.place + velocity
        else:
            state = state._replace(idle=-self.steps)  # the sweep is not held against the lower rate
            place, velocity, rate, value = state.best, np.zeros_like(state.best), rate / 2, state.ceiling / 2
        mean = place if step <= half else state.mean + (place - state.mean) / np.float32(step - half + 1)
        value = state.value + (value - state.value) / (step + 1)
        return state._replace(place=place, velocity=velocity, mean=mean, rate=rate, value=value)

    def review(self, state: Descent, sweep: int) -> tuple[Descent, dict[str, Any]]:
        loss = self._loss(state.mean, self.development) if self.development else state.value
        idle = 0 if loss < state.best_loss - _LEAST_GAIN else state.idle + self.steps
        if loss < state.best_loss:
            state = state._replace(best=state.mean, best_loss=loss)
        rate = state.rate * _DECAY ** (bool(sweep) * self.steps / MOST_STEPS)
        columns = {"objective": -state.value, "development_loss": state.best_loss if self.development else None}
        return state._replace(idle=idle, rate=rate, ceiling=2 * state.value), columns | self._extract(
            self.scorer(state.best)
        )[0]

    def is_finished(self, state: Descent) -> bool:
        return state.idle >= _PATIENCE

    def can_resume(self, sweep: int) -> bool:
        return True

    def result(self, state: Descent, trace: Trace) -> ObjectiveResult:
        scorer = self.scorer(state.best)
        return ObjectiveResult(
            scorer, np.linalg.svd(self._extract(scorer)[1], compute_uv=False), is_inherited=bool(self.model)
        )

    def parameters(self, place: np.ndarray) -> Parameters:
        (vectors, scalars), axes, rows = self._split(place), self.found["axes"], self.origin.rows.copy()
        coordinates, own = np.split(vectors, [axes.shape[1]])
        blocks = (axes @ coordinates).reshape(2, -1, vectors.shape[1])
        blocks[:, -1] -= self.found["row_means"] @ own
        # An inherited row that fewer than three groups have here stays as it was, or it would tell that they do.
        rows[self.survey["own_rows"]] += own
        return self.origin._replace(
            blocks=self.origin.blocks + blocks, rows=rows, scalars=self.origin.scalars + scalars
        )

    def value(self, place: np.ndarray, sums: Sums) -> float:
        """The penalised loss per pair."""
        return float(sums["loss"] / sums["pairs"] + np.sum(self.penalties * place**2, dtype=float) / (2 * self.pairs))

    def gradient(self, place: np.ndarray, sums: Sums) -> np.ndarray:
        """Of the penalised loss of all pairs, as far as the pairs of `sums` tell it."""
        rows, ones = np.zeros_like(self.origin.rows), sums["blocks"].reshape(2, -1, len(self.origin.signs))[:, -1]
        rows[sums["rows"].used] = sums["rows"].rows
        rows = rows[self.survey["own_rows"]] - self.found["row_means"].T @ ones
        pieces = [(self.found["axes"].T @ sums["blocks"]).ravel(), rows.ravel(), sums["scalars"]]
        return np.asarray(
            self.pairs / sums["pairs"] * np.concatenate(pieces, dtype=np.float32) + self.penalties * place
        )

    def _direction(self, gradient: np.ndarray, sums: Sums) -> np.ndarray:
        """The gradient over the curvature that each row would have alone: its mass times its partners' covariance."""
        signs, order, curvature = (
            self.origin.signs[TURNING:],
            self.settings.order_weight,
            sums["curvature"] / sums["pairs"],
        )
        bend, spread = curvature[INTERCEPT, INTERCEPT], sums["spread"][TURNING:, TURNING:] / sums["slices"]
        partners, turning = np.outer(signs, signs) * spread * bend, np.count_nonzero(signs == 0)
        quarter = np.kron(np.array([[0, 1], [-1, 0]]), np.eye(int(turning) // 2))
        partners[:turning, :turning] = quarter @ spread[:turning, :turning] @ quarter.T * (bend + order)
        variances, turn = np.zeros(TURNING + len(signs), np.float32), np.eye(TURNING + len(signs), dtype=np.float32)
        variances[WORTH], variances[EARLINESS] = bend, bend + order
        variances[TURNING:], turn[TURNING:, TURNING:] = np.linalg.eigh(partners)
        vectors, scalars = self._split(gradient)
        curvatures = np.outer(self.found["masses"], np.maximum(variances, 0)) + self._split(self.penalties)[0]
        moves = _SCALARS_PACE * np.linalg.solve(self.pairs * curvature + np.diag(self.penalties[-SCALARS:]), scalars)
        return np.concatenate([((vectors @ turn / curvatures) @ turn.T).ravel(), moves], dtype=np.float32)

    def _split(self, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return place[:-SCALARS].reshape(-1, len(self.origin.signs)), place[-SCALARS:]

    def _field(self, place: np.ndarray, sweep: int = 0) -> WordField:
        return WordField(self.settings.items, self.parameters(place), self.settings.temperature, sweep)

    def _sums(self, place: np.ndarray, share: slices.Slice) -> Sums:
        return dict(self.training.workspace.reduce(self._field(place).sums, [share], add_sums))

    def _loss(self, place: np.ndarray, share: slices.Slice) -> float:
        sums = self._sums(place, share)
        return float(sums["loss"] / sums["pairs"])

    def scorer(self, place: np.ndarray) -> SumScorer:
        """A word's cost, and the prior's weights, are in standard deviations of the scores of pairs and mismatches."""
        settings, survey, learnt = self.settings, self.survey, self.parameters(place)
        scorer = SumScorer(
            settings.items,
            learnt._replace(rows=learnt.rows.astype(np.float16)),  # they are most of a saved model's size
            LearntRows(np.array(survey["keys"]), np.array(survey["rarity"])),
            Weighting(**settings.named(*Weighting._fields)),
            np.array(survey["centre"]),
            float(survey["scale"]),
        )
        trees, words = ContentTrees.of(self.training.sample, self.sample.forests), scorer.word_table(self.sample)
        spread, prior = float(np.std([scorer.sum(some, words) for some in (trees, trees.mismatched())])), None
        cost = settings.member_cost if settings.items == "sets" else settings.contrastive_word_cost
        cost = settings.linked_cost if kind_of(settings.items).links else cost
        if kind_of(settings.items).is_text:
            counts = EventCounts(np.array(survey["event_keys"]), survey["event_counts"].astype(np.float32))
            behind, general = counts.only(np.zeros(0, int)), self.training.general
            if general and isinstance(general.scorer, SumScorer) and general.scorer.prior:
                keys, found = general.scorer.prior.own
                behind = EventCounts(keys, np.float32(settings.background_weight) * found)
            prior = EventPrior(counts, behind, spread * settings.completeness, spread * settings.recurrence)
        return replace(
            scorer, charge=spread * (cost if settings.word_cost is None else settings.word_cost), prior=prior
        )

    def _extract(self, scorer: SumScorer) -> tuple[dict[str, Any], np.ndarray]:
        """Of the extractions of the sample of training pairs: their columns in the trace, and their C."""
        sides = list(zip(self.sample.forests, scorer.score(self.training.sample, self.sample).masks, strict=True))
        a, b = (features(self.sample.space, forest, mask).astype(np.float32) for forest, mask in sides)
        cross = ((a - a.mean(axis=0)).T @ (b - b.mean(axis=0))).astype(np.float64)
        words = float(np.mean([forest.words_kept(mask) for forest, mask in sides]))
        return spectrum_columns(cross, len(a)) | {"words_kept": words}, cross
