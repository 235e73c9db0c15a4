"""dcse script."""

import json
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dcse_dist import checks
from dcse_dist.cli.terminal import printable, quoted_passages
from dcse_dist.mining.rules import SEQUENCE
from dcse_dist.results.script import script
from dcse_dist.results.selection import conditions
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder


def main(arguments: Namespace) -> None:
    course = script(
        Folder.at(arguments.run),
        arguments.vectors,
        arguments.event,
        where=conditions(arguments.where),
        actor=arguments.actor,
        examples=checks.count("examples", arguments.examples, 0),
        log=Progress().log,
    )
    steps, passages = course.steps.to_pylist(), [passage.cell() for passage in course.passages]
    if arguments.json:
        reply = {"event": course.event, "steps": steps, "examples": passages, "warning": course.warning}
        print(json.dumps(reply, indent=2))
        return
    blocks = [printable(course.warning)] if course.warning else []
    if steps:
        seed = next(step["phrase"] for step in steps if step["is_seed"])
        blocks += [f"The usual course of things around: {printable(seed)}", "\n".join(step_lines(steps))]
        blocks.append("\n".join(["The evidence", *edge_lines(steps)]))
    if passages:
        blocks.append("\n".join(["Passages that follow it", *quoted_passages(passages)]))
    print("\n\n".join(blocks))


def step_lines(steps: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """The events of one step are joined by "and", or by "or" where they exclude each other."""
    for earlier, step in zip([None, *steps], steps, strict=False):
        if earlier and earlier["step"] == step["step"]:
            number = "or" if step["fork"] is not None and step["fork"] == earlier["fork"] else "and"
        else:
            number = f"{step['step'] + 1}."
        yield f"  {number:>3} {printable(step['phrase'])}" + "   <- the event asked about" * step["is_seed"]


def edge_lines(steps: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for edge in (edge for step in steps for edge in step["edges"]):
        joined = printable(f"{edge['x_phrase']} {'->' if edge['kind'] == SEQUENCE else '&'} {edge['y_phrase']}")
        order = f"{edge['n_in_order']:,} in this order and {edge['n_against']:,} in the other"
        count = edge["n_happened"] or edge["support"]
        yield f"  {joined}: {count:,} documents, {order}" + ", which shows no order" * (edge["kind"] != SEQUENCE)
        yield from quoted_passages(edge["examples"][:1])
