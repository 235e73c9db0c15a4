"""The rules, scripts and extractions that the page shows. A row's `examples` become its passages."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from math import isfinite
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules import SEQUENCE
from dcse_dist.mining.rules.strongest import background_rules, strongest_rules
from dcse_dist.mining.scripts.links import Links
from dcse_dist.results.answers import WEAK, standing_of
from dcse_dist.results.evidence.examples import ANYWHERE, Example, find_examples, sample_extractions
from dcse_dist.results.evidence.scripts import edge_examples
from dcse_dist.results.reading import fold
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.tables import partitions

MOST_RULES, PASSAGES = 10_000, 3
_MOST_OF_BACKGROUND, _FULLY_QUOTED, _EXTRACTIONS = 2000, 2500, 6  # later rules have one passage
_OF_A_PAIR = "x_event y_event kind n_happened support lift q_value n_in_order n_against order_q"
_OF_A_RULE = f"{_OF_A_PAIR} rule_id expected lift_low lift_high background_q wait"
Row = dict[str, Any]


def picked(row: Mapping[str, Any], names: str, **others: Any) -> Row:
    """Some of a row's cells, with four digits of a fraction."""
    cells = {name: row.get(name) for name in names.split()}
    fractions = {name: cell for name, cell in cells.items() if isinstance(cell, float)}
    return cells | {name: float(f"{cell:.4g}") if isfinite(cell) else None for name, cell in fractions.items()} | others


def rules_shown(folder: Folder, is_of_log: bool, executor: Executor) -> list[Row]:
    """The attested ones, then the background's. Those that `fold` puts together have one `family`."""
    others = background_rules(folder).filter(pc.field("strength") <= 0)[:_MOST_OF_BACKGROUND]
    table = pa.concat_tables([strongest_rules(folder, MOST_RULES, executor), others])
    heads = fold(table, len(table))
    families = {rule["rule_id"]: number for number, head in enumerate(heads) for rule in (head, *head["paraphrases"])}
    keys = [(rule_id, ANYWHERE) for rule_id in table["rule_id"].to_pylist()]
    found, rows = find_examples(folder, keys, PASSAGES, None, executor), []
    for rank, (rule, key) in enumerate(zip(table.to_pylist(), keys, strict=True)):
        kind, is_ordered = standing_of(rule, is_of_log)
        row = picked(rule, _OF_A_RULE, standing=rule["background"] if kind == WEAK else kind, is_ordered=is_ordered)
        rows.append(row | {"family": families[key[0]], "examples": found[key][: 1 if rank >= _FULLY_QUOTED else None]})
    return rows


def scripts_shown(folder: Folder) -> list[Row]:
    """Each has its `steps`, which are rows of scripts/, and its `edges`."""
    steps, edges = (rows_of(folder, table) for table in ("scripts", "script_edges"))
    keys = [(edge["x_event"], edge["y_event"]) for edge in edges]
    found = edge_examples(folder, Links.read(folder), set(keys), PASSAGES, Selection())
    edges = [
        picked(edge, f"script_id {_OF_A_PAIR}", is_ordered=edge["kind"] == SEQUENCE, examples=found[key])
        for edge, key in zip(edges, keys, strict=True)
    ]
    return [
        {
            "steps": [picked(step, "event step fork is_seed") for step in own],
            "edges": [edge for edge in edges if edge["script_id"] == number],
        }
        for number, own in groupby(steps, itemgetter("script_id"))
    ]


def extractions_shown(folder: Folder) -> dict[str, list[Row]]:
    def shown(rows: Iterable[Row]) -> list[Row]:
        return [picked(row, "x_event y_event", examples=[Example.of_pair(row)]) for row in rows]

    return dict(zip(("best", "arbitrary"), map(shown, sample_extractions(folder, _EXTRACTIONS)), strict=True))


def rows_of(folder: Folder, table: str) -> list[Row]:
    return [row for name in partitions(folder, table) for row in folder.read_table(name).to_pylist()]
