"""The loop of an objective that moves the training pairs' subtrees, with a checkpoint after every sweep."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from dcse_dist.model.sampler import coordinator
from dcse_dist.model.sampler.coordinator import State, Target
from dcse_dist.model.sampler.subtrees import Subtrees
from dcse_dist.model.training import Training
from dcse_dist.model.workspace import Arrays, Loader

Sweep = Callable[[State, Subtrees], tuple[State, float]]  # the next state, and the share of proposals accepted
Trace = list[dict[str, Any]]


def parallel_sweep(training: Training, target: Target, word_cost: float) -> Sweep:
    settings = training.settings
    return lambda state, subtrees: coordinator.sweep(state, target, settings.steps, word_cost, settings.seed, subtrees)


def run_chain(training: Training, target: Target, word_cost: float, sweep: Sweep) -> tuple[State, Trace, list[Loader]]:
    """Also returns each shard's last subtrees."""
    workspace, sweeps = training.workspace, training.settings.sweeps
    subtrees = training.subtrees(training.settings.start)

    def record(state: State, acceptance: float | None, began: float) -> None:
        row = asdict(coordinator.diagnose(state, target, word_cost, acceptance))
        trace.append(row | {"seconds": time.perf_counter() - began})
        workspace.checkpoint(state.sweep, _pack(state, trace))

    if saved := workspace.resume(subtrees.are_whole):
        state, trace = _unpack(saved, training.size)
        workspace.log(f"The chain goes on after sweep {state.sweep}.")
    else:
        began, trace = time.perf_counter(), []
        record(state := _start(training, subtrees), None, began)
    with workspace.progress("sweeps", sweeps, state.sweep) as advance:
        while state.sweep < sweeps:
            began = time.perf_counter()
            state, acceptance = sweep(state, subtrees)
            record(state, acceptance, began)
            advance(1)
    return state, trace, subtrees.keep(state.sweep, asdict(training.settings))


def _start(training: Training, subtrees: Subtrees) -> State:
    if training.settings.start != "whole":
        return coordinator.start(training.mapping.rank, subtrees)
    words = tuple(training.whole["words"].tolist())
    return State(0, training.size, training.whole_moment, training.whole_means, words)


def _pack(state: State, trace: Trace) -> Arrays:
    return {
        "moment": state.moment,
        "means": state.means,
        "words": np.array(state.words),
        "trace": np.array(json.dumps(trace)),
    }


def _unpack(arrays: Arrays, size: int) -> tuple[State, Trace]:
    trace = json.loads(str(arrays["trace"]))
    return State(trace[-1]["sweep"], size, arrays["moment"], arrays["means"], tuple(arrays["words"].tolist())), trace
