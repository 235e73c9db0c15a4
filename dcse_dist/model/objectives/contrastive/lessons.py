"""The training pairs as the workers take them: dealt into lessons, each at most a shard's worth of batches.

A batch's pairs are each other's mismatches. A shard is a stretch of the corpus, whose documents may all have one
author or topic. So a lesson takes a slice from each of several shards that lie far apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np
import pyarrow.compute as pc

from dcse_dist.model.features.subtree_features import Space
from dcse_dist.model.features.tally import Tally
from dcse_dist.model.objectives.contrastive.design import Design, Prior, word_features
from dcse_dist.model.objectives.contrastive.rows import Rows
from dcse_dist.model.objectives.contrastive.scorer import SumScorer
from dcse_dist.model.objectives.contrastive.trees import NO_KEY, Trees
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import SHARD_PAIRS, Shard
from dcse_dist.model.training import Training
from dcse_dist.model.workspace import Arrays, Loader
from dcse_dist.runtime.store.ids import from_hex, mix

Slice = tuple[Sequence[Loader], int | None, int]  # of each of these shards, which slice of how many
_Taken = tuple[Trees, np.ndarray, np.ndarray]  # some pairs, their groups, and whether a cue gave their order

_MIXED_SHARDS = 8
_ENOUGH_LESSONS, _SMALLEST_LESSON = 32, 1024  # a sweep of few lessons has few steps
_NEAR = 16  # rows between a pair and its mismatch from the same document: too many for them to share an event
_DEVELOPMENT_PAIRS, _LEAST_DEVELOPMENT_PAIRS = 16_384, 50
_WORDS_AT_ONCE = 8192


@dataclass(frozen=True)
class Lesson:
    arrays: Loader
    shared: Loader

    def load(self) -> tuple[Design, np.ndarray, np.ndarray, np.ndarray]:
        """The design, its words' features, the batches, and the weight of each pair's order."""
        arrays = self.arrays()
        design = Design(*(arrays[field.name] for field in fields(Design)))
        return design, design.features(self.shared()["features"]), arrays["batches"], arrays["orders"]


@dataclass(frozen=True)
class Course:
    lessons: list[Lesson]
    development: Lesson | None  # pairs of groups that no lesson has, unless those would be too few or too many
    rows: Rows
    centre: np.ndarray
    scale: float


def prepare(training: Training, prior: Prior) -> Course:
    settings, workspace = training.settings, training.workspace
    sources = workspace.keep_each("tree", {}, _trees, training.shards)
    uses = settings.named("row_count", "most_rows", "development_share")
    shared = workspace.share("rows", uses, partial(_survey, training, sources))
    found, stride = shared(), -(-len(sources) // _MIXED_SHARDS)
    cuts = max(min(_ENOUGH_LESSONS, training.size // _SMALLEST_LESSON) // len(sources), 1)
    cuts = max(cuts, -(-training.shards[0].size // SHARD_PAIRS))  # the shards of a very large corpus are larger
    slices: list[Slice] = [
        (mixed, number, cuts * len(mixed))
        for mixed in (sources[first::stride] for first in range(stride))
        for number in range(cuts * len(mixed))
    ]
    if found["development_share"]:
        slices.append(([workspace.share("development", {}, partial(_development, training, shared, sources))], None, 1))
    uses = prior._asdict() | settings.named("batch_pairs", "near_mismatches", "order_weight", "cue_weight")
    kept = workspace.keep_each("lesson", uses, partial(_deal, settings, prior, shared), slices)
    lessons = [Lesson(arrays, shared) for arrays in kept]
    development = lessons.pop() if found["development_share"] else None
    rows = Rows(np.array(found["keys"]), np.array(found["rarity"]))
    return Course(lessons, development, rows, np.array(found["centre"]), float(found["scale"]))


def _trees(shard: Shard) -> Arrays:
    """With their words as rows of the training vocabulary."""
    pairs = shard.pairs.read(["group_id", "cue", "x_labels", "y_labels"])
    trees = Trees.of(pairs, shard.forests())
    words = trees.words.copy()
    words[words >= 0] = shard.rows()[words[words >= 0]]
    cued = pc.not_equal(pairs["cue"], "text").fill_null(False).to_numpy()
    return replace(trees, words=words).arrays() | {"groups": from_hex(pairs["group_id"]), "cued": cued}


def _for_development(groups: np.ndarray, seed: int, share: float) -> np.ndarray:
    return np.asarray(mix(groups, seed, 3) < np.uint64(share * 2**64))


def _survey(training: Training, sources: Sequence[Loader]) -> Arrays:
    settings, workspace = training.settings, training.workspace
    share = min(settings.development_share, _DEVELOPMENT_PAIRS / training.size)
    tally, frequent = partial(_tally, settings.seed, share), partial(_frequent, settings)
    (keys, counts), held_out = workspace.reduce(tally, sources, _add_tallies, frequent, "learnt rows")
    rows = Rows.of(keys, counts, settings.row_count, training.size)
    if training.prior and isinstance(training.prior.scorer, SumScorer):
        rows = rows.joined(training.prior.scorer.rows)
    usable = _LEAST_DEVELOPMENT_PAIRS <= held_out <= min(0.2, 8 * share) * training.size
    return {**rows._asdict(), **_features(training), "development_share": np.array(share * usable)}


def _tally(seed: int, share: float, source: Loader) -> tuple[Tally, int]:
    """With the number of development pairs."""
    arrays = source()
    trees, groups = Trees.read(arrays), arrays["groups"]
    keys, owners = trees.keys().ravel(), np.repeat(groups[trees.owners % trees.pairs], 2)
    return Tally.of(keys[keys != NO_KEY], owners[keys != NO_KEY]), int(_for_development(groups, seed, share).sum())


def _add_tallies(first: tuple[Tally, int], second: tuple[Tally, int]) -> tuple[Tally, int]:
    return first[0].added(second[0]), first[1] + second[1]


def _frequent(settings: FitSettings, tallied: tuple[Tally, int]) -> tuple[tuple[np.ndarray, np.ndarray], int]:
    return tallied[0].common(settings.row_count, settings.most_rows), tallied[1]


def _development(training: Training, shared: Loader, sources: Sequence[Loader]) -> Arrays:
    """As `_trees`, of all shards' development pairs."""
    take = partial(_take, training.settings.seed, float(shared()["development_share"]), None, 1)
    trees, groups, cued = training.workspace.reduce(take, sources, _join)
    return dict(trees.arrays(), groups=groups, cued=cued)


def _take(seed: int, share: float, number: int | None, count: int, source: Loader) -> _Taken:
    """One of `count` slices. Slice None is the development pairs."""
    arrays = source()
    held_out = _for_development(arrays["groups"], seed, share)
    chosen = np.flatnonzero(held_out) if number is None else np.array_split(np.flatnonzero(~held_out), count)[number]
    return Trees.read(arrays).take(chosen), arrays["groups"][chosen], arrays["cued"][chosen]


def _join(*taken: _Taken) -> _Taken:
    trees, groups, cued = zip(*taken, strict=True)
    return Trees.join(trees), np.concatenate(groups), np.concatenate(cued)


def _features(training: Training) -> Arrays:
    """The training words' features, with a mean of 0 and a mean squared length of 1."""
    found, shares = training.shards[0].shared(), training.counts / training.counts.sum()
    table, lengths = np.empty(found["table"].shape, np.float32), np.linalg.norm(found["vectors"], axis=1)
    for first in range(0, len(table), _WORDS_AT_ONCE):
        words = slice(first, first + _WORDS_AT_ONCE)
        space = Space.of(training.mapping, np.array(found["table"][words]))
        table[words] = word_features(space, np.array(found["vectors"][words]), np.zeros(table.shape[1]))
    centre = shares.astype(np.float32) @ table / max(shares @ lengths, 1e-12)
    table -= np.outer(lengths, centre.astype(np.float32))
    spread = np.sqrt(shares @ np.einsum("ij,ij->i", table, table))
    scale = 1 / spread if spread > 1e-4 * (shares @ lengths) else 1.0  # else the words are alike but for rounding
    table *= np.float32(scale)
    return {"features": table, "centre": centre.astype(np.float64), "scale": np.array(scale)}


def _deal(settings: FitSettings, prior: Prior, shared: Loader, task: Slice) -> Arrays:
    """The lesson of one slice of each of the sources."""
    (sources, number, count), found = task, shared()
    take = partial(_take, settings.seed, float(found["development_share"]), number, count)
    trees, groups, cued = _join(*map(take, sources))
    design = Design.of(trees, Rows(found["keys"], found["rarity"]), prior)
    rng = np.random.default_rng([settings.seed, 2**35, number or 0])
    orders = settings.order_weight * np.where(cued, settings.cue_weight, 1.0)
    return vars(design) | {"batches": draw_batches(groups, settings, rng), "orders": orders}


def draw_batches(groups: np.ndarray, settings: FitSettings, rng: np.random.Generator) -> np.ndarray:
    """(m, size): every pair, half of them beside one of their own group. The last batch is filled from the first."""
    pairs = np.arange(len(groups))
    firsts = pairs[: max(len(pairs) - _NEAR, 0)]
    firsts = firsts[(firsts // _NEAR % 4 == 0) & (groups[firsts] == groups[firsts + _NEAR]) & settings.near_mismatches]
    twins = (rng.permutation(firsts)[:, None] + [0, _NEAR]).ravel()
    order = np.concatenate([twins, rng.permutation(np.setdiff1d(pairs, twins))])
    size = max(min(settings.batch_pairs, len(pairs)), 2)
    return np.resize(order, (-(-len(order) // size), size))
