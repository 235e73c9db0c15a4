"""spaCy's attribute ruler and lemmatizer, run once for each distinct word, tag and label.

A few of the ruler's patterns span several tokens, such as "gon na" and "there is". Tokens that one of them
matches are looked up together, as a phrase.
"""

import itertools
from typing import Any, NamedTuple, cast

import numpy as np
from spacy.language import Language
from spacy.matcher import Matcher
from spacy.tokens import Doc

from dcse_dist.parsing.fast_spacy.memo import Memo
from dcse_dist.parsing.spacy_parser.sentences import TEXT_COLUMNS

Tagged = tuple[int, ...]  # a token's ORTH, TAG and DEP


class _TokenColumns(NamedTuple):
    word: str
    lemma: str
    upos: str
    xpos: str
    deprel: str
    fits: int  # a bit for each token of each long pattern: whether this token could stand there


class Lemmas:
    def __init__(self, nlp: Language, capacity: int) -> None:
        self._vocab = nlp.vocab
        self._ruler = cast(Any, nlp.get_pipe("attribute_ruler"))
        self._lemmatizer = cast(Any, nlp.get_pipe("lemmatizer"))
        # The lemmatizer only asks whether a form is among these, and they come as lists.
        known = self._lemmatizer.lookups.get_table("lemma_index")
        for tag, forms in list(known.items()):
            known[tag] = frozenset(forms)
        self._tokens = Memo(self._look_up_tokens, capacity)
        self._phrases = Memo(self._look_up_phrases, capacity)
        self._strings: Memo[int, str] = Memo(lambda keys: [nlp.vocab.strings[key] for key in keys], capacity)
        long = [pattern for rule in self._ruler.patterns for pattern in rule["patterns"] if len(pattern) > 1]
        self._pattern_bits = list(itertools.pairwise(itertools.accumulate(map(len, long), initial=0)))
        self._parts = Matcher(nlp.vocab, validate=False)
        for bit, part in enumerate(itertools.chain.from_iterable(long)):
            self._parts.add(str(bit), [[part]])

    def columns(self, tokens: list[Tagged], lengths: list[int]) -> list[list[str]]:
        """Words, lemmas, universal tags, Penn tags and labels, for passages of these lengths laid end to end."""
        *columns, fits = map(list, zip(*self._tokens(tokens), strict=True))
        spans = self._phrase_spans(np.array(fits), lengths)
        phrases = self._phrases([tuple(tokens[start:end]) for start, end in spans])
        for (start, end), phrase in zip(spans, phrases, strict=True):
            for column, values in zip(columns, phrase, strict=True):
                column[start:end] = values
        return columns

    def _phrase_spans(self, fits: np.ndarray, lengths: list[int]) -> list[list[int]]:
        """Where long patterns match, with overlapping matches joined."""
        room = np.repeat(np.cumsum(lengths), lengths) - np.arange(len(fits))  # tokens left in the passage
        joined = np.zeros(len(fits) + 1, bool)  # to the token before
        for first, last in self._pattern_bits:
            starts = np.flatnonzero(room >= last - first)
            for offset, bit in enumerate(range(first, last)):
                starts = starts[fits[starts + offset] & (1 << bit) != 0]
            joined[starts[:, None] + np.arange(1, last - first)] = True
        return (np.flatnonzero(np.diff(joined)).reshape(-1, 2) + np.array([0, 1])).tolist()

    def _look_up_tokens(self, tokens: list[Tagged]) -> list[_TokenColumns]:
        doc = self._doc(tokens)
        fits = [0] * len(tokens)
        for key, place, _ in self._parts(doc, allow_missing=True):
            fits[place] |= 1 << int(self._vocab.strings[key])
        # These tokens are neighbours by chance.
        alone = [match for match in self._ruler.match(doc) if match[-1] - match[-2] == 1]
        self._ruler.set_annotations(doc, alone)
        return list(map(_TokenColumns, *self._lemmatized(doc), fits))

    def _look_up_phrases(self, phrases: list[tuple[Tagged, ...]]) -> list[list[list[str]]]:
        return [self._lemmatized(self._ruler(self._doc(list(phrase)))) for phrase in phrases]

    def _doc(self, tokens: list[Tagged]) -> Doc:
        doc = Doc(self._vocab, words=self._strings([token[0] for token in tokens]))
        return doc.from_array(["TAG", "DEP"], np.array([token[1:] for token in tokens], np.uint64))  # type: ignore[arg-type]

    def _lemmatized(self, doc: Doc) -> list[list[str]]:
        self._lemmatizer(doc)
        self._lemmatizer.cache.clear()  # it has no bound
        return [self._strings(column) for column in doc.to_array(TEXT_COLUMNS).T.tolist()]
