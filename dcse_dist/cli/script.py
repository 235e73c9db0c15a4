"""dcse script."""

import json
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dcse_dist import checks
from dcse_dist.cli.terminal import printable, quoted_passages
from dcse_dist.mining.scripts.growth import COUNTS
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
        print(
            json.dumps(
                {"event": course.event, "steps": steps, "examples": passages, "warning": course.warning}, indent=2
            )
        )
        return
    print(f"The usual course of things around: {printable(course.event)}\n")
    print("\n".join(step_lines(steps)))
    if course.warning:
        print(f"\n{course.warning}")
    if passages:
        print("\nPassages that follow it\n" + "\n".join(quoted_passages(passages)))


def step_lines(steps: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    width, seed = max(len(step["event"]) for step in steps), next(step["event"] for step in steps if step["is_seed"])
    for earlier, step in zip([None, *steps], steps, strict=False):
        number = "or" if earlier and earlier["step"] == step["step"] else f"{step['step'] + 1}."
        if step["is_seed"]:
            basis = "<- the event asked about"
        elif step["basis"] == COUNTS:
            basis = f"in {step['support']:,} documents" + f", with {step['linked_to']}" * (step["linked_to"] != seed)
        else:
            basis = "only the model supports this"
        yield f"  {number:>3} {printable(step['event']):<{width}}   {printable(basis)}"
