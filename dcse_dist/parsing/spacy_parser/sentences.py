"""From spaCy's columns to sentences. Tokens are read by columns, since a Token object for each word is slow."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from spacy.tokens import Doc

from dcse_dist.corpus.document import Sentence
from dcse_dist.corpus.trees import hang_from_root

TEXT_COLUMNS: list[int | str] = ["ORTH", "LEMMA", "POS", "TAG", "DEP"]
TREE_COLUMNS: list[int | str] = ["HEAD", "SPACY", "SENT_START"]


def read_sentences(doc: Doc) -> Iterator[Sentence]:
    """The trees of a passage that spaCy's own pipeline has parsed."""
    text = [[doc.vocab.strings[key] for key in column] for column in doc.to_array(TEXT_COLUMNS).T.tolist()]
    return cut_sentences(text, doc.to_array(TREE_COLUMNS))


def cut_sentences(text: Sequence[list[str]], tree: np.ndarray) -> Iterator[Sentence]:
    """`text` has a list for each of a passage's `TEXT_COLUMNS`, and `tree` is its (token, `TREE_COLUMNS`) array."""
    offsets, spaces, opens = tree.view(np.int64).T
    spaced = (spaces != 0).tolist()
    heads = np.arange(len(tree)) + offsets
    roots = (offsets == 0).tolist()
    starts = [0, *(np.flatnonzero(opens[1:] == 1) + 1).tolist(), len(tree)]
    for start, end in itertools.pairwise(starts):
        words, lemmas, upos, xpos, deprels = (column[start:end] for column in text)
        own = (heads[start:end] - start).tolist()
        _set_root(own, deprels, roots[start:end])
        yield Sentence(words, lemmas, upos, xpos, own, deprels, [-1] * len(own), spaced[start:end])


def _set_root(heads: list[int], deprels: list[str], is_root: list[bool]) -> None:
    """spaCy's root is its own head, and a crossing arc can leave a word's head in another sentence."""
    if is_root.count(True) == 1 and min(heads) >= 0 and max(heads) < len(heads):
        heads[is_root.index(True)] = -1
    else:
        for word in hang_from_root(heads, is_root.__getitem__):
            deprels[word] = "ROOT" if heads[word] < 0 else "dep"
