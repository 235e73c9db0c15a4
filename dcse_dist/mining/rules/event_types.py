"""One label for an event, whatever it is paired with: its most detailed subtree whose words matter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.mining.rules import WORDS
from dcse_dist.mining.rules.containment import LARGEST, Trees, changes, find, text_keys
from dcse_dist.mining.rules.cutting import flags_of, written
from dcse_dist.mining.rules.proposals import Catalogue
from dcse_dist.mining.rules.support import Margins

EVENT_COLUMNS = ["event_id", "parents", "labels", "attached"]
TYPES_FILE = "label_keys.npz"
_FEWEST_EVENTS = 8
_KEPT_SHARE = 0.5


class Types(NamedTuple):
    """Subtrees in the order of their keys: those that may label an event, and their parts."""

    keys: np.ndarray
    merits: np.ndarray  # an event takes the highest; 0 for a mere part
    larger: np.ndarray  # as in the catalogue, but as rows
    smaller: np.ndarray

    @classmethod
    def of(cls, catalogue: Catalogue, margins: Margins, extracted: float, in_rules: np.ndarray) -> "Types":
        """A word matters if an attested rule has it, or if DCSE mostly keeps it.

        `extracted` is the share of the pairs that have an extraction, and `in_rules` has the rules' keys.
        """
        share = catalogue.kept / np.maximum(extracted * (margins.x_pairs + margins.y_pairs), 1)
        matters = (share > _KEPT_SHARE) & (margins.events >= _FEWEST_EVENTS) | np.isin(catalogue.keys, in_rules)
        merits = np.where(matters, catalogue.sizes + np.minimum(share, 1) / 2, 0).astype(np.float32)
        larger, smaller = (find(catalogue.keys, keys) for keys in (catalogue.larger, catalogue.smaller))
        return cls(catalogue.keys, merits, larger[smaller >= 0], smaller[smaller >= 0])._needed()

    def only(self, labels: Sequence[str]) -> "Types":
        keys = text_keys(pa.chunked_array([["", *labels]]), WORDS)
        return self._replace(merits=self.merits * np.isin(self.keys, keys))._needed()

    def _needed(self) -> "Types":
        needed = self.merits > 0
        for _ in range(LARGEST):
            needed[self.smaller[needed[self.larger]]] = True
        rows, links = (np.cumsum(needed) - 1).astype(np.int32), needed[self.larger]
        return Types(self.keys[needed], self.merits[needed], rows[self.larger[links]], rows[self.smaller[links]])


def label_events(events: pa.Table, types: Types) -> pa.Table:
    """`event_id` and `event`. Where no word matters, the label is the verb with what is attached to it."""
    trees = Trees.of(events, WORDS)
    found = trees.contained(types.keys)
    merits = types.merits[find(types.keys, found.keys)]
    order = np.lexsort((-merits, found.trees))
    best = order[changes(found.trees[order]) & (merits[order] > 0)]
    masks = trees.roots.copy()
    masks[found.trees[best]] = found.masks[best]
    texts = written(events["labels"], flags_of(masks, events["labels"]), WORDS)
    return pa.table({"event_id": events["event_id"], "event": texts})
