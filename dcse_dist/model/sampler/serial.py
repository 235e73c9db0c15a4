"""The paper's chain (section 4), one proposal at a time: the reference for the parallel one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dcse_dist.model.features.kernel import COSINE
from dcse_dist.model.features.subtree_features import Encoded, Space, write_column
from dcse_dist.model.items.forest import Forest, item_of
from dcse_dist.model.sampler.coordinator import Sums
from dcse_dist.model.sampler.kernel_field import Moments
from dcse_dist.model.sampler.walk import accepts
from dcse_dist.model.shards import Shard, join
from dcse_dist.model.workspace import MaskStore
from dcse_dist.runtime.compiled import compiled, count_bits, draw, inlined


@dataclass(frozen=True)
class SerialField:
    """C itself, which every accepted move changes. So one worker takes all the shards."""

    moments: Moments
    lam: float  # beta / N^2
    word_cost: float
    key: np.uint64
    store: MaskStore
    sweep: int

    def sums(self, shards: Sequence[Shard]) -> Sums:
        stored = [self.store.read(shard.number, shard.forests(), [self.sweep - 1] * 2) for shard in shards]
        sums = self.move(join(shards), masks := np.hstack(stored))
        for shard, own in zip(shards, np.hsplit(masks, np.cumsum([shard.size for shard in shards])[:-1]), strict=True):
            for side in (0, 1):
                self.store.write(shard.number, side, self.sweep, own[side])
        return sums

    def move(self, encoded: Encoded, masks: np.ndarray) -> Sums:
        """2N proposals, each for a subtree drawn uniformly (Eq. 8). Changes the `masks` (2, N)."""
        cross, means, forests = np.array(self.moments.cross, order="C"), self.moments.means.copy(), encoded.forests
        weights = float(self.lam), float(self.word_cost)
        tally = _propose(encoded.kind.propose(), encoded.space, forests, masks, cross, means, *weights, self.key)
        words = np.array([forest.words_kept(side).sum() for forest, side in zip(forests, masks, strict=True)])
        return {"moments": Moments(cross, means, words), "proposed": tally[0], "accepted": tally[1]}


@inlined
def _feature(space: Space, forest: Forest, tree: int, mask: np.uint64, column: np.ndarray) -> np.ndarray:
    write_column(space, forest, tree, mask, column)
    feature = column.astype(np.float64)
    return feature if space.kind == COSINE else space.inverse @ feature


@compiled
def change(cross: np.ndarray, u: np.ndarray, v: np.ndarray) -> float:
    """|C + u v^T|^2 - |C|^2: how N^2 HSIC changes when one of u and v is a move and the other its partner."""
    return 2 * (u @ (cross @ v)) + (u @ u) * (v @ v)


@compiled
def _propose(
    propose: Any, space: Space, forests: tuple[Forest, Forest], masks: np.ndarray,
    cross: np.ndarray, means: np.ndarray, lam: float, word_cost: float, key: np.uint64,
) -> tuple[int, int]:  # fmt: skip
    size, column, proposed, accepted = masks.shape[1], np.empty(len(cross), np.float32), 0, 0
    for _ in range(2 * size):
        key, bits = draw(key)
        side, tree = divmod(np.int64(bits % np.uint64(2 * size)), size)
        forest, mask, item = forests[side], masks[side, tree], item_of(forests[side], tree)
        if len(item.links) == 1:
            continue
        key, bits = draw(key)
        (other, hastings), content, proposed = propose(item.links, mask, bits), forest.content[tree], proposed + 1
        if not other & item.required:
            continue
        if not (mask ^ other) & content:
            if accepts(0.0, hastings, bits):
                masks[side, tree], accepted = other, accepted + 1
            continue
        step = _feature(space, forest, tree, other, column) - _feature(space, forest, tree, mask, column)
        partner = _feature(space, forests[1 - side], tree, masks[1 - side, tree], column) - means[1 - side]
        u, v = (partner, step) if side else (step, partner)
        cost = word_cost * (count_bits(other & content) - count_bits(mask & content))
        if accepts(lam * change(cross, u, v) - cost, hastings, bits):
            masks[side, tree], accepted = other, accepted + 1
            means[side] += step / size
            for row in range(len(cross)):
                weight = u[row]
                for place in range(len(cross)):
                    cross[row, place] += weight * v[place]
    return proposed, accepted
