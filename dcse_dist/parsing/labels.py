"""Turn trees in spaCy (ClearNLP), Stanford basic or UD v1 labels into Universal Dependencies v2.

Each step looks for a construction that UD v2 does not have, so the scheme need not be known. Steps that could
harm a UD v2 tree wait for a *foreign* label in the sentence. The head of a name stays where the source put
it: without named entities, "John Smith" looks like "Wall Street".
"""

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.editing import EditableTree
from dcse_dist.parsing.english import grammar
from dcse_dist.parsing.tags import penn_tag, universal_tag

_RENAMED = {
    "abbrev": "appos",
    "acomp": "xcomp",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "complm": "mark",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "foreign": "flat:foreign",
    "infmod": "acl",
    "intj": "discourse",
    "meta": "dep",
    "mwe": "fixed",
    "name": "flat",
    "nn": "compound",
    "nsubjpass": "nsubj:pass",
    "num": "nummod",
    "number": "compound",
    "oprd": "xcomp",
    "pcomp": "fixed",  # one that is left has no complement: the "of" of "because of"
    "poss": "nmod:poss",
    "possessive": "case",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prt": "compound:prt",
    "purpcl": "advcl",
    "quantmod": "advmod",
    "rcmod": "acl:relcl",
    "rel": "obj",
    "relcl": "acl:relcl",
    "remnant": "orphan",
}
_UNDER_NOUN_OR_VERB = {
    "agent": ("nmod", "obl:agent"),
    "npadvmod": ("nmod:npmod", "obl:npmod"),
    "partmod": ("acl", "advcl"),
    "pobj": ("nmod", "obl"),
    "prep": ("nmod", "obl"),
    "prepc": ("acl", "advcl"),
    "tmod": ("nmod:tmod", "obl:tmod"),
    "vmod": ("acl", "advcl"),
}
_NOT_UNIVERSAL = frozenset({*_RENAMED, *_UNDER_NOUN_OR_VERB, "neg"})
_NOMINAL = frozenset({"NOUN", "PROPN", "PRON", "NUM", "DET", "SYM"})
_SUBJECTS = ("nsubj", "nsubjpass", "nsubj:pass", "csubj")
_AUXILIARIES = ("aux", "auxpass", "aux:pass", "cop")
_CLAUSE_LEVEL = frozenset(
    {*_SUBJECTS, "advcl", "advmod", "aux", "cc", "complm", "mark", "neg", "parataxis", "punct", "tmod"}
)


def to_universal(sentence: Sentence) -> Sentence:
    """The sentence, which is one tree, in UD v2 with both kinds of tag. Words and `entities` stay put."""
    tree = EditableTree(sentence)
    foreign = not _NOT_UNIVERSAL.isdisjoint(tree.labels)
    if foreign:
        _lower_prepositions(tree)
    _lower_copulas(tree, foreign or "ROOT" in sentence.deprels)
    _raise_small_clause_subjects(tree, foreign)
    if _move_conjunctions(tree) or (foreign and "conj" in tree.labels):
        _flatten_conjuncts(tree)
    deprels = [_universal_label(tree, word, foreign) for word in range(len(tree.heads))]

    upos, xpos = tree.tags, list(sentence.xpos)
    for word, deprel in enumerate(deprels):
        if not sentence.upos[word]:
            upos[word] = universal_tag(xpos[word], tree.lemmas[word], deprel)
        if not xpos[word]:
            auxiliary = any(deprels[child].startswith("aux") for child in tree.children[word])
            xpos[word] = penn_tag(upos[word], sentence.words[word], tree.lemmas[word], deprel, auxiliary)
    return Sentence(
        words=sentence.words,
        lemmas=tree.lemmas,
        upos=upos,
        xpos=xpos,
        heads=tree.heads,
        deprels=deprels,
        entities=list(sentence.entities),
        spaces=sentence.spaces,
        paragraph=sentence.paragraph,
        feats=sentence.feats,
    )


def _lower_prepositions(tree: EditableTree) -> None:
    """Innermost first, so that in "out of the house" the noun climbs over both words."""
    labels, tags = tree.labels, tree.tags
    for word in reversed(tree.top_down()):
        if not tree.children[word]:
            continue
        complement = tree.child(word, "pobj")
        if complement is None:
            complement = tree.child(word, "pcomp")
        if complement is None and labels[word] == "prep":
            complement = tree.child(word, "prep", "prepc")
        if complement is None:
            continue
        is_clause = labels[complement] != "pobj" and (
            tags[complement] in ("VERB", "AUX") or tree.child(complement, "cop") is not None
        )
        tree.promote(complement, "mark" if is_clause else "case")
        if is_clause and labels[complement] in ("prep", "agent", "dative"):
            labels[complement] = "prepc"
        elif labels[complement] == "dative":
            labels[complement] = "prep"


def _lower_copulas(tree: EditableTree, foreign: bool) -> None:
    for verb, lemma in enumerate(tree.lemmas):
        if lemma in grammar.LINKING_VERBS and tree.labels[verb] == "cop" and tree.heads[verb] >= 0:
            tree.promote(verb, "xcomp", only=_CLAUSE_LEVEL)  # early Stanford took "become" for a copula
        if lemma != grammar.COPULA or not tree.children[verb] or tree.labels[verb] == "cop":
            continue
        predicate = tree.child(verb, "acomp")
        if predicate is None:
            predicate = tree.child(verb, "attr")
        if tree.child(verb, "expl") is not None:  # "there was a king" keeps its verb
            if predicate is not None and tree.labels[predicate] == "attr":
                tree.labels[predicate] = "nsubj"
                tree.tags[verb] = "VERB"
            continue
        if predicate is None and tree.child(verb, "ccomp", "xcomp", "cop") is None:
            places = (
                child
                for child in tree.children[verb]
                if (tree.labels[child] == "prep" and child > verb)
                or (tree.labels[child] == "advmod" and tree.lemmas[child] in grammar.PLACE_ADVERBS and foreign)
            )
            predicate = min(places, key=lambda child: (child < verb, child), default=None)
        if predicate is not None:
            tree.promote(predicate, "cop")
            tree.tags[verb] = "AUX"
            if tree.labels[predicate] in ("acomp", "attr"):
                tree.labels[predicate] = "xcomp"


def _raise_small_clause_subjects(tree: EditableTree, foreign: bool) -> None:
    """In "she let him go" and "it made him happy", UD has "him" as the first verb's object."""
    for word, label in enumerate(tree.labels):
        head = tree.heads[word]
        if label not in ("ccomp", "xcomp") or head < 0 or tree.tags[head] != "VERB":
            continue
        if not foreign and (tree.lemmas[head] not in grammar.SMALL_CLAUSE_VERBS or tree.tags[word] in _NOMINAL):
            continue
        subject = tree.child(word, "nsubj", "nsubjpass")
        if subject is None or not head < subject < word or tree.child(head, "dobj", "obj") is not None:
            continue
        verbs = [child for child in tree.children[word] if tree.labels[child] in _AUXILIARIES]
        is_finite = tree.penn[min(verbs, default=word)] in ("VBD", "VBP", "VBZ", "MD", "AUXD", "AUXZ", "")
        marks = (tree.lemmas[child] for child in tree.children[word] if tree.labels[child] == "mark")
        if not is_finite and all(mark == grammar.INFINITIVE_MARKER for mark in marks):
            tree.attach(subject, head)
            tree.labels[subject], tree.labels[word] = "obj", "xcomp"


def _move_conjunctions(tree: EditableTree) -> bool:
    """Hang each "and" on the conjunct after it. Returns whether any was elsewhere."""
    moved = False
    for word, label in enumerate(tree.labels):
        if label == "cc" and 0 <= tree.heads[word] < word:
            siblings = tree.children[tree.heads[word]]
            following = [other for other in siblings if other > word and tree.labels[other] == "conj"]
            if following:
                tree.attach(word, min(following))
                moved = True
    return moved


def _flatten_conjuncts(tree: EditableTree) -> None:
    """In "it rained, and we ran and hid", the last verb stays on "ran", whose subject it shares."""
    for word in tree.top_down():
        head = tree.heads[word]
        if tree.labels[word] == "conj" and head >= 0 and tree.labels[head] == "conj" and tree.heads[head] >= 0:
            shares_subject = tree.child(word, *_SUBJECTS) is None and tree.child(head, *_SUBJECTS) is not None
            if not shares_subject:
                tree.attach(word, tree.heads[head])


def _universal_label(tree: EditableTree, word: int, foreign: bool) -> str:
    label, head = tree.labels[word], tree.heads[word]
    if head < 0:
        return "root"
    if label in _RENAMED:
        return _RENAMED[label]
    if label in _UNDER_NOUN_OR_VERB:
        under_noun, under_verb = _UNDER_NOUN_OR_VERB[label]
        label = under_noun if tree.tags[head] in _NOMINAL else under_verb
    elif label in ("nmod", "nmod:agent", "nmod:npmod", "nmod:tmod"):  # UD v1 has no obl
        if tree.tags[head] != "VERB" and not (foreign and tree.tags[head] in ("ADJ", "ADV")):
            return label
        if label == "nmod" and tree.child(word, "case") is None:
            return label
        label = "obl" + label.removeprefix("nmod")
    elif label == "neg":
        return "det" if tree.tags[word] == "DET" else "advmod"
    elif label == "aux" and (tree.penn[word] == "TO" or tree.lemmas[word] == grammar.INFINITIVE_MARKER):
        return "mark"
    elif label in ("root", "", "_"):
        return "punct" if tree.tags[word] == "PUNCT" else "dep"
    else:
        return label
    is_by = label == "obl" and any(tree.lemmas[child] == grammar.AGENT_MARKER for child in tree.children[word])
    return "obl:agent" if is_by and tree.child(head, "auxpass") is not None else label
