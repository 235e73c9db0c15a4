"""A document's events by actor, in the order of time, and the pairs of them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.finding import Event, EventOptions, find_events
from dcse_dist.events.narration import Telling
from dcse_dist.events.order import TEXT
from dcse_dist.events.single import single_event

__all__ = ["EventOptions", "Pair", "find_pairs", "pair_up", "ready_made_pair", "timelines"]

_FARTHEST_RECALL = 2  # sentences between a look back and the events that it is put before


@dataclass(slots=True)
class Pair:
    x: Event
    y: Event
    gap: int = 0  # the protagonist's events between the two
    cue: str = TEXT


def timelines(events: Iterable[Event]) -> dict[int, list[Event]]:
    """Each actor's events, by their `step`, which is set here. `events` are one document's, in its order."""
    found: dict[int, list[Event]] = defaultdict(list)
    for event in events:
        found[event.actor].append(event)
    for actor, own in found.items():
        if len(own) > 1:
            found[actor] = own = _by_date(_in_time(own))
            for step, event in enumerate(own):
                event.step = step
    return found


def _in_time(events: list[Event]) -> list[Event]:
    """A sentence that looks back ("He had skipped every lecture") goes before the last one that moved the story on."""
    told = {event.sentence for event in events if not event.timing.recalls}
    keys, anchor, latest = [], 0, -_FARTHEST_RECALL - 1
    for event in events:
        number = event.sentence
        if number in told or number - latest > _FARTHEST_RECALL:
            anchor = number
        latest = number
        keys.append((anchor, anchor == number, number, event.timing.key))
    return [events[place] for place in sorted(range(len(events)), key=keys.__getitem__)]


def _by_date(events: list[Event]) -> list[Event]:
    """An event with a date goes before the first one with a later date."""
    dates: list[int] = []  # each that is later than all before it
    places: list[int] = []
    keys = []
    for place, event in enumerate(events):
        later = bisect_right(dates, event.date) if event.date else len(dates)
        keys.append((places[later], 0, event.date) if later < len(dates) else (place, 1, 0))
        if event.date > (dates[-1] if dates else 0):
            dates.append(event.date)
            places.append(place)
    return [events[place] for place in sorted(range(len(events)), key=keys.__getitem__)]


def pair_up(actors_events: Iterable[Sequence[Event]], options: EventOptions, counts: Counter[str]) -> list[Pair]:
    """The pairs of one document's timelines, by their places in the text. A pair with two protagonists comes once."""
    pairs: dict[tuple[int, int, int, int], Pair] = {}
    farthest = options.max_distance
    tally = dict.fromkeys(("events", "lone", "cut", "far", "nested", "merged"), 0)
    for events in actors_events:
        tally["events"] += len(events)
        tally["lone"] += len(events) == 1
        for place, x in enumerate(events):
            tally["cut"] += x.tree.truncated
            for gap, y in enumerate(events[place + 1 : place + 2 + options.max_gap]):
                if farthest is not None and abs(y.sentence - x.sentence) > farthest:
                    tally["far"] += 1
                elif x.sentence == y.sentence and (y.root in x.tree.indexes or x.root in y.tree.indexes):
                    tally["nested"] += 1
                else:
                    key = (x.sentence, x.root, y.sentence, y.root)
                    tally["merged"] += key in pairs
                    if key not in pairs or gap < pairs[key].gap:
                        pairs[key] = Pair(x, y, gap, _cue(x, y))
    counts.update({_COUNTS[name]: count for name, count in tally.items() if count})
    return [pairs[key] for key in sorted(pairs)]


_COUNTS = {
    "events": "events",
    "lone": "left out: the protagonist has no second event",
    "cut": "trees cut to 64 words",
    "far": "pairs left out: too many sentences apart",
    "nested": "pairs left out: one event is part of the other",
    "merged": "pairs merged: two protagonists",
}


def _cue(x: Event, y: Event) -> str:
    """What says that x came before y."""
    first, second = x.timing, y.timing
    in_order = (x.sentence, x.root) < (y.sentence, y.root)
    if x.sentence == y.sentence and not (first.cue == second.cue and first.host == second.host and in_order):
        if first.earlier and (first.host in (y.root, -1) or not in_order):
            return first.cue
        if second.cue != TEXT and not second.earlier and (second.host == x.root or not in_order):
            return second.cue
    if 0 < x.date < y.date or (x.date and not in_order):
        return "date"
    if x.sentence > y.sentence:
        return first.cue if first.host < 0 and first.cue != TEXT else "perfect"
    if in_order and second.then and y.step == x.step + 1:
        return "then"
    is_joined = x.sentence == y.sentence and second.follows >= 0 and second.follows in (x.root, first.follows)
    return "and" if in_order and is_joined else TEXT


def find_pairs(sentences: Sequence[Sentence], options: EventOptions, counts: Counter[str]) -> list[Pair]:
    events = find_events(sentences, Telling.of(sentences), options, counts)
    return pair_up(timelines(events).values(), options, counts)


def ready_made_pair(sentences: Sequence[Sentence], options: EventOptions) -> Pair | None:
    """The longest sentences of paragraphs 0 and 1, read by `single_event`; None if a side has no word."""
    sides = []
    for paragraph in (0, 1):
        numbers = [number for number, sentence in enumerate(sentences) if sentence.paragraph == paragraph]
        if not numbers:
            return None
        longest = max(numbers, key=lambda number: len(sentences[number].words))
        sides.append(single_event(sentences, longest, options))
    x, y = sides
    y.step = 1
    return Pair(x, y)
