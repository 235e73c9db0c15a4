"""Which cells of a log's rows are parts of their events, and how those are written. Numbers fall into thirds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.logs.cases import places_within, ranks, starts
from dcse_dist.corpus.logs.rows import cells_of
from dcse_dist.runtime.store.schemas import ATTRIBUTES

FEWEST_GROUPS, MOST_VALUES = 3, 50  # that have a value; of an activity's attribute
_USUAL_SHARE = 0.95  # a value that an activity has more often than this tells nothing
_STRAY_SHARE = 0.05  # an activity that has a column so much less often than another does has it by accident
_FEW_NUMBERS, _NUMERIC_SHARE = 5, 0.8
_THIRDS = pa.array(["low", "medium", "high"])
_CODE = (
    r"(?i:resource|user|group|code|zip|(^|[^a-z])(id|no|nr)$)|[a-z](I[Dd]|No|Nr)$"  # names of numbers without a size
)
_DATE = r"^(\d{4}[-/]\d\d?[-/]\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d)"
_KEYS = ["activity", "attribute"]


def find_attributes(rows: pa.Table) -> pa.Table:
    """`attributes/`, from the rows of a sample of cases."""
    cells = _cells(rows)
    cells = cells.filter(~pc.match_substring_regex(pc.field("value"), _DATE))
    activities, pairs, columns = rows["activity"].unique(), ranks(_joined(cells, _KEYS)), ranks(cells["attribute"])
    totals = np.bincount(pc.index_in(rows["activity"], activities))
    filled, fullest = np.bincount(pairs)[pairs] / totals[_places(cells, activities)], np.zeros(len(cells))
    np.maximum.at(fullest, columns, filled)
    cells = cells.filter(filled >= _STRAY_SHARE * fullest[columns])
    sizes = cells.filter(~pc.match_substring_regex(pc.field("attribute"), _CODE))
    sizes = sizes.group_by(_KEYS).aggregate([("number", "list")])
    found = []
    for own, numbers in zip(sizes.select(_KEYS).to_pylist(), sizes["number_list"], strict=True):
        known = numbers.values.drop_null().to_numpy()
        if len(known) >= _NUMERIC_SHARE * len(numbers) and len(np.unique(known)) > _FEW_NUMBERS:
            digits = 2 - int(np.floor(np.log10(np.ptp(np.quantile(known, [0.1, 0.9])) or np.ptp(known))))
            low, high = np.quantile(known, [1 / 3, 2 / 3]).round(digits)
            found.append(own | {"low_up_to": low, "high_above": high})
    cells = _binned(cells, pa.Table.from_pylist(found, ATTRIBUTES))
    counted = cells.group_by([*_KEYS, "value", "low_up_to", "high_above"])
    counted = counted.aggregate([("group_id", "count_distinct"), ([], "count_all")])
    counted = counted.rename_columns({"group_id_count_distinct": "support"})
    shares = counted["count_all"].to_numpy() / totals[_places(counted, activities)]
    counted = counted.filter((counted["support"].to_numpy() >= FEWEST_GROUPS) & (shares <= _USUAL_SHARE))
    counted = counted.sort_by(
        [*((key, "ascending") for key in _KEYS), ("support", "descending"), ("value", "ascending")]
    )
    counted = counted.filter(places_within(starts(ranks(_joined(counted, _KEYS)))) < MOST_VALUES)
    is_own = pc.equal(*(pc.utf8_lower(counted[key]) for key in _KEYS))
    names = pc.replace_substring_regex(pc.binary_join_element_wise(counted["attribute"], "=", ""), "^(case|org):", "")
    labels = pc.binary_join_element_wise("(", pc.if_else(is_own, "", names), counted["value"], ")", "")
    return counted.append_column("label", labels).select(ATTRIBUTES.names)


def labels_of(rows: pa.Table, attributes: pa.Table) -> pa.Array:
    """For each of the `cells_of` the rows, its label, or null if it is no part of the event."""
    cells, keys = _binned(_cells(rows), attributes), [*_KEYS, "value"]
    return attributes["label"].take(pc.index_in(_joined(cells, keys), _joined(attributes, keys))).combine_chunks()


def _cells(rows: pa.Table) -> pa.Table:
    owners, names, values = cells_of(rows)
    columns = {name: rows[name].take(owners) for name in ("activity", "group_id")}
    return pa.table(columns | {"attribute": names, "value": values, "number": _numbers(names, values)})


def _numbers(names: pa.Array, values: pa.Array) -> pa.Array:
    """A comma sets off thousands, unless some number of its column shows that it is the decimal mark."""
    coded = values.dictionary_encode()
    texts = pc.replace_substring_regex(coded.dictionary, r"[\p{Sc}%' ]", "")
    shows = pc.match_substring_regex(texts, r"^-?([\d.]+,(\d\d?|\d{4,})|0,\d+)$").take(coded.indices)
    readings = []
    for thousands in (".", ","):
        plain = pc.replace_substring(pc.replace_substring(texts, thousands, ""), ",", ".")
        is_number = pc.match_substring_regex(plain, r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?$")
        readings.append(pc.if_else(is_number, plain, None).cast(pa.float64()).take(coded.indices))
    return pc.if_else(pc.is_in(names, names.filter(shows).unique()), *readings)


def _binned(cells: pa.Table, attributes: pa.Table) -> pa.Table:
    """With the bounds that `attributes` gives each cell, and its third in place of a number that has bounds."""
    places = pc.index_in(_joined(cells, _KEYS), _joined(attributes, _KEYS))
    bounds = {name: attributes[name].take(places) for name in ("low_up_to", "high_above")}
    third = pc.add(*(pc.greater(cells["number"], bound).cast(pa.int8()) for bound in bounds.values()))
    columns = {name: cells[name] for name in (*_KEYS, "group_id")}
    return pa.table(columns | bounds | {"value": pc.coalesce(_THIRDS.take(third), cells["value"])})


def _places(table: pa.Table, activities: pa.Array) -> np.ndarray:
    return np.asarray(pc.index_in(table["activity"], activities), np.int64)


def _joined(table: pa.Table, keys: list[str]) -> pa.Array:
    return pc.binary_join_element_wise(*(table[key] for key in keys), "\n").combine_chunks()
