"""One label for an event, whatever it is paired with: its most detailed subtree whose words matter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.phrases import phrases
from dcse_dist.mining.rules import WORDS
from dcse_dist.mining.rules.containment import LARGEST, Trees, changes, find, text_keys
from dcse_dist.mining.rules.cutting import flags_of, pruned, written
from dcse_dist.mining.rules.proposals import Catalogue
from dcse_dist.runtime.store.schemas import EVENT_TYPES

EVENT_COLUMNS = ["event_id", "parents", "labels", "attached"]
LABEL_COLUMNS = [*EVENT_COLUMNS, "verb", "slot", "words"]
TYPES_FILE = "label_keys.npz"
_FEWEST_SIDES = 24  # of pairs; in running text, about five events
_KEPT_SHARE = 0.5


class Types(NamedTuple):
    """Subtrees in the order of their keys: those that may label an event, and their parts."""

    keys: np.ndarray
    merits: np.ndarray  # an event takes the highest; 0 for a mere part
    larger: np.ndarray  # as in the catalogue, but as rows
    smaller: np.ndarray

    @classmethod
    def of(cls, catalogue: Catalogue, sides: np.ndarray, extracted: float, in_rules: Sequence[int] = ()) -> "Types":
        """A word matters if an attested rule has it, or if DCSE mostly keeps it.

        `sides` counts the sides of pairs that contain each subtree, `extracted` is the share of the pairs that have an
        extraction, and `in_rules` has the rules' keys.
        """
        share = catalogue.kept / np.maximum(extracted * sides, 1)
        matters = (share > _KEPT_SHARE) & (sides >= _FEWEST_SIDES) | np.isin(
            catalogue.keys, np.array(in_rules, np.uint64)
        )
        merits = np.where(matters, catalogue.sizes + np.minimum(share, 1) / 2, 0).astype(np.float32)
        larger, smaller = (find(catalogue.keys, keys) for keys in (catalogue.larger, catalogue.smaller))
        return cls(catalogue.keys, merits, larger[smaller >= 0], smaller[smaller >= 0])._needed()

    def only(self, labels: Sequence[str], separator: str = WORDS) -> "Types":
        keys = text_keys(pa.chunked_array([["", *labels]]), separator)
        return self._replace(merits=self.merits * np.isin(self.keys, keys))._needed()

    def _needed(self) -> "Types":
        needed = (self.merits > 0) | (self.keys == 0)  # subtrees grow from a hollow root
        for _ in range(LARGEST):
            needed[self.smaller[needed[self.larger]]] = True
        rows, links = (np.cumsum(needed) - 1).astype(np.int32), needed[self.larger]
        return Types(self.keys[needed], self.merits[needed], rows[self.larger[links]], rows[self.smaller[links]])


def label_events(events: pa.Table, types: Types, separator: str = WORDS) -> pa.Table:
    """Rows of `event_types/`. `events` has `LABEL_COLUMNS`. Where no word matters, the label is the bare verb."""
    trees = Trees.of(events, separator)
    found = trees.contained(types.keys)
    merits = types.merits[find(types.keys, found.keys)]
    order = np.lexsort((-merits, found.trees))
    best = order[changes(found.trees[order]) & (merits[order] > 0)]
    masks = trees.bare
    masks[found.trees[best]] = found.masks[best]
    labels = written(events["labels"], flags_of(masks, events["labels"]), separator).dictionary_encode()
    firsts = np.unique(labels.indices, return_index=True)[1]
    some = events.take(firsts)
    cut = pruned(some, flags_of(masks[firsts], some["labels"])) | {"verb": some["verb"], "slot": some["slot"]}
    texts = (
        labels.dictionary,
        pa.array(phrases(pa.table(cut)), pa.string()) if separator == WORDS else labels.dictionary,
    )
    columns = (pc.if_else(pc.equal(labels.dictionary, ""), None, own).take(labels.indices) for own in texts)
    return pa.table([events["event_id"], *columns], schema=EVENT_TYPES)


def bare_labels(events: pa.Table, separator: str = WORDS) -> pa.Array:
    """Each event's verb, with what is always written with it. `events` has `EVENT_COLUMNS`."""
    return written(events["labels"], flags_of(Trees.of(events, separator).bare, events["labels"]), separator)
