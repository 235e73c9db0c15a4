"""Pairs scored by the model and by every baseline."""

from collections.abc import Sequence
from functools import partial
from operator import add

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from dcse_dist.evaluation import baselines
from dcse_dist.evaluation.splits import Layout, Selection
from dcse_dist.events.columns import with_links
from dcse_dist.model.features.kernel import unit_rows
from dcse_dist.model.features.vectors import Vectors
from dcse_dist.model.features.vocabulary import TREE_COLUMNS, Vocabulary, build_forests
from dcse_dist.model.fitted import Model
from dcse_dist.model.items import kind_of
from dcse_dist.model.scorer import EVENT_COLUMNS, score_pairs
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.executor.sums import union
from dcse_dist.runtime.store.schemas import METHODS, SIDES

_VERB_COLUMNS = [f"{side}_{name}" for side in SIDES for name in ("verb", "slot")]
_TASK_PAIRS = 4096


def score_by_all(
    model: Model, vectors: Vectors, tables: Sequence[pa.Table], layout: Layout, executor: Executor
) -> list[pa.Table]:
    """For each table of pairs, the columns of `score_pairs` and one for each of `METHODS`.

    The baselines that count verbs are null for items that have none. `cosine` is centred on each table.
    """
    names = [*EVENT_COLUMNS, *(f"{side}_{name}" for side in SIDES for name in with_links(tables[0], ["verb"]))]
    pairs = pa.concat_tables(table.select(names) for table in tables).combine_chunks()
    vocabulary, rows = model.vocabulary(pairs, vectors), np.arange(len(pairs))
    blocks = [pairs.take(rows[start : start + _TASK_PAIRS]) for start in rows[::_TASK_PAIRS]]
    scored = pa.concat_tables(executor.map("test-time DCSE", partial(_score, model, vocabulary), blocks))
    methods = {"dcse": scored["score"], "dcse_kept": scored["kept_score"], "whole_phsic": scored["whole_score"]}
    trees = [table.select([name for name in names if name in TREE_COLUMNS]) for table in tables]
    methods["cosine"] = np.concatenate(executor.map("cosines", partial(cosines, vocabulary=vocabulary), trees))
    if kind_of(model.settings.items).is_text:
        methods |= _verb_baselines(layout, pairs, vectors, executor)
    columns = {method: methods.get(method, pa.nulls(len(pairs), pa.float64())) for method in METHODS}
    scored, ends = (
        pa.table({name: scored[name] for name in scored.column_names} | columns),
        np.cumsum(list(map(len, tables))),
    )
    return [scored.slice(end - len(table), len(table)) for table, end in zip(tables, ends, strict=True)]


def by_method(scored: pa.Table) -> dict[str, np.ndarray]:
    """The scores of the methods that have any."""
    return {method: scored[method].to_numpy() for method in METHODS if not scored[method].null_count}


def _score(model: Model, vocabulary: Vocabulary, pairs: pa.Table) -> pa.Table:
    return score_pairs(model, vocabulary.used_in(pairs), pairs)


def cosines(pairs: pa.Table, vocabulary: Vocabulary) -> np.ndarray:
    """Of the whole trees' raw vectors, each side centred on its mean: similarity without any learning."""
    centred = []
    for forest in build_forests(pairs, vocabulary.words, vocabulary.vectors):
        units = unit_rows(forest.sum_vectors(forest.whole(), vocabulary.vectors).astype(np.float32))
        centred.append(unit_rows(units - units.mean(axis=0)))
    return np.asarray(np.einsum("ij,ij->i", *centred), np.float64)


def _verb_baselines(layout: Layout, pairs: pa.Table, vectors: Vectors, executor: Executor) -> dict[str, np.ndarray]:
    """The coordinator sees the verbs, whose vectors it alone has. Their counts stay on the workers."""
    names = union(executor.reduce(_verbs_in, layout.shards, union, step="verbs"), *_verbs(pairs))
    parts = pc.split_pattern(names, " ", max_splits=1)
    rows = vectors.rows(pc.list_element(parts, 1))
    slots = pc.equal(pc.list_element(parts, 0), "object").to_numpy(zero_copy_only=False)
    score = partial(_score_verbs, vectors.matrix[rows] * (rows >= 0)[:, None], slots, *_numbered(names, pairs))
    return dict(executor.reduce(partial(_count_verbs, names), layout.shards, add, score, "baselines"))


def _verbs(pairs: pa.Table) -> list[pa.Array]:
    """Each side's slots and verbs."""
    named = (pc.binary_join_element_wise(pairs[f"{side}_slot"], pairs[f"{side}_verb"], " ") for side in SIDES)
    return [names.combine_chunks() for names in named]


def _verbs_in(shard: Selection) -> pa.Array:
    return union(*_verbs(shard.read(_VERB_COLUMNS)))


def _numbered(names: pa.Array, pairs: pa.Table) -> list[np.ndarray]:
    return [pc.index_in(side, names).to_numpy() for side in _verbs(pairs)]


def _count_verbs(names: pa.Array, shard: Selection) -> sparse.csr_array:
    places = tuple(_numbered(names, shard.read(_VERB_COLUMNS)))
    return sparse.csr_array((np.ones(shard.size, np.int64), places), shape=(len(names), len(names)))


def _score_verbs(
    vectors: np.ndarray, slots: np.ndarray, x: np.ndarray, y: np.ndarray, counts: sparse.csr_array
) -> dict[str, np.ndarray]:
    return {
        "pmi": baselines.pmi(counts, x, y),
        "conditional": baselines.conditional(counts, x, y),
        "fixed_phsic": baselines.fixed_phsic(counts, vectors, slots, x, y),
    }
