"""What one English verb says of another that it governs: "began to weep", "wanted to marry", "saw him fall"."""

from enum import Enum

from dcse_dist.events.clauses import PAST, Clause
from dcse_dist.events.english import verbs
from dcse_dist.events.syntax import Syntax


class Bond(Enum):
    NONE = "no complement: a clause of its own"
    INSIDE = "part of the event above: wanted to marry"
    BESIDE = "part of the event above, and an event too: saw him fall"
    # With the rest, the verb above is no event.
    DONE = "as real as the verb above: began to weep"
    UNDONE = "denied: did not manage to catch"
    POSSIBLE = "is going to sell"
    HABIT = "used to smoke"


CARRIED = frozenset({Bond.DONE, Bond.UNDONE, Bond.POSSIBLE, Bond.HABIT})


def bond(syntax: Syntax, clause: Clause) -> Bond:
    """The clause above must have its `denial`."""
    above = clause.above
    if above is None or clause.governor != above.word or clause.tense:
        return Bond.NONE
    is_complement = clause.relation == "xcomp"
    if not syntax.english:
        is_finite = syntax.has_feature(clause.word, "VerbForm=Fin")
        return Bond.INSIDE if is_complement and not is_finite else Bond.NONE
    if clause.relation not in ("xcomp", "advcl") or clause.word < above.word:
        return Bond.NONE
    target = syntax.child(above.word, "obj")
    if target is None or target < above.word:
        if (found := _carried(syntax, clause, above)) is not None:
            return found
    elif is_complement and syntax.lemmas[above.word] == "get" and syntax.words[target].endswith(("self", "selves")):
        return Bond.UNDONE if above.denial else Bond.DONE
    if not is_complement:
        return Bond.NONE
    lemma = syntax.lemmas[above.word]
    if syntax.upos[above.word] != "VERB" or above.denial:
        return Bond.INSIDE
    if target is not None or syntax.is_passive(above.word):
        return Bond.BESIDE if lemma in verbs.CAUSING or lemma in verbs.PERCEIVING else Bond.INSIDE
    if syntax.xpos[clause.word] == "VBG" and not clause.link and lemma in verbs.ACCOMPANIED:
        return Bond.NONE
    return Bond.BESIDE if lemma in verbs.LOOKING_BACK and clause.link != "to" else Bond.INSIDE


def _carried(syntax: Syntax, clause: Clause, above: Clause) -> Bond | None:
    head, link = above.word, clause.link
    lemma, form = syntax.lemmas[head], syntax.words[head]
    if not link and syntax.word_at(clause.word - 1) == ",":
        return None
    if above.denial and lemma in verbs.OMITTING and link in ("to", ""):
        return Bond.DONE
    following = syntax.word_at(head + 1)
    if following in ("on", "up", "out", "about") and f"{lemma} {following}" in verbs.CARRIERS:
        lemma = f"{lemma} {following}"
        link = "" if link == following else link
    elif clause.relation == "advcl" and link == "to" and syntax.word_at(head + 1) != "to":
        return None  # a purpose: "started early to catch the train"
    passive = syntax.upos[head] == "VERB" and syntax.is_passive(head)
    if link == "to" and (found := _with_infinitive(syntax, above, lemma, form, passive)) is not None:
        return found
    if link not in verbs.CARRIERS.get(form if passive else lemma, ()) or (lemma == "remember" and not link):
        return None
    if above.denial:
        return Bond.UNDONE if lemma in verbs.PASS_DENIAL_ON else None
    return Bond.DONE


def _with_infinitive(syntax: Syntax, above: Clause, lemma: str, form: str, passive: bool) -> Bond | None:
    if lemma in verbs.UNABLE:
        return Bond.UNDONE
    is_next = syntax.word_at(above.word + 1) == "to"
    if is_next and ((form == "used" and not passive) or lemma in verbs.HABITUAL):
        return Bond.HABIT
    if (is_next and lemma == "have") or (passive and lemma in verbs.COMPELLING):
        return Bond.DONE if above.tense == PAST and not above.denial else Bond.POSSIBLE
    if passive:
        return Bond.POSSIBLE if lemma in verbs.PROSPECTIVE_PASSIVES else None
    if is_next and form in ("going", "got") and above.auxiliaries:
        return Bond.POSSIBLE
    if lemma == "be":  # "is to sell", but "his plan was to sell" is no deed of the plan
        return Bond.POSSIBLE if above.subject is None or syntax.lemmas[above.subject] not in verbs.AIMS else None
    return Bond.POSSIBLE if lemma in verbs.PROSPECTIVE else None
