"""A model in the form in which it may leave a run: with nothing that fewer than three groups have.

Four of its parts can name what one record holds: its own labels, the keys of its learnt rows, its counts of events,
and the pivots of a kernel other than cosine. All else is a sum over the training pairs. The fit's own check is not
enough, since it takes the parts of a book for groups.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.events.columns import node_offsets, nodes
from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.content_trees import ContentTrees, edge_keys, link_keys, node_hashes, word_keys
from dcse_dist.model.features.factorization import invented_forests, sample_subtrees
from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.label_vectors import LabelVectors
from dcse_dist.model.features.node_vectors import LearntRows, find_keys
from dcse_dist.model.features.tally import FEWEST_GROUPS, Tally
from dcse_dist.model.features.vectors import find_vectors
from dcse_dist.model.features.vocabulary import SCORED_COLUMNS, build_forests, count_words, may_be_content, unmarked
from dcse_dist.model.fitted import Model
from dcse_dist.model.items import kind_of
from dcse_dist.model.sampler.prior import Wording
from dcse_dist.model.sampler.sum_scorer import SumScorer
from dcse_dist.runtime.store.ids import from_hex, hash_texts
from dcse_dist.runtime.store.schemas import SIDES

COLUMNS = [*SCORED_COLUMNS, "group_id"]
_SAMPLE_PAIRS = 4096


def shareable(model: Model, pairs: Iterable[pa.Table], public: Model | None = None) -> Model:
    """`pairs` are the run's, with `COLUMNS`. The fit may have had the rows of a `public` model, which stay.

    A label that goes is then an unseen one. Other pivots give an approximation of the same kernel.
    """
    model = model.on_common_axes()
    own, radial, scorer = model.own_vectors, model.mapping.kernel.kind != COSINE, model.scorer
    labels = np.arange(len(own.words) if own else 0, dtype=np.uint64)
    wanted = [labels, hash_texts(model.pivot_words or ())]
    if isinstance(scorer, SumScorer):
        is_public, untrained = _untrained_rows(model, scorer, public)
        wanted.append(scorer.rows.keys[~is_public | (scorer.parameters.rows != untrained).any(axis=1)])
        wanted += [scorer.prior.own.keys] if scorer.prior else []
    if model.is_shared or not (radial or any(map(len, wanted))):
        return replace(model, is_shared=True)
    tables = (table for table in pairs if len(table))
    if (first := next(tables, None)) is None:
        raise InputError(
            f"the model may hold words that fewer than {FEWEST_GROUPS} groups have, and only its run's pairs can tell. "
            "Export the run itself."
        )
    wanted += [node_hashes(first, side, "words") for side in SIDES if radial]
    common = _common(model, chain([first], tables), np.unique(np.concatenate(wanted)))
    if radial and not (model.pivot_words and np.isin(wanted[1], common).all()):
        model = _with_invented_pivots(model, first, common)
    if own:
        kept = np.isin(labels, common)
        own = LabelVectors(own.words.filter(kept), own.matrix[kept], own.identity["name"])
        model = replace(model, own_vectors=own, vectors=own.identity)
    if isinstance(scorer := model.scorer, SumScorer):
        is_common, prior = np.isin(scorer.rows.keys, common), scorer.prior
        kept, rows = is_common | is_public, np.where(is_common[:, None], scorer.parameters.rows, untrained)
        scorer = replace(
            scorer,
            parameters=scorer.parameters._replace(rows=rows[kept]),
            rows=LearntRows(scorer.rows.keys[kept], scorer.rows.rarity[np.append(kept, True)]),
            prior=prior and replace(prior, own=prior.own.only(np.isin(prior.own.keys, common))),
        )
    return replace(model, scorer=scorer, is_shared=True)


def _untrained_rows(model: Model, scorer: SumScorer, public: Model | None) -> tuple[np.ndarray, np.ndarray]:
    """Flags the rows that `public` has, and gives each as it was before the fit: a change tells that it occurred."""
    untrained = np.zeros_like(scorer.parameters.rows)
    if not (public and isinstance(public.scorer, SumScorer)):
        return np.zeros(len(untrained), bool), untrained
    is_public = np.isin(scorer.rows.keys, public.scorer.rows.keys)
    if not np.array_equal(scorer.rows.rarity[:-1][is_public], public.scorer.rows.rarity[:-1]):
        return _untrained_rows(model, scorer, None)  # the fit had another edition of that model, or none
    if model.is_inherited:
        untrained[is_public] = public.scorer.parameters.rows
    return is_public, untrained


def _common(model: Model, tables: Iterable[pa.Table], wanted: np.ndarray) -> np.ndarray:
    """Those of the sorted `wanted` that enough groups have."""
    tally, missing = Tally.of(wanted[:0], wanted[:0]), wanted
    for pairs in tables:
        keys, groups = map(np.concatenate, zip(*_keys(model, pairs), strict=True))
        is_missing = find_keys(missing, keys) < len(missing)
        tally += Tally.of(keys[is_missing], groups[is_missing])
        if not len(missing := np.setdiff1d(wanted, tally.common()[0], assume_unique=True)):
            break  # as the first partitions of a large run may show
    return tally.common()[0]


def _keys(model: Model, pairs: pa.Table) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """With their groups: each word's hash, its row among the model's own vectors, and every key that it may be in."""
    kind, groups = kind_of(model.settings.items), from_hex(pairs["group_id"])
    for side in SIDES:
        offsets, parents = node_offsets(pairs, side), nodes(pairs, side, "parents").to_numpy()
        starts, owners = (np.repeat(values, np.diff(offsets)) for values in (offsets[:-1], groups))
        labels = node_hashes(pairs, side, "labels")
        yield node_hashes(pairs, side, "words"), owners
        yield word_keys(labels, parents), owners
        if kind.links:
            ends, keys = link_keys(offsets, parents, kind.links(pairs, side), labels)
            yield keys, owners[ends]
        if model.own_vectors:
            yield model.own_vectors.rows(nodes(pairs, side, "words").fill_null("")).astype(np.uint64), owners
        # A row joins a word to the nearest one above it that has a vector, so each word above may be the one.
        below = above = np.arange(len(parents))
        while (climbing := parents[above] >= 0).any():
            below, above = below[climbing], (starts[above] + parents[above])[climbing]
            yield edge_keys(labels[above], labels[below]), owners[below]
    if isinstance(model.scorer, SumScorer) and model.scorer.prior:  # as if every word but the stop words had a vector
        words = count_words([pairs])["word"].combine_chunks()
        words = words.filter(may_be_content(words, model.stop_words))
        trees = ContentTrees.of(pairs, build_forests(pairs, words, np.zeros((len(words), 1))))
        owners, keys = Wording.of(pairs, trees).counted(trees)
        yield keys, groups[owners % len(pairs)]


def _with_invented_pivots(model: Model, pairs: pa.Table, common: np.ndarray) -> Model:
    rng = np.random.default_rng(0)
    pairs = pairs.take(rng.permutation(len(pairs))[:_SAMPLE_PAIRS])
    vocabulary = model.vocabulary(pairs, model.own_vectors or find_vectors(model.vectors, lambda _: None))
    vectors = vocabulary.embed(model.whitening, model.role_weight)
    words = unmarked(vocabulary.words)
    is_common = np.isin(hash_texts(words.to_pylist()), common)
    if not is_common.any():
        raise InputError(f"no word occurs in {FEWEST_GROUPS} groups, so the kernel has no pivots that may be shared")
    forests = invented_forests(build_forests(pairs, vocabulary.words, vectors), vectors, is_common, rng)
    old = model.mapping
    new = CholeskyMap.fit(old.kernel, sample_subtrees(forests, vectors, old.rank, rng), old.rank, rng)
    model = model.on_axes(new, (new.inverse @ old.transform(new.pivots)).T)
    return replace(model, pivot_words=words.filter(is_common).unique().to_pylist())
