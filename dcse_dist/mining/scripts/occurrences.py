"""Where an actor goes through a script: some of its steps, in their order and near each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules.event_types import EVENT_COLUMNS, bare_labels
from dcse_dist.mining.scripts.repertoire import numbers_of
from dcse_dist.mining.scripts.timelines import FARTHEST, REACH

OCCURRENCE_COLUMNS = [*EVENT_COLUMNS, "doc_id", "group_id", "chain", "step", "sentence", "verb", "status", "indexes"]
Row = dict[str, Any]


def occurrences(
    events: pa.Table, labels: pa.ChunkedArray, repertoire: pa.Table, steps: Sequence[Row]
) -> Iterator[list[Row]]:
    """Runs of two or more events of an actor. `steps` are rows of `scripts/`, and an event gets its own as `of`."""
    numbers = {name: number for number, name in enumerate(repertoire["event"].to_pylist())}
    by_number: dict[int, list[Row]] = defaultdict(list)
    for step in (step for step in steps if step["event"] in numbers):
        by_number[numbers[step["event"]]].append(step)
    if not len(events):
        return
    events = events.append_column("label", labels).append_column("detailed", [numbers_of(repertoire, labels)])
    events = events.append_column("bare", [numbers_of(repertoire, bare_labels(events))])
    wanted = pa.array(list(by_number), pa.int64())
    events = events.filter(pc.field("detailed").isin(wanted) | pc.field("bare").isin(wanted))
    rows = events.sort_by([(name, "ascending") for name in ("doc_id", "chain", "step")]).to_pylist()
    for _, own in groupby(rows, lambda row: (row["doc_id"], row["chain"])):
        by_script: dict[int, list[Row]] = defaultdict(list)
        for row in own:
            fitting = {
                step["script_id"]: step for name in ("bare", "detailed") for step in by_number.get(row[name], ())
            }
            for script, step in fitting.items():
                by_script[script].append(row | {"of": step})
        for script in sorted(by_script):
            yield from _runs(by_script[script])


def _runs(rows: Sequence[Row]) -> Iterator[list[Row]]:
    run = [rows[0]]
    for row in rows[1:]:
        if _goes_on(run[-1], row):
            run.append(row)
            continue
        if len(run) > 1:
            yield run
        run = [row]
    if len(run) > 1:
        yield run


def _goes_on(last: Mapping[str, Any], row: Mapping[str, Any]) -> bool:
    near = row["step"] - last["step"] <= REACH and abs(row["sentence"] - last["sentence"]) <= FARTHEST
    return bool(near and row["of"]["step"] > last["of"]["step"])
