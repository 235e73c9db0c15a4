"""Link a noun or a name to someone in view who has not been called so before."""

from collections.abc import Iterable
from itertools import islice
from math import log

from dcse_dist.parsing.coreference.actors import ADMITTED, Actor
from dcse_dist.parsing.coreference.choice import NEW, Option
from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.coreference.nouns import differ, is_someone_else
from dcse_dist.parsing.english import reference
from dcse_dist.parsing.english.lexicon import (
    ANIMATE,
    COMPANIES,
    GROUP,
    HUMAN,
    MAN,
    NAME,
    PERSON,
    PLACE,
    PLACE_NOUNS,
    WOMAN,
    Kind,
)
from dcse_dist.parsing.english.reference import CONTRASTS, DEFINITE, DEMONSTRATIVE

_EPITHET_REACH = 100  # words
_SENTENCES_BACK = 3
_MOST_OPTIONS = 4


def is_epithet(mention: Mention) -> bool:
    """Whether it may be another word for someone in view: "the company", "the city", "the girl"."""
    noun = mention.noun
    return (
        mention.article in (DEFINITE, DEMONSTRATIVE)
        and (noun in COMPANIES or noun in reference.EPITHETS or mention.is_age or noun in PLACE_NOUNS)
        and CONTRASTS.isdisjoint(mention.modifiers)
    )


def find_by_epithet(mention: Mention, recent: Iterable[Actor]) -> Actor | None:
    """The most salient actor that it could describe. `recent` gives those in view, latest first."""
    candidates = [
        actor
        for actor in islice(recent, 30)
        if mention.position - actor.last.position < _EPITHET_REACH
        and _describes(mention, actor)
        and not is_someone_else(mention, actor)
    ]
    return max(candidates, key=lambda actor: actor.salience(mention.position), default=None)


def _describes(mention: Mention, actor: Actor) -> bool:
    kind = actor.hint if actor.kind in (NAME, PERSON) and actor.hint else actor.kind
    if mention.noun in COMPANIES:
        return bool(actor.name) and actor.kind in (GROUP, NAME) and kind is not PLACE
    if mention.noun in PLACE_NOUNS:
        return bool(actor.name) and kind is PLACE and not mention.modifiers
    if mention.subject and mention.subject.actor is actor and mention.kind in HUMAN:
        return False
    if mention.kind is PERSON:  # "the 42-year-old", "the youngster"
        return kind in HUMAN or (kind is NAME and actor.is_sentient)
    is_as_old = (reference.AGED in mention.modifiers) <= (reference.AGED in actor.modifiers)
    return kind is mention.kind and is_as_old and not differ(mention, actor)


def may_rename(mention: Mention) -> bool:
    """Whether it could be "Ahmed" after "a boy", or "the singer" after a name."""
    if mention.kind not in ANIMATE and mention.kind is not GROUP:
        return False
    if mention.name:
        return mention.role in ("subject", "object", "possessor") and mention.kind is not GROUP
    is_definite = mention.article in (DEFINITE, DEMONSTRATIVE) or mention.possessor is not None
    return is_definite and mention.noun not in reference.PRO_FORMS and CONTRASTS.isdisjoint(mention.modifiers)


def renaming_options(mention: Mention, recent: Iterable[Actor]) -> list[Option]:
    options: list[Option] = []
    form = _form(mention)
    sex = _sex(mention)
    for actor in islice(recent, 20):
        last = actor.last
        sentences = abs(mention.sentence - last.sentence)
        if sentences > _SENTENCES_BACK or len(options) == _MOST_OPTIONS:
            break
        if actor.kind not in ADMITTED[mention.kind] or (mention.name and actor.name) or is_someone_else(mention, actor):
            continue
        if (actor.kind not in (GROUP, NAME)) if mention.kind is GROUP else (actor.kind not in ANIMATE):
            continue
        if (mention.possessor and mention.possessor.actor is actor) or {sex, _sex(actor)} == {MAN, WOMAN}:
            continue
        known_as = "a name" if actor.name else actor.first_form
        clues = [f"{form} for {known_as}", f"{mention.kind} for {actor.kind}", f"{mention.role} after {last.role}"]
        if sex and sex is _sex(actor):
            clues.append("the same sex")
        if not sentences:
            clues.append("in the same sentence")
        if mention.subject and mention.subject.actor is actor:
            clues.append("under its subject")
        if (mention.quote is None) != (last.quote is None):
            clues.append("across a quotation mark")
        if actor.last.sentence <= 2 and not actor.name:
            clues.append("from the opening")
        if actor.pronoun:
            clues.append("had a pronoun")
        if mention.speaks and mention.speaks.previous and mention.speaks.previous.speaker is actor:
            clues.append("spoke last")
        measures = (
            log(1 + sentences),
            log(1 + abs(mention.position - last.position)),
            log(1 + len(options)),
            log(0.05 + actor.salience(mention.position)),
            log(actor.count),
        )
        options.append((actor, clues, measures))
    return options


def new_renaming_clues(mention: Mention) -> list[str]:
    clues = [NEW, f"new: {_form(mention)}", f"new {mention.role}"]
    if mention.has_clause or mention.is_conjunct or mention.apposed_name:
        clues.append("new and described")
    if mention.modifiers:
        clues.append("new with modifiers")
    return clues


def _form(mention: Mention) -> str:
    if mention.name:
        return "a full name" if mention.name[1:] else "a short name"
    return f"{mention.article or 'owned'} {'group' if mention.kind is GROUP else 'noun'}"


def _sex(someone: Mention | Actor) -> Kind | None:
    return next((kind for kind in (someone.kind, someone.hint) if kind in (MAN, WOMAN)), None)
