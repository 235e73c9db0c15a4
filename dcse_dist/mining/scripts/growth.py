"""Growing a script from one event, and putting its steps in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.events.syntax import OBJECT
from dcse_dist.mining.scripts.links import Links
from dcse_dist.runtime.store.schemas import SCRIPTS

FEWEST_STEPS, MOST_STEPS = 5, 10
COUNTS, MODEL = "counts", "model"
_SEED_WEIGHT = 2.0  # of the link to the seed, beside the mean of those to the other steps
_ENOUGH, _GOOD_SHARE = 0.35, 0.4  # a step needs this much pull; beyond the fewest, also this share of the first's
_SURE_GROUPS, _USUAL_SHARE = 3, 0.4
_MOST_SCRIPTS, _SEEDS_TRIED, _SEED_GROUPS, _MOST_SHARED = 60, 600, 8, 1
_OF_THINGS = 0.7  # a seed whose protagonist is the object mostly tells of a door or a letter, and comes later


@dataclass(frozen=True)
class Script:
    seed: int
    steps: list[list[int]]  # in order. Several events in a step exclude each other: the story forks there.

    @property
    def events(self) -> list[int]:
        return [event for step in self.steps for event in step]


def grow(links: Links, seed: int) -> Script:
    """Adds the event that is most strongly linked to the seed and to the steps so far, for as long as one is."""
    counted = cache(partial(_counted, links))
    members, pulls, free = [seed], list[float](), ~links.says_little & ~links.akin(seed)
    while len(members) < MOST_STEPS and free.any():
        others = np.mean([counted(member) for member in members[1:] or members], axis=0)
        by_counts = (_SEED_WEIGHT * counted(seed) + others) / (_SEED_WEIGHT + 1)
        pull = free * by_counts
        if pull.max() < max(_ENOUGH, _GOOD_SHARE * pulls[0] if len(members) >= FEWEST_STEPS else 0):
            break
        best = int(pull.argmax())
        members.append(best)
        pulls.append(float(pull[best]))
        free &= ~links.akin(best)
    steps = _forks(links, members)
    return Script(seed, [steps[place] for place in _in_order(_leads(links, steps))])


def _counted(links: Links, event: int) -> np.ndarray:
    """A link that is far rarer than the event's usual ones is a curiosity, and pulls less."""
    pull, support = (matrix[[event]].toarray()[0] for matrix in (links.pull, links.support))
    usual = _USUAL_SHARE * support[pull > _ENOUGH].max(initial=1)
    return np.asarray(pull * np.sqrt(np.minimum(support / usual, 1)))


def _forks(links: Links, members: Sequence[int]) -> list[list[int]]:
    """Rival outcomes share a step. One that the script lacks is added if counts link it to the seed."""
    steps = [[members[0]]]
    for member in members[1:]:
        fork = next((step for step in steps[1:] if links.rivals(member)[step].all()), None)
        steps.append([member]) if fork is None else fork.append(member)
    to_seed = links.strength[[members[0]]].toarray()[0]
    for step in steps[1:]:
        taken = [event for one in steps for event in one]
        strengths = to_seed * links.rivals(step[0]) * ~np.any([links.akin(event) for event in taken], axis=0)
        if len(step) == 1 and len(taken) < MOST_STEPS and strengths.max() > _ENOUGH:
            step.append(int(strengths.argmax()))
    return steps


def _leads(links: Links, steps: Sequence[Sequence[int]]) -> np.ndarray:
    """How sure it is that one step comes before another, from -1 to 1, times the square root of the evidence."""
    events = [event for step in steps for event in step]
    before = links.before[events][:, events].toarray().astype(np.float64)
    owners = np.repeat(np.eye(len(steps)), list(map(len, steps)), axis=0)
    before = owners.T @ before @ owners
    return np.asarray((before - before.T) / np.sqrt(before + before.T + 1))


def _in_order(leads: np.ndarray) -> tuple[int, ...]:
    """The order that agrees best with the `leads`, by dynamic programming over the sets of steps."""
    rows = leads.tolist()

    @cache
    def best(left: frozenset[int]) -> tuple[float, tuple[int, ...]]:
        options = ((first, *best(left - {first})) for first in sorted(left))
        orders = ((gain + sum(rows[first][other] for other in rest), (first, *rest)) for first, gain, rest in options)
        return max(orders, key=lambda order: order[0], default=(0.0, ()))

    return best(frozenset(range(len(rows))))[1]


def main_scripts(links: Links) -> list[Script]:
    """The best-attested scripts that have little in common, from counts alone, the most clearly ordered first."""
    weight = (links.pull * links.support.log1p()).tolil().data
    promise = np.array([sum(sorted(row)[-MOST_STEPS:]) for row in weight])
    promise *= (links.events["support"].to_numpy() >= _SEED_GROUPS) & ~links.says_little
    promise *= [_OF_THINGS if meaning.slot == OBJECT else 1 for meaning in links.meanings]
    scripts: list[Script] = []
    used = np.zeros(len(promise), bool)
    for seed in np.argsort(-promise, kind="stable")[:_SEEDS_TRIED].tolist():
        if promise[seed] <= 0 or len(scripts) == _MOST_SCRIPTS:
            break
        script = None if used[seed] else grow(links, seed)
        if script and len(script.steps) >= FEWEST_STEPS and used[script.events].sum() <= _MOST_SHARED:
            scripts.append(script)
            used |= np.any([links.akin(event) for event in script.events], axis=0)
    return sorted(scripts, key=lambda script: -np.triu(_leads(links, script.steps)).sum() / len(script.steps))


def describe(links: Links, script: Script, number: int = 0) -> list[dict[str, Any]]:
    """Rows of `scripts/`. Each event is given with its best-attested link to another of the script."""
    events, rows = script.events, []
    support, lift, before, strength = (
        matrix[events][:, events].toarray() for matrix in (links.support, links.lift, links.before, links.strength)
    )
    steps = [step for step, own in enumerate(script.steps) for _ in own]
    for place, event in enumerate(events):
        sure = (support[place] >= _SURE_GROUPS) & (strength[place] > 0)
        seed = events.index(script.seed)
        other = seed if sure[seed] else int((sure * strength[place]).argmax())
        first, second = sorted((place, other))
        row = {"script_id": number, "step": steps[place], "event": links.names[event], "is_seed": place == seed}
        link = {
            "basis": COUNTS,
            "support": int(support[place, other]),
            "linked_to": links.names[events[other]],
            "lift": float(lift[place, other]),
            "n_in_order": int(before[first, second]),
            "n_reversed": int(before[second, first]),
        }
        rows.append(row | (link if sure[other] else dict.fromkeys(link) | {"basis": MODEL, "support": 0}))
    return rows


def script_table(links: Links, scripts: Sequence[Script]) -> pa.Table:
    rows = [row for number, script in enumerate(scripts) for row in describe(links, script, number)]
    return pa.Table.from_pylist(rows, SCRIPTS)
