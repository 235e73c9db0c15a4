"""Whose event a verb is."""

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.english import valency
from dcse_dist.events.syntax import OBJECT, SUBJECT, SUBJECTS, Syntax
from dcse_dist.parsing.english.lexicon import ANIMATE, PRONOUNS, RELATIVE_PRONOUNS, Kind, noun_kind

_FARTHEST_CLIMB = 40  # arcs; keeps the work linear when a table was parsed as one deep sentence
_LONGEST_COORDINATION = 8  # a longer one is a list, whose members do not act one by one
_BETWEEN_VERBS = frozenset({"cc", "punct", "advmod", "compound:prt", "conj"})
_NOUNS = ("NOUN", "PROPN", "PRON")


def protagonists(syntax: Syntax, places: list[tuple[int, str]]) -> dict[int, tuple[int, str]]:
    """For each actor at a verb's `arguments`, by its number in `entities`: the word that stands for it, and its slot.

    The first conjunct stands for every member of a coordination, and for the whole.
    """
    found: dict[int, tuple[int, str]] = {}
    for word, slot in places:
        for actor in _actors_at(syntax, word):
            found.setdefault(actor, (word, slot))
    return found


def arguments(syntax: Syntax, verb: int) -> list[tuple[int, str]]:
    """(word, slot) by meaning: the subject of a passive fills the object slot."""
    passive = syntax.is_passive(verb) or _is_reduced_passive(syntax, verb)
    target = None if passive else direct_object(syntax, verb)
    if target is None and not passive and syntax.english:
        target = _prepositional_object(syntax, verb)
        if target is None:
            target = _relativised_object(syntax, verb)
    found = [
        (subject_source(syntax, verb)[1], OBJECT if passive else SUBJECT),
        (syntax.child(verb, "obl:agent"), SUBJECT),
        (syntax.child(verb, "obj") if passive else target, OBJECT),
        (syntax.child(verb, "iobj"), OBJECT),
    ]
    return [(word, slot) for word, slot in found if word is not None]


def subject_source(syntax: Syntax, verb: int) -> tuple[int, int | None]:
    """The clause at which the search for the verb's subject ends, and that subject.

    It may be shared: "he rose and left", "rising, he left", "told him to go".
    """
    word = verb
    for _ in range(_FARTHEST_CLIMB):
        if syntax.child(word, *SUBJECTS) is not None:
            return word, syntax.child(word, "nsubj", "nsubj:pass")
        relation, head = syntax.deprels[word], syntax.heads[word]
        if relation in ("acl", "acl:relcl"):
            return word, _described_subject(syntax, word)
        if relation in ("xcomp", "advcl") and (controller := _controller(syntax, word)) is not None:
            return word, controller
        is_listed = relation in ("dep", "parataxis") and head < word and syntax.xpos[word] == syntax.xpos[head]
        if not (is_listed or relation in ("conj", "advcl", "xcomp")):
            break
        word = head
    return word, None


def direct_object(syntax: Syntax, verb: int) -> int | None:
    """The verb's own object, or the one it shares: "chased and arrested the thief"."""
    own = syntax.child(verb, "obj")
    if own is not None or not syntax.english or syntax.lemmas[verb] in valency.INTRANSITIVE:
        return own
    deprels = syntax.deprels
    first = syntax.heads[verb] if deprels[verb] == "conj" else verb
    for other in (first, *(child for child in syntax.children[first] if deprels[child] == "conj")):
        # Treebanks hang the object on the first verb, and parsers on the last.
        shared = syntax.child(other, "obj")
        if shared is None or shared < verb or not syntax.is_verb(other):
            continue
        if other < verb or all(deprels[between] in _BETWEEN_VERBS for between in range(verb + 1, other)):
            return None if syntax.words[shared].endswith(("self", "selves")) else shared
    return None


def preposition(syntax: Syntax, verb: int, word: int) -> str:
    """The "after" of "looked after her", if that is how `word` is the verb's object; else ""."""
    if syntax.deprels[word] == "obl" and syntax.heads[word] == verb:
        return " ".join(syntax.lemmas[child] for child in syntax.children[word] if syntax.deprels[child] == "case")
    is_stranded = syntax.word_at(verb + 1) and syntax.deprels[verb + 1] == "obl" and syntax.upos[verb + 1] == "ADP"
    return syntax.lemmas[verb + 1] if is_stranded and syntax.child(verb, "obj") is None else ""  # "was laughed at"


def _actors_at(syntax: Syntax, word: int) -> list[int]:
    """The word's actor, those joined to it, and that of the coordination, whose number is on its "and"."""
    entities, deprels = syntax.sentence.entities, syntax.deprels
    if entities[word] < 0 and (noun := _antecedent(syntax, word)) is not None:
        return [entities[noun]] if entities[noun] >= 0 else []  # annotators and stanza leave "who" unmarked
    places = [word]
    for child in syntax.children[word]:
        if deprels[child] == "conj" and syntax.upos[child] in _NOUNS and _is_member(syntax, child):
            places.append(child)
            places += [link for link in syntax.children[child] if deprels[link] == "cc"]
    if len(places) > 2 * _LONGEST_COORDINATION:
        del places[1:]
    return [entities[place] for place in places if entities[place] >= 0]


def _is_member(syntax: Syntax, conjunct: int) -> bool:
    """False of "Bo" in "Ann, not Bo, left", and of a clause that was hung on the noun."""
    return not any(
        syntax.deprels[child] in ("cop", "nsubj") or (syntax.english and syntax.lemmas[child] == "not")
        for child in syntax.children[conjunct]
    )


def _antecedent(syntax: Syntax, word: int) -> int | None:
    """The noun of a relative pronoun."""
    if not _is_relative(syntax, word):
        return None
    clause = syntax.heads[word]
    for _ in range(_FARTHEST_CLIMB):
        if clause < 0 or syntax.deprels[clause] not in ("conj", "xcomp", "ccomp"):
            break
        clause = syntax.heads[clause]
    is_within = clause > word and syntax.deprels[clause] == "acl:relcl" and syntax.heads[clause] < word
    return syntax.heads[clause] if is_within else None


def _is_relative(syntax: Syntax, word: int) -> bool:
    if syntax.english:
        return syntax.words[word] in RELATIVE_PRONOUNS
    feats = syntax.sentence.feats
    return feats is not None and "PronType=" in feats[word] and "Rel" in feats[word]


def _is_reduced_passive(syntax: Syntax, verb: int) -> bool:
    """True of both verbs in "a driver injured in the crash and taken to hospital"."""
    first = syntax.heads[verb] if syntax.deprels[verb] == "conj" else verb
    if syntax.deprels[first] != "acl" or syntax.child(first, "mark", "aux", *SUBJECTS) is not None:
        return False
    xpos = syntax.xpos
    if xpos[first] not in ("VBN", "VBD") or xpos[verb] not in ("VBN", xpos[first]):
        return False
    return syntax.lemmas[verb] not in valency.INTRANSITIVE and syntax.child(verb, "obj", *SUBJECTS) is None


def _described_subject(syntax: Syntax, clause: int) -> int | None:
    """The subject of a clause that hangs on a noun: "a man riding by", "a driver injured"."""
    noun, mark = syntax.heads[clause], syntax.child(clause, "mark")
    if mark is None:
        return noun if syntax.xpos[clause] in ("VBG", "VBN", "VBD") else None
    # Parsers hang the gerund of "punished Nick for skipping" on Nick as readily as on the verb.
    is_object = syntax.deprels[noun] == "obj" and syntax.lemmas[mark] in valency.GERUND_PREPOSITIONS
    return noun if is_object and is_someone(syntax.sentence, noun) else None


def _controller(syntax: Syntax, clause: int) -> int | None:
    """Who does a verb that has no subject, if it is not the subject of the verb above."""
    head, is_complement = syntax.heads[clause], syntax.deprels[clause] == "xcomp"
    target = syntax.child(head, "iobj")
    if target is None:
        target = syntax.child(head, "obj")
    if not syntax.english:
        return target if is_complement else None
    lemma, mark = syntax.lemmas[head], syntax.child(clause, "mark")
    link = "" if mark is None else syntax.lemmas[mark]
    if target is None or target > clause:
        return None
    if link in valency.GERUND_PREPOSITIONS:
        controls = link == "from" or is_someone(syntax.sentence, target)
    elif link == "to" and not is_complement:  # a purpose, but for "sent him to fetch water"
        controls = lemma in valency.SENDING and is_someone(syntax.sentence, target)
    elif is_complement and lemma in valency.OBJECT_CONTROL:
        controls = True
    else:
        controls = is_complement and lemma not in valency.SUBJECT_CONTROL and is_someone(syntax.sentence, target)
    return target if controls else None


def is_someone(sentence: Sentence, word: int) -> bool:
    """Whether the word stands for a person, an animal or a body of people."""
    form = sentence.words[word].lower()
    if form in PRONOUNS:
        return PRONOUNS[form] != "it"
    kind = noun_kind(sentence.lemmas[word].lower())
    return sentence.upos[word] == "PROPN" or kind in ANIMATE or kind is Kind.GROUP or form in ("who", "whom")


def _prepositional_object(syntax: Syntax, verb: int) -> int | None:
    for child in syntax.children[verb]:
        if syntax.deprels[child] != "obl" or syntax.lemmas[child] in valency.ADVERBIAL_NOUNS:
            continue
        if (syntax.lemmas[verb], preposition(syntax, verb, child)) in valency.PREPOSITIONAL_VERBS:
            return child
    return None


def _relativised_object(syntax: Syntax, verb: int) -> int | None:
    """The noun of "the girl the king chose", whose clause has no pronoun for it."""
    if syntax.deprels[verb] != "acl:relcl" or syntax.lemmas[verb] in valency.INTRANSITIVE:
        return None
    noun, doer = syntax.heads[verb], syntax.child(verb, "nsubj")
    if doer is None or syntax.lemmas[noun] in valency.ADVERBIAL_NOUNS:
        return None
    if any(
        syntax.deprels[word] != "mark" and (_is_relative(syntax, word) or lemma in valency.RELATIVE_ADVERBS)
        for word, lemma in enumerate(syntax.lemmas[noun:verb], noun)
    ):
        return None
    is_stranded = any(syntax.xpos[child] == "IN" and child > verb for child in syntax.children[verb])
    return None if is_stranded or syntax.child(verb, "xcomp", "ccomp") is not None else noun
