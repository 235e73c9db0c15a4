"""The comparisons that the page shows: each value of a key against all the others, and the commonest two by two."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from dcse_dist.results.compare.comparison import contrasts, examples_of, leading
from dcse_dist.results.report.findings import Row, picked
from dcse_dist.results.selection import PRONOUN, YEAR, Facet, Facets, Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.runtime.store.tables import partitions

TOP, MOST_KEYS, MOST_PAIRED = 10, 4, 12
_MOST_VALUES, _PASSAGES = 60, 2
_OF_A_ROW = "value kind phrase event count other_count ratio n_groups z q_value"


def comparison_shown(folder: Folder, number: int, stride: int) -> Row | None:
    """By the key of that number, if there are so many. Only every `stride`th file is counted."""
    files = partitions(folder, "events")[::stride]
    ids = (np.unique(from_hex(folder.read_table(name, ["doc_id"])["doc_id"])) for name in files)
    facets = Facets(folder, np.unique(np.concatenate(list(ids))) if stride > 1 else None)
    if not (found := next(islice(_facets(facets), number, None), None)):
        return None
    facet, is_pooled = found
    values = facet.commonest()
    if facet.key == PRONOUN:
        values.sort(key=lambda value: (value != "she", value != "he"))
    pairs = [sorted(pair) for pair in combinations(values[:MOST_PAIRED], 2)]
    tables = [
        leading(one, TOP).to_pylist() for one in contrasts(folder, files, facet, Selection(), [facet.values, *pairs])
    ]
    rows = list({(row["value"], row["event"]): row for table in tables for row in table}.values())
    examples = examples_of(folder, rows, facet, Selection(), _PASSAGES)
    return {
        "key": facet.key,
        "values": values if facet.key == PRONOUN or len(values) > MOST_PAIRED else facet.values,
        "is_pooled": is_pooled,
        "stride": stride,
        "tables": [
            {"values": pair, "rows": [picked(row, _OF_A_ROW) for row in table]}
            for pair, table in zip([None, *pairs], tables, strict=True)
        ],
        "passages": [picked(row, "value event", examples=own) for row, own in zip(rows, examples, strict=True)],
    }


def _facets(facets: Facets) -> Iterator[tuple[Facet, bool]]:
    """Those with a few values, and whether these are ranges. Many years are pooled in round spans."""
    for key in sorted(facets.keys, key=lambda key: (key != PRONOUN, key != YEAR)):
        facet = facets[key]
        if is_pooled := key == YEAR and len(facet.values) > MOST_PAIRED and all(map(str.isdecimal, facet.values)):
            years = list(map(int, facet.values))
            span = next(span for span in (10, 50, 100, 1000, 10**9) if len({y // span for y in years}) <= MOST_PAIRED)
            facet = facet.merged([f"{year - year % span}..{year - year % span + span - 1}" for year in years])
        if 2 <= len(facet.values) <= _MOST_VALUES:
            yield facet, is_pooled
