"""The usual course of things around one event, from the corpus's counts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.mining.scripts.growth import COUNTS, FEWEST_STEPS, describe, grow
from dcse_dist.mining.scripts.links import Links
from dcse_dist.mining.scripts.repertoire import identity
from dcse_dist.results.evidence.passages import EXAMPLES, Passage, passages_of
from dcse_dist.results.evidence.scripts import narrowed_links, script_examples
from dcse_dist.results.question import Asked
from dcse_dist.results.reading import finished_record
from dcse_dist.results.saved import SavedModel
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import SCRIPT_EVENTS, SCRIPTS

STEPS = pa.schema([*SCRIPTS.remove(SCRIPTS.get_field_index("script_id")), EXAMPLES])


@dataclass(frozen=True)
class Course:
    event: str  # as it was understood
    steps: pa.Table
    passages: list[Passage]
    warning: str | None


def script(
    folder: Folder,
    vectors: str | None,
    text: str,
    *,
    where: Mapping[str, Sequence[str]],
    actor: str | None,
    examples: int,
    log: Callable[[str], None],
) -> Course:
    if finished_record(folder, "report").settings["pair_columns"]:
        raise InputError("a script follows one actor through a text, and this model was fitted on ready-made pairs")
    links, selection = Links.read(folder), Selection.read(folder, where, actor)
    saved = SavedModel.open(folder, vectors, log)
    event = Asked.of(saved, text)
    links, seed = _with_seed(narrowed_links(folder, links, selection) if selection else links, event)
    rows = describe(links, grow(links, seed))
    found = script_examples(folder, links, rows, examples, selection) if examples else {}
    whole, *own = passages_of(folder, [found.get(key, []) for key in ((0,), *((0, row["event"]) for row in rows))])
    cells = [{"examples": [passage.cell() for passage in some]} for some in own]
    steps = pa.Table.from_pylist([row | cell for row, cell in zip(rows, cells, strict=True)], STEPS)
    return Course(event.written, steps, whole, _warning(rows))


def _warning(rows: Sequence[Mapping[str, object]]) -> str | None:
    counted = sum(row["basis"] == COUNTS for row in rows)
    if counted >= FEWEST_STEPS:
        return None
    return f"There is too little to go on: counts support {counted} of the steps. A script takes more text."


def _with_seed(links: Links, event: Asked) -> tuple[Links, int]:
    """The most detailed part of the event that the repertoire has. If it has none, the event is added."""
    numbers = {identity(meaning): number for number, meaning in enumerate(links.meanings)}
    meant = (event.meaning(form) for level in event.forms for form in level)
    known = [numbers[identity(one)] for one in meant if identity(one) in numbers and not one.says_little]
    if known:
        return links, known[0]
    row: dict[str, Any] = event.head | {"event": event.written, "form": event.head["verb"], "labels": [], "support": 0}
    events = pa.concat_tables([links.events, pa.Table.from_pylist([row], SCRIPT_EVENTS)])
    return Links(events, links.table), len(links.events)
