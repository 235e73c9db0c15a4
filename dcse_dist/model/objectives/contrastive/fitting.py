"""The coordinator's loop: prepare, start, and sweep until the development pairs gain no more."""

import json
import time
from functools import partial
from typing import Any

import numpy as np

from dcse_dist.model.features.subtree_features import Encoded, features
from dcse_dist.model.objectives.contrastive import lessons
from dcse_dist.model.objectives.contrastive.descent import Descent
from dcse_dist.model.objectives.contrastive.design import Prior
from dcse_dist.model.objectives.contrastive.origin import origin_of
from dcse_dist.model.objectives.contrastive.problem import Problem
from dcse_dist.model.objectives.contrastive.scorer import SumScorer
from dcse_dist.model.objectives.contrastive.start import Moments, find_start, moments
from dcse_dist.model.objectives.contrastive.trees import Trees
from dcse_dist.model.training import Fitted, Training


def fit(training: Training) -> Fitted:
    settings, workspace = training.settings, training.workspace
    usual_cost = settings.member_cost if settings.items == "sets" else settings.contrastive_word_cost
    word_cost = usual_cost if settings.word_cost is None else settings.word_cost
    prior = Prior(**settings.named(*Prior._fields))
    course = lessons.prepare(training, prior)
    problem = pose(training, course, prior)
    sample = training.encode(training.sample)
    trees = Trees.of(training.sample, sample.forests)

    def scorer_of(descent: Descent) -> SumScorer:
        learnt = problem.parameters(descent.best)
        learnt = learnt._replace(rows=learnt.rows.astype(np.float16))  # they are most of a saved model's size
        scorer = SumScorer(learnt, course.rows, prior, course.centre, course.scale)
        return scorer.charging(word_cost, trees, scorer.word_table(sample))

    def finish_sweep(descent: Descent, began: float) -> None:
        row = {"sweep": len(trace), "objective": -descent.value, "acceptance": None}
        row["development_loss"] = descent.best_loss if course.development else None
        trace.append(row | _diagnose(scorer_of(descent), trees, sample)[0] | {"seconds": time.perf_counter() - began})
        workspace.checkpoint(len(trace) - 1, descent.arrays() | {"trace": np.array(json.dumps(trace))})

    if (saved := workspace.resume()) is not None:
        descent = Descent.read({name: array for name, array in saved.items() if name != "trace"})
        trace = json.loads(str(saved["trace"]))
        workspace.log(f"The fit goes on after sweep {len(trace) - 1}.")
    else:
        began, trace = time.perf_counter(), []
        finish_sweep(descent := Descent.begin(problem), began)
    with workspace.progress("sweeps", settings.sweeps, len(trace) - 1) as advance:
        while len(trace) <= settings.sweeps and not descent.finished:
            began = time.perf_counter()
            finish_sweep(descent := descent.sweep(problem), began)
            advance(1)
    scorer = scorer_of(descent)
    return Fitted(scorer, trace, _diagnose(scorer, trees, sample)[1])


def pose(training: Training, course: lessons.Course, prior: Prior) -> Problem:
    settings, workspace = training.settings, training.workspace

    def make() -> Any:
        summed = workspace.reduce(partial(moments, len(course.rows.keys)), course.lessons, Moments.added, step="start")
        found = find_start(summed, training.mapping.rank, settings)
        if not training.prior:
            return found
        origin = origin_of(training, course.lessons[0].shared()["features"], course.rows)
        start = {"signs": origin.signs, "start": np.zeros((0, len(origin.signs)), np.float32)}
        return {**found, **start, **{f"origin_{name}": array for name, array in origin._asdict().items()}}

    uses = settings.named("block_tie", "block_penalty", "symmetric_dimensions", "turning_planes")
    found = workspace.share("start", uses, make)()
    return Problem(settings, workspace, prior, course.lessons, course.development, found)


def _diagnose(scorer: SumScorer, trees: Trees, sample: Encoded) -> tuple[dict[str, Any], np.ndarray]:
    """Of the extractions of the sample of training pairs: their columns in the trace, and their C's singular values."""
    masks = trees.cut(scorer.sum(trees, scorer.word_table(sample))[1]).masks()
    sides = list(zip(sample.forests, masks, strict=True))
    a, b = (features(sample.space, forest, mask).astype(np.float32) for forest, mask in sides)
    moment = ((a - a.mean(axis=0)).T @ (b - b.mean(axis=0))).astype(np.float64)
    squares = np.maximum(np.linalg.eigvalsh(moment.T @ moment)[::-1], 0)
    total = float(squares.sum())
    columns = {
        "hsic": total / trees.pairs**2,
        "top_share": float(squares[0]) / total if total else 0.0,
        "words_kept": float(np.mean([forest.words_kept(mask) for forest, mask in sides])),
    }
    return columns, np.sqrt(squares)
