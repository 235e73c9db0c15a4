"""A model in the form in which it may leave a run: with nothing that fewer than three groups have.

Three of its parts can name what one record holds: its own labels, the keys of its learnt rows, and the pivots of a
kernel other than cosine. All else is a sum over the training pairs.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.events.columns import node_offsets, nodes
from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.content_trees import edge_keys, link_keys, node_hashes, word_keys
from dcse_dist.model.features.factorization import invented_forests, sample_subtrees
from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.label_vectors import LabelVectors
from dcse_dist.model.features.tally import FEWEST_GROUPS, Tally
from dcse_dist.model.features.vectors import find_vectors
from dcse_dist.model.features.vocabulary import SCORED_COLUMNS, build_forests, unmarked
from dcse_dist.model.fitted import Model
from dcse_dist.model.items import kind_of
from dcse_dist.runtime.store.ids import from_hex, hash_texts
from dcse_dist.runtime.store.schemas import SIDES

COLUMNS = [*SCORED_COLUMNS, "group_id"]
_SAMPLE_PAIRS = 4096


def shareable(model: Model, pairs: Iterable[pa.Table], public: Model | None = None) -> Model:
    """`pairs` are the run's, with `COLUMNS`. The fit may have started from a `public` model, whose rows stay.

    A label that goes is then an unseen one. Other pivots give an approximation of the same kernel.
    """
    model = model.on_common_axes()
    own, radial = model.own_vectors, model.mapping.kernel.kind != COSINE
    keys = model.scorer.named_keys()
    if public:
        keys = np.setdiff1d(keys, public.scorer.named_keys())
    labels = np.arange(len(own.words) if own else 0, dtype=np.uint64)
    if model.is_shared or not (len(keys) or own or radial):
        return replace(model, is_shared=True)
    tables = (table for table in pairs if len(table))
    if (first := next(tables, None)) is None:
        raise InputError(
            f"the model may hold words that fewer than {FEWEST_GROUPS} groups have, and only its run's pairs can tell. "
            "Export the run itself."
        )
    pivot_words = hash_texts(model.pivot_words or ())
    wanted, tally = np.concatenate([keys, labels, pivot_words]), _tally(model, first)
    for table in tables:
        if len(wanted) and np.isin(wanted, tally.common()[0]).all():  # as the first partitions of a large run show
            break
        tally = tally + _tally(model, table)
    common, _ = tally.common()
    if radial and not (model.pivot_words and np.isin(pivot_words, common).all()):
        model = _with_invented_pivots(model, first, common)
    if own:
        kept = np.isin(labels, common)
        own = LabelVectors(own.words.filter(kept), own.matrix[kept], own.identity["name"])
        model = replace(model, own_vectors=own, vectors=own.identity)
    return replace(model, scorer=model.scorer.without(np.setdiff1d(keys, common)), is_shared=True)


def _tally(model: Model, pairs: pa.Table) -> Tally:
    """Of each word's hash, its row among the model's own vectors, and the keys of all learnt rows that it may have."""
    keys, groups = [], []
    for side in SIDES:
        offsets, parents = node_offsets(pairs, side), nodes(pairs, side, "parents").to_numpy()
        starts, owners = (np.repeat(values, np.diff(offsets)) for values in (offsets[:-1], from_hex(pairs["group_id"])))
        labels = node_hashes(pairs, side, "labels")
        keys += [node_hashes(pairs, side, "words"), word_keys(labels, parents)]
        groups += [owners, owners]
        if links := kind_of(model.settings.items).links:
            ends, linked = link_keys(offsets, parents, links(pairs, side), labels)
            keys.append(linked)
            groups.append(owners[ends])
        if model.own_vectors:
            keys.append(model.own_vectors.rows(nodes(pairs, side, "words").fill_null("")).astype(np.uint64))
            groups.append(owners)
        # A row joins a word to the nearest one above it that has a vector, so each word above may be the one.
        below = above = np.arange(len(parents))
        while (climbing := parents[above] >= 0).any():
            below, above = below[climbing], (starts[above] + parents[above])[climbing]
            keys.append(edge_keys(labels[above], labels[below]))
            groups.append(owners[below])
    return Tally.of(np.concatenate(keys), np.concatenate(groups))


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
