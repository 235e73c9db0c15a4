"""The fitted model at work: a pair's score is the sum over its subtrees, and its extraction the largest term."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.model.features.subtree_features import Encoded
from dcse_dist.model.objectives.contrastive import loss
from dcse_dist.model.objectives.contrastive.design import Design, Parameters, Prior, word_features
from dcse_dist.model.objectives.contrastive.rows import Rows
from dcse_dist.model.objectives.contrastive.trees import Trees
from dcse_dist.model.training import Scores


@dataclass(frozen=True)
class SumScorer:
    parameters: Parameters
    rows: Rows
    prior: Prior
    centre: np.ndarray  # (k): see `word_features`
    scale: float  # gives the training words' features a mean squared length of 1
    charge: float = 0.0  # for each word of an extraction

    @classmethod
    def load(cls, array: Callable[[str], np.ndarray], facts: Mapping[str, Any]) -> "SumScorer":
        parameters, rows = Parameters(*map(array, Parameters._fields)), Rows(array("row_keys"), array("row_rarity"))
        return cls(parameters, rows, Prior(**facts["prior"]), array("centre"), facts["scale"], facts["charge"])

    def arrays(self) -> Mapping[str, np.ndarray]:
        others = {"row_keys": self.rows.keys, "row_rarity": self.rows.rarity, "centre": self.centre}
        return self.parameters._asdict() | others

    def facts(self) -> Mapping[str, Any]:
        return {"scorer": "sum", "prior": self.prior._asdict(), "scale": self.scale, "charge": self.charge}

    def on_axes(self, axes: np.ndarray) -> "SumScorer":
        blocks = self.parameters.blocks
        blocks = np.concatenate([axes.T @ blocks[:, :-1], blocks[:, -1:]], axis=1, dtype=np.float32)
        return replace(self, parameters=self.parameters._replace(blocks=blocks), centre=self.centre @ axes)

    def named_keys(self) -> np.ndarray:
        return self.rows.keys

    def without(self, keys: np.ndarray) -> "SumScorer":
        kept = ~np.isin(self.rows.keys, keys)
        rows = Rows(self.rows.keys[kept], self.rows.rarity[np.append(kept, True)])
        return replace(self, parameters=self.parameters._replace(rows=self.parameters.rows[kept]), rows=rows)

    def score(self, pairs: pa.Table, encoded: Encoded, masks: Sequence[np.ndarray] | None = None) -> Scores:
        trees, table = Trees.of(pairs, encoded.forests), self.word_table(encoded)
        scores, kept = self.sum(trees, table)
        extraction = trees.cut(kept)
        return Scores(list(extraction.masks()), scores, self.sum(extraction, table, extract=False)[0])

    def sums(self, pairs: pa.Table, encoded: Encoded) -> np.ndarray:
        return self.sum(Trees.of(pairs, encoded.forests), self.word_table(encoded), extract=False)[0]

    def charging(self, word_cost: float, trees: Trees, table: np.ndarray) -> "SumScorer":
        """With a charge of `word_cost` standard deviations of the scores of `trees`, as paired and mismatched."""
        scores = [self.sum(some, table, extract=False)[0] for some in (trees, trees.mismatched())]
        return replace(self, charge=word_cost * float(np.std(scores)))

    def word_table(self, encoded: Encoded) -> np.ndarray:
        return self.scale * word_features(encoded.space, encoded.vectors, self.centre)

    def sum(self, trees: Trees, table: np.ndarray, extract: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's score, and a flag for each node of its extraction."""
        design = Design.of(trees, self.rows, self.prior)
        features, own = design.features(table), self.parameters._replace(rows=self.parameters.rows[design.rows])
        # float64 keeps a word's rounding apart from that of the words around it.
        field = design.field(features.astype(np.float64), own, self.prior)
        scores, kept = loss.score(design.nodes(features), field, float(self.charge), extract)
        return scores, kept
