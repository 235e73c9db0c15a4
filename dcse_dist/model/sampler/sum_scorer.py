"""The scorer of `contrastive`: a pair's score is a sum over its subtrees, and its extraction the likeliest two."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.model.features.content_trees import ContentTrees
from dcse_dist.model.features.node_vectors import (
    SCALARS,
    TOPIC,
    LearntRows,
    Nodes,
    Parameters,
    Weighting,
    word_features,
)
from dcse_dist.model.features.subtree_features import Encoded
from dcse_dist.model.sampler.prior import EventCounts, EventPrior, Wording
from dcse_dist.model.sampler.word_field import WordField
from dcse_dist.model.training import Scores

_COUNTS = ("event", "background")

_COPY_COST = 20.0  # in charges, of a node of a sequence or a graph that is nearly all copied


@dataclass(frozen=True)
class SumScorer:
    items: str
    parameters: Parameters
    rows: LearntRows
    weighting: Weighting
    centre: np.ndarray  # (k): see `word_features`
    scale: float  # gives the training words' features a mean squared length of 1
    charge: float = 0.0  # for each word of an extraction
    prior: EventPrior | None = None  # without one, all subtrees are as likely as each other

    @classmethod
    def load(cls, array: Callable[[str], np.ndarray], facts: Mapping[str, Any]) -> "SumScorer":
        blocks, scalars, settings, prior = array("blocks"), array("scalars"), facts["settings"], None
        topics = array("topics") if len(scalars) > TOPIC else np.zeros((blocks.shape[1] - 1, 0), np.float32)
        parameters = Parameters(blocks, array("rows"), array("signs"), np.append(scalars, 0)[:SCALARS], topics)
        rows, weighting = LearntRows(array("row_keys"), array("row_rarity")), map(settings.get, Weighting._fields)
        if facts["event_prior"]:
            own, background = (EventCounts(array(f"{name}_keys"), array(f"{name}_counts")) for name in _COUNTS)
            prior = EventPrior(own, background, **facts["event_prior"])
        others = array("centre"), facts["scale"], facts["charge"], prior
        return cls(settings["items"], parameters, rows, Weighting(*weighting), *others)

    def arrays(self) -> Mapping[str, np.ndarray]:
        arrays = self.parameters._asdict() | {"row_keys": self.rows.keys, "row_rarity": self.rows.rarity}
        for name, counts in zip(_COUNTS, (self.prior.own, self.prior.background) if self.prior else (), strict=False):
            arrays |= {f"{name}_keys": counts.keys, f"{name}_counts": counts.counts}
        return arrays | {"centre": self.centre}

    def facts(self) -> Mapping[str, Any]:
        prior = self.prior and {"completeness": self.prior.completeness, "recurrence": self.prior.recurrence}
        return {"scorer": "sum", "scale": self.scale, "charge": self.charge, "event_prior": prior}

    def on_axes(self, axes: np.ndarray) -> "SumScorer":
        blocks = self.parameters.blocks
        blocks = np.concatenate([axes.T @ blocks[:, :-1], blocks[:, -1:]], axis=1, dtype=np.float32)
        parameters = self.parameters._replace(
            blocks=blocks, topics=(axes.T @ self.parameters.topics).astype(np.float32)
        )
        return replace(self, parameters=parameters, centre=self.centre @ axes)

    def score(self, pairs: pa.Table, encoded: Encoded, masks: Sequence[np.ndarray] | None = None) -> Scores:
        trees, words = ContentTrees.of(pairs, encoded.forests), self.word_table(encoded)
        gains, recurrence = np.full(len(trees.words), -self.charge), None
        if self.prior:
            wording = Wording.of(pairs, trees)
            gains, recurrence = gains + self.prior.gains(wording, trees), self.prior.recurring(wording)
        if encoded.kind.links:
            # Where one side is mostly a copy of the other, the copy is most of their dependence, and is no finding.
            copied = trees.copied()
            shares = np.bincount(trees.owners, copied) / (np.diff(trees.offsets) - 1)
            gains *= 1 + _COPY_COST * copied * shares[trees.owners] ** 2
        scores, kept = self._field.score(Nodes.of(trees, self.rows, self.weighting), words, gains, recurrence)
        extraction = trees.cut(kept)
        return Scores(list(extraction.masks()), scores, self.sum(extraction, words))

    def sums(self, pairs: pa.Table, encoded: Encoded) -> np.ndarray:
        """The scores alone."""
        return self.sum(ContentTrees.of(pairs, encoded.forests), self.word_table(encoded))

    def word_table(self, encoded: Encoded) -> np.ndarray:
        return self.scale * word_features(encoded.space, encoded.vectors, self.centre)

    def sum(self, trees: ContentTrees, words: np.ndarray) -> np.ndarray:
        return self._field.score(Nodes.of(trees, self.rows, self.weighting), words)[0]

    @property
    def _field(self) -> WordField:
        return WordField(self.items, self.parameters, self.weighting.temperature)
