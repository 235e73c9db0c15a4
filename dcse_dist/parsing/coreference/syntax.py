"""What the tree alone says about which mentions of a sentence are the same, and which cannot be."""

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference.mentions import Mention
from dcse_dist.parsing.english import reference
from dcse_dist.parsing.english.lexicon import (
    AGENT,
    ANIMAL,
    ANIMATE,
    MAN,
    PEOPLE,
    PERSON,
    PLURAL,
    RELATIVE_PRONOUNS,
    THING,
    THINGS,
    WOMAN,
)

_SUBORDINATE = frozenset({"acl", "acl:relcl", "advcl", "advcl:relcl", "ccomp", "csubj"})
_SUBJECTS = frozenset({"nsubj", "nsubj:pass", "nsubj:outer"})
_OBJECTS = ("obj", "iobj")
_COMPLEMENTS = frozenset({*_OBJECTS, "obl", "obl:agent"})
_FARTHEST_CLIMB = 12  # arcs; keeps the work linear when a table was parsed as one deep sentence
_SIBLINGS_SEEN = 8  # and when it was parsed as a flat one
_WITH_WHO = {THING: ANIMAL, AGENT: PERSON, THINGS: PEOPLE}


def connect(sentence: Sentence, children: list[list[int]], mentions: list[Mention]) -> dict[int, Mention]:
    """Fill in the mentions' links. Returns the subject of each predicate that has its own."""
    deprels = sentence.deprels
    at = {mention.word: mention for mention in mentions if not mention.members}
    subjects = {mention.governor: mention for mention in mentions if deprels[mention.word] in _SUBJECTS}
    for mention in mentions:
        word, head = mention.word, mention.governor
        deprel = deprels[word]
        relative_clause = _climb(sentence, subjects, mention)
        if mention.members:
            continue
        if deprel == "nmod:poss" and head in at:
            at[head].possessor = mention

        if mention.noun in RELATIVE_PRONOUNS:
            if word < relative_clause and (antecedent := at.get(sentence.heads[relative_clause])):
                mention.same_as = antecedent
                if mention.noun in reference.PERSONAL_RELATIVES:
                    antecedent.kind = _WITH_WHO.get(antecedent.kind, antecedent.kind)
                    antecedent.hint = antecedent.hint or PERSON
        elif mention.reflexive:
            if head in at and not children[word] and at[head].kind is not THING and word == head + 1:
                mention.same_as = at[head]  # "the king himself"
            elif mention.subject and _may_reflect(mention, mention.subject):
                mention.same_as = mention.subject
        elif deprel == "appos" and head in at:
            _equate(mention, at[head])
            if mention.same_as and mention.name and not mention.same_as.name:
                mention.same_as.apposed_name = mention
        elif word in subjects and _is_plain_predicate(sentence, children[word]):
            _equate(mention, subjects[word])
        elif deprel in _COMPLEMENTS:
            if mention.pronoun or mention.kind is not THING:
                mention.distinct = _co_arguments(sentence, children, mention, at)
        elif deprel in ("nmod", "nmod:poss", "conj") and head in at:
            mention.distinct = (at[head],)
    return subjects


def subject_of(sentence: Sentence, subjects: dict[int, Mention], verb: int) -> Mention | None:
    """A verb's own subject, or the one it shares with the verb it hangs on."""
    for _ in range(_FARTHEST_CLIMB):
        if verb in subjects or sentence.deprels[verb] not in ("conj", "advcl", "xcomp"):
            break
        verb = sentence.heads[verb]
    return subjects.get(verb)


def _climb(sentence: Sentence, subjects: dict[int, Mention], mention: Mention) -> int:
    """Set the mention's `subject` and `depth`. Returns the nearest relative clause above it, or -1."""
    heads, deprels = sentence.heads, sentence.deprels
    relative_clause, subject, depth, steps = -1, None, 0, _FARTHEST_CLIMB
    below, word = mention.word, mention.governor
    while word >= 0 and steps:
        if subject is None and word in subjects and subjects[word].word != below:
            subject = mention.subject = subjects[word]
        if deprels[word] in _SUBORDINATE:
            if not depth and deprels[word] == "acl:relcl":
                relative_clause = word
            depth = mention.depth = depth + 1
        below, word, steps = word, heads[word], steps - 1
    return relative_clause


def _co_arguments(
    sentence: Sentence, children: list[list[int]], mention: Mention, at: dict[int, Mention]
) -> tuple[Mention, ...]:
    """The subject and earlier objects of its verb, which it would take a reflexive to repeat."""
    word, head, deprels = mention.word, mention.governor, sentence.deprels
    found = [at[w] for w in children[head][:_SIBLINGS_SEEN] if w < word and deprels[w] in _OBJECTS and w in at]
    subject = mention.subject
    if subject and not (deprels[word] == "obl" and _may_be_bound(sentence, children[word])):
        verb = subject.governor
        # Under "asked her to help him", the one who helps is not the subject above.
        if (
            verb == head
            or deprels[head] == "conj"
            or not any(deprels[other] in _OBJECTS for other in children[verb][:_SIBLINGS_SEEN])
        ):
            found.append(subject)
    return tuple(found)


def _may_reflect(reflexive: Mention, subject: Mention) -> bool:
    if subject.pronoun:
        return subject.pronoun == reflexive.pronoun
    if reflexive.pronoun not in reference.THIRD_PERSON:
        return False
    return subject.noun in RELATIVE_PRONOUNS or {reflexive.kind, subject.kind} != {MAN, WOMAN}


def _is_plain_predicate(sentence: Sentence, dependents: list[int]) -> bool:
    """True of "was a king"; false of "was in the garden" and "was not a king"."""
    deprels = [sentence.deprels[child] for child in dependents]
    is_denied = any(sentence.lemmas[child] in reference.DENIALS for child in dependents)
    return "cop" in deprels and "case" not in deprels and not is_denied


def _may_be_bound(sentence: Sentence, dependents: list[int]) -> bool:
    return any(sentence.lemmas[child] in reference.PLACES_AROUND for child in dependents)


def _equate(mention: Mention, other: Mention) -> None:
    if mention.pronoun or other.role == "possessor" or other.pronoun == reference.YOU:
        return
    # Two names side by side are mostly a list or an address, unless one is the other's abbreviation.
    if mention.name and other.name and (len(mention.name) > 1 or mention.name[0][:1] != other.name[0][:1]):
        return
    if (mention.kind in PLURAL) != (other.kind in PLURAL):
        return
    if other.pronoun == reference.IT and mention.kind in ANIMATE:  # "it was the king who"
        return
    if {mention.kind, other.kind} == {MAN, WOMAN}:
        return
    mention.same_as = other
