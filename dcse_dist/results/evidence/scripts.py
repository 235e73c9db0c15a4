"""Real passages that follow a script, and links that are counted again in a part of the corpus."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.scripts.counting import TIMELINE_COLUMNS, count, timelines, without_copies
from dcse_dist.mining.scripts.links import Links, above_chance
from dcse_dist.mining.scripts.mining import labelled
from dcse_dist.mining.scripts.occurrences import OCCURRENCE_COLUMNS, occurrences
from dcse_dist.results.evidence.examples import Example, best
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.tables import partitions

_ENOUGH_RUNS = 20_000  # to choose from; files are read until there are so many


def script_examples(
    folder: Folder, links: Links, steps: Sequence[dict[str, Any]], number: int, selection: Selection
) -> dict[tuple, list[Example]]:
    """The `number` runs with the most steps, by (script), by (script, event) and by (script, event, the next one).

    `steps` are rows of `scripts/`. A run with the script's seed counts as one step longer.
    """
    found = defaultdict[tuple, list[Example]](list)
    seeds, runs = {(step["script_id"], step["event"]) for step in steps if step["is_seed"]}, 0
    named = links.events.filter(
        pc.is_in(links.events["event"], pa.array([step["event"] for step in steps], pa.string()))
    )
    verbs = {word for labels in named["labels"].to_pylist() for label in labels for word in label.split()}
    for name in partitions(folder, "events") if steps else ():
        events, labels = labelled(folder, name, [*OCCURRENCE_COLUMNS, "text"])
        chosen = pc.is_in(events["verb"], pa.array(verbs, pa.string())).to_numpy() & selection.flags(events)
        new = defaultdict[tuple, list[Example]](list)
        for run in occurrences(events.filter(chosen), labels.filter(chosen), named, steps):
            example = Example.of_events(run, [row["of"]["event"] for row in run])
            names = [spot.event for spot in example.spots]
            for own in ((), *zip(names), *pairwise(names)):
                new[run[0]["of"]["script_id"], *own].append(example)
        for key, some in new.items():
            found[key] = best(found[key] + some, number, partial(_shortness, key[0], seeds))
        runs += sum(len(some) for key, some in new.items() if len(key) == 1)
        if runs > _ENOUGH_RUNS:
            break
    return found


def _shortness(script: int, seeds: set[tuple[int, str]], example: Example) -> float:
    """Steps that lie far apart in the text make a poor passage."""
    numbers = [spot.sentence for spot in example.spots]
    has_seed = any((script, spot.event) in seeds for spot in example.spots)
    return (max(numbers) - min(numbers)) / 4 + (not example.is_factual) - len(numbers) - has_seed


def narrowed_links(folder: Folder, links: Links, selection: Selection) -> Links:
    parts = []
    for name in partitions(folder, "events"):
        events, labels = labelled(folder, name, TIMELINE_COLUMNS)
        chosen = selection.flags(events)
        parts.append(timelines(events.filter(chosen), labels.filter(chosen), links.events))
    cells, totals = count(without_copies(pa.concat_tables(parts)))
    return Links.of(links.events, totals.support, above_chance(cells, totals.chance(), totals.pairs))
