"""The default back end: spaCy's tagger, lemmatizer and parser."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import spacy
from spacy.tokens import Doc

from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.parsing.models import spacy_folder
from dcse_dist.parsing.passages import passages

_BATCH_CHARACTERS = 20_000
_TEXT_COLUMNS: list[int | str] = ["ORTH", "LEMMA", "POS", "TAG", "DEP"]


class SpacyParser:
    def __init__(self) -> None:
        self._nlp = spacy.load(spacy_folder(), exclude=["ner", "senter"])

    def parse(self, documents: Sequence[Document]) -> list[list[Sentence]]:
        """Each document's sentences, with spaCy's own labels and no coreference."""
        parsed: list[list[Sentence]] = [[] for _ in documents]
        for batch in _batches(documents):
            docs = self._nlp.pipe([text for _, _, text in batch], batch_size=len(batch))
            for (owner, paragraph, _), doc in zip(batch, docs, strict=True):
                parsed[owner].extend(read_sentences(doc, paragraph))
        return parsed


def _batches(documents: Sequence[Document]) -> Iterator[list[tuple[int, int, str]]]:
    """Lists of (document, paragraph, passage). spaCy would count passages, but memory goes by length."""
    batch: list[tuple[int, int, str]] = []
    characters = 0
    for owner, document in enumerate(documents):
        for paragraph, text in passages(document.text):
            batch.append((owner, paragraph, text))
            characters += len(text)
            if characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    if batch:
        yield batch


def read_sentences(doc: Doc, paragraph: int) -> Iterator[Sentence]:
    """The trees of a parsed passage, read by columns since a Token object for each word is slow."""
    strings = doc.vocab.strings
    words, lemmas, upos, xpos, deprels = (
        [strings[key] for key in column] for column in doc.to_array(_TEXT_COLUMNS).T.tolist()
    )
    offsets, spaces, opens = doc.to_array(["HEAD", "SPACY", "SENT_START"]).astype(np.int64).T.tolist()
    starts = [index for index, flag in enumerate(opens) if flag == 1 or index == 0]
    for start, end in itertools.pairwise([*starts, len(doc)]):
        heads = [index + offset for index, offset in enumerate(offsets[start:end])]
        relations = deprels[start:end]
        _make_single_rooted(heads, relations)
        yield Sentence(
            words=words[start:end],
            lemmas=lemmas[start:end],
            upos=upos[start:end],
            xpos=xpos[start:end],
            heads=heads,
            deprels=relations,
            entities=[-1] * len(heads),
            spaces=list(map(bool, spaces[start:end])),
            paragraph=paragraph,
        )


def _make_single_rooted(heads: list[int], deprels: list[str]) -> None:
    """spaCy's root is its own head, and a crossing arc can leave a word's head in another sentence."""
    loose = [index for index, head in enumerate(heads) if head == index or not 0 <= head < len(heads)]
    root = next((index for index in loose if heads[index] == index), loose[0])
    for index in loose:
        heads[index], deprels[index] = (-1, "ROOT") if index == root else (root, "dep")
