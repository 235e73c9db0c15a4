"""Real passages for a script and for each of its edges."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from dcse_dist.mining.scripts.links import Links
from dcse_dist.mining.scripts.occurrences import OCCURRENCE_COLUMNS, occurrences
from dcse_dist.mining.scripts.timelines import Timelines
from dcse_dist.model.items import kind_of
from dcse_dist.results.evidence.examples import Example, best
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.tables import event_labels, partitions
from dcse_dist.settings import Settings

Edge = tuple[str, str]
_ENOUGH_RUNS = 2000  # to choose from; files are read until there are so many
_SPARE = 3  # so many more passages than are wanted are gathered, to choose from


def timelines_in(folder: Folder, links: Links, selection: Selection) -> Iterator[Timelines]:
    kind = kind_of(load_record(folder).settings.get("items", Settings.items))
    for name in partitions(folder, "events"):
        timelines = Timelines.read(folder, name, links.events, kind)
        yield timelines.only(selection.flags(timelines.events)) if selection else timelines


def edge_examples(
    folder: Folder, links: Links, edges: Collection[Edge], count: int, selection: Selection
) -> dict[Edge, list[Example]]:
    """Up to `count` for each edge, in which both events happen: in its order, if the text ever has that."""
    numbers, found = {name: number for number, name in enumerate(links.names)}, dict[Edge, list[Example]]()
    lacking = {*edges, *((y, x) for x, y in edges)}
    found |= {edge: [] for edge in lacking}
    for timelines in timelines_in(folder, links, selection) if edges else ():
        wanted = [numbers[x] * len(numbers) + numbers[y] for x, y in lacking]
        for edge, some in _examples_of(timelines, links, wanted, count + _SPARE).items():
            found[edge] = best(found[edge] + some, count + _SPARE, _spread)
            if edge in edges and len({example.group_id for example in found[edge]}) == count + _SPARE:
                lacking -= {edge, *{edge[::-1]}.difference(edges)}
        if not lacking:
            break
    return {edge: (found[edge] or found[edge[::-1]])[:count] for edge in edges}


def _examples_of(timelines: Timelines, links: Links, wanted: Sequence[int], most: int) -> dict[Edge, list[Example]]:
    """For each edge, the `most` that lie closest in the text."""
    places, x, y = timelines.links
    rows, keys, sentences = (
        np.stack(timelines.near)[:, places],
        x * timelines.size + y,
        timelines.events["sentence"].to_numpy(),
    )
    chosen = np.flatnonzero(np.isin(keys, wanted) & timelines.happened[rows].all(axis=0))
    chosen = chosen[np.lexsort((abs(np.subtract(*sentences[rows[:, chosen]])), keys[chosen]))]
    chosen = chosen[np.arange(len(chosen)) - np.searchsorted(keys[chosen], keys[chosen]) < most]
    distinct = np.unique(rows[:, chosen])
    read = timelines.folder.read_rows(timelines.name, distinct, [*OCCURRENCE_COLUMNS, "text"]).to_pylist()
    events, found = dict(zip(distinct.tolist(), read, strict=True)), defaultdict[Edge, list[Example]](list)
    for place in chosen:
        edge = links.names[x[place]], links.names[y[place]]
        both = [events[row] | {"label": name} for row, name in zip(rows[:, place].tolist(), edge, strict=True)]
        found[edge].append(Example.of_events(both, edge))
    return found


def script_examples(
    folder: Folder, links: Links, steps: Sequence[dict[str, Any]], count: int, selection: Selection
) -> list[Example]:
    """The runs through most of one script's `steps`. One with the seed counts as a step longer."""
    seed, found, runs = next(step["event"] for step in steps if step["is_seed"]), list[Example](), 0
    named = links.events.filter(pc.field("event").isin([step["event"] for step in steps]))
    for timelines in timelines_in(folder, Links(named, links.table), Selection()):
        chosen = (timelines.numbers >= 0).any(axis=0) & timelines.happened & selection.flags(timelines.events)
        rows = np.flatnonzero(chosen)
        events = folder.read_rows(timelines.name, rows, [*OCCURRENCE_COLUMNS, "text"])
        own = occurrences(events, event_labels(folder, timelines.name).take(rows), named, steps)
        new = [Example.of_events(run, [row["of"]["event"] for row in run]) for run in own]
        found, runs = best(found + new, count, partial(_shortness, seed)), runs + len(new)
        if runs > _ENOUGH_RUNS:
            break
    return found


def _spread(example: Example) -> int:
    numbers = [spot.sentence for spot in example.spots]
    return max(numbers) - min(numbers)


def _shortness(seed: str, example: Example) -> float:
    """Steps that lie far apart in the text make a poor passage."""
    return _spread(example) / 4 - len(example.spots) - any(spot.event == seed for spot in example.spots)
