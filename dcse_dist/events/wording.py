"""Which words of an English event must be written for it to be readable, which never are, and how they read."""

from dcse_dist.events.english import cues, idioms
from dcse_dist.events.syntax import Syntax
from dcse_dist.parsing.english.lexicon import RELATIVE_PRONOUNS

_ADVERBIALS = frozenset({"obl", "obl:npmod", "obl:tmod", "obl:unmarked"})
_NAME_PARTS = frozenset({"compound", "flat", "flat:name"})


def is_needed(syntax: Syntax, word: int) -> bool:
    """Whether the word's head reads wrongly without it: "pay attention", "want to marry", "fall in love"."""
    relation, head = syntax.deprels[word], syntax.heads[word]
    governor, lemma = syntax.lemmas[head], syntax.lemmas[word]
    if syntax.upos[word] == "NUM" and word == head - 1:
        return governor in idioms.UNITS
    if relation == "obj":
        if governor in idioms.NEED_OBJECT or lemma in idioms.IDIOM_NOUNS:
            return True
        return (syntax.deprels[head] == "xcomp" and governor != "be") or syntax.child(head, "xcomp") is not None
    if relation == "obl":
        if governor in idioms.OBLIQUE_VERBS and lemma in idioms.OBLIQUE_NOUNS and word > head:
            return True
        link = syntax.child(word, "case")
        if link is None or not head < word:
            return False
        if (syntax.words[link], governor) in idioms.BOUND_PREPOSITIONS:
            return link == head + 1 or syntax.words[link] in ("into", "as")
        is_next = link == _end_of_object(syntax, head) + 1
        return is_next and (governor in idioms.PLACING or (syntax.words[link] == "into" and link > head + 1))
    if relation == "nmod":
        return governor in idioms.PARTITIVES and syntax.word_at(head + 1) == "of"
    if relation == "advmod":
        return lemma in ("asleep", "barely", "narrowly")
    if relation in _NAME_PARTS or relation == "amod":
        if syntax.word_at(word + 1) == "-" and head == word + 2:
            return True
        return syntax.upos[head] == syntax.upos[word] == "PROPN"
    return relation in ("xcomp", "aux:pass")


def _end_of_object(syntax: Syntax, verb: int) -> int:
    target = syntax.child(verb, "obj")
    return verb if target is None or target < verb else target


def is_aside(syntax: Syntax, word: int) -> bool:
    """True of "however", "of course", "one day" and "on Tuesday": they are no part of what happened."""
    relation, form = syntax.deprels[word], syntax.words[word]
    if relation == "advmod":
        is_phrase = syntax.word_at(word - 1) == "at" or syntax.word_at(word + 1) == "upon"  # "at last", "once upon"
        return is_phrase or form in idioms.CONNECTIVES or form == "ago"
    if relation not in _ADVERBIALS and relation != "nmod":
        return False
    before = syntax.word_at(word - 1)
    if form in idioms.DATES or (len(form) == 4 and form.isdigit()):
        return True
    if form in cues.PERIODS and (relation.startswith("obl:") or before in ("last", "next", "this", "that", "same")):
        return True
    return (syntax.word_at(word - 2) if before == "a" else before, form) in idioms.ASIDES


def written_form(syntax: Syntax, word: int) -> str:
    """A word other than the event's verb: mostly its lemma."""
    tag, form = syntax.xpos[word], syntax.words[word]
    if tag in ("VBG", "VBN", "JJR", "JJS", "RBR", "RBS") or (tag == "VBD" and syntax.deprels[word] == "amod"):
        return form  # "stop smoking", "rushing water" and "do best" read badly as lemmas
    if syntax.upos[word] == "PRON":
        if form in idioms.PERSONS or form in ("who", "whom"):
            return form if form in ("they", "them") else idioms.SOMEONE
        if form.endswith(("self", "selves")):
            return "oneself"
        return idioms.SOMETHING if form in RELATIVE_PRONOUNS or form in ("it", "what", "this") else form
    if form in idioms.MILLIONS and (len(form.strip(".")) > 1 or syntax.word_at(word - 2)[-1:] in ("$", "£", "€")):
        return idioms.MILLIONS[form]
    if tag == "CD" and not form.isalpha():
        return idioms.NUMBER
    return "not" if form in ("n't", "n’t") else syntax.lemmas[word]
