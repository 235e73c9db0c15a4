"""What the paper's fairy-tale AUC owes to the choices that it does not state, and the default on the same pairs.

    python -m benchmarks.paper.gap RUN

RUN has the pairs of jobs/paper-fairy-tales.toml. The models are fitted in this process.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse
from threadpoolctl import threadpool_limits

from dcse_dist.api import open_run
from dcse_dist.evaluation import baselines
from dcse_dist.evaluation.auc import auc
from dcse_dist.evaluation.methods import cosines
from dcse_dist.model import estimator
from dcse_dist.model.features.subtree_features import phsic
from dcse_dist.model.features.vectors import load_vectors
from dcse_dist.model.sampler.field_scorer import FieldScorer
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import in_memory
from dcse_dist.model.training import Training
from dcse_dist.model.workspace import Workspace
from dcse_dist.results.stored_model import earlier_models
from dcse_dist.runtime.store.schemas import SIDES
from dcse_dist.settings import PRESETS, Settings

POOLS, POOL, TRAINING, BETA = 5, 1673, 1000, 1e8
PAPER = FitSettings.of(PRESETS["paper"] | {"beta_per_pair": BETA / TRAINING, "sampler": "serial", "sweeps": 100})
CHAINS: dict[str, dict[str, Any]] = {
    "start `root`": {"start": "root"},
    "start `random`": {"start": "random"},
    "20,000 draws": {"sweeps": 10},
}


def numbered(pairs: pa.Table, *keys: list[str]) -> np.ndarray:
    """A row for each key, which names columns: equal values get equal numbers."""
    numbers: dict[tuple[object, ...], int] = {}
    values = (zip(*pairs.select(key).to_pydict().values(), strict=True) for key in keys)
    return np.array([[numbers.setdefault(value, len(numbers)) for value in row] for row in values])


class Pool:
    """Drawn in whole `units` and split by pair. All that do not train are tested, not 100, for a smaller error."""

    def __init__(self, pairs: pa.Table, units: np.ndarray, seed: int) -> None:
        rng, self.seed = np.random.default_rng(seed), seed
        rows = rng.permutation(np.argsort(rng.permutation(units.max() + 1)[units], kind="stable")[:POOL])
        self.training = pairs.take(np.sort(rows[:TRAINING]))
        # As in the paper, a negative takes each of its sentences from anywhere in the pool.
        sides = {side: np.concatenate([rows[TRAINING:], rng.choice(rows, POOL - TRAINING)]) for side in SIDES}
        names = [name for name in pairs.column_names if name.startswith(("x_", "y_"))]
        self.test = pa.table({name: pairs[name].take(sides[name[0]]) for name in names})
        self.vectors = load_vectors(Settings.vectors, print)

    def prepare(self, settings: FitSettings) -> Training:
        settings = replace(settings, seed=self.seed)
        return estimator.prepare(in_memory(self.training), self.vectors, settings, Workspace.in_memory())

    def area(self, scores: np.ndarray) -> float:
        return auc(*np.split(scores, 2))

    def score(self, training: Training) -> float:
        return self.area(estimator.fit(training).model.scorer.score(self.test, training.encode(self.test)).score)

    def pmi(self) -> float:
        both = pa.concat_tables([self.training.select(self.test.column_names), self.test])
        verbs = numbered(both, *([f"{side}_verb", f"{side}_slot"] for side in SIDES))
        counts = sparse.csr_array((np.ones(TRAINING), tuple(verbs[:, :TRAINING])), [verbs.max() + 1] * 2)
        return self.area(baselines.pmi(counts, *verbs[:, TRAINING:]))


def measure(pairs: pa.Table, seed: int) -> Iterator[tuple[str, float]]:
    pool = Pool(pairs, numbered(pairs, ["doc_id"])[0], seed)
    paper = pool.prepare(PAPER)
    encoded = paper.encode(pool.test)
    for name, sweeps in (("the preset", PAPER.sweeps), ("no draws", 0)):
        model = estimator.fit(replace(paper, settings=replace(paper.settings, sweeps=sweeps))).model
        scorer, wholes = model.scorer, [forest.whole() for forest in encoded.forests]
        assert isinstance(scorer, FieldScorer)
        yield name, pool.area(scorer.score(pool.test, encoded).score)
        unsearched = phsic(encoded.space, encoded.forests, wholes, scorer.field, scorer.means)
        yield f"{name}, test trees left whole", pool.area(unsearched)
    for name, changes in CHAINS.items():
        yield name, pool.score(replace(paper, settings=replace(paper.settings, **changes)))
    scattered = Pool(pairs, np.arange(len(pairs)), seed)
    yield "a pool of single pairs", scattered.score(scattered.prepare(PAPER))
    yield "`pmi`", pool.pmi()
    yield "`cosine`", pool.area(cosines(pool.test, model.vocabulary(pool.test, pool.vectors)))
    yield "the default", pool.score(replace(pool.prepare(FitSettings()), general=earlier_models(Settings())["general"]))


def report(pairs: pa.Table) -> None:
    results = defaultdict(list)
    with threadpool_limits(1):
        for seed in range(POOLS):
            for name, value in measure(pairs, seed):
                results[name].append(value)
    print("| choice | AUC |\n|---|---|")
    for name, values in results.items():
        print(f"| {name} | {np.mean(values):.3f} ± {np.std(values, ddof=1):.3f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", metavar="RUN")
    report(open_run(parser.parse_args().run).table("pairs").combine_chunks())
