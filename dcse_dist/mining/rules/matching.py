"""Finding the attested and the background's rules in pairs: in those that they were mined from, or in new ones."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.columns import with_links
from dcse_dist.mining.merging import Merges
from dcse_dist.mining.rules.containment import Trees, find, spread, text_keys
from dcse_dist.mining.rules.cutting import cut, flags_of, written
from dcse_dist.mining.rules.proposals import Catalogue, rule_keys
from dcse_dist.mining.rules.strongest import background_rules, strongest_rules
from dcse_dist.mining.rules.subtrees import events_in, read_subtrees
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex, to_hex
from dcse_dist.runtime.store.schemas import MATCHES, PAIRS, SIDES

_TREE = ("parents", "labels", "attached")
_COPIED = [name for name in MATCHES.names if name in PAIRS.names]
PAIR_COLUMNS = [*_COPIED, *(f"{side}_{name}" for side in SIDES for name in (*_TREE, "indexes", "links"))]
_SLICE_PAIRS = 8192


class Sought(NamedTuple):
    keys: np.ndarray  # of the rules, in order
    rule_ids: np.ndarray
    x_keys: np.ndarray  # of the rules' events, in order
    y_keys: np.ndarray
    parts: np.ndarray  # the keys of those and of their parts

    @classmethod
    def read(cls, folder: Folder, separator: str) -> "Sought":
        rules = pa.concat_tables([strongest_rules(folder), background_rules(folder).filter(pc.field("strength") == 0)])
        return cls.of(rules, read_subtrees(folder, events_in(rules).to_pylist(), ()), separator)

    @classmethod
    def of(cls, rules: pa.Table, subtrees: pa.Table, separator: str) -> "Sought":
        """`subtrees` are those of the rules' events."""
        x, y = (text_keys(rules[f"{side}_event"], separator) for side in SIDES)
        parts = Catalogue.of(subtrees, separator).keys
        order = np.argsort(keys := rule_keys(x, y))
        return cls(keys[order], from_hex(rules["rule_id"])[order], np.unique(x), np.unique(y), parts)


def match_pairs(pairs: pa.Table, sought: Sought, merges: Merges) -> pa.Table:
    """Rows of `matches/`. `pairs` has `PAIR_COLUMNS`."""
    starts = range(0, len(pairs) if len(sought.keys) else 0, _SLICE_PAIRS)
    found = (_match(pairs.slice(start, _SLICE_PAIRS), sought, merges) for start in starts)
    return pa.concat_tables([MATCHES.empty_table(), *found])


def _match(pairs: pa.Table, sought: Sought, merges: Merges) -> pa.Table:
    names = with_links(pairs, _TREE)
    sides = {s: merges.applied(pairs.select([f"{s}_{name}" for name in names]).rename_columns(names)) for s in SIDES}

    def held(side: str, wanted: np.ndarray) -> tuple[np.ndarray, ...]:
        found = Trees.of(sides[side], merges.separator).contained(sought.parts)
        return found.take(np.flatnonzero(find(wanted, found.keys) >= 0))[:3]

    (x_rows, x_masks, x_keys), (y_rows, y_masks, y_keys) = held("x", sought.x_keys), held("y", sought.y_keys)
    x, y = spread(np.searchsorted(y_rows, x_rows), np.searchsorted(y_rows, x_rows, side="right"))
    rules = find(sought.keys, rule_keys(x_keys[x], y_keys[y]))
    x, y, rules = x[rules >= 0], y[rules >= 0], rules[rules >= 0]
    taken = pairs.take(x_rows[x])
    columns = {name: taken[name] for name in _COPIED} | {"rule_id": to_hex(sought.rule_ids[rules])}
    for side, masks in zip(SIDES, (x_masks[x], y_masks[y]), strict=True):
        labels = sides[side]["labels"].take(x_rows[x])
        kept, indexes = flags_of(masks, labels), taken[f"{side}_indexes"]
        columns[f"{side}_event"] = written(labels, kept, merges.separator)
        columns[f"{side}_kept"] = cut(indexes, kept & (np.asarray(pc.list_flatten(indexes)) >= 0))  # no hollow root
    return pa.table(columns).select(MATCHES.names).cast(MATCHES)
