"""Mend the commonest slips of parsers in an English tree. The stored tree stays as the parser gave it."""

from dcse_dist.events.english import verbs
from dcse_dist.events.syntax import SUBJECTS, Syntax
from dcse_dist.parsing.english.reference import SPEECH_VERBS

_NOMINAL_ROLES = frozenset({"appos", "compound", "iobj", "nmod", "nmod:poss", "nsubj", "nsubj:pass", "obj", "obl"})
_CLOSING_MARKS = frozenset("\"'”’,!?")


def mend_inversions(syntax: Syntax) -> None:
    """Parsers take a subject that follows its verb for an object: "there lived a king"."""
    for verb, lemma in enumerate(syntax.lemmas):
        if lemma in verbs.PRESENTING and (late := _late_subject(syntax, verb)) is not None:
            before = (child for child in syntax.children[verb] if child < verb)
            if any(syntax.deprels[child] == "obl" or syntax.lemmas[child] == "there" for child in before):
                syntax.deprels[late] = "nsubj"


def mend_verbs(syntax: Syntax) -> None:
    for verb in [word for word, tag in enumerate(syntax.upos) if tag == "VERB"]:
        word, tag, relation = syntax.words[verb], syntax.xpos[verb], syntax.deprels[verb]
        syntax.lemmas[verb] = verbs.MISREAD_FORMS.get(word, syntax.lemmas[verb])
        if _is_no_verb(syntax, verb):
            syntax.upos[verb] = "X"
        elif word in verbs.ARCHAIC_AUXILIARIES or not word.isalpha() or word in verbs.HYPHENATED_PREFIXES:
            _mend_odd_word(syntax, verb)
        elif tag in ("VBD", "VBN"):
            _mend_past(syntax, verb)
        elif relation == "conj":
            _mend_conjunct(syntax, verb)
        if relation in _NOMINAL_ROLES or relation in ("cc", "advmod"):
            _mend_role(syntax, verb)
        elif tag == "VBG" and syntax.deprels[head := syntax.heads[verb]] == "advmod" and relation == "advcl":
            syntax.attach(verb, syntax.heads[head], relation)  # "prior to leaving"
    mend_inversions(syntax)


def _is_no_verb(syntax: Syntax, verb: int) -> bool:
    word = syntax.words[verb]
    if word == "round":  # "put his arm round her"
        return syntax.child(verb, "aux", "mark") is None
    return word in verbs.NO_VERBS or (word == "granted" and syntax.word_at(verb - 1) == "for")


def _late_subject(syntax: Syntax, verb: int) -> int | None:
    late = syntax.child(verb, "obj")
    return late if late is not None and late > verb and syntax.child(verb, "nsubj", "nsubj:pass") is None else None


def _mend_odd_word(syntax: Syntax, verb: int) -> None:
    """spaCy makes three verbs of "re-elect", and verbs of "thou" and "+7.0"."""
    word = syntax.words[verb]
    if word in ("hast", "hath", "hadst"):
        syntax.lemmas[verb] = "have"
    elif word in ("'s", "’s", "'m", "’m", "'re", "’re", "art", "wast", "wert"):
        syntax.lemmas[verb] = "be"
    elif "-" not in word or not all(map(str.isalpha, word.split("-"))) or word.endswith("-based"):
        syntax.upos[verb] = "X"


def _mend_past(syntax: Syntax, verb: int) -> None:
    word = syntax.words[verb]
    if word in verbs.PAST_FORMS:
        syntax.lemmas[verb] = verbs.PAST_FORMS[word]
    elif word == "lay":
        syntax.lemmas[verb] = "lie"
    elif syntax.lemmas[verb] in SPEECH_VERBS and syntax.word_at(verb - 1) in _CLOSING_MARKS:
        late = _late_subject(syntax, verb)  # '"Help!" cried the girl'
        if late is not None and syntax.deprels[verb] != "conj":
            syntax.deprels[late] = "nsubj"
    elif syntax.deprels[verb] == "ccomp":
        _mend_done_to(syntax, verb)


def _mend_done_to(syntax: Syntax, verb: int) -> None:
    """In "had him arrested" and "got himself elected", he did no arresting."""
    head, target = syntax.heads[verb], syntax.child(verb, "nsubj")
    if target is None or not head < target < verb or syntax.child(verb, "aux", "aux:pass", "mark", "obj") is not None:
        return
    causes = syntax.lemmas[head] in ("get", "have", "keep", "leave", "order", "want")
    perceives = syntax.xpos[verb] == "VBN" and syntax.lemmas[head] in verbs.PERCEIVING
    if (causes or perceives) and syntax.is_verb(head) and syntax.child(head, "obj") is None:
        syntax.attach(target, head, "obj")
        syntax.deprels[verb], syntax.xpos[verb] = "xcomp", "VBN"


def _mend_conjunct(syntax: Syntax, verb: int) -> None:
    """The last word of "laid down his knife and fork" or "looked cool and inviting" is no verb."""
    head, partner = syntax.heads[verb], verb - 2
    if partner < 0 or syntax.deprels[verb - 1] != "cc" or syntax.child(verb, "aux", "obj", *SUBJECTS) is not None:
        return
    tag = syntax.xpos[verb]
    if tag == "VBG":
        if syntax.upos[partner] == "ADJ" and syntax.xpos[head] != "VBG":
            syntax.upos[verb] = "ADJ"
    elif syntax.upos[partner] == "NOUN" and syntax.words[verb] not in verbs.UNCHANGING:
        in_the_past = syntax.xpos[head] in ("VBD", "VBN", "VBG") and not _follows_infinitive(syntax, verb)
        if in_the_past or (syntax.upos[head] == "NOUN" and syntax.child(head, "cop") is None):
            syntax.upos[verb] = "NOUN"
            below = syntax.children[verb]
            if len(below) == 1 and below != [partner] and not syntax.children[below[0]]:  # else it could be a cycle
                syntax.attach(verb, partner, "conj")


def _follows_infinitive(syntax: Syntax, verb: int) -> bool:
    """In "went to fetch water and wash", the last verb may share the "to"; a present tense may follow a past one."""
    return len(syntax.children[verb]) > 1 or "VB" in syntax.xpos[max(syntax.heads[verb], verb - 12) : verb]


def _mend_role(syntax: Syntax, verb: int) -> None:
    """A verb in a noun's place is a noun, unless a preposition shows that it heads a clause."""
    head = syntax.heads[verb]
    link = syntax.child(verb, "mark", "case")
    if syntax.child(verb, "det", "amod", "nummod") is not None:
        syntax.upos[verb] = "NOUN"
    elif link is not None and (syntax.xpos[verb] == "VBG" or syntax.deprels[verb] == "cc"):
        syntax.deprels[link] = "mark"
        syntax.deprels[verb] = "acl" if syntax.upos[head] == "NOUN" and syntax.deprels[verb] == "nmod" else "advcl"
    elif syntax.word_at(verb - 1) == "than" and syntax.word_at(verb - 2) == "rather":
        syntax.deprels[verb] = "advcl"
    elif syntax.child(verb, *SUBJECTS) is None and syntax.xpos[verb] != "VBG":
        syntax.upos[verb] = "NOUN"
