"""Fill in the part-of-speech tags that a source lacks: universal from Penn, and Penn from universal."""

from dcse_dist.parsing.english import grammar

_PENN_OF_UNIVERSAL = {  # the first is the one to guess
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "TO POS",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ", . : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "SYM $ #",
    # Annotated Gigaword tags "be" and "have" as AUX, AUXD and so on.
    "VERB": "VB VBD VBG VBN VBP VBZ AUX AUXD AUXG AUXN AUXP AUXZ",
}
_UNIVERSAL = {penn: tag for tag, penns in _PENN_OF_UNIVERSAL.items() for penn in penns.split()}
_PENN = {tag: penns.split()[0] for tag, penns in _PENN_OF_UNIVERSAL.items()} | {"SCONJ": "IN"}
_BY_ROLE = {
    ("VERB", "aux"): "AUX",
    ("VERB", "aux:pass"): "AUX",
    ("VERB", "cop"): "AUX",
    ("ADP", "mark"): "SCONJ",
    ("PART", "case"): "ADP",
    ("DET", "nsubj"): "PRON",
    ("DET", "nsubj:pass"): "PRON",
    ("DET", "obj"): "PRON",
    ("DET", "obl"): "PRON",
}


def coarse_tag(penn: str) -> str:
    """The universal tag that a Penn tag most often stands for."""
    return _UNIVERSAL.get(penn, "X")


def universal_tag(penn: str, lemma: str, deprel: str) -> str:
    """The universal tag of a word, given its Universal Dependencies relation."""
    if lemma == grammar.NEGATION or penn == "POS":
        return "PART"
    tag = coarse_tag(penn)
    return _BY_ROLE.get((tag, deprel), tag)


def penn_tag(upos: str, word: str, lemma: str, deprel: str, has_auxiliary: bool) -> str:
    """A plausible Penn tag. Number matters most, as coreference reads it from here."""
    word, lemma = word.lower(), lemma.lower()
    if upos == "NOUN":
        return "NN" if word == lemma else "NNS"
    if upos in ("VERB", "AUX"):
        if upos == "AUX" and lemma in grammar.MODALS:
            return "MD"
        return "VB" if word == lemma else grammar.inflected_verb_tag(word, has_auxiliary)
    if upos == "PRON":
        return grammar.PRONOUN_TAGS.get(word, "PRP$" if deprel == "nmod:poss" else "PRP")
    if upos == "PART" and lemma != grammar.INFINITIVE_MARKER:
        return "POS" if deprel == "case" else "RB"
    if upos == "PUNCT" and word in (".", "!", "?"):
        return "."
    return _PENN.get(upos, "FW")
