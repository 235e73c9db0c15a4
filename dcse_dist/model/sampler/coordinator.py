"""The coordinator's loop, for every objective: send a field, add up what the workers find under it, and repeat."""

import json
import time
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from dcse_dist.model.workspace import Workspace

# What some workers found. Each value adds up, and `proposed` and `accepted` count the moves of their walks.
Sums = dict[str, Any]
Trace = list[dict[str, Any]]  # rows of schemas.TRACE
State = TypeVar("State", bound=tuple[Any, ...])


class Field(Protocol):
    def sums(self, share: Any) -> Sums:
        """A worker's task: move or sum the parts of its share of the pairs. It must depend on nothing else."""


class Objective(Protocol[State]):
    """Its state is a named tuple of arrays and numbers: with the seed and the sweep's number, all that it needs."""

    state_type: type[State]
    steps: int  # in a sweep

    def start(self) -> State: ...

    def field(self, state: State, sweep: int, step: int) -> tuple[Field, Sequence[Any]]:
        """With the shares of the pairs that it is sent to."""

    def update(self, state: State, step: int, sums: Sums) -> State: ...

    def review(self, state: State, sweep: int) -> tuple[State, dict[str, Any]]:
        """At the start and after each sweep. Gives the objective's columns of the trace."""

    def is_finished(self, state: State) -> bool: ...

    def can_resume(self, sweep: int) -> bool:
        """Whether the workers still have all that they stored in this sweep."""


def add_sums(first: Sums, second: Sums) -> Sums:
    return {name: value + second[name] for name, value in first.items()}


def sweep(objective: Objective[State], workspace: Workspace, state: State, number: int) -> tuple[State, float | None]:
    """With the share of the proposals that were accepted, if any were made."""
    proposed = accepted = 0
    for step in range(objective.steps):
        field, shares = objective.field(state, number, step)
        sums = workspace.reduce(field.sums, shares, add_sums)
        state = objective.update(state, step, sums)
        proposed, accepted = proposed + int(sums["proposed"]), accepted + int(sums["accepted"])
    return state, accepted / proposed if proposed else None


def run(objective: Objective[State], workspace: Workspace, sweeps: int) -> tuple[State, Trace]:
    """There is a checkpoint after every sweep."""

    def record(state: State, acceptance: float | None, began: float) -> State:
        state, columns = objective.review(state, len(trace))
        trace.append({"sweep": len(trace), **columns, "acceptance": acceptance, "seconds": time.perf_counter() - began})
        arrays = {str(place): np.asarray(value) for place, value in enumerate(state)}
        workspace.checkpoint(len(trace) - 1, arrays | {"trace": np.array(json.dumps(trace))})
        return state

    if saved := workspace.resume(objective.can_resume):
        trace: Trace = json.loads(str(saved["trace"]))
        values = (saved[str(place)] for place in range(len(saved) - 1))
        state = objective.state_type(*(value if value.ndim else value.item() for value in values))
        workspace.log(f"The fit goes on after sweep {len(trace) - 1}.")
    else:
        began, trace = time.perf_counter(), []
        state = record(objective.start(), None, began)
    with workspace.progress("sweeps", sweeps, len(trace) - 1) as advance:
        while len(trace) <= sweeps and not objective.is_finished(state):
            began = time.perf_counter()
            state = record(*sweep(objective, workspace, state, len(trace)), began)
            advance(1)
    return state, trace
