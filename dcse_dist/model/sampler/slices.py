"""The training pairs as the contrastive objective's workers take them: in slices, each a list of batches.

A batch's pairs are each other's mismatches. A shard is a stretch of the corpus, whose documents may all have one
author or topic. So a slice takes its pairs from several shards that lie far apart.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from dcse_dist.model.features.content_trees import ContentTrees
from dcse_dist.model.features.node_vectors import LearntRows, Nodes, Weighting, find_keys, word_features
from dcse_dist.model.features.subtree_features import Space
from dcse_dist.model.features.tally import Tally
from dcse_dist.model.items import kind_of
from dcse_dist.model.sampler.coordinator import Sums, add_sums
from dcse_dist.model.sampler.prior import MOST_COUNTS, WORDING_COLUMNS, Wording
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import Shard
from dcse_dist.model.training import Training
from dcse_dist.model.workspace import Arrays, Loader
from dcse_dist.runtime.store.ids import from_hex, mix

SLICE_PAIRS, MOST_SLICES = 6_250, 16_384  # a sweep has 16 steps, so a step has a task for each 100,000 pairs
_ENOUGH_SLICES, _SMALLEST_SLICE = 32, 1024  # a sweep of few slices has few steps
_MIXED_SHARDS, _COUNTED_SHARDS, _SLICES_A_TASK = 8, 64, 16
_NEAR = 16  # rows between a pair and its mismatch from the same document: too many for them to share an event
_DEVELOPMENT_PAIRS, _LEAST_DEVELOPMENT_PAIRS = 16_384, 50
_WORDS_AT_ONCE = 8192

# Some pairs, their groups, and whether a cue gave their order.
_GroupedTrees = tuple[ContentTrees, np.ndarray, np.ndarray]


class _Part(NamedTuple):
    """The same one of so many `parts` of each of some shards. Part None is the development pairs."""

    sources: Sequence[Loader]
    number: int | None
    parts: int


@dataclass(frozen=True)
class Slice:
    arrays: Loader
    survey: Loader

    def load(self) -> tuple[Nodes, np.ndarray, np.ndarray, np.ndarray]:
        """The nodes, their words' features, the batches, and the weight of each pair's order."""
        arrays = self.arrays()
        nodes = Nodes(*(arrays[name] for name in Nodes._fields))
        return nodes, nodes.features(self.survey()["features"]), arrays["batches"], arrays["orders"]


def prepare(training: Training, inherited: LearntRows | None) -> tuple[list[Slice], Slice | None, Arrays]:
    """The slices; one more of groups that those lack, unless it would be too small or too large; and `_survey`."""
    settings, workspace = training.settings, training.workspace
    sources = workspace.keep_each("tree", {}, _trees, training.shards)
    uses = settings.named("row_count", "most_rows", "development_share")
    survey = workspace.share("survey", uses, partial(_survey, training, inherited))
    found, stride = survey(), -(-len(sources) // _MIXED_SHARDS)
    wanted = max(min(_ENOUGH_SLICES, training.size // _SMALLEST_SLICE), -(-training.size // SLICE_PAIRS))
    cuts = -(-min(wanted, MOST_SLICES) // len(sources))
    batches = []
    for mixed in (sources[first::stride] for first in range(stride)):
        parts = [_Part(mixed, number, cuts * len(mixed)) for number in range(cuts * len(mixed))]
        batches += [parts[first : first + _SLICES_A_TASK] for first in range(0, len(parts), _SLICES_A_TASK)]
    if share := float(found["development_share"]):
        development = workspace.share("development", {}, partial(_development, training, share, sources))
        batches.append([_Part([development], None, 1)])
    uses = settings.named(*Weighting._fields, "batch_pairs", "near_mismatches", "order_weight", "cue_weight")
    dealt = workspace.keep_batches("slice", uses, partial(_deal, settings, survey), batches)
    slices = [Slice(arrays, survey) for arrays in dealt]
    return (slices[:-1], slices[-1], found) if share else (slices, None, found)


def _trees(shard: Shard) -> Arrays:
    """With their words as rows of the training vocabulary."""
    pairs = shard.pairs.read(["group_id", "cue", "x_labels", "y_labels"])
    cued = pc.not_equal(pairs["cue"], "text").fill_null(False).to_numpy()
    return dict(ContentTrees.of(pairs, shard.forests()).arrays(), groups=from_hex(pairs["group_id"]), cued=cued)


def _for_development(groups: np.ndarray, seed: int, share: float) -> np.ndarray:
    return np.asarray(mix(groups, seed, 3) < np.uint64(share * 2**64))


def _survey(training: Training, inherited: LearntRows | None) -> Arrays:
    """The words' features, the learnt rows and the counts of events. Of a large corpus, some shards tell enough."""
    settings, counted = training.settings, training.shards[:: -(-len(training.shards) // _COUNTED_SHARDS)]
    share, size = min(settings.development_share, _DEVELOPMENT_PAIRS / training.size), sum(one.size for one in counted)
    found = training.workspace.reduce(
        partial(_count, settings, share), counted, add_sums, partial(_common, settings), "counts"
    )
    keys, counts = found["rows"]
    rows = own = LearntRows.of(keys, counts, settings.row_count, size)
    if inherited:
        rows = own.joined(inherited)
    usable = _LEAST_DEVELOPMENT_PAIRS <= found["held_out"] * training.size / size <= min(0.2, 8 * share) * training.size
    events = dict(zip(("event_keys", "event_counts"), found["events"], strict=True))
    others = {"own_rows": find_keys(rows.keys, own.keys), "development_share": np.array(share * usable)}
    return {**rows._asdict(), **events, **others, **_features(training)}


def _count(settings: FitSettings, share: float, shard: Shard) -> Sums:
    pairs = shard.pairs.read(["group_id", *WORDING_COLUMNS])
    trees, groups = ContentTrees.of(pairs, shard.forests()), np.tile(from_hex(pairs["group_id"]), 2)
    nodes, keys = trees.row_keys()
    owners, events = (
        Wording.of(pairs, trees).counted(trees) if kind_of(settings.items).is_text else (nodes[:0], keys[:0])
    )
    return {
        "rows": Tally.of(keys, groups[trees.owners[nodes]]),
        "events": Tally.of(events, groups[owners]),
        "held_out": int(_for_development(groups, settings.seed, share).sum()) // 2,
    }


def _common(settings: FitSettings, counted: Sums) -> dict[str, Any]:
    rows = counted["rows"].common(settings.row_count, settings.most_rows)
    return counted | {"rows": rows, "events": counted["events"].common(most=MOST_COUNTS)}


def _features(training: Training) -> Arrays:
    """The training words' features, with a mean of 0 and a mean squared length of 1."""
    found, shares = training.factorization(), training.counts / training.counts.sum()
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


def _development(training: Training, share: float, sources: Sequence[Loader]) -> Arrays:
    """As `_trees`, of all shards' development pairs."""
    take = partial(_take, training.settings.seed, share, None, 1)
    trees, groups, cued = training.workspace.reduce(lambda source: take(source()), sources, _join)
    return dict(trees.arrays(), groups=groups, cued=cued)


def _take(seed: int, share: float, number: int | None, count: int, arrays: Arrays) -> _GroupedTrees:
    """A `_Part` of one shard."""
    held_out = _for_development(arrays["groups"], seed, share)
    chosen = np.flatnonzero(held_out) if number is None else np.array_split(np.flatnonzero(~held_out), count)[number]
    return ContentTrees.read(arrays).take(chosen), arrays["groups"][chosen], arrays["cued"][chosen]


def _join(*taken: _GroupedTrees) -> _GroupedTrees:
    trees, groups, cued = zip(*taken, strict=True)
    return ContentTrees.join(trees), np.concatenate(groups), np.concatenate(cued)


def _deal(settings: FitSettings, survey: Loader, parts: Sequence[_Part]) -> Iterator[Arrays]:
    """A slice for each part. They are all of the same shards, which are read once."""
    found, shards = survey(), [source() for source in parts[0].sources]
    rows, weighting = LearntRows(found["keys"], found["rarity"]), Weighting(**settings.named(*Weighting._fields))
    for _, number, count in parts:
        take = partial(_take, settings.seed, float(found["development_share"]), number, count)
        trees, groups, cued = _join(*map(take, shards))
        batches = draw_batches(groups, settings, np.random.default_rng([settings.seed, 2**35, number or 0]))
        orders = settings.order_weight * np.where(cued, settings.cue_weight, 1.0)
        # A log's pairs go both ways, and the attributes would give the first side away.
        orders *= not kind_of(settings.items).is_log
        yield Nodes.of(trees, rows, weighting)._asdict() | {"batches": batches, "orders": orders}


def draw_batches(groups: np.ndarray, settings: FitSettings, rng: np.random.Generator) -> np.ndarray:
    """(m, size): every pair, half of them beside one of their own group. The last batch is filled from the first."""
    pairs = np.arange(len(groups))
    firsts = pairs[: max(len(pairs) - _NEAR, 0)]
    firsts = firsts[(firsts // _NEAR % 4 == 0) & (groups[firsts] == groups[firsts + _NEAR]) & settings.near_mismatches]
    twins = (rng.permutation(firsts)[:, None] + [0, _NEAR]).ravel()
    order = np.concatenate([twins, rng.permutation(np.setdiff1d(pairs, twins))])
    size = max(min(settings.batch_pairs, len(pairs)), 2)
    return np.resize(order, (-(-len(order) // size), size))
