"""Growing a script from one event: a small graph of attested links, whose arrows put its events into steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from dcse_dist.events.syntax import OBJECT
from dcse_dist.mining.rules import EITHER_ORDER, SEQUENCE
from dcse_dist.mining.scripts.links import Links
from dcse_dist.runtime.store.schemas import SCRIPT_EDGES, SCRIPTS

FEWEST_EVENTS, MOST_EVENTS = 3, 10
_SEED_WEIGHT = 2.0  # of the link to the seed, beside the mean of those to the other events
_LEAST = 0.15  # the pull that an event needs
_AMPLE, _ENOUGH, _GOOD_SHARE = 5, 0.35, 0.4  # beyond so many events it needs this much, and this share of the first's
_USUAL_SHARE = 0.4
_MOST_SCRIPTS, _SEEDS_TRIED, _MOST_SHARED = 60, 600, 1
_MAIN_EVENTS, _MAIN_STEPS = 4, 3  # a main script has so many at least
_OF_THINGS = 0.7  # a seed whose protagonist is the object mostly tells of a door or a letter, and comes later
Row = dict[str, Any]


@dataclass(frozen=True)
class Script:
    """Every arrow between its events points to a later step, and one leads from each step to the next."""

    seed: int
    steps: list[list[int]]

    @property
    def events(self) -> list[int]:
        return [event for step in self.steps for event in step]

    def with_event(self, links: Links, event: int) -> "Script | None":
        """None if its arrows contradict the steps."""
        follows, precedes = _row(links.arrows.T, event), _row(links.arrows, event)
        first = max((place + 1 for place, step in enumerate(self.steps) if follows[step].any()), default=0)
        stop = min((place for place, step in enumerate(self.steps) if precedes[step].any()), default=len(self.steps))
        if first > stop:
            return None
        if first == stop:
            return Script(self.seed, [*self.steps[:first], [event], *self.steps[first:]])
        leads, pulls = (
            np.array([_row(matrix, event)[step].sum() for step in self.steps]) for matrix in (links.leads, links.pull)
        )
        if not (follows[self.events].any() or precedes[self.events].any()):
            place = int(pulls.argmax())
        else:
            place = max(
                range(first, stop),
                key=lambda place: leads[place + 1 :].sum() - leads[:place].sum() + (place == (first or stop - 1)) / 2,
            )
        return Script(self.seed, [[*step, event] if own == place else step for own, step in enumerate(self.steps)])


def _row(matrix: csr_array, event: int) -> np.ndarray:
    return np.asarray(matrix[[event]].toarray()[0])


def grow(links: Links, seed: int) -> Script:
    """Adds the event that is most strongly linked to the seed and to those so far, for as long as one is."""
    pull_of, script, first_pull = cache(partial(_pull_of, links, links.matrix("support"))), Script(seed, [[seed]]), 0.0
    free = ~links.says_little & ~links.akin(seed)
    while len(script.events) < MOST_EVENTS:
        others = np.mean([pull_of(event) for event in script.events if event != seed] or [pull_of(seed)], axis=0)
        pull = free * (_SEED_WEIGHT * pull_of(seed) + others) / (_SEED_WEIGHT + 1)
        if not links.meanings[seed].verb:  # other items than text are linked to the very next alone
            pull = free * np.max([pull_of(event) for event in script.events], axis=0)
        if pull.max() < (max(_ENOUGH, _GOOD_SHARE * first_pull) if len(script.events) >= _AMPLE else _LEAST):
            break
        best, first_pull = int(pull.argmax()), first_pull or pull.max()
        script = script.with_event(links, best) or script
        free &= ~links.akin(best)
    return script


def _pull_of(links: Links, supports: csr_array, event: int) -> np.ndarray:
    """A link that is far rarer than the event's usual ones is a curiosity, and pulls less."""
    pull, support = _row(links.pull, event), _row(supports, event)
    usual = _USUAL_SHARE * support[pull > _ENOUGH].max(initial=1)
    return np.asarray(pull * np.sqrt(np.minimum(support / usual, 1)))


def main_scripts(links: Links) -> list[Script]:
    """The best-attested scripts with an order that have little in common, the most clearly ordered first."""
    ordered = links.pull * links.matrix("support").log1p() * (links.arrows + links.arrows.T)
    promise = np.array([sum(sorted(row)[-MOST_EVENTS:]) for row in ordered.tolil().data], float) * ~links.says_little
    promise *= [_OF_THINGS if meaning.slot == OBJECT else 1 for meaning in links.meanings]
    scripts, used = list[Script](), np.zeros(len(promise), bool)
    for seed in np.argsort(-promise, kind="stable")[:_SEEDS_TRIED].tolist():
        if promise[seed] <= 0 or len(scripts) == _MOST_SCRIPTS:
            break
        script = Script(seed, []) if used[seed] else grow(links, seed)
        is_large = len(script.steps) >= _MAIN_STEPS and len(script.events) >= _MAIN_EVENTS
        if is_large and used[script.events].sum() <= _MOST_SHARED:
            scripts.append(script)
            used |= np.any([links.akin(event) for event in script.events], axis=0)
    return sorted(
        scripts, key=lambda one: -np.triu(links.leads[one.events][:, one.events].toarray()).sum() / len(one.events)
    )


def describe(links: Links, scripts: Sequence[Script]) -> tuple[pa.Table, pa.Table]:
    """`scripts/` and `script_edges/`."""
    steps, edges = (
        [row | {"script_id": number} for number, script in enumerate(scripts) for row in rows(links, script)]
        for rows in (_steps, _edges)
    )
    return pa.Table.from_pylist(steps, SCRIPTS), pa.Table.from_pylist(edges, SCRIPT_EDGES)


def _steps(links: Links, script: Script) -> Iterator[Row]:
    """Each event is given with one link: to the seed if it has one, else its strongest."""
    forks = _forks(links, script)
    events = [e for step in script.steps for e in sorted(step, key=lambda e: forks.get(links.names[e], MOST_EVENTS))]
    pulls, seed = links.pull[events][:, events].toarray(), events.index(script.seed)
    steps = [step for step, own in enumerate(script.steps) for _ in own]
    for place, event in enumerate(events):
        other = seed if pulls[place, seed] > 0 else int(pulls[place].argmax())
        link = links.between(events[min(place, other)], events[max(place, other)])
        row = {"step": steps[place], "event": links.names[event], "phrase": links.phrases[event], "basis": "counts"}
        row |= {
            "is_seed": place == seed,
            "linked_to": links.names[events[other]],
            "fork": forks.get(links.names[event]),
        }
        yield link | row | {"n_reversed": link["n_against"]}


def _forks(links: Links, script: Script) -> dict[str, int]:
    """A number for each set of events in one step of which every two exclude each other after an earlier event."""
    known, earlier, sets = links.forks.to_pylist(), set[str](), list[list[str]]()
    for step in script.steps:
        rivals = {frozenset((fork["first"], fork["second"])) for fork in known if fork["after"] in earlier}
        own: list[list[str]] = []
        for name in (links.names[event] for event in step):
            fitting = next((some for some in own if all({name, other} in rivals for other in some)), None)
            own.append([name]) if fitting is None else fitting.append(name)
            earlier.add(name)
        sets += [some for some in own if len(some) > 1]
    return {name: number for number, some in enumerate(sets) for name in some}


def _edges(links: Links, script: Script) -> Iterator[Row]:
    """The arrows that no path of others implies, and the strongest link of each event that has no arrow."""
    events = script.events
    arrows, pulls = (matrix[events][:, events].toarray() for matrix in (links.arrows, links.pull))
    paths = np.linalg.matrix_power(arrows | np.eye(len(events), dtype=bool), len(events)) & ~np.eye(
        len(events), dtype=bool
    )
    loose = ~(arrows.any(axis=0) | arrows.any(axis=1))[:, None] & (pulls == pulls.max(axis=1, keepdims=True))
    shown = arrows & ~(arrows @ paths) | loose | loose.T
    for x, y in combinations(range(len(events)), 2):
        if shown[x, y]:
            row = {"kind": SEQUENCE if arrows[x, y] else EITHER_ORDER}
            for side, event in (("x", events[x]), ("y", events[y])):
                row |= {f"{side}_event": links.names[event], f"{side}_phrase": links.phrases[event]}
            yield links.between(events[x], events[y]) | row
