"""The default model, and the same with one choice undone at a time, on development documents.

Those are the documents that no reported split tests on. The models are fitted in this process.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.corpora import TEST_SPLITS
from dcse_dist.api import Run
from dcse_dist.evaluation.auc import auc
from dcse_dist.evaluation.cloze import MOST_QUESTIONS, Questions, story_runs, without_giveaways
from dcse_dist.evaluation.negatives import PLACE_COLUMNS, random_partners, same_document_partners
from dcse_dist.evaluation.order import both_ways
from dcse_dist.evaluation.splits import TEST_PAIRS, TEST_SHARE, Split
from dcse_dist.model import estimator
from dcse_dist.model.features.vectors import load_vectors
from dcse_dist.model.fitted import Model
from dcse_dist.model.scorer import EVENT_COLUMNS, score_pairs
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import in_memory
from dcse_dist.model.workspace import Workspace
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.settings import Settings

_COLUMNS = [*PLACE_COLUMNS, "group_id", "cue", *EVENT_COLUMNS]

_DEFAULT = FitSettings()
VARIANTS = {
    "the default": _DEFAULT,
    "the start alone, `--sweeps 0`": replace(_DEFAULT, sweeps=0),
    "no learnt rows": replace(_DEFAULT, most_rows=0),
    "one block for verb and arguments": replace(_DEFAULT, block_tie=0.9999),
    "no mismatch from the same document": replace(_DEFAULT, near_mismatches=False),
    "no contrast with the reverse": replace(_DEFAULT, order_weight=0),
    "cues count as any pair": replace(_DEFAULT, cue_weight=1),
    "no turning planes": replace(_DEFAULT, turning_planes=0),
    "the paper's model": FitSettings(objective="hsic", sampler="parallel", whiten=False, roles=False),
}


@dataclass(frozen=True)
class Figures:
    aucs: list[float]  # against each kind of negatives that the corpus has
    order: float
    cloze: float | None


@dataclass(frozen=True)
class Result:
    dcse: Figures
    whole_phsic: Figures
    kept: float
    seconds: float  # of CPU time in the fit


class Development:
    def __init__(self, run: Run, most_pairs: int = 100_000) -> None:
        pairs = run.table("pairs", _COLUMNS).combine_chunks()
        share, split = min(TEST_SHARE, TEST_PAIRS / len(pairs)), Split("group_id", len(TEST_SPLITS), 0.25)
        pairs = pairs.filter(~np.any([Split("group_id", seed, share).held_out(pairs) for seed in TEST_SPLITS], axis=0))
        rng, held_out = np.random.default_rng(0), split.held_out(pairs)
        self.training = pairs.take(np.sort(rng.permutation(np.flatnonzero(~held_out))[:most_pairs]))
        rows = np.sort(rng.permutation(np.flatnonzero(held_out))[:TEST_PAIRS])
        tests = [_joined(pairs, *test) for test in _tests(pairs, rows, rng) if len(test[0])]
        tests.append(both_ways(tests[0]).slice(len(rows)).select(tests[0].column_names))
        self.test, self._cuts = pa.concat_tables(tests), np.cumsum([len(test) for test in tests])[:-1]
        events = run.table("events")
        events = events.filter(pc.is_in(events["group_id"], pairs["group_id"].filter(held_out).unique()))
        stories = without_giveaways(events.take(story_runs(events, MOST_QUESTIONS, 0).ravel()))
        self._questions = Questions.of(stories, 0) if len(stories) else None
        self.vectors = load_vectors(Settings.vectors, print)

    def measure(self, settings: FitSettings, prior: Model | None = None) -> Result:
        began = time.process_time()
        training = estimator.prepare(in_memory(self.training), self.vectors, settings, Workspace.in_memory())
        model = estimator.fit(replace(training, prior=prior)).model
        seconds = time.process_time() - began
        scored, *choices = (
            score_pairs(model, model.vocabulary(pairs, self.vectors), pairs)
            for pairs in (self.test, *(self._questions.pairs() if self._questions else ()))
        )
        kept, in_all = (
            sum(scored[f"{side}_words_{name}"].to_numpy()[: self._cuts[0]].sum() for side in "xy")
            for name in ("kept", "in_all")
        )
        dcse, whole = (self._figures(scored, choices, name) for name in ("score", "whole_score"))
        return Result(dcse, whole, kept / in_all, seconds)

    def _figures(self, scored: pa.Table, choices: Sequence[pa.Table], column: str) -> Figures:
        positives, *negatives, reverse = np.split(scored[column].to_numpy().astype(np.float32), self._cuts)
        cloze = None
        if self._questions:
            measured = self._questions.measure({"dcse": pa.concat_tables(choices)[column].to_numpy()}, 0)
            cloze = measured["accuracy"]["dcse"]["value"]
        return Figures(
            [auc(positives, kind) for kind in negatives], (1 + np.sign(positives - reverse).mean()) / 2, cloze
        )


def _tests(pairs: pa.Table, rows: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, ...]]:
    """The test pairs, then each kind of negatives: the rows of x, and the rows and sides of y."""
    yield rows, rows, np.ones_like(rows)
    yield rows, rows[random_partners(from_hex(pairs["group_id"].take(rows)), rng)], np.ones_like(rows)
    partners, sides = same_document_partners(pairs, rows, 0)
    yield rows[partners >= 0], partners[partners >= 0], sides[partners >= 0]


def _joined(pairs: pa.Table, x_rows: np.ndarray, y_rows: np.ndarray, y_sides: np.ndarray) -> pa.Table:
    columns: dict[str, pa.ChunkedArray] = {}
    for name in (name[2:] for name in EVENT_COLUMNS if name.startswith("x_")):
        either = pa.chunked_array([*pairs[f"x_{name}"].chunks, *pairs[f"y_{name}"].chunks])
        columns |= {f"x_{name}": either.take(x_rows), f"y_{name}": either.take(y_rows + len(pairs) * y_sides)}
    return pa.table(columns)


def table_row(name: str, results: Sequence[Result], method: str = "dcse") -> str:
    """AUCs by corpus. The other figures are means over the corpora."""
    figures = [getattr(result, method) for result in results]
    cells = [" / ".join(f"{value:.3f}" for value in one.aucs) for one in figures]
    cells.append(f"{np.mean([one.order for one in figures]):.1%}")
    cells.append(f"{np.mean([one.cloze for one in figures if one.cloze is not None]):.1%}")
    costs = [
        f"{np.mean([result.kept for result in results]):.0%}",
        f"{sum(result.seconds for result in results):.0f} s",
    ]
    return f"| {name} | {' | '.join([*cells, *(costs if method == 'dcse' else ('100%', ''))])} |"
