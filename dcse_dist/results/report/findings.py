"""The scripts, rules and comparisons that the report shows."""

from collections.abc import Collection, Iterator
from itertools import groupby, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.mining.scripts.links import Links
from dcse_dist.results.compare.comparison import contrast, leading
from dcse_dist.results.evidence.examples import ANYWHERE, find_examples
from dcse_dist.results.evidence.scripts import edge_examples
from dcse_dist.results.reading import fold
from dcse_dist.results.selection import PRONOUN, YEAR, Facet, Facets, Selection
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.runtime.store.tables import partitions

MOST_RULES, PASSAGES = 3000, 3
MOST_KEYS, _MOST_VALUES, _MOST_YEARS, _MOST_ROWS = 4, 60, 12, 10
_MOST_FILES, _FILES_FOR_FORMS = 400, 8  # of events/, for comparisons and for inflections


def rules_shown(folder: Folder, executor: Executor) -> list[dict[str, Any]]:
    """Each has its `examples`."""
    rules = fold(strongest_rules(folder, 10 * MOST_RULES, executor), MOST_RULES)
    found = find_examples(folder, {(rule["rule_id"], ANYWHERE) for rule in rules}, PASSAGES, None, executor)
    return [rule | {"examples": found[rule["rule_id"], ANYWHERE]} for rule in rules]


def scripts_shown(folder: Folder) -> list[dict[str, Any]]:
    """Each has its `seed`, its `steps`, which are lists of events, and its `edges`, each with its `examples`."""
    rows, edges = (
        [row for name in partitions(folder, table) for row in folder.read_table(name).to_pylist()]
        for table in ("scripts", "script_edges")
    )
    keys = [(edge["x_event"], edge["y_event"]) for edge in edges]
    found = edge_examples(folder, Links.read(folder), set(keys), PASSAGES, Selection())
    edges = [edge | {"examples": found[key]} for edge, key in zip(edges, keys, strict=True)]
    scripts = []
    for number, own in groupby(rows, lambda row: row["script_id"]):
        steps = [list(events) for _, events in groupby(own, lambda row: row["step"])]
        seed = next(row["event"] for step in steps for row in step if row["is_seed"])
        scripts.append({"seed": seed, "steps": steps, "edges": [one for one in edges if one["script_id"] == number]})
    return scripts


def comparison_shown(folder: Folder, number: int) -> dict[str, Any] | None:
    """By the key of that number, if there are so many. Of a very large run, evenly spaced files are compared."""
    files = partitions(folder, "events")
    stride = -(-len(files) // _MOST_FILES)
    files = files[::stride]
    ids = [np.unique(from_hex(folder.read_table(name, ["doc_id"])["doc_id"])) for name in files]
    sample = np.unique(np.concatenate(ids))
    if (facet := next(islice(_facets(Facets(folder, sample)), number, None), None)) is None:
        return None
    table = contrast(folder, files, facet, Selection())
    return {"key": facet.key, "rows": leading(table, _MOST_ROWS).to_pylist(), "stride": stride}


def _facets(facets: Facets) -> Iterator[Facet]:
    for key in sorted(facets.keys, key=lambda key: (key != PRONOUN, key != YEAR)):
        facet = facets[key]
        if key == PRONOUN and {"he", "she"} <= set(facet.values):
            facet = facet.among(["he", "she"])
        elif key == YEAR and len(facet.values) > _MOST_YEARS and all(map(str.isdecimal, facet.values)):
            years = sorted(int(facet.values[code]) for code in facet.codes)
            middle = min(years[len(years) // 2], years[-1] - 1)
            facet = facet.merged(facet.pooled([f"{years[0]}..{middle}", f"{middle + 1}..{years[-1]}"]))
        if 2 <= len(facet.values) <= _MOST_VALUES:
            yield facet


def inflections(folder: Folder, labels: Collection[str]) -> dict[str, list[str]]:
    """For the search: each word as the text has it, with those of the `labels` that it is written as."""
    files, found = partitions(folder, "events"), set()
    for name in files[:: -(-len(files) // _FILES_FOR_FORMS)]:
        trees = folder.read_table(name, ["words", "labels"])
        both = pa.table({column: pc.utf8_lower(pc.list_flatten(trees[column])) for column in trees.column_names})
        for row in both.group_by(both.column_names).aggregate([]).to_pylist():
            found |= {
                (row["words"], label)
                for label in [word for word in row["labels"].split() if word not in ("x", "not")][:1]
            }
    forms = sorted((word, label) for word, label in found if word and word != label and label in labels)
    return {word: [label for _, label in own] for word, own in groupby(forms, lambda form: form[0])}
