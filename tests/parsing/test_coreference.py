"""The resolver on small trees.

A word is written `form[:label][>head][#chain]`. A modifier hangs on the next noun and any other word on the
root, unless `>head` names a word. Marked words must share a chain exactly when their marks are equal.
Capitals mean a name, " | " ends a sentence and a new line a paragraph.
"""

import itertools
import os
import re
import subprocess
import sys

import pytest

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference import resolve
from dcse_dist.parsing.english.lexicon import PRONOUNS, RELATIVE_PRONOUNS
from dcse_dist.parsing.labels import to_universal

LABELS = {"s": "nsubj", "o": "obj", "v": "root", "poss": "nmod:poss", "rel": "acl:relcl", "nn": "compound"}
UNLABELLED = {"the": "det", "a": "det", "old": "amod", "young": "amod", "second": "amod", "and": "cc"}
UNLABELLED |= {"to": "case", "was": "cop"}
MODIFIERS = ("det", "amod", "case", "compound", "nmod:poss", "cc")
TAGS = {"det": "DT", "amod": "JJ", "case": "IN", "cc": "CC", "cop": "VBD", "punct": ",", "advmod": "RB"}
TAGS |= dict.fromkeys(("root", "ccomp", "acl:relcl"), "VBD")
LEMMAS = {"said": "say", "asked": "ask", "was": "be", "seemed": "seem"}


def tag(form, label):
    if form.lower() in PRONOUNS or form in RELATIVE_PRONOUNS:
        return "PRP"
    return TAGS.get(label) or ("NNP" if form[0].isupper() else "NNS" if re.search("[^s]s$", form) else "NN")


def tree(text, paragraph):
    rows = [re.fullmatch(r"([^:>#]+):?([^>#]*)>?([^#]*)#?(.*)", token).groups() for token in text.split()]
    forms, labels, named_heads, marks = map(list, zip(*rows, strict=True))
    labels = [LABELS.get(b, b) or UNLABELLED.get(f, "punct") for f, b in zip(forms, labels, strict=True)]
    heads = []
    for word, (label, named) in enumerate(zip(labels, named_heads, strict=True)):
        if named:
            heads.append(forms.index(named))
        elif label in MODIFIERS:
            heads.append(next(at for at in range(word, len(forms)) if labels[at] not in MODIFIERS))
        else:
            heads.append(-1 if label == "root" else labels.index("root"))
    lemmas = [LEMMAS.get(form) or re.sub("(?<=[^s])s$", "", form) for form in forms]
    size, xpos = len(forms), list(map(tag, forms, labels))
    sentence = Sentence(forms, lemmas, [""] * size, xpos, heads, labels, [-1] * size, [True] * size, paragraph)
    return to_universal(sentence), marks


def parse(text):
    trees = [tree(part, at) for at, line in enumerate(text.split("\n")) for part in line.split(" | ")]
    return [sentence for sentence, _ in trees], [mark for _, marks in trees for mark in marks]


def assert_chains(text):
    sentences, marks = parse(text)
    resolve(sentences)
    chains = [chain for sentence in sentences for chain in sentence.entities]
    mark_of = {-1: "none"}
    found = [mark_of.setdefault(chain, mark) for chain, mark in zip(chains, marks, strict=True) if mark]
    assert found == [mark for mark in marks if mark]
    assert len(set(mark_of.values())) == len(mark_of), "one mark has several chains"


CASES = {
    "gender": "the king:s#1 met:v a queen:o#2 | she:s#2 kissed:v him:o#1",
    "given names": "Mary:s#1 met:v Peter:o#2 | he:s#2 thanked:v her:o#1",
    "number": "the robbers:s#1 met:v a girl:o#2 | she:s#2 fed:v them:o#1",
    "animacy": "a tailor:s#1 found:v a ring:o#2 | it:s#2 pleased:v him:o#1",
    "an animal is he": "a fox:s#1 found:v a well:o#2 | he:s#1 drank:v",
    "a thing that speaks is he": "“ go:ccomp ! ” said:v the kettle:s#1 | he:s#1 left:v",
    "subject before object": "a miller:s#1 met:v a baker:o#2 | he:s#1 left:v",
    "an object is not its subject": "a baker:s#2 came:v | a miller:s#1 hit:v him:o#2",
    "reflexive": "a baker:s#2 came:v | a miller:s#1 hurt:v himself:o#1",
    "possessive before its owner": "Tom:s#2 slept:v | to her:poss#1 joy:obl Mary:s#1 won:v",
    "relative": "Tom:s#2 met:v a man:o#1 who:s>sang#1 sang:rel>man",
    "apposition": "Zork:s#1 , a witch:appos>Zork#1 , met:v Tom:o#2 | the witch:s#1 left:v",
    "coordination": "Tom:s#1 and Mary:conj>Tom#2 came:v | they:s#3 sat:v | they:s#3 ate:v | he:s#1 left:v",
    "empty it": "a ship:s#1 sank:v | it:s#none seemed:v Tom:s>died died:ccomp",
    "surname": "John:nn Vale:s#1 met:v Mrs.:nn Vale:o#2 | Mr.:nn Vale:s#1 left:v",
    "title": "King:nn Olaf:s#1 came:v | the king:s#1 ate:v | the King:s#1 slept:v",
    "company": "Zenit:nn Corp:s#1 said:v it:s>won#1 won:ccomp | the company:s#1 grew:v | Zenit:s#1 fell:v",
    "firm with a given name": "Paul:nn Vale:nn Inc:s#1 grew:v | Paul:nn Vale:s#1 fell:v | it:s#1 shrank:v",
    "initials": "Royal:nn Tin:nn Bank:s#1 grew:v | RTB:s#1 fell:v",
    "a place is no short form": "China:nn Telecom:s#1 grew:v | China:s#2 objected:v",
    "indefinite is new": "a wolf:s#1 came:v | the wolf:s#1 ate:v | a wolf:s#2 howled:v",
    "adjectives": "the old man:s#1 came:v | the young man:s#2 left:v | the old man:s#1 wept:v",
    "ordinal": "a son:s#1 came:v | the second son:s#2 left:v",
    "owners": "Tom:s fed:v his:poss horse:o#1 | Mary:s fed:v her:poss horse:o#2 | his:poss horse:s#1 ran:v",
    "epithet": "a princess:s#1 wept:v | the maiden:s#1 slept:v",
    "the king's son": "the king:poss#2 son:s#1 rode:v | the prince:s#1 fell:v",
    "spouse": "Tom:s#1 called:v his:poss wife:o#2 | she:s#2 fed:v her:poss#2 husband:o#1",
    "narrator": "I:s#1 met:v Tom:o#2 | “ I:s>won#2 won:ccomp , ” he:s#2 said:v | I:s#1 left:v",
    "a speaker is not he": "Bob:s#1 slept:v | Tom:s#2 came:v | “ he:s>died#1 died:ccomp , ” said:v Tom:s#2",
}


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_links(text):
    assert_chains(text)


TALK = """{0} I:s>love#1 love:ccomp you:o>love#2 , {1} said:v the king:s#1
{0} you:s>bore#1 bore:ccomp me:o>bore#2 , {1} said:v the queen:s#2
{0} I:s#1 pity:v you:o#2 . {1}
{0} you:s#1 tire:v me:o#2 . | I:s#2 leave:v . {1}"""


@pytest.mark.parametrize("marks", ["“”", '""', "‘’", ("``", "''")])
def test_speakers_take_turns(marks):
    assert_chains(TALK.format(*marks))


def test_speakers_take_turns_without_paragraphs():
    assert_chains("Tom:s#1 said:v , “ I:s>won#1 won:ccomp . ” | “ I:s#2 lost:v . ” | “ you:s#2 did:v . ”")


def test_a_speech_runs_on_into_the_next_paragraph():
    assert_chains("Mary:s#2 sat:v | Tom:s#1 said:v , “ I:s>won#1 won:ccomp .\n“ I:s#1 rested:v . ”")


def test_only_heads_of_mentions_have_chains_and_singletons_do():
    sentences, _ = parse("the old king:s rode:v to Bad:nn Ems:obl")
    resolve(sentences)
    assert sentences[0].entities == [-1, -1, 0, -1, -1, -1, 1]


def test_work_is_linear_in_the_length_of_the_document():
    def lines_run(repeats):
        sentences, _ = parse("\n".join([TALK.format("“", "”"), *CASES.values()] * repeats))
        lines, tracer = itertools.count(), sys.gettrace()

        def count(frame, event, argument):
            next(lines)
            return count

        sys.settrace(count)
        try:
            resolve(sentences)
        finally:
            sys.settrace(tracer)
        return next(lines)

    lines_run(1)  # fills the caches
    assert lines_run(48) < 4.4 * lines_run(12)


def test_chains_do_not_depend_on_the_hash_seed():
    script = (
        "import runpy, sys; test = runpy.run_path(sys.argv[1]); "
        "trees, _ = test['parse']('\\n'.join(test['CASES'].values())); test['resolve'](trees); "
        "print([tree.entities for tree in trees])"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script, __file__], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
