"""An actor, with what its mentions so far have shown about it."""

from collections import Counter
from dataclasses import dataclass, field

from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.english.lexicon import (
    AGENT,
    GROUP,
    HUMAN,
    MAN,
    NAME,
    PERSON,
    PLACE,
    PLURAL,
    THING,
    WOMAN,
    Kind,
)
from dcse_dist.parsing.english.names import STATIONS
from dcse_dist.parsing.english.reference import HE, SHE, THIRD_PERSON

_PROMINENCE = {"subject": 1.0, "object": 0.5, "possessor": 0.5, "oblique": 0.3, "other": 0.2}
_FADING = 0.5 ** (1 / 40)  # per word
_MOST_MODIFIERS = 20
_NARROWS_TO = {
    NAME: frozenset(Kind) - PLURAL - {THING, AGENT},
    PERSON: frozenset({MAN, WOMAN}),
    AGENT: HUMAN | {NAME, GROUP},
    THING: HUMAN | {NAME, GROUP},  # through an apposition
}


def _may_corefer(kind: Kind, other: Kind) -> bool:
    kinds = {kind, other}
    if kinds == {MAN, WOMAN} or (kind in PLURAL) != (other in PLURAL):
        return False
    return kinds.isdisjoint(HUMAN) or kinds.isdisjoint((GROUP, PLACE))


# For each kind of name or noun, the kinds of actor that it can refer to.
ADMITTED = {kind: frozenset(other for other in Kind if _may_corefer(kind, other)) for kind in Kind}


@dataclass(slots=True, eq=False)
class Actor:
    kind: Kind
    is_participant: bool = False  # the narrator, the reader or a "we": never "he" or "they"
    # Its last mention, but for those that only repeat or describe another: "who", "himself", "was a king".
    last: Mention = field(init=False)
    narrated: Mention | None = None  # the last of them outside quotes
    last_subject: Mention | None = None
    count: int = 0
    is_sentient: bool = False
    is_often_named: bool = False
    pronoun: str = ""  # the third-person pronoun last used for it
    name: tuple[str, ...] = ()  # the longest
    hint: Kind | None = None
    station: int | None = None  # of its title, in `STATIONS`
    modifiers: frozenset[str] = frozenset()
    votes: Counter[str] | None = None
    _salience: float = 0.0
    _position: int = 0

    def add(self, mention: Mention) -> None:
        mention.actor = self
        if mention.position > self._position:
            self._salience *= _FADING ** (mention.position - self._position)
            self._position = mention.position
        self._salience += _PROMINENCE[mention.role]
        if not (mention.same_as and self.count):
            self.last = mention
            if mention.quote is None:
                self.narrated = mention
        self.count += 1
        if mention.role == "subject":
            self.last_subject = mention
            self.is_sentient |= mention.is_sentient
        pronoun = mention.pronoun
        if pronoun in THIRD_PERSON:
            self.pronoun = pronoun
        if mention.kind is not self.kind and mention.kind in _NARROWS_TO.get(self.kind, ()):
            self.kind = mention.kind if pronoun in ("", HE, SHE) else self.kind
        if mention.name:
            if len(mention.name) > len(self.name):
                self.name = mention.name
            self.is_often_named |= mention.is_often_named
            self.hint = self.hint or mention.hint
            self.station = STATIONS.get(mention.noun, self.station)
        if mention.votes and (mention.name or not self.votes):
            self.votes = mention.votes
        if mention.modifiers and len(self.modifiers) < _MOST_MODIFIERS:
            self.modifiers |= mention.modifiers

    def salience(self, position: int) -> float:
        """Its mentions, weighted by role and fading with their distance from `position`."""
        return self._salience * _FADING ** (position - self._position) if position > self._position else self._salience
