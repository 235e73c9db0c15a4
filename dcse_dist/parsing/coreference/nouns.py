"""Link a noun phrase to what was introduced earlier."""

from collections.abc import Iterable
from math import log

from dcse_dist.parsing.coreference.actors import ADMITTED, Actor
from dcse_dist.parsing.coreference.choice import NEW, Candidate
from dcse_dist.parsing.coreference.descriptions import OF
from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.english import reference
from dcse_dist.parsing.english.lexicon import (
    ANIMATE,
    GROUP,
    HUMAN,
    PEOPLE,
    PLURAL,
)
from dcse_dist.parsing.english.reference import CONTRASTS, DEFINITE, DEMONSTRATIVE, INDEFINITE, QUANTIFIED

_ACTORS_PER_WORD = 8  # older ones are forgotten, which keeps a novel linear
_MOST_OPTIONS = 3
_THING_REACH = 800  # words; "the door" of another scene is another door
_HEADLINE = 20  # words at the start, where a noun may have lost its article


class ActorsByWord:
    """Actors by a word that has named them, each with the last mention that did."""

    def __init__(self) -> None:
        self._actors: dict[str, dict[Actor, Mention]] = {}

    def add(self, word: str, actor: Actor, mention: Mention) -> None:
        actors = self._actors.get(word)
        if actors is None:
            self._actors[word] = {actor: mention}
            return
        actors.pop(actor, None)
        actors[actor] = mention
        if len(actors) > _ACTORS_PER_WORD:
            del actors[next(iter(actors))]

    def latest_first(self, word: str) -> Iterable[tuple[Actor, Mention]]:
        return reversed(self._actors[word].items()) if word in self._actors else ()


class Nouns:
    def __init__(self) -> None:
        self._by_noun = ActorsByWord()
        self._spouse: dict[Actor | None, Actor] = {}

    def remember(self, mention: Mention, actor: Actor) -> None:
        self._by_noun.add(mention.noun, actor, mention)
        if owner := mention.possessor:
            if title := reference.ROYAL_CHILDREN.get((owner.noun, mention.noun)):
                self._by_noun.add(title, actor, mention)
            if mention.noun in reference.SPOUSES and owner.actor:
                self._spouse[actor] = owner.actor

    def find_character(self, mention: Mention) -> Actor | None:
        """For one person or animal: the latest that had the noun and is not told apart from it."""
        owner = mention.possessor
        if owner and mention.noun in reference.SPOUSES:
            spouse = self._spouse.get(owner.actor)
            if spouse and spouse.kind in ADMITTED[mention.kind]:
                return spouse
        if mention.article in (INDEFINITE, QUANTIFIED):
            return self._from_headline(mention)
        if mention.noun in reference.PRO_FORMS and not (mention.noun in reference.ONE and mention.article):
            return None
        for actor, earlier in self._by_noun.latest_first(mention.noun):
            if not _may_be(mention, actor) or _contrasts(mention, actor):
                continue
            if owner:
                if earlier.possessor:
                    if _same_owner(earlier.possessor, owner):
                        return actor
                elif mention.modifiers <= actor.modifiers and mention.position - actor.last.position < _THING_REACH:
                    return actor
            elif mention.article or mention.kind in HUMAN:
                if mention.modifiers <= actor.modifiers or not differ(mention, actor):
                    return actor
            elif not earlier.article and not earlier.possessor and mention.modifiers == earlier.modifiers:
                return actor
        return None

    def _from_headline(self, mention: Mention) -> Actor | None:
        """The story under "Diver finds wreck" begins with "A diver"."""
        for actor, earlier in self._by_noun.latest_first(mention.noun):
            is_bare = not (earlier.article or earlier.possessor or earlier.name or earlier.same_as)
            if is_bare and earlier.sentence == 0 < mention.sentence <= 3 and earlier.position < _HEADLINE:
                return actor
        return None

    def options(self, mention: Mention) -> list[Candidate]:
        """For a thing, a group or a plural: the actors that had the noun, with their clues."""
        options: list[Candidate] = []
        if mention.noun in reference.PRO_FORMS:
            return options
        for actor, earlier in self._by_noun.latest_first(mention.noun):
            distance = abs(mention.position - actor.last.position)
            if (distance > _THING_REACH and mention.kind not in (GROUP, PEOPLE)) or not _may_be(mention, actor):
                continue
            measures = (
                log(1 + abs(mention.sentence - actor.last.sentence)),
                log(1 + distance),
                log(1 + len(options)),
                log(0.05 + actor.salience(mention.position)),
                log(actor.count),
            )
            options.append((actor, _clues(mention, actor, earlier), measures))
            if len(options) == _MOST_OPTIONS:
                break
        return options


def new_noun_clues(mention: Mention) -> list[str]:
    form = _form(mention)
    clues = [NEW, f"new: {form}", f"new: {mention.kind}", f"new {mention.role}"]
    if mention.has_clause:
        clues.append("new with a clause")
    if mention.is_conjunct:
        clues.append("new conjunct")
    if mention.noun.removesuffix("+s") in reference.TIMES:
        clues.append("new time")
    return clues


def _form(mention: Mention) -> str:
    if mention.name:
        return "name"
    form = mention.article or ("owned" if mention.possessor else "bare")
    return form + " plural" if mention.kind in PLURAL and form != DEMONSTRATIVE else form


def _clues(mention: Mention, actor: Actor, earlier: Mention) -> list[str]:
    ours, theirs = mention.modifiers, earlier.modifiers
    if ours == theirs:
        modifiers = "the same modifiers" if ours else "no modifiers"
    elif not ours:
        modifiers = "all modifiers dropped"
    elif ours <= actor.modifiers:
        modifiers = "known modifiers"
    elif not theirs:
        modifiers = "modifiers added"
    else:
        modifiers = "other modifiers" if ours.isdisjoint(actor.modifiers) else "some modifiers shared"
    is_definite = mention.article in (DEFINITE, DEMONSTRATIVE)
    clues = [
        modifiers,
        f"{'definite' if is_definite else 'not definite'}, {modifiers}",
        f"{_form(mention)} after {_form(earlier)}",
        f"after {earlier.role}",
    ]
    if ours and _contrasts(mention, actor):
        clues.append("a contrast")
    if ours and theirs and differ(mention, actor):
        clues.append("told apart")
    if mention.possessor and earlier.possessor:
        clues.append("the same owner" if _same_owner(earlier.possessor, mention.possessor) else "another owner")
    if earlier.sentence == 0 and earlier.position < _HEADLINE:
        clues.append("after the headline" if is_definite else "not definite, after the headline")
    if earlier.sentence == mention.sentence:
        clues.append("in the same sentence")
    if earlier.has_clause and not is_definite:
        clues.append("after one with a clause")
    if actor.name:
        clues.append("has a name")
    return clues


def _may_be(mention: Mention, actor: Actor) -> bool:
    if actor.kind not in ADMITTED[mention.kind] or (mention.name and actor.name):
        return False
    return not is_someone_else(mention, actor)


def is_someone_else(mention: Mention, actor: Actor) -> bool:
    """People do not speak of themselves in the third person, or act on themselves without a reflexive."""
    if mention.quote and mention.quote.speaker is actor and mention.kind in ANIMATE:
        return True
    return actor in [other.actor for other in mention.distinct] if mention.distinct else False


def _contrasts(mention: Mention, actor: Actor) -> bool:
    return bool(mention.modifiers) and not CONTRASTS.isdisjoint(mention.modifiers - actor.modifiers)


def differ(mention: Mention, actor: Actor) -> bool:
    """Whether each has a description that the other lacks, as with "the old man" and "the young man"."""
    if not mention.modifiers or not actor.modifiers:
        return False
    ours, theirs = ({word for word in m.modifiers if word.startswith(OF)} for m in (mention, actor))
    if ours and theirs and ours.isdisjoint(theirs):
        return True
    if mention.noun in reference.RANKS:
        return False
    ours, theirs = set(mention.modifiers - ours), set(actor.modifiers - theirs)
    if mention.kind in ANIMATE:
        ours, theirs = ours & reference.DISTINCTIONS, theirs & reference.DISTINCTIONS
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _same_owner(earlier: Mention, owner: Mention) -> bool:
    if owner.actor is None or earlier.actor is None:  # "your" is resolved last
        return owner.pronoun == earlier.pronoun
    return owner.actor is earlier.actor
