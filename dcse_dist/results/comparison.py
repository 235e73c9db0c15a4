"""Which events and rules are typical of each value of a key."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from dcse_dist.errors import InputError
from dcse_dist.results.examples import find_events, find_examples
from dcse_dist.results.log_odds import typical
from dcse_dist.results.passages import EXAMPLES, passages_of
from dcse_dist.results.selection import Facet, Facets, Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex, mix
from dcse_dist.runtime.store.tables import event_labels, partitions, require_table

EVENT, RULE = "event", "rule"
COMPARISON = pa.schema(
    dict.fromkeys(("value", "kind", "event"), pa.string())
    | dict.fromkeys(("z", "q_value", "ratio"), pa.float64())
    | dict.fromkeys(("count", "other_count", "n_groups"), pa.int64())
    | {"rule_id": pa.string()}
)
_PLACE = ["doc_id", "group_id", "chain"]
_OTHERS = "\0others"


@dataclass(frozen=True)
class Occurrences:
    """Some events and matches of rules, each with its `doc_id`, `group_id`, `chain`, `event` and `rule_id`."""

    events: pa.Table
    rules: pa.Table

    @classmethod
    def read(cls, folder: Folder, name: str) -> "Occurrences":
        """`name` is a file of events/."""
        base = posixpath.basename(name)
        labels = event_labels(folder, name)
        events = folder.read_table(name, _PLACE).append_column("event", labels)
        rules = folder.read_table(f"matches/{base}", [*_PLACE, "rule_id", "x_event", "y_event"])
        texts = pc.binary_join_element_wise(rules["x_event"], rules["y_event"], " -> ")
        events = events.append_column("rule_id", pa.nulls(len(events), pa.string()))
        return cls(events, rules.append_column("event", texts).select(events.column_names))


def compare(
    folder: Folder, by: str, *, where: Mapping[str, Sequence[str]], actor: str | None, top: int | None, examples: int
) -> pa.Table:
    """`where` may narrow `by` itself. If that leaves one value, it is compared with all the others."""
    require_table(folder, "matches")
    facets = Facets.read(folder)
    facet, selection = facets[by], Selection.of(facets, where, actor)
    narrowed = next((one for one in selection.facets if one.key == facet.key), None)
    others = Selection(tuple(one for one in selection.facets if one is not narrowed))
    if narrowed and len(narrowed.values) == 1:
        codes = np.where(facet.codes < 0, -1, narrowed.codes < 0)
        facet = Facet(facet.key, facet.of_actors, facet.ids, codes, [*narrowed.values, _OTHERS])
    elif narrowed:
        facet = narrowed
    if len(facet.values) < 2:
        raise InputError(f"all that have a {facet.key} have the same one, so there is nothing to compare")
    parts = (Occurrences.read(folder, name) for name in partitions(folder, "events"))
    table = contrast(parts, facet, others).filter(pc.field("value") != _OTHERS)
    return with_examples(folder, leading(table, top) if top else table, facet, others, examples)


def leading(table: pa.Table, top: int) -> pa.Table:
    """Each value's first events and first rules."""
    seen, flags = Counter[tuple](), []
    for key in zip(table["value"].to_pylist(), table["kind"].to_pylist(), strict=True):
        seen[key] += 1
        flags.append(seen[key] <= top)
    return table.filter(pa.array(flags, pa.bool_()))


def contrast(parts: Iterable[Occurrences], facet: Facet, selection: Selection) -> pa.Table:
    """By value, the most typical first. Memory grows with the distinct events of each group, not with the text."""
    items: dict[tuple[str, str | None], int] = {}
    tallies = [
        tally for part in parts for rows in (part.events, part.rules) for tally in _tally(rows, facet, selection, items)
    ]
    if not tallies:
        return COMPARISON.empty_table()
    units, values, columns, counts = map(np.concatenate, zip(*tallies, strict=True))
    _, firsts, rows = np.unique(units, return_index=True, return_inverse=True)
    matrix = csr_array((counts, (rows, columns)), shape=(len(firsts), len(items)))
    events, rule_ids = (pa.array(column, pa.string()) for column in zip(*items, strict=True))
    is_event = rule_ids.is_null().to_numpy(zero_copy_only=False)
    found = typical(matrix, matrix @ is_event.astype(np.int64), values[firsts])
    named = {
        "value": pa.array(facet.values, pa.string()).take(found.values),
        "kind": pa.array([RULE, EVENT]).take(is_event[found.items].astype(np.int64)),
        "event": events.take(found.items),
        "rule_id": rule_ids.take(found.items),
    }
    table = pa.table(found._asdict() | named | {"count": found.n, "other_count": found.n_others}, COMPARISON)
    return table.sort_by([("value", "ascending"), ("z", "descending"), ("event", "ascending")])


def _tally(rows: pa.Table, facet: Facet, selection: Selection, items: dict) -> Iterator[tuple[np.ndarray, ...]]:
    """How often each group has each item under each value. New items are added to `items`."""
    codes = np.where(selection.flags(rows), facet.codes_of(rows), -1)
    rows = rows.append_column("value", [codes]).filter(codes >= 0)
    if len(rows):
        keys = ["group_id", "value", "event", "rule_id"]
        counted = rows.group_by(keys, use_threads=False).aggregate([([], "count_all")])
        texts = counted["event"].combine_chunks().dictionary_encode()
        ids = counted["rule_id"].take(np.unique(texts.indices.to_numpy(), return_index=True)[1])
        distinct = zip(texts.dictionary.to_pylist(), ids.to_pylist(), strict=True)
        numbers = np.array([items.setdefault(item, len(items)) for item in distinct], np.int32)
        values, counts = (counted[name].to_numpy().astype(np.int32) for name in ("value", "count_all"))
        yield mix(from_hex(counted["group_id"]), values), values, numbers[texts.indices.to_numpy()], counts


def with_examples(folder: Folder, table: pa.Table, facet: Facet, selection: Selection, count: int) -> pa.Table:
    """Adds `examples`: passages of each row's event or rule under that row's value."""
    if not count:
        return table.append_column(EXAMPLES, pa.array([[]] * len(table), EXAMPLES.type))
    rows = table.to_pylist()

    def value_of(candidates: pa.Table) -> list[str | None]:
        codes = np.where(selection.flags(candidates), facet.codes_of(candidates), -1)
        return [facet.values[code] if code >= 0 else None for code in codes.tolist()]

    events = find_events(folder, {(row["event"], row["value"]) for row in rows if not row["rule_id"]}, count, value_of)
    rules = find_examples(folder, {(row["rule_id"], row["value"]) for row in rows if row["rule_id"]}, count, value_of)
    found = [(rules if row["rule_id"] else events)[row["rule_id"] or row["event"], row["value"]] for row in rows]
    shown = [[passage.cell() for passage in some] for some in passages_of(folder, found)]
    return table.append_column(EXAMPLES, pa.array(shown, EXAMPLES.type))
