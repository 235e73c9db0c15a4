"""The actors that "he", "she", "it" or "they" may refer to, with the clues for and against each."""

from collections.abc import Iterable
from itertools import islice
from math import log

from dcse_dist.parsing.coreference.actors import Actor
from dcse_dist.parsing.coreference.choice import NEW, Candidate
from dcse_dist.parsing.coreference.mentions import ROLES, Mention
from dcse_dist.parsing.english import reference
from dcse_dist.parsing.english.lexicon import (
    AGENT,
    ANIMAL,
    GROUP,
    MAN,
    NAME,
    PEOPLE,
    PERSON,
    PLACE,
    THING,
    THINGS,
    WOMAN,
)
from dcse_dist.parsing.english.reference import HE, IT, SHE, THEY

SORTS = {HE: "he or she", SHE: "he or she", IT: "it", THEY: "they"}
_EITHER = frozenset({PERSON, NAME, ANIMAL, AGENT})
CAN_BE = {
    HE: _EITHER | {MAN},
    SHE: _EITHER | {WOMAN},
    IT: frozenset({THING, GROUP, PLACE, NAME, ANIMAL, AGENT}),
    THEY: frozenset({PEOPLE, THINGS, GROUP}),
}
# How many actors are weighed at most, and how many of them from further back than the sentence before.
_MOST = {HE: (6, 3), SHE: (6, 3), IT: (8, 1), THEY: (7, 3)}
_OPPOSITE = {HE: SHE, SHE: HE}
_AFTER = {role: {other: f"{role} after {other}" for other in ROLES} for role in ROLES}
_KINDS = {
    use: {kind: f"{use}: {kind}" for kinds in CAN_BE.values() for kind in kinds}
    for use in ("any", "sentient", "possessor")
}
_SEX = {HE: MAN, SHE: WOMAN}


def pronoun_options(pronoun: Mention, recent: Iterable[Actor]) -> list[Candidate]:
    """Those that agreement and grammar allow. `recent` gives the actors in view, latest first."""
    word, quote, role = pronoun.pronoun, pronoun.quote, pronoun.role
    kinds, opposite = CAN_BE[word], _OPPOSITE.get(word)
    excluded = [other.actor for other in pronoun.distinct]
    if quote and quote.is_tagged and opposite:
        excluded.append(quote.speaker)
    after = _AFTER[role]
    kind_clues = _KINDS["sentient" if pronoun.is_sentient else "possessor" if role == "possessor" else "any"]
    above = pronoun.subject
    most, most_far = _MOST[word]
    options: list[Candidate] = []
    for actor in recent:
        kind = actor.kind
        if kind not in kinds or actor in excluded or (actor.pronoun == opposite and kind is not ANIMAL):
            continue
        last = actor.last if quote else actor.narrated or actor.last
        sentences = abs(pronoun.sentence - last.sentence)
        clues = [*(last.clues or _antecedent_clues(last)), kind, kind_clues[kind], after[last.role]]
        if actor.pronoun:
            clues.append("had this pronoun" if actor.pronoun == word else "had another pronoun")
        elif actor.hint and kind in _EITHER:
            clues.append("its name suits" if actor.hint is _SEX.get(word) else f"its name suits a {actor.hint}")
        if actor.votes and kind is not MAN and kind is not WOMAN and word != THEY:
            clues.append(
                "is usually called so" if 2 * actor.votes[word] > actor.votes.total() else "is seldom called so"
            )
        if actor.is_often_named:
            clues.append("is often named")
        if last.predicate == pronoun.predicate and sentences:
            clues.append("the same verb and role" if last.role == role else "the same verb")
        if last.paragraph != pronoun.paragraph:
            clues.append("in an earlier paragraph")
        if pronoun.frame:
            clues.append(f"{pronoun.frame}: {kind}")
            if last.frame:
                clues.append(f"{pronoun.frame} after {last.frame}")
        if actor.is_sentient:
            clues.append("has thought or moved")
        if not sentences:
            clues.append("possessor in the same sentence" if role == "possessor" else "in the same sentence")
            if last.position > pronoun.position:
                clues.append("comes later")
            elif pronoun.position - last.position <= 2 and role != "possessor":
                clues.append("stands next to it")
        elif last.depth:
            clues.append("last was in a subordinate clause")
        if above and above.actor is actor:
            clues.append(f"{role} under its subject")
            if pronoun.depth > above.depth:
                clues.append("in a clause below its subject")
        if (subject := actor.last_subject) and pronoun.sentence - subject.sentence <= 1:
            clues.append("lately a lower subject" if subject.depth else "lately a main subject")
            if role == "subject" and not subject.depth and not pronoun.depth:
                clues.append("goes on as main subject")
        if quote or last.quote or pronoun.speaks:
            clues += _speech_clues(pronoun, actor, last)
        measures = (
            log(1 + sentences),
            log(1 + abs(pronoun.position - last.position)),
            log(1 + len(options)),
            log(0.05 + actor.salience(pronoun.position)),
            log(actor.count),
        )
        options.append((actor, clues, measures))
        most_far -= pronoun.sentence - actor.last.sentence > 1
        if len(options) == most or not most_far:
            break
    return options


def new_pronoun_clues(pronoun: Mention) -> list[str]:
    clues = [NEW, f"new {pronoun.frame or pronoun.role}"]
    if pronoun.quote:
        clues.append("new in a quote")
    if pronoun.is_sentient:
        clues.append("new and sentient")
    return clues


def acting_firm(it: Mention, options: list[Candidate]) -> Actor | None:
    """The firm of "Acme said it had lost" and "Acme grew. It expects more". The fit sees too little business news."""
    teller = it.subject.actor if it.subject and it.subject.is_sentient else None
    for actor, _, _ in options if it.role == "subject" and it.quote is None else ():
        is_near = actor.last_subject is not None and it.sentence - actor.last_subject.sentence <= 1
        if actor.kind in (GROUP, NAME) and not actor.hint and (actor is teller or (it.is_sentient and is_near)):
            return actor
    return None


def one_person(they: Mention, plural: Actor | None, recent: Iterable[Actor]) -> Actor | None:
    """The one whom "they" means in "a caller gave their name", unless the likeliest `plural` is likelier.

    The fit has too few such cases to learn from. Whoever is "he" or "she" anywhere in the document is not "they".
    """
    if plural and plural.kind is THINGS and not (they.is_sentient or they.frame == "transitive"):
        return None
    near = [actor for actor in islice(recent, 3) if they.sentence - actor.last.sentence <= 1 + (actor.pronoun == THEY)]
    excluded = [other.actor for other in they.distinct]
    for actor in near:
        last = actor.last
        is_sexed = actor.pronoun in _SEX or (actor.votes and actor.votes.keys() & _SEX)
        if actor.kind not in (PERSON, NAME, AGENT) or actor in excluded or last.quote is not they.quote:
            continue
        if plural and plural.kind is not THINGS and plural.last.sentence >= last.sentence - 1:
            return None
        is_bound = they.subject is not None and they.subject.actor is actor and they.role == "possessor"
        is_alone = len(near) == 1 and last.role == "subject" and they.role == "subject"
        if actor.pronoun == THEY or (is_bound and actor.pronoun not in _SEX) or (is_alone and not is_sexed):
            return actor
    return None


def _antecedent_clues(last: Mention) -> list[str]:
    """The clues that hold whatever the pronoun is. They are kept on the mention."""
    if last.pronoun:
        form = "a pronoun"
    elif last.name:
        form = "a name"
    elif last.members:
        form = "people joined" if last.kind is PEOPLE else "things joined"
    elif last.noun in reference.PRO_FORMS:
        form = "a pro-form"
    elif last.noun.removesuffix("+s") in reference.TIMES:
        form = "a time"
    else:
        form = f"a noun with {last.article or ('an owner' if last.possessor else 'no article')}"
    last.clues = clues = [f"last was {form}", f"last was {last.role}"]
    if last.members and last.role == "subject":
        clues.append("last was a joint subject")
    if last.preposition in reference.SETTINGS:
        clues.append("last was a setting")
    if last.is_conjunct:
        clues.append("last was a conjunct")
    return clues


def _speech_clues(pronoun: Mention, actor: Actor, last: Mention) -> list[str]:
    clues = []
    if quote := pronoun.quote:
        if actor is quote.speaker:
            clues.append("is the speaker")
        elif actor is quote.listener:
            clues.append("is the listener")
        elif last.quote is quote:
            clues.append("in the same quote")
        elif last.quote is None:
            clues.append("from the narration into a quote")
    elif last.quote:
        clues.append("only ever in quotes")
    if spoken := pronoun.speaks:
        previous = spoken.previous
        if previous and previous.speaker is actor:
            is_reply = spoken.start - previous.end < 12 and previous.paragraph != spoken.paragraph
            clues.append("would answer itself" if is_reply else "spoke last")
        elif previous and previous.listener is actor:
            clues.append("was spoken to")
    return clues
