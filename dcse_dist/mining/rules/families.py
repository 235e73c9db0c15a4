"""Telling when two events, or two rules, say the same in other words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa

from dcse_dist.events.english.stopwords import CONTENTLESS, LIGHT_VERBS, PLACEHOLDERS, VAGUE_VERBS
from dcse_dist.events.english.synonyms import SENSES
from dcse_dist.events.syntax import CASE
from dcse_dist.mining.rules import WORDS

_PHRASES: dict[str, list[tuple[frozenset[str], str]]] = defaultdict(list)
for _sense in SENSES:
    for _verb, *_rest in _sense:
        _PHRASES[_verb].append((frozenset(_rest), " ".join(_sense[0])))

_STAND_INS = CONTENTLESS | {"someone", "something", "N"}


class Meaning(NamedTuple):
    sense: str  # of the verb; empty for a set
    verb: str
    slot: str
    negated: bool
    details: frozenset[str]  # the other words

    @property
    def gist(self) -> tuple[str, str, bool]:
        return self.sense, self.slot, self.negated

    @property
    def is_detailed(self) -> bool:
        return bool(self.details) or self.sense != self.verb

    @property
    def is_vague(self) -> bool:
        return self.sense in VAGUE_VERBS and not self.details

    @property
    def says_little(self) -> bool:
        """Whether it is a light verb that was cut from its meaning, or has no word of its own."""
        return self.sense in LIGHT_VERBS and self.details <= _STAND_INS

    def repeats(self, other: "Meaning") -> bool:
        """Whether, after the other, it would tell nothing new. "X take seat" does not repeat "X take hat"."""
        if not self.verb:
            return other.details <= self.details
        if self.sense in LIGHT_VERBS and self.sense == other.sense:
            return self.agrees_with(other) or not (self.details - CONTENTLESS).isdisjoint(other.details)
        return (
            self.sense == other.sense
            or (self.verb == other.verb and self.verb not in LIGHT_VERBS)
            or (self.verb in other.details or other.verb in self.details)
        )

    def restates(self, other: "Meaning") -> bool:
        return bool(self.sense) and self.sense == other.sense

    def echoes(self, other: "Meaning") -> bool:
        """Whether either has the other's very verb, as "see X come" has that of "X come"; or two sets a label."""
        if not self.verb:
            return not self.details.isdisjoint(other.details)
        return self.verb == other.verb or self.verb in other.details or other.verb in self.details

    def shares_word(self, other: "Meaning") -> bool:
        return not ({self.verb, *self.details} - CONTENTLESS - {""}).isdisjoint({other.verb, *other.details})

    def agrees_with(self, other: "Meaning") -> bool:
        """Whether one only adds to the other: "X go" agrees with "X go home", and that not with "X go abroad"."""
        if self.slot == CASE:  # what an attribute adds is the finding
            return self.details == other.details
        return self.gist == other.gist and (self.details <= other.details or other.details <= self.details)


def meanings(subtrees: pa.Table) -> dict[str, Meaning]:
    """By the event's text, for rows of `subtrees/`."""
    rows = subtrees.select(["event", "verb", "slot", "negated", "labels"]).to_pylist()
    return {row["event"]: meaning_of(row) for row in rows}


def meaning_of(row: Mapping[str, Any]) -> Meaning:
    """The details of an event with a verb are its other words. Those of a set or a user's tree are its whole labels."""
    if not row["verb"]:
        return Meaning("", "", row["slot"], row["negated"], frozenset(row["labels"]) - {""})
    return _meaning(row["event"], row["verb"], row["slot"], row["negated"])


@lru_cache(maxsize=2**17)
def _meaning(event: str, verb: str, slot: str, negated: bool) -> Meaning:
    words = frozenset(event.split(WORDS)) - PLACEHOLDERS - {verb}
    phrases = [phrase for phrase in _PHRASES.get(verb, ()) if phrase[0] <= words]
    rest, sense = max(phrases, key=lambda phrase: len(phrase[0]), default=(frozenset(), verb))
    return Meaning(sense, verb, slot, negated, words - rest)


def family_heads(rules: Sequence[tuple[Meaning, Meaning]], founders: int) -> list[int]:
    """For each rule, the first of its family. A rule joins the first family with all of whose rules it agrees.

    Only the first `founders` shape the families. The others join one if they can.
    """
    families: dict[tuple, list[list[int]]] = defaultdict(list)
    heads = []
    for number, (x, y) in enumerate(rules):
        # Sets have no verb to be filed under, but two that agree have a label in common.
        files = [(x.gist, y.gist)] if x.sense else [(one, other) for one in x.details for other in y.details]
        near = sorted(family for file in files for family in families[file])
        agreeing = (one for one in near if all(x.agrees_with(rules[n][0]) and y.agrees_with(rules[n][1]) for n in one))
        family = next(agreeing, [])
        heads.append(family[0] if family else number)
        if number < founders:
            for file in () if family else files:
                families[file].append(family)
            family.append(number)
    return heads
