"""Give every mention of a document its actor, in one pass."""

from itertools import islice

from dcse_dist.parsing.coreference.actors import Actor
from dcse_dist.parsing.coreference.choice import WEIGHTS, Candidate
from dcse_dist.parsing.coreference.discourse import in_order_of_resolution
from dcse_dist.parsing.coreference.epithets import find_by_epithet, is_epithet
from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.coreference.names import Names
from dcse_dist.parsing.coreference.nouns import Nouns, new_noun_clues
from dcse_dist.parsing.coreference.pronouns import (
    CAN_BE,
    SORTS,
    acting_firm,
    new_pronoun_clues,
    one_person,
    pronoun_options,
)
from dcse_dist.parsing.coreference.quotes import Quote
from dcse_dist.parsing.coreference.speakers import find_listeners, find_speaker, listener_so_far
from dcse_dist.parsing.english.lexicon import (
    ANIMAL,
    ANIMATE,
    GROUP,
    PEOPLE,
    PERSON,
    RELATIVE_PRONOUNS,
    THING,
    Kind,
)
from dcse_dist.parsing.english.reference import HE, IT, ME, PRO_FORMS, SHE, THEY, WE, YOU

_IN_VIEW = 40  # actors, for each pronoun
_IN_THE_SCENE = 8


class Linker:
    def __init__(self) -> None:
        # For each pronoun, the actors that it could mean, latest last.
        people: dict[Actor, None] = {}
        self._recent: dict[str, dict[Actor, None]] = {HE: people, SHE: people, IT: {}, THEY: {}}
        self._views = {
            kind: [
                self._recent[word]
                for word in (HE, IT, THEY)
                if kind in CAN_BE[word] or (word == HE and kind in ANIMATE)
            ]
            for kind in Kind
        }
        self._names, self._nouns = Names(), Nouns()
        self._narrator, self._reader = Actor(PERSON, is_participant=True), Actor(PERSON, is_participant=True)
        self._we_of: dict[Actor, Actor] = {}
        self._groups: dict[frozenset[Actor | None], Actor] = {}  # by their members
        self._listed: set[Actor] = set()  # the "we"s whose members are known
        self._turns: list[Actor] = []  # the speaker of each, in a transcript

    def link(self, mentions: list[Mention], quotes: list[Quote]) -> None:
        for item in in_order_of_resolution(mentions, quotes):
            if isinstance(item, Quote):
                item.speaker = find_speaker(item, None if item.is_tagged else self._bystander(item)) or Actor(PERSON)
                item.listener = listener_so_far(item)
                item.bystander = self._bystander(item)
            elif item.is_label:
                self._begin_turn(item)
            elif item.pronoun != YOU or item.quote is None:
                self._add(item, self._find(item) or Actor(item.kind))

        if self._turns:
            _address_turns(mentions, self._turns, self._reader)

        listeners = dict(zip(quotes, find_listeners(quotes), strict=True))
        for mention in mentions if quotes else ():
            if mention.actor is None and mention.quote:
                mention.actor = listeners[mention.quote]

    def choose(self, sort: str, mention: Mention, options: list[Candidate], new: list[str]) -> Actor | None:
        """The fit of the weights records the choices here."""
        return WEIGHTS[sort].best(options, new)

    def _begin_turn(self, label: Mention) -> None:
        """In a transcript, whoever has the floor is the narrator, and is not spoken of as "he" or "she"."""
        self._narrator = self._names.find(label) or Actor(label.kind)
        self._turns.append(self._narrator)
        self._recent[HE].pop(self._narrator, None)
        self._add(label, self._narrator)

    def _find(self, mention: Mention) -> Actor | None:
        pronoun = mention.pronoun
        if pronoun in (ME, WE):
            speaker = self._speaker(mention)
            if pronoun == ME or speaker.kind is GROUP:  # a firm speaks of itself as "we"
                return speaker
            return self._we_of.get(speaker) or self._we_of.setdefault(speaker, Actor(PEOPLE, is_participant=True))
        if pronoun == YOU:
            return self._reader
        if mention.same_as and mention.same_as.actor:
            return mention.same_as.actor
        if pronoun:
            return self._find_pronoun(mention)
        if mention.members:
            return self._find_group(mention)
        if mention.apposed_name and (actor := self._names.find(mention.apposed_name)):
            return actor
        actor = self._names.find(mention) if mention.name else None
        if actor is None and (mention.article or not mention.name):
            actor = self._find_noun(mention)
        if actor is None and not mention.name and is_epithet(mention):
            actor = find_by_epithet(mention, reversed(self._recent[HE if mention.kind in ANIMATE else IT]))
        return actor

    def _speaker(self, mention: Mention) -> Actor:
        return mention.quote.speaker if mention.quote and mention.quote.speaker else self._narrator

    def _find_pronoun(self, mention: Mention) -> Actor | None:
        word = mention.pronoun
        options = pronoun_options(mention, reversed(self._recent[word]))
        if word == IT and (firm := acting_firm(mention, options)):
            return firm
        actor = self.choose(SORTS[word], mention, options, new_pronoun_clues(mention)) if options else None
        if word == THEY:
            return one_person(mention, actor, reversed(self._recent[HE])) or actor
        if actor is None and word in (HE, SHE):
            return self._personified(mention)
        return actor

    def _personified(self, pronoun: Mention) -> Actor | None:
        """With no one else to be "he", the last subject is, whatever its noun: no table has every word."""
        excluded = [other.actor for other in pronoun.distinct]
        for actor in islice(reversed(self._recent[IT]), _IN_THE_SCENE):
            last = actor.last
            is_plain = last.article and last.noun not in PRO_FORMS and last.quote is pronoun.quote
            is_near = last.role == "subject" and 0 <= pronoun.sentence - last.sentence <= 1
            is_free = actor.kind is THING and not actor.pronoun and actor not in excluded
            if is_plain and is_near and is_free and (pronoun.role == "subject" or last.is_sentient):
                actor.kind = ANIMAL
                return actor
        return None

    def _find_noun(self, mention: Mention) -> Actor | None:
        if mention.kind in ANIMATE:
            return self._nouns.find_character(mention)
        options = self._nouns.options(mention)
        return self.choose("noun", mention, options, new_noun_clues(mention)) if options else None

    def _find_group(self, coordination: Mention) -> Actor:
        """The same members make the same group, and "my brother and I" are the speaker's "we"."""
        members = frozenset(member.actor for member in coordination.members)
        group = None if None in members else self._groups.get(members)
        if any(member.pronoun == ME for member in coordination.members):
            speaker = self._speaker(coordination)
            we = self._we_of.get(speaker)
            group = self._we_of[speaker] = group or (
                we if we and we not in self._listed else Actor(PEOPLE, is_participant=True)
            )
            self._listed.add(group)
        self._groups[members] = group = group or Actor(coordination.kind)
        return group

    def _add(self, mention: Mention, actor: Actor) -> None:
        actor.add(mention)
        if mention.name:
            self._names.remember(mention, actor)
        if mention.noun and mention.noun not in RELATIVE_PRONOUNS:
            self._nouns.remember(mention, actor)
        if actor.is_participant or actor is self._narrator:
            return
        for view in self._views[actor.kind]:
            if actor in view:
                del view[actor]
            elif len(view) == _IN_VIEW:
                del view[next(iter(view))]
            view[actor] = None

    def _bystander(self, quote: Quote) -> Actor | None:
        present = [
            actor
            for actor in (*islice(reversed(self._recent[HE]), _IN_THE_SCENE), self._narrator)
            if actor.narrated and actor.kind in ANIMATE and actor is not quote.speaker
        ]
        return max(present, key=lambda actor: actor.salience(quote.start), default=None)


def _address_turns(mentions: list[Mention], speakers: list[Actor], reader: Actor) -> None:
    """The "you" of a transcript is who answers; in the last turn, who spoke before."""
    turn = -1
    for mention in mentions:
        turn += mention.is_label
        if mention.actor is reader and turn >= 0:
            partners = (*speakers[turn + 1 : turn + 2], speakers[max(turn - 1, 0)])
            mention.actor = next((other for other in partners if other is not speakers[turn]), reader)
