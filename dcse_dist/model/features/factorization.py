"""The first part of a fit: the training vocabulary, its whitening, and the factorization that all shards share."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.errors import InputError
from dcse_dist.model.features.cholesky import CholeskyMap
from dcse_dist.model.features.kernel import Kernel, median_bandwidth, unit_rows
from dcse_dist.model.features.label_vectors import identity_vectors
from dcse_dist.model.features.tally import Tally
from dcse_dist.model.features.vectors import Vectors
from dcse_dist.model.features.vocabulary import (
    SCORED_COLUMNS,
    Vocabulary,
    add_counts,
    build_forests,
    count_words,
    may_be_content,
    unmarked,
)
from dcse_dist.model.features.whitening import Whitening
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.forest import Forest
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import Pairs
from dcse_dist.model.workspace import Workspace
from dcse_dist.runtime.store.ids import from_hex

USES = ("items", "seed", "kernel", "bandwidth", "rank", "whiten", "roles", "ridge", "role_weight", "sample_pairs")
LEAST_COVERAGE = 0.2
_LEAST_COMMON = 0.5  # of the words. With fewer, invented pivots would make a poor factorization.


def factorize(
    pairs: Sequence[Pairs], source: Vectors | None, settings: FitSettings, workspace: Workspace
) -> dict[str, Any]:
    """Arrays and tables by name. Without a `source`, `labels` has the words that get identity vectors."""
    stop_words = kind_of(settings.items).stop_words
    share = min(1.0, settings.sample_pairs / sum(part.size for part in pairs))
    counted, sample = workspace.reduce(partial(_survey, share, settings.seed), pairs, _add_surveys, step="vocabulary")
    counted = counted.filter(may_be_content(counted["word"], stop_words))
    if not len(counted):
        raise InputError("the training pairs have no content word: there is nothing to learn from")
    made: dict[str, Any] = {}
    if source is None:
        labels = add_counts([counted.set_column(0, "word", unmarked(counted["word"]))])
        made["labels"] = labels.sort_by([("count", "descending"), ("word", "ascending")]).select(["word"])
        source = identity_vectors(made["labels"]["word"].combine_chunks(), settings.rank)
    vocabulary = Vocabulary.look_up(counted["word"].combine_chunks(), source, stop_words)
    counts = counted.filter(pc.is_in(counted["word"], vocabulary.words))["count"].to_numpy()
    coverage = float(counts.sum() / max(counted["count"].to_numpy().sum(), 1))
    if coverage < LEAST_COVERAGE:
        raise InputError(
            f"{source.identity['name']} has vectors for only {coverage:.1%} of the training pairs' content words. "
            "Are they of one language, and spelt alike? Choose others with --vectors."
        )

    whitening = Whitening.identity(source.dimension)
    if settings.whiten:
        whitening = Whitening.fit(vocabulary.vectors, counts, settings.ridge)
    role_weight = settings.role_weight if settings.roles else 0.0
    vectors = vocabulary.embed(whitening, role_weight)
    rng = np.random.default_rng([settings.seed, 2**32])
    forests, kernel = build_forests(sample, vocabulary.words, vectors), Kernel(settings.kernel)
    units = sample_subtrees(forests, vectors, settings.rank, rng)
    if settings.kernel != "cosine":
        kernel = Kernel(settings.kernel, settings.bandwidth or median_bandwidth(units))
        is_common = _common_words(forests, from_hex(sample["group_id"]), len(vectors))
        if counts[is_common].sum() > _LEAST_COMMON * counts.sum():
            units = sample_subtrees(invented_forests(forests, vectors, is_common, rng), vectors, settings.rank, rng)
            made["pivot_words"] = pa.table({"word": unmarked(vocabulary.words.filter(is_common)).unique()})
    mapping = CholeskyMap.fit(kernel, units, settings.rank, rng)

    numbers = {"kind": kernel.kind, "bandwidth": kernel.bandwidth, "residual": mapping.residual}
    numbers |= {"coverage": coverage, "role_weight": role_weight}
    return made | {
        "words": pa.table({"word": vocabulary.words, "count": counts}),
        "sample": sample,
        "vectors": vectors.astype(np.float32),
        "table": mapping.word_table(vectors),
        "whitening_mean": whitening.mean,
        "whitening": whitening.matrix,
        "pivots": mapping.pivots,
        "factor": mapping.factor,
        "inverse": mapping.inverse,
        **{name: np.array(number) for name, number in numbers.items()},
    }


Survey = tuple[pa.Table, pa.Table]  # word counts, and a sample of the pairs


def _survey(share: float, seed: int, part: Pairs) -> Survey:
    pairs = part.read([*SCORED_COLUMNS, "group_id"])
    rows = np.random.default_rng(seed).choice(len(pairs), int(np.ceil(share * len(pairs))), replace=False)
    return count_words([pairs]), pairs.take(np.sort(rows))


def _add_surveys(first: Survey, second: Survey) -> Survey:
    return add_counts([first[0], second[0]]), pa.concat_tables([first[1], second[1]]).combine_chunks()


def _common_words(forests: Sequence[Forest], groups: np.ndarray, size: int) -> np.ndarray:
    """Flags the words that enough groups have."""
    words = np.concatenate([forest.words for forest in forests])
    owners = np.concatenate([np.repeat(groups, np.diff(forest.offsets)) for forest in forests])
    return np.isin(np.arange(size), Tally.of(words, owners).common()[0])


def invented_forests(
    forests: Sequence[Forest], vectors: np.ndarray, is_common: np.ndarray, rng: np.random.Generator
) -> list[Forest]:
    """Trees of the same shapes, whose words are common ones drawn at random. A pivot's words can be recovered."""
    found = np.concatenate([forest.words[forest.words >= 0] for forest in forests])
    pool, invented = found[is_common[found]], []
    for forest in forests:
        words = np.where(forest.words >= 0, rng.choice(pool, len(forest.words)), forest.words)
        invented.append(Forest.build(forest.offsets, forest.parents, words, vectors))
    return invented


def sample_subtrees(forests: Sequence[Forest], vectors: np.ndarray, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Unit vectors of whole trees, bare roots and random subtrees of both sides: all that a chain may visit."""
    units, size = [], max(4096, 4 * rank)
    for forest in forests:
        draws = max(2, size // (2 * forest.size))
        for masks in (forest.whole(), forest.roots(), *(forest.random(rng) for _ in range(draws))):
            sums = forest.sum_vectors(masks, vectors)
            units.append(unit_rows(sums[rng.permutation(len(sums))[: size // 8 + 1]]))
    return np.concatenate(units)
