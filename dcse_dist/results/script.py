"""The usual course of things around one event, from the corpus's counts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.events.english.idioms import CHANGED_BY_COMPLEMENT
from dcse_dist.mining.discoveries import BY_CUES, Order
from dcse_dist.mining.scripts.growth import FEWEST_EVENTS, describe, grow
from dcse_dist.mining.scripts.links import Links
from dcse_dist.mining.scripts.mining import links_among
from dcse_dist.results.evidence.passages import EXAMPLES, Passage, passages_of
from dcse_dist.results.evidence.scripts import edge_examples, script_examples, timelines_in
from dcse_dist.results.models import Models
from dcse_dist.results.question import Asked
from dcse_dist.results.reading import finished_record
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import SCRIPT_EDGES, SCRIPTS

# A step has the `edges` that lead to it, or that join it to an earlier event of the same step.
EDGES = pa.schema([*SCRIPT_EDGES.remove(SCRIPT_EDGES.get_field_index("script_id")), EXAMPLES])
STEPS = pa.schema(
    [*SCRIPTS.remove(SCRIPTS.get_field_index("script_id")), EXAMPLES, ("edges", pa.list_(pa.struct(EDGES)))]
)


@dataclass(frozen=True)
class Course:
    event: str  # as it was understood
    warning: str | None
    steps: pa.Table = field(default_factory=STEPS.empty_table)
    passages: Sequence[Passage] = ()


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
    settings = (record := finished_record(folder, "report")).settings
    if settings["pair_columns"] and settings.get("items", "sentences") == "sentences":
        raise InputError("a script follows one actor through a text, and this model was fitted on ready-made pairs")
    links, selection = Links.read(folder), Selection.read(folder, where, actor)
    event = Models(folder, vectors, log).asked(text)
    if selection:
        order = Order(BY_CUES not in record.stages["report"].counts)
        links = links_among(list(timelines_in(folder, links, selection)), links.events, order)
    seeds = _seeds(links, event)
    grown = next((one for seed in seeds if len((one := grow(links, seed)).events) >= FEWEST_EVENTS), None)
    if grown is None:
        return Course(event.written, _too_little(links, event.written, seeds))
    steps, edges = (table.to_pylist() for table in describe(links, [grown]))
    keys = [(edge["x_event"], edge["y_event"]) for edge in edges]
    found = edge_examples(folder, links, keys if examples else [], examples, selection)
    runs = script_examples(folder, links, steps, examples, selection) if examples else []
    whole, *own = passages_of(folder, [runs, *(found.get(key, []) for key in keys)])
    edges = [edge | {"examples": [passage.cell() for passage in some]} for edge, some in zip(edges, own, strict=True)]
    for step in steps:
        step["edges"] = [edge for edge in edges if edge["y_event"] == step["event"]]
        step["examples"] = (step["edges"] or [edge for edge in edges if edge["x_event"] == step["event"]])[0][
            "examples"
        ]
    warnings = [] if len(grown.steps) > 1 else ["These events go together, but the text does not show their order."]
    if (seed := links.names[grown.seed]) != event.written:
        warnings.append(f"{event.written} has no script of its own here. This one is of {seed}.")
    return Course(event.written, " ".join(warnings) or None, pa.Table.from_pylist(steps, STEPS), whole)


def _seeds(links: Links, event: Asked) -> list[int]:
    """The event and its parts, the most detailed first, as far as the repertoire has them."""
    numbers = {label: number for number, labels in enumerate(links.events["labels"].to_pylist()) for label in labels}
    forms = (
        form for level in event.forms for form in level if form == event.written or not event.meaning(form).says_little
    )
    tree = event.tree.to_pylist()[0]  # its verb alone is no form if a word is attached, as in "X write letter"
    verb = [] if tree["verb"] in CHANGED_BY_COMPLEMENT else [tree["labels"][tree["parents"].index(-1)]]
    return [numbers[form] for form in dict.fromkeys([*forms, *verb]) if form in numbers]


def _too_little(links: Links, event: str, seeds: Sequence[int]) -> str:
    if not seeds:
        return f"There is too little to go on: {event} is not among the events that recur in this text."
    seed = links.events.slice(seeds[0], 1).to_pylist()[0]
    return (
        f"There is too little to go on: {seed['support']:,} documents have {seed['event']}, and fewer than "
        f"{FEWEST_EVENTS - 1} telling events go with it beyond chance. `dcse query` shows what came next, and "
        "a built-in model has what is usual elsewhere."
    )
