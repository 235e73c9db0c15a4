"""What the paper's fairy-tale AUC owes to its small pool of pairs, its number of draws and its starting state.

    python -m benchmarks.paper.gap WORK_FOLDER

Run it after benchmarks.paper.table3, whose pairs it reads. The chains run in this process.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.paper.table3 import SPLITS, TALES, split_folder
from dcse_dist.api import open_run
from dcse_dist.evaluation import baselines
from dcse_dist.evaluation.auc import auc
from dcse_dist.model import estimator
from dcse_dist.model.features.subtree_features import phsic
from dcse_dist.model.features.vectors import load_vectors
from dcse_dist.model.features.vocabulary import SCORED_COLUMNS
from dcse_dist.model.sampler.field_scorer import FieldScorer
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import PairsInMemory
from dcse_dist.model.workspace import Workspace
from dcse_dist.runtime.store.schemas import SIDES
from dcse_dist.settings import PRESETS, Settings

POOL, TRAINING, BETA = 1673, 1000, 1e8
# A pool is drawn in whole units. The larger those are, the more its training and test pairs have in common.
POOLS = {"single pairs": ["pair_id"], "whole chains": ["doc_id", "chain"], "whole stories": ["doc_id"]}
STARTS = ("whole", "random", "root")
SWEEPS = (0, 10, 30, 100)
PAPER = FitSettings.of(PRESETS["paper"] | {"beta_per_pair": BETA / TRAINING, "sampler": "serial"})


class Corpus:
    def __init__(self, pairs: pa.Table) -> None:
        self.pairs = pairs
        self.vectors = load_vectors(Settings.vectors, print)
        self.verbs = self.number(*([f"{side}_verb", f"{side}_slot"] for side in SIDES))
        self.sentences = self.number(*(["doc_id", f"{side}_sentence"] for side in SIDES))

    def number(self, *keys: list[str]) -> np.ndarray:
        """A row for each key, which names columns: equal values get equal numbers."""
        numbers: dict[tuple, int] = {}
        values = (zip(*self.pairs.select(key).to_pydict().values(), strict=True) for key in keys)
        return np.array([[numbers.setdefault(value, len(numbers)) for value in row] for row in values])

    def joined(self, x_rows: np.ndarray, y_rows: np.ndarray) -> pa.Table:
        rows = {"x": x_rows, "y": y_rows}
        return pa.table({name: self.pairs[name].take(rows[name[0]]) for name in SCORED_COLUMNS})


def measure(corpus: Corpus, units: np.ndarray, seed: int) -> Iterator[tuple[str, float]]:
    """One pool and split. All pairs that do not train are tested, not the paper's 100, for a smaller error."""
    rng = np.random.default_rng(seed)
    pool = rng.permutation(np.argsort(rng.permutation(units.max() + 1)[units], kind="stable")[:POOL])
    training, test = pool[:TRAINING], pool[TRAINING:]
    # As in the paper, a negative takes each of its sentences from anywhere in the pool.
    x, y = (np.concatenate([test, rng.choice(pool, len(test))]) for _ in SIDES)
    shard, tested = PairsInMemory(corpus.joined(training, training)), corpus.joined(x, y)

    def area(scores: np.ndarray) -> float:
        return auc(scores[: len(test)], scores[len(test) :])

    seen = np.isin(corpus.sentences[:, test], corpus.sentences[:, training])
    yield "share of test pairs with both sentences in training", seen.all(axis=0).mean()
    counts = sparse.csr_array((np.ones(TRAINING), tuple(corpus.verbs[:, training])), [corpus.verbs.max() + 1] * 2)
    yield "`pmi`", area(baselines.pmi(counts, corpus.verbs[0, x], corpus.verbs[1, y]))
    prepared = estimator.prepare([shard], corpus.vectors, replace(PAPER, seed=seed), Workspace.in_memory())
    encoded = prepared.encode(tested)
    for start in STARTS:
        for sweeps in SWEEPS:
            settings = replace(prepared.settings, start=start, sweeps=sweeps)
            scorer = estimator.fit(replace(prepared, settings=settings)).model.scorer
            assert isinstance(scorer, FieldScorer)
            name = f"start `{start}`, {2 * TRAINING * sweeps:,} draws"
            if start == "whole" and sweeps in (0, SWEEPS[-1]):
                unpruned, target = [forest.whole() for forest in encoded.forests], scorer
                scores = phsic(encoded.space, encoded.forests, unpruned, target.field, target.means)
                yield f"{name}, test trees left whole", area(scores)
            yield name, area(scorer.score(tested, encoded).score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, metavar="WORK_FOLDER")
    corpus = Corpus(open_run(split_folder(parser.parse_args().work, TALES, 0)).table("pairs").combine_chunks())
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with threadpool_limits(1):
        for pool, key in POOLS.items():
            (units,) = corpus.number(key)
            for seed in range(SPLITS):
                for name, value in measure(corpus, units, seed):
                    results[name][pool].append(value)
    verbs = Counter(corpus.pairs["x_verb"].to_pylist() + corpus.pairs["y_verb"].to_pylist())
    shares = (f"{verb} {count / verbs.total():.0%}" for verb, count in verbs.most_common(3))
    print(f"The commonest roots: {', '.join(shares)}\n")
    print(f"| pool of {POOL:,} pairs, drawn as | {' | '.join(POOLS)} |\n|---{'|---' * len(POOLS)}|")
    for name, pools in results.items():
        cells = (f"{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}" for values in pools.values())
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
