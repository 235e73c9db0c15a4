"""The timelines that the page shows: those of the named actors of whom most is told."""

from bisect import bisect_right
from collections import Counter, defaultdict

import pyarrow.compute as pc

from dcse_dist.results.evidence.examples import NOT_FACTS
from dcse_dist.results.names import Names
from dcse_dist.results.report.findings import Row, picked
from dcse_dist.results.selection import Facets, Selection
from dcse_dist.results.timeline import timeline_of
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.tables import partitions

MOST_ACTORS, MOST_ROWS, _MOST_READ = 100, 10_000, 40_000
_FEWEST_EVENTS = 3
_NAMED = r"(^|\s)\p{Lu}\S+$"  # not "king" or "I", which are another actor in each document


def actors_shown(folder: Folder, is_text: bool) -> list[Row]:
    """The longest timelines are cut to one length, so that all have `MOST_ROWS` at most."""
    is_named = pc.match_substring_regex(pc.field("name"), _NAMED if is_text else ".")
    tables = (folder.read_table(name).filter(is_named) for name in partitions(folder, "actors"))
    if not is_text:  # a case's name is its own, so the longest of each file will do
        tables = (table.sort_by([("n_events", "descending")])[:MOST_ACTORS] for table in tables)
    actors = [row for table in tables for row in table.to_pylist()]
    persons = Names(actors).persons() if is_text else {actor["name"]: actor["name"] for actor in actors}
    sizes, chosen = Counter[str](), Counter[str]()
    for actor in actors:
        sizes[persons[actor["name"]]] += actor["n_events"]
    for name, size in sizes.most_common():
        if len(chosen) < MOST_ACTORS and _FEWEST_EVENTS <= size <= min(_MOST_READ - chosen.total(), _MOST_READ // 2):
            chosen[name] = size
    if not chosen:
        return []
    persons = {spelling: name for spelling, name in persons.items() if name in chosen}
    timelines = defaultdict[str, list[Row]](list)
    for row in timeline_of(folder, Selection((Facets(folder).actors(persons),))).to_pylist():
        timelines[row["actor"]].append(row)
    most = bisect_right(range(1, MOST_ROWS + 1), MOST_ROWS, key=lambda most: sum(min(most, n) for n in chosen.values()))
    return [
        {
            "name": name,
            "spellings": sorted(spelling for spelling in persons if persons[spelling] == name),
            "n_events": len(rows),
            "n_documents": len({row["doc_id"] for row in rows}),
            "rows": [
                picked(row, "document date phrase event text", note=NOT_FACTS.get(row["status"])) for row in rows[:most]
            ],
        }
        for name, rows in sorted(timelines.items(), key=lambda item: (-len(item[1]), item[0]))
    ]
