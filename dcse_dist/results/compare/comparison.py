"""Which events and rules are typical of each value of a key."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from dcse_dist.errors import InputError
from dcse_dist.mining.facts import happened
from dcse_dist.mining.rules import SEQUENCE
from dcse_dist.results.compare.log_odds import Moments, typical
from dcse_dist.results.evidence.examples import Example, find_events, find_examples
from dcse_dist.results.evidence.passages import EXAMPLES, passages_of
from dcse_dist.results.labelled import labelled_events, phrase_of
from dcse_dist.results.selection import Facet, Facets, Selection, by_key
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex, mix
from dcse_dist.runtime.store.schemas import SIDES
from dcse_dist.runtime.store.tables import event_labels, partitions, read_rules, require_table

EVENT, RULE = "event", "rule"
COMPARISON = pa.schema(
    dict.fromkeys(("value", "kind", "event"), pa.string())
    | dict.fromkeys(("z", "q_value", "ratio"), pa.float64())
    | dict.fromkeys(("count", "other_count", "n_groups"), pa.int64())
    | dict.fromkeys(("rule_id", "phrase"), pa.string())
    | dict.fromkeys(("n_mentions", "other_mentions"), pa.int64())
)
_PLACE = ["doc_id", "group_id", "chain"]
_OF_A_MATCH = ["rule_id", "x_event", "y_event", "x_status", "y_status"]
_SUMS = [("count", "sum"), ("all", "sum")]
_OTHERS = "\0others"
_MOST_HELD = 2**21  # counts of an item in a group, before those of finished groups are added up
_TALLY = pa.schema(
    {"group": pa.uint64(), "value": pa.int32(), "item": pa.int32()} | dict.fromkeys(("count", "all"), pa.int64())
)
_SUREST_FIRST = [("value", "ascending"), ("q_value", "ascending"), ("z", "descending"), ("event", "ascending")]
_Item = tuple[str, str | None]  # an event, or a rule with its id


def compare(
    folder: Folder, by: str, *, where: Mapping[str, Sequence[str]], actor: str | None, top: int | None, examples: int
) -> pa.Table:
    """`where` may narrow `by` itself. If that leaves one value, it is compared with all the others."""
    require_table(folder, "matches")
    facets = Facets(folder)
    facet, wanted = facets[by], by_key(facets, where)
    if facet.key in wanted:
        names = facet.pooled(wanted.pop(facet.key))
        facet = facet.merged([name or _OTHERS for name in names] if len(set(names) - {None}) == 1 else names)
    if len(facet.values) < 2:
        raise InputError(f"all that have a {facet.key} have the same one, so there is nothing to compare")
    others = Selection.of(facets, wanted, actor)
    table = contrast(folder, partitions(folder, "events"), facet, others).filter(pc.field("value") != _OTHERS)
    return with_examples(folder, leading(table, top) if top else table, facet, others, examples)


def leading(table: pa.Table, top: int) -> pa.Table:
    """Each value's first events and first rules."""
    seen, flags = Counter[tuple](), []
    for key in zip(table["value"].to_pylist(), table["kind"].to_pylist(), strict=True):
        seen[key] += 1
        flags.append(seen[key] <= top)
    return table.filter(pa.array(flags, pa.bool_()))


def contrast(folder: Folder, files: Sequence[str], facet: Facet, selection: Selection) -> pa.Table:
    """By value, the surest first. `files` are of events/."""
    return contrasts(folder, files, facet, selection, [facet.values])[0]


def contrasts(
    folder: Folder, files: Sequence[str], facet: Facet, selection: Selection, choices: Sequence[Sequence[str]]
) -> list[pa.Table]:
    """A `contrast` among each choice of the facet's values, all from one count."""
    items: dict[_Item, int] = {}
    parts = (_moments(tally, items, len(facet.values)) for tally in _tallies(folder, files, facet, selection, items))
    (whole, common), everything = reduce(Moments.added, parts).of_common_items(), list(items)
    listed = [everything[place] for place in common.tolist()]
    moments = [Moments(*(sums[list(map(facet.values.index, values))] for sums in whole)) for values in choices]
    findings = list(map(typical, moments))
    shown = list({listed[item] for found in findings for item in found.items.tolist()})
    phrases, tables = dict(zip(shown, _phrases(folder, files, shown), strict=True)), []
    for values, own, found in zip(choices, moments, findings, strict=True):
        chosen = [listed[item] for item in found.items.tolist()]
        mentions = own.mentions[found.values, found.items] if chosen else np.zeros(0)
        named = {
            "value": [values[value] for value in found.values.tolist()],
            "kind": [RULE if rule_id else EVENT for _, rule_id in chosen],
            "event": [event for event, _ in chosen],
            "rule_id": [rule_id for _, rule_id in chosen],
            "phrase": [phrases[item] for item in chosen],
            "n_mentions": mentions.astype(np.int64),
            "other_mentions": (own.mentions.sum(axis=0)[found.items] - mentions).astype(np.int64),
        }
        table = pa.table(found._asdict() | named | {"count": found.n, "other_count": found.n_others}, COMPARISON)
        tables.append(table.sort_by(_SUREST_FIRST))
    return tables


def _phrases(folder: Folder, files: Sequence[str], items: Sequence[_Item]) -> list[str]:
    """Only a rule with an order says "then". The output of `apply` has no rules, so there they stay labels."""
    found, ids = dict[_Item, str](), {rule_id for _, rule_id in items if rule_id}
    for name in partitions(folder, "rules"):
        places = pc.is_in(folder.read_table(name, ["rule_id"])["rule_id"], pa.array(ids, pa.string()))
        for rule in read_rules(folder, name, np.flatnonzero(places)).to_pylist():
            link = ", then " if rule["kind"] == SEQUENCE else ", and "
            text = link.join(rule[f"{side}_phrase"] or rule[f"{side}_event"] for side in SIDES)
            found[f"{rule['x_event']} -> {rule['y_event']}", rule["rule_id"]] = text
    lacking = {event for event, rule_id in items if not rule_id}
    for name in takewhile(lambda _: lacking, files):
        places = pc.index_in(pa.array(lacking, pa.string()), event_labels(folder, name).combine_chunks()).drop_null()
        for row in labelled_events(folder, name, [], np.sort(places)).to_pylist():
            found[row["label"], None] = phrase_of(row, row["label"])
            lacking.remove(row["label"])
    return [found.get(item, item[0].replace(" -> ", ", and ")) for item in items]


def _tallies(
    folder: Folder, files: Sequence[str], facet: Facet, selection: Selection, items: dict[_Item, int]
) -> Iterator[pa.Table]:
    """Batches of whole groups. A group is held only until its last file, so memory does not grow with the corpus."""
    groups = [np.unique(from_hex(folder.read_table(name, ["group_id"])["group_id"])) for name in files]
    held, carried = _TALLY.empty_table(), 0
    for number, name in enumerate(files, 1):
        counted = (_tally(rows, facet, selection, items) for rows in _occurrences(folder, name))
        held = pa.concat_tables([held, *counted])
        if len(held) > _MOST_HELD + 2 * carried and number < len(files):
            goes_on = np.isin(held["group"].to_numpy(), np.concatenate(groups[number:]))
            yield held.filter(~goes_on)
            held = held.filter(goes_on).group_by(["group", "value", "item"]).aggregate(_SUMS)
            held, carried = held.rename_columns(_TALLY.names), len(held)
    yield held


def _occurrences(folder: Folder, name: str) -> Iterator[pa.Table]:
    """The events of a file of events/, then its matches of rules, each with `event`, `rule_id` and its `count`."""
    events = folder.read_table(name, [*_PLACE, "status", "activity"])  # a log's labels hold the fields compared
    labels = events["activity"] if "activity" in events.column_names else event_labels(folder, name)
    events = events.select([*_PLACE, "status"]).append_column("event", labels)
    events = events.append_column("count", [happened(events["status"])]).filter(events["event"].is_valid())
    yield events.append_column("rule_id", pa.nulls(len(events), pa.string()))
    rules = folder.read_table(f"matches/{posixpath.basename(name)}", [*_PLACE, *_OF_A_MATCH])
    rules = rules.append_column("count", [happened(rules["x_status"]) & happened(rules["y_status"])])
    yield rules.append_column("event", pc.binary_join_element_wise(rules["x_event"], rules["y_event"], " -> "))


def _tally(rows: pa.Table, facet: Facet, selection: Selection, items: dict[_Item, int]) -> pa.Table:
    """How often each group has each item under each value: as a fact, and in `all`. New items are added to `items`."""
    codes = np.where(selection.flags(rows), facet.codes_of(rows), -1)
    rows = rows.append_column("value", [codes]).filter(codes >= 0)
    counted = rows.group_by(["group_id", "value", "event", "rule_id"], use_threads=False)
    counted = counted.aggregate([("count", "sum"), ([], "count_all")])
    texts = counted["event"].combine_chunks().dictionary_encode()
    ids = counted["rule_id"].take(np.unique(texts.indices.to_numpy(), return_index=True)[1])
    distinct = zip(texts.dictionary.to_pylist(), ids.to_pylist(), strict=True)
    numbers = np.array([items.setdefault(item, len(items)) for item in distinct], np.int32)
    columns = [from_hex(counted["group_id"]), counted["value"], numbers[texts.indices.to_numpy()]]
    return pa.table([*columns, counted["count_sum"], counted["count_all"]], schema=_TALLY)


def _moments(tally: pa.Table, items: Mapping[_Item, int], n_values: int) -> Moments:
    groups, values, columns, *counts = (column.to_numpy() for column in tally.columns)
    _, firsts, rows = np.unique(mix(groups, values), return_index=True, return_inverse=True)
    matrix, mentions = (csr_array((some, (rows, columns)), shape=(len(firsts), len(items))) for some in counts)
    is_event = np.array([rule_id is None for _, rule_id in items], np.int64)
    return Moments.of(matrix, matrix @ is_event, values[firsts], n_values, mentions)


def with_examples(folder: Folder, table: pa.Table, facet: Facet, selection: Selection, count: int) -> pa.Table:
    """Adds `examples`: passages of each row's event or rule under that row's value."""
    if not count:
        return table.append_column(EXAMPLES, pa.array([[]] * len(table), EXAMPLES.type))
    found = examples_of(folder, table.to_pylist(), facet, selection, count)
    shown = [[passage.cell() for passage in some] for some in passages_of(folder, found)]
    return table.append_column(EXAMPLES, pa.array(shown, EXAMPLES.type))


def examples_of(
    folder: Folder, rows: Sequence[Mapping[str, str]], facet: Facet, selection: Selection, count: int
) -> list[list[Example]]:
    def value_of(candidates: pa.Table) -> list[str | None]:
        codes = np.where(selection.flags(candidates), facet.codes_of(candidates), -1)
        return [facet.values[code] if code >= 0 else None for code in codes.tolist()]

    events = find_events(folder, {(row["event"], row["value"]) for row in rows if not row["rule_id"]}, count, value_of)
    rules = find_examples(folder, {(row["rule_id"], row["value"]) for row in rows if row["rule_id"]}, count, value_of)
    return [(rules if row["rule_id"] else events)[row["rule_id"] or row["event"], row["value"]] for row in rows]
