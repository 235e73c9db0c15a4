"""Link "the company" or "the maiden" to someone in view who has not been called so before."""

from collections.abc import Iterable
from itertools import islice

from dcse_dist.parsing.coreference.actors import Actor
from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.coreference.nouns import differ, is_someone_else
from dcse_dist.parsing.english import reference
from dcse_dist.parsing.english.lexicon import (
    COMPANIES,
    GROUP,
    HUMAN,
    NAME,
    PERSON,
    PLACE,
    PLACE_NOUNS,
)
from dcse_dist.parsing.english.reference import CONTRASTS, DEFINITE, DEMONSTRATIVE

_EPITHET_REACH = 100  # words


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
