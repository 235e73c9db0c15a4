"""Finding the attested rules in pairs: in those that they were mined from, or in new ones."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.mining.rules.containment import Trees, find, spread, text_keys
from dcse_dist.mining.rules.cutting import cut, flags_of, written
from dcse_dist.mining.rules.proposals import Catalogue, cells_of
from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.mining.rules.subtrees import read_subtrees
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex, to_hex
from dcse_dist.runtime.store.schemas import MATCHES, PAIRS, SIDES

_TREE = ("parents", "labels", "attached")
_COPIED = [name for name in MATCHES.names if name in PAIRS.names]
PAIR_COLUMNS = [*_COPIED, *(f"{side}_{name}" for side in SIDES for name in (*_TREE, "indexes"))]
_SLICE_PAIRS = 8192


class Sought(NamedTuple):
    cells: np.ndarray  # of the rules, in order
    rule_ids: np.ndarray
    x_keys: np.ndarray  # of the rules' events, in order
    y_keys: np.ndarray
    parts: np.ndarray  # the keys of those and of their parts

    @classmethod
    def read(cls, folder: Folder, separator: str) -> "Sought":
        rules = strongest_rules(folder)
        events = sorted({event for side in SIDES for event in rules[f"{side}_event"].to_pylist()})
        return cls.of(rules, read_subtrees(folder, events, ()), separator)

    @classmethod
    def of(cls, rules: pa.Table, subtrees: pa.Table, separator: str) -> "Sought":
        """`subtrees` are those of the rules' events."""
        x, y = (
            text_keys(rules[f"{side}_event"], separator) if len(rules) else np.zeros(0, np.uint64) for side in SIDES
        )
        parts = Catalogue.of(subtrees, separator).keys if len(rules) else x
        order = np.argsort(cells := cells_of(x, y))
        return cls(cells[order], from_hex(rules["rule_id"])[order], np.unique(x), np.unique(y), parts)


def match_pairs(pairs: pa.Table, sought: Sought, separator: str) -> pa.Table:
    """Rows of `matches/`. `pairs` has `PAIR_COLUMNS`."""
    starts = range(0, len(pairs) if len(sought.cells) else 0, _SLICE_PAIRS)
    found = (_match(pairs.slice(start, _SLICE_PAIRS), sought, separator) for start in starts)
    return pa.concat_tables([MATCHES.empty_table(), *found])


def _match(pairs: pa.Table, sought: Sought, separator: str) -> pa.Table:
    def held(side: str, wanted: np.ndarray) -> tuple[np.ndarray, ...]:
        trees = Trees.of(pairs.select([f"{side}_{name}" for name in _TREE]).rename_columns(_TREE), separator)
        found = trees.contained(sought.parts)
        return found.take(np.flatnonzero(find(wanted, found.keys) >= 0))[:3]

    (x_rows, x_masks, x_keys), (y_rows, y_masks, y_keys) = held("x", sought.x_keys), held("y", sought.y_keys)
    x, y = spread(np.searchsorted(y_rows, x_rows), np.searchsorted(y_rows, x_rows, side="right"))
    rules = find(sought.cells, cells_of(x_keys[x], y_keys[y]))
    x, y, rules = x[rules >= 0], y[rules >= 0], rules[rules >= 0]
    taken = pairs.take(x_rows[x])
    columns = {name: taken[name] for name in _COPIED} | {"rule_id": to_hex(sought.rule_ids[rules])}
    for side, masks in zip(SIDES, (x_masks[x], y_masks[y]), strict=True):
        kept = flags_of(masks, taken[f"{side}_labels"])
        columns[f"{side}_event"] = written(taken[f"{side}_labels"], kept, separator)
        columns[f"{side}_kept"] = cut(taken[f"{side}_indexes"], kept)
    return pa.table(columns).select(MATCHES.names).cast(MATCHES)
