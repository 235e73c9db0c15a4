"""Whether the text says that an event did not happen."""

from dcse_dist.events.clauses import Clause
from dcse_dist.events.complements import CARRIED, Bond
from dcse_dist.events.english import cues
from dcse_dist.events.english.verbs import PASS_DENIAL_ON, PREVENTING, UNABLE
from dcse_dist.events.syntax import Syntax

NOT = "not"
# A sentence needs one of these to deny anything in English.
DENYING_WORDS = frozenset(
    {*cues.NEGATIONS, *cues.NEGATIVE_PRONOUNS, *cues.NEARLY, *cues.HARDLY, *cues.JUST_THEN, *UNABLE}
    | {"without", "instead", "rather", "against", "from"}
)
_ARGUMENTS = frozenset({"nsubj", "nsubj:pass", "obj", "iobj", "obl", "obl:agent", "xcomp"})


def read_denial(syntax: Syntax, clause: Clause, bond: Bond) -> None:
    """Fill in the clause's `denial` and `denying`. Those of the clauses above it must be there."""
    if not syntax.english:
        _read_features(syntax, clause)
        return
    denial = _by_adverb(syntax, clause) or _by_argument(syntax, clause) or _by_conjunct(syntax, clause)
    above = clause.above
    if bond in CARRIED and above is not None:
        carrier = syntax.lemmas[above.word]
        if bond is Bond.UNDONE:
            denial = above.denial if carrier in PASS_DENIAL_ON else NOT
        elif bond is not Bond.DONE:
            denial = denial or above.denial or NOT * (carrier == "unlikely")
    elif not clause.tense and _by_link(syntax, clause):
        denial = NOT
    clause.denial = denial


def _read_features(syntax: Syntax, clause: Clause) -> None:
    """The words that Universal Dependencies marks as negative are written as they are: "X ne pas manger"."""
    verb = clause.word
    for child in syntax.children[verb]:
        if syntax.deprels[child] in ("advmod", "aux", "cc") and _is_negative(syntax, child):
            clause.denying.append(child)
    clause.denial = " ".join(syntax.lemmas[word] for word in clause.denying if syntax.upos[word] != "AUX")
    if clause.denial:
        return
    arguments = [child for child in syntax.children[verb] if syntax.deprels[child] in ("nsubj", "nsubj:pass", "obj")]
    determiners = [syntax.child(argument, "det") for argument in arguments]
    negative = [word for word in (*arguments, *determiners) if word is not None and _is_negative(syntax, word)]
    if negative or clause.denying or syntax.has_feature(verb, "Polarity=Neg"):
        clause.denial = NOT
        clause.denying += negative


def _is_negative(syntax: Syntax, word: int) -> bool:
    return syntax.has_feature(word, "Polarity=Neg") or syntax.has_feature(word, "PronType=Neg")


def _by_adverb(syntax: Syntax, clause: Clause) -> str:
    words, verb, denial = syntax.words, clause.word, ""
    for adverb in clause.adverbs:
        word = words[adverb]
        if word in cues.NEGATIONS:
            clause.denying.append(adverb)
            if _denies(syntax, clause, adverb):
                denial = NOT
        elif word in cues.NEARLY and 0 < verb - adverb <= 2 and syntax.upos[adverb + 1] != "ADV":
            clause.denying.append(adverb)
            denial = denial or "nearly"
        elif word in cues.JUST_THEN and is_just_then(syntax, clause):
            clause.denying.append(adverb)
        elif word in cues.HARDLY:
            clause.denying.append(adverb)
            denial = denial or ("seldom" if word in cues.HABIT_ADVERBS else "hardly")
        elif syntax.word_at(adverb - 1) in cues.NEGATIONS and syntax.heads[adverb - 1] == adverb:
            negation = adverb - 1
            within = bool(clause.auxiliaries) and clause.auxiliaries[0] < negation < verb
            if word in cues.NOT_DENYING:
                clause.denying += (negation, adverb)
            elif word in cues.DENIED_ADVERBS or words[negation] == "never" or within:
                clause.denying += (negation, adverb) if word in ("longer", "more", "once") else (negation,)
                denial = "no longer" if word in ("longer", "more") and words[negation] == "no" else NOT
    return denial


def is_just_then(syntax: Syntax, clause: Clause) -> bool:
    """True of "had hardly sat down when he heard", unlike "had hardly slept"."""
    if not clause.perfect:
        return False
    return clause.is_inverted or not {"when", "before", "than", "ere"}.isdisjoint(
        syntax.words[clause.word : clause.word + 25]
    )


def _denies(syntax: Syntax, clause: Clause, negation: int) -> bool:
    word, verb, following = syntax.words[negation], clause.word, syntax.word_at(negation + 1)
    if following in cues.NOT_DENYING and (
        following not in ("just", "alone") or "but" in syntax.words[verb : verb + 25]
    ):
        clause.denying.append(negation + 1)
        return False
    if word == "no":
        return negation == verb - 1 or following in cues.DENIED_ADVERBS
    if word not in ("not", "n't", "n’t"):
        return syntax.deprels[negation] != "cc" or (word in ("nor", "neither") and negation < verb)
    if negation > verb:  # "knew not" and "found it not", but "decided not to go" and "took the ring, not the key"
        return negation - verb <= 2 and following != "to" and syntax.word_at(negation - 1) != ","
    if clause.subject is not None and negation < clause.subject and not clause.is_inverted:
        return syntax.upos[negation + 1] in ("DET", "NUM", "NOUN", "PRON")  # "not one came"; "not long after, he came"
    until = until_phrase(syntax, clause)
    if until is not None:
        clause.denying.append(until)
    return until is None and following not in ("until", "till")


def until_phrase(syntax: Syntax, clause: Clause) -> int | None:
    """The "noon" of "did not leave until noon", or the verb of such a clause. It says that he did leave."""
    for child in syntax.children[clause.word]:
        link = syntax.child(child, "case", "mark") if syntax.deprels[child] in ("obl", "advcl") else None
        if link is not None and syntax.words[link] in ("until", "till"):
            return child
    return None


def _by_argument(syntax: Syntax, clause: Clause) -> str:
    """True of "nobody came", "found no water" and "spoke to no one"."""
    words, verb = syntax.words, clause.word
    for argument in syntax.children[verb]:
        relation = syntax.deprels[argument]
        if relation not in _ARGUMENTS or (relation == "xcomp" and syntax.upos[argument] not in ("NOUN", "PRON")):
            continue
        if words[argument] in cues.NEGATIVE_PRONOUNS:
            idle = relation == "obl" and words[argument] != "nobody" and syntax.word_at(argument + 1) != "of"
            if not idle and syntax.word_at(argument + 1) not in cues.EXCEPTING:  # "came to nothing", "for nothing"
                clause.denying.append(argument)
                return NOT
            continue
        for negation in syntax.children[argument]:
            if negation < argument and words[negation] in cues.NEGATIONS and _denies_noun(syntax, negation, argument):
                clause.denying.append(negation)
                return NOT
    return ""


def _denies_noun(syntax: Syntax, negation: int, noun: int) -> bool:
    lemma, relation, following = syntax.lemmas[noun], syntax.deprels[noun], syntax.word_at(negation + 1)
    if following in cues.EXCEPTING or following in ("only", "small", "little", "mean", "ordinary", "sooner"):
        return False
    if syntax.word_at(noun + 1) in ("but", "except", "save"):  # "no food but bread"
        return False
    if relation == "obl":
        return lemma in cues.DENIED_OCCASIONS or (lemma == "time" and syntax.word_at(negation - 1) == "at")
    if syntax.words[negation] == "not" and relation == "obj":  # "took not the ring but the key"
        return syntax.word_at(negation - 1) != "," and "but" not in syntax.words[noun : noun + 6]
    return syntax.deprels[negation] != "cc"


def _by_conjunct(syntax: Syntax, clause: Clause) -> str:
    """A denial covers "never called, wrote or visited", "did not stop and look", and all that nobody did."""
    first = clause.first
    if first is None or not first.denial or clause.subject is not None:
        return ""
    if first.subject is not None and any(first.subject in (word, syntax.heads[word]) for word in first.denying):
        return first.denial
    if clause.auxiliaries or not any(word < first.word for word in first.denying):
        return ""
    for conjunct in syntax.children[first.word]:
        if (
            conjunct < clause.word
            or syntax.deprels[conjunct] != "conj"
            or (link := syntax.child(conjunct, "cc")) is None
        ):
            continue
        if syntax.words[link] != "and":
            return first.denial if syntax.words[link] in ("or", "nor") else ""
        bare = syntax.xpos[conjunct] == "VB" and syntax.words[conjunct] == syntax.lemmas[conjunct]
        return first.denial if bare and clause.shares and syntax.word_at(link - 1) != "," else ""
    return ""


def _by_link(syntax: Syntax, clause: Clause) -> bool:
    """Two denials cancel: in "never left without paying" and "could not stop him from going", it happens."""
    above = clause.above
    if clause.link in cues.DENYING_LINKS:
        return not (clause.link == "without" and above is not None and above.denial)
    if clause.link != "from" or above is None:
        return False
    return syntax.lemmas[above.word] in PREVENTING and not above.denial
