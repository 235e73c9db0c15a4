"""The contrastive score, written the slow and obvious way, and small fits in memory."""

from itertools import product

import numpy as np
import pyarrow as pa
from scipy.special import logsumexp

from dcse_dist.model import estimator
from dcse_dist.model.items import kind_of
from dcse_dist.model.scorer import score_pairs
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import PairsInMemory
from dcse_dist.model.workspace import Workspace
from dcse_dist.runtime.store.ids import hash_texts, to_hex


def random_parents(rng, size):
    return [-1, *(int(rng.integers(node)) for node in range(1, size))]


def subtrees(parents, hollow):
    """A row of 0 and 1 for each."""
    rows = ((1, *flags) for flags in product((0, 1), repeat=len(parents) - 1))
    connected = [row for row in rows if all(row[above] >= row[node] for node, above in enumerate(parents) if node)]
    return np.array([row for row in connected if sum(row) > hollow], float)


def enumerate_pair(terms, xs, ys):
    """The log sum, the chance of each two nodes, and the largest log weight."""
    weights = xs @ terms @ ys.T
    return logsumexp(weights), xs.T @ np.exp(weights - logsumexp(weights)) @ ys, weights.max()


def table_of(items, pairs, groups=None, cues=None):
    kind = kind_of(items)
    table, _ = kind.trees(None, [tuple(map(kind.clean, pair)) for pair in pairs])
    names = map(str, range(len(pairs)) if groups is None else groups)
    table = table.append_column("group_id", to_hex(hash_texts(names)))
    return table.append_column("cue", pa.array(cues or [None] * len(pairs), pa.string()))


def train(table, shards=1, workspace=None, vectors=None, **settings):
    size = -(-len(table) // shards)
    parts = [PairsInMemory(table.slice(start, size)) for start in range(0, len(table), size)]
    return estimator.prepare(
        parts,
        vectors,
        FitSettings(**{"items": "sets"} | settings),
        workspace or Workspace.in_memory(),
    )


def fit(table, **options):
    return estimator.fit(train(table, **options))


def score(model, table):
    return score_pairs(model, model.vocabulary(table, model.own_vectors), table)


def baskets(rng, count, rules, noise, size=6):
    """Label a3 in x brings b3 in y. All other labels are noise."""
    return [
        tuple(
            [f"{side}{rule}", *(f"n{label}" for label in rng.choice(noise, size - 1, replace=False))] for side in "ab"
        )
        for rule in rng.integers(rules, size=count)
    ]
