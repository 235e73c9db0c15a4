"""Sentences written as `word/lemma/XPOS/head/deprel[/chain]`, with 1-based heads as in CoNLL-U."""

from collections import Counter

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.finding import EventOptions, find_events
from dcse_dist.events.narration import Telling

_UPOS = {
    "VB": "VERB",
    "NN": "NOUN",
    "PR": "PRON",
    "WP": "PRON",
    "EX": "PRON",
    "DT": "DET",
    "JJ": "ADJ",
    "RB": "ADV",
    ".": "PUNCT",
}


def sentence(text, paragraph=0):
    rows = [[*token.split("/"), "-1"][:6] for token in text.split()]
    words, lemmas, xpos, heads, deprels, chains = map(list, zip(*rows, strict=True))
    upos = [
        "AUX" if deprel in ("aux", "aux:pass", "cop") else "PROPN" if tag == "NNP" else _UPOS.get(tag[:2], "ADP")
        for tag, deprel in zip(xpos, deprels, strict=True)
    ]
    lemmas = [lemma or word for lemma, word in zip(lemmas, words, strict=True)]
    heads = [int(head) - 1 for head in heads]
    return Sentence(words, lemmas, upos, xpos, heads, deprels, list(map(int, chains)), [True] * len(words), paragraph)


def events_of(sentences, options=EventOptions(), counts=None):  # noqa: B008
    return list(find_events(sentences, Telling.of(sentences), options, Counter() if counts is None else counts))
