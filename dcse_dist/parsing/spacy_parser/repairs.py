"""Mend what spaCy's English models most often get wrong, or read otherwise than Universal Dependencies does.

A repair takes a word, and says whether it changed something. Judge a new one by `benchmarks.quality.raw_text`.
"""

from dataclasses import replace
from itertools import takewhile

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.editing import EditableTree
from dcse_dist.parsing.english import grammar
from dcse_dist.parsing.english.names import DATES
from dcse_dist.parsing.english.reference import SPEECH_VERBS, TIMES
from dcse_dist.parsing.labels import to_universal

_SUBJECTS = ("nsubj", "nsubj:pass", "csubj", "csubj:pass", "expl")
_AUXILIARIES = ("aux", "aux:pass", "cop")
_FINITE = ("VBD", "VBP", "VBZ", "MD")
_NOUNS = ("NOUN", "PROPN", "PRON")
_OF_A_NOUN = ("amod", "case", "det", "nmod:poss", "nummod")
_UNDER_A_VERB = {"acl": "advcl", "appos": "obj", "nmod": "obl"}
_LONGEST_NOTE = 8  # words
_LONGEST = 200  # words; a longer sentence is a table or a list, and repairs would take time for nothing


def mended(sentence: Sentence) -> Sentence:
    """One of spaCy's trees, in Universal Dependencies."""
    sentence = to_universal(sentence)
    if len(sentence.words) > _LONGEST:
        return sentence
    tree = EditableTree(sentence)
    for word in range(len(tree.heads)):
        for repair in _REPAIRS.get(tree.labels[word], ()):
            if repair(tree, word):
                break
    return replace(sentence, lemmas=tree.lemmas, upos=tree.tags, xpos=tree.penn, heads=tree.heads, deprels=tree.labels)


def _has(tree: EditableTree, word: int, *labels: str) -> bool:
    return tree.child(word, *labels) is not None


def _is_finite(tree: EditableTree, word: int) -> bool:
    first = tree.child(word, *_AUXILIARIES)
    return tree.penn[word if first is None else first] in _FINITE


def _is_infinitive(tree: EditableTree, word: int) -> bool:
    return any(tree.penn[child] == "TO" and tree.labels[child] == "mark" for child in tree.children[word])


def _is_clause(tree: EditableTree, word: int) -> bool:
    return tree.tags[word] in ("VERB", "AUX") or _has(tree, word, "cop")


def _start(tree: EditableTree, word: int) -> int:
    """The first word of its phrase, marks aside."""
    while (first := min((c for c in tree.children[word] if tree.labels[c] != "punct"), default=word)) < word:
        word = first
    return word


def _ancestors(tree: EditableTree, word: int) -> list[int]:
    """The word, its head, and so on to the root."""
    found = []
    while word >= 0:
        found.append(word)
        word = tree.heads[word]
    return found


def _before(tree: EditableTree, word: int) -> list[int]:
    """The words, lowest first, whose phrases end where this one's begins: all that it could hang on."""
    last = _start(tree, word) - 1
    while last >= 0 and tree.tags[last] == "PUNCT":
        last -= 1
    above = _ancestors(tree, last)
    return [] if word in above else [other for other in above if other <= last]


def _in_order_to(tree: EditableTree, verb: int) -> bool:
    noun = tree.heads[verb]
    if found := tree.words[noun - 1 : noun + 2] == ["in", "order", "to"] and tree.heads[noun - 1] == noun:
        tree.promote(verb, "fixed")
        tree.attach(noun, noun - 1)
        tree.labels[noun - 1], tree.labels[verb] = "mark", "advcl" if tree.heads[verb] >= 0 else "root"
    return found


def _run_on(tree: EditableTree, clause: int) -> bool:
    """Of "she knocked; nobody came", spaCy makes the first clause a complement of the second, as if it were said."""
    head = tree.heads[clause]
    if clause > head or _has(tree, clause, "mark") or not _is_finite(tree, clause):
        return False
    reports = tree.lemmas[head] in SPEECH_VERBS or tree.lemmas[head] in grammar.CLAUSE
    if reports and not any(tree.labels[c] in ("ccomp", "xcomp") and c > head for c in tree.children[head]):
        return False
    if not _is_clause(tree, head) or (not _has(tree, head, "obj", "cop") and _is_quoted(tree, clause, head)):
        return False
    label = tree.labels[head]
    tree.attach(clause, tree.heads[head], label)
    for child in list(tree.children[head]):
        if child < clause or tree.labels[child] == "parataxis":
            tree.attach(child, clause)
    tree.attach(head, clause, "parataxis")
    return True


def _is_quoted(tree: EditableTree, clause: int, head: int) -> bool:
    return any(tree.penn[word] == "''" for word in range(clause, head))


def _no_object(tree: EditableTree, noun: int) -> bool:
    """What follows a comma is no object, but belongs to the one before it if there is one."""
    verb = tree.heads[noun]
    if found := noun > verb and tree.words[_start(tree, noun) - 1] in (",", ";") and tree.words[verb + 1] != ",":
        first = tree.child(verb, "obj")
        if first is not None and verb < first < noun:
            tree.attach(noun, first, "conj" if _has(tree, noun, "cc") else "appos")
        else:
            tree.labels[noun] = "dep"
    return found


def _purpose(tree: EditableTree, verb: int) -> bool:
    """In "emigrated to escape" and "used a knife to cut it", the second verb is no complement of the first."""
    head = tree.heads[verb]
    if tree.tags[head] != "VERB" or tree.tags[verb] != "VERB" or verb < head:
        return False
    lemma = tree.lemmas[head]
    if not _is_infinitive(tree, verb):
        takes = tree.penn[verb] != "VBG" or _has(tree, verb, *_AUXILIARIES) or lemma in grammar.GERUND
    elif lemma == "use":
        takes = verb == head + 2 and not _has(tree, head, "aux:pass") and tree.labels[head] != "acl"
    else:
        has_object = any(tree.labels[child] == "obj" and head < child < verb for child in tree.children[head])
        takes = lemma in grammar.OBJECT_AND_INFINITIVE or (lemma in grammar.INFINITIVE and not has_object)
        takes = takes or tree.words[_start(tree, verb)] in grammar.QUESTION_WORDS
    if not takes:
        tree.labels[verb] = "advcl"
    return not takes


def _no_agent(tree: EditableTree, noun: int) -> bool:
    """Nothing is done by "by Thursday", nor by the water of "passed by the water"."""
    verb = tree.heads[noun]
    is_active = _has(tree, verb, "nsubj") and not _has(tree, verb, "aux:pass") and _is_finite(tree, verb)
    is_active = (is_active and tree.lemmas[verb] in grammar.MOTION) or tree.penn[verb] == "VBG"
    if found := is_active or tree.lemmas[noun] in TIMES or tree.words[noun] in DATES or tree.words[noun].isdigit():
        tree.labels[noun] = "obl"
    return found


def _second_subject(tree: EditableTree, noun: int) -> bool:
    """Of two subjects before a verb, the first may belong to what comes before: "According to Bo, a man came"."""
    verb = tree.heads[noun]
    later = [child for child in tree.children[verb] if noun < child < verb and tree.labels[child].startswith("nsubj")]
    if not later or "," in tree.words[later[0] : verb]:
        return False
    if found := tree.penn[later[0]] == "PRP" or tree.words[_start(tree, later[0]) - 1] == ",":
        tree.labels[noun] = "dislocated"
    return found


def _lost_subject(tree: EditableTree, verb: int) -> bool:
    """In "he was at school and her mother returned", the last verb's subject was joined to the noun before it."""
    if tree.tags[verb] != "VERB" or _has(tree, verb, "cc", *_SUBJECTS) or not _is_finite(tree, verb):
        return False
    above = _ancestors(tree, verb)  # to hang one of these on the verb would make a cycle
    for noun in takewhile(lambda word: tree.tags[word] in _NOUNS and word not in above, _before(tree, verb)):
        link = tree.child(noun, "cc")
        if tree.labels[noun] == "conj" and link is not None and not _has(tree, noun, "case", "cop"):
            tree.attach(noun, verb, "nsubj:pass" if _has(tree, verb, "aux:pass") else "nsubj")
            tree.attach(link, verb)
            return True
    return False


def _noun_with_subject(tree: EditableTree, noun: int) -> bool:
    """The tagger's noun is a verb if the parser gave it a subject and no "is": "Hackers attack site"."""
    verb = tree.heads[noun]
    found = tree.penn[verb] in ("NN", "NNS") and noun < verb and not tree.words[verb].endswith("ing")
    if found := found and not _has(tree, verb, "cop", "compound", *_OF_A_NOUN):
        _make_verb(tree, verb, "VB" if _has(tree, verb, "aux") else "VBZ" if tree.penn[verb] == "NNS" else "VBP")
    return found


def _plural_for_present(tree: EditableTree, verb: int) -> bool:
    """ "Jo returns after a day" is a sentence, and "she waits and searches for him" has two verbs."""
    head, name = tree.heads[verb], verb - 1
    if tree.penn[verb] != "NNS" or _has(tree, verb, "cop", *_OF_A_NOUN, *_SUBJECTS):
        return False
    parts = [child for child in tree.children[verb] if tree.labels[child] == "compound"]
    if head >= 0 and tree.penn[head] != "VBZ":
        return False
    if parts and name in parts and tree.tags[name] == "PROPN" and (head >= 0 or tree.words[-1] == "."):
        tree.labels[name] = "nsubj"
        for part in parts:
            if part != name:
                tree.attach(part, name)
    elif parts or head < 0 or tree.tags[head] != "VERB" or tree.penn[verb - 2] == "NNS":
        return False
    _make_verb(tree, verb, "VBZ")
    return True


def _diary_verb(tree: EditableTree, root: int) -> bool:
    """ "Planted beans." and "Fed the pigs." tell what was done."""
    first = tree.words[0]
    if tree.words[-1] != "." or _has(tree, root, "cop", "aux", "aux:pass") or tree.heads[0] not in (root, -1):
        return False
    if root == 0:
        if first not in grammar.PAST_FORMS or tree.penn[0] in ("VBD", "VBN") or len(tree.words) < 3:
            return False
        for child in tree.children[0]:
            tree.labels[child] = "obj" if tree.labels[child] == "nsubj" else tree.labels[child]
    elif tree.penn[0] == "VBN" and tree.labels[0] in ("amod", "compound") and tree.tags[root] in ("NOUN", "PROPN"):
        if len(tree.words) > _LONGEST_NOTE:
            return False
        tree.promote(0, "obj", only=frozenset({"punct"}))
    else:
        return False
    tree.lemmas[0] = grammar.PAST_FORMS.get(first, tree.lemmas[0])
    _make_verb(tree, 0, "VBD")
    return True


def _make_verb(tree: EditableTree, word: int, penn: str) -> None:
    tree.tags[word], tree.penn[word] = "VERB", penn
    if tree.words[word].endswith("ves"):  # not "leaf" or "life"
        tree.lemmas[word] = tree.words[word][:-1]
    for child in tree.children[word]:
        tree.labels[child] = _UNDER_A_VERB.get(tree.labels[child], tree.labels[child])


def _inverted_subject(tree: EditableTree, pronoun: int) -> bool:
    """The "he" of "cried he" is no object."""
    verb = tree.heads[pronoun]
    if found := tree.words[pronoun] in grammar.NOMINATIVES and not _has(tree, verb, *_SUBJECTS) and pronoun == verb + 1:
        tree.labels[pronoun] = "nsubj"
    return found


# By the label of the word that they look at. The first that changes something ends the turn of that word.
_REPAIRS = {
    "acl": (_in_order_to,),
    "acl:relcl": (_in_order_to,),
    "advcl": (_lost_subject,),
    "ccomp": (_lost_subject, _run_on),
    "conj": (_plural_for_present, _lost_subject),
    "nsubj": (_second_subject, _noun_with_subject),
    "nsubj:pass": (_second_subject,),
    "obj": (_inverted_subject, _no_object),
    "obl:agent": (_no_agent,),
    "root": (_plural_for_present, _diary_verb, _lost_subject),
    "xcomp": (_purpose,),
}
