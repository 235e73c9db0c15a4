"""The parallel chain. The coordinator owns C; the subtrees stay with the shards, whose sum it is handed."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from dcse_dist.model.sampler.half_sweep import MoveSettings, Part, Request


class Sum(NamedTuple):
    """Of some shards' parts."""

    moment: np.ndarray
    total: np.ndarray
    counts: np.ndarray  # pairs, words, proposals, and those accepted

    @classmethod
    def of(cls, part: Part) -> "Sum":
        return cls(part.moment, part.total, np.array([len(part.masks), part.words, part.proposed, part.accepted]))

    def added(self, other: "Sum") -> "Sum":
        moment = np.add(self.moment, other.moment, dtype=np.float64)
        return Sum(moment, self.total + other.total, self.counts + other.counts)


class Shards(Protocol):
    def __len__(self) -> int: ...

    def half_sweep(self, request: Request, sweep: int, keys: list[int]) -> Sum:
        """Each shard's half of this sweep, with a key each. Sweep 0 only sums the subtrees of the start."""


class Target(Protocol):
    """What a chain makes of C."""

    @property
    def own_weight(self) -> float:
        """See `Request`."""

    @property
    def content_only(self) -> bool:
        """See `moves.link`."""

    def field(self, moment: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The field under which subtrees move in a half sweep."""

    def value(self, moment: np.ndarray, spectrum: np.ndarray) -> float:
        """The log of the unnormalised target, given C and its singular values."""


@dataclass(frozen=True)
class State:
    """All that a checkpoint needs beside the subtrees: randomness comes from the seed and the sweep's number."""

    sweep: int
    size: int  # pairs
    moment: np.ndarray  # C, (k, k), x by y
    means: np.ndarray  # (2, k)
    words: tuple[int, int]  # content words kept on each side


@dataclass(frozen=True)
class Diagnostics:
    """A row of the trace."""

    sweep: int
    hsic: float  # Eq. 4
    objective: float  # the log of the unnormalised target, per pair
    acceptance: float | None  # None before the first sweep
    top_share: float  # of HSIC, in C's first singular direction
    words_kept: float  # content words per subtree


def start(rank: int, shards: Shards) -> State:
    """The first pass finds x's mean, the second y's and C."""
    state = State(0, 0, np.zeros((rank, rank)), np.zeros((2, rank)), (0, 0))
    for side in (0, 1):
        request = Request(
            side, state.moment, 0.0, state.means[side], state.means[1 - side], MoveSettings(0, 0.0, False)
        )
        state = _after(state, side, shards.half_sweep(request, 0, [0] * len(shards)))
    return state


def sweep(state: State, target: Target, steps: int, word_cost: float, seed: int, shards: Shards) -> tuple[State, float]:
    """Move all x subtrees, then all y subtrees. Returns the new state and the share of proposals accepted."""
    proposals, tally = MoveSettings(steps, word_cost, target.content_only), np.zeros(2)
    for side in (0, 1):
        rng = np.random.default_rng([seed, state.sweep, side])
        field = target.field(state.moment, rng)
        request = Request(
            side, field.T if side else field, target.own_weight, state.means[side], state.means[1 - side], proposals
        )
        found = shards.half_sweep(request, state.sweep + 1, rng.integers(0, 2**63, len(shards)).tolist())
        state, tally = _after(state, side, found), tally + found.counts[2:]
    return replace(state, sweep=state.sweep + 1), float(tally[1] / max(tally[0], 1))


def diagnose(state: State, target: Target, word_cost: float, acceptance: float | None) -> Diagnostics:
    squares = np.maximum(np.linalg.eigvalsh(state.moment.T @ state.moment), 0)
    size, total = state.size, float(squares.sum())
    return Diagnostics(
        sweep=state.sweep,
        hsic=total / size**2,
        objective=(target.value(state.moment, np.sqrt(squares)) - word_cost * sum(state.words)) / size,
        acceptance=acceptance,
        top_share=float(squares[-1]) / total if total else 0.0,
        words_kept=sum(state.words) / (2 * size),
    )


def _after(state: State, side: int, found: Sum) -> State:
    (size, words), means = found.counts[:2].tolist(), state.means.copy()
    means[side] = found.total / size
    moment = np.array(found.moment.T if side else found.moment, np.float64, order="C")
    return State(state.sweep, size, moment, means, (state.words[0], words) if side else (words, state.words[1]))
