"""The steps of spaCy's pipeline, each on a batch of passages."""

import itertools
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from spacy.tokens import Doc

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.fast_spacy.affine import Floats, affine
from dcse_dist.parsing.fast_spacy.arcs import ArcFinder
from dcse_dist.parsing.fast_spacy.encoder import EMBEDDED, Encoder
from dcse_dist.parsing.fast_spacy.lemmas import Lemmas
from dcse_dist.parsing.fast_spacy.model import load_pipeline
from dcse_dist.parsing.spacy_parser.sentences import TREE_COLUMNS, cut_sentences

_CAPACITY = 200_000


class FastPipeline:
    """Gives what `nlp.pipe` gives. Each of its caches holds up to `capacity` words."""

    def __init__(self, capacity: int = _CAPACITY) -> None:
        nlp = load_pipeline()
        strings = nlp.vocab.strings
        self.rank = cast(Any, nlp.vocab.vectors).rank
        self._tokenizer = cast(Any, nlp.tokenizer)
        self._tokenizer.max_cache_size = capacity
        self._taught: set[str] = set()
        self._encoder = Encoder(nlp, capacity)
        tagger: Any = nlp.get_pipe("tagger")
        scorer = tagger.model.get_ref("softmax")
        self._tagger = scorer.get_param("W").copy(), scorer.get_param("b").copy()
        self._tags = np.array([strings.add(tag) for tag in tagger.labels], np.uint64)
        parser: Any = nlp.get_pipe("parser")
        self._arcs = ArcFinder(parser)
        self._labels = np.array([strings.add(label) for label in self._arcs.labels], np.uint64)
        self._crossing = np.array(["||" in label for label in self._arcs.labels])
        (self._restore_crossings,) = parser.postprocesses
        self._lemmas = Lemmas(nlp, capacity)

    def trees(self, texts: list[str]) -> Iterator[list[Sentence]]:
        """Each passage's sentences."""
        docs = self._tokenize(texts)
        lengths = list(map(len, docs))
        bounds = list(itertools.accumulate(lengths, initial=0))
        orths, norms, spaces = np.concatenate([doc.to_array(EMBEDDED) for doc in docs]).T.tolist()
        vectors = self._encoder.encode(list(zip(orths, norms, spaces, strict=True)), lengths)
        tags = self._tags[affine(vectors, *self._tagger).argmax(axis=1)].tolist()
        trees = self._trees(docs, vectors, bounds)
        text = self._lemmas.columns(list(zip(orths, tags, trees[:, -1].tolist(), strict=True)), lengths)
        for start, end in itertools.pairwise(bounds):
            yield list(cut_sentences([column[start:end] for column in text], trees[start:end, :-1]))

    def _tokenize(self, texts: list[str]) -> list[Doc]:
        # The tokenizer adds nothing to its cache after a text's first special case, so it meets new words alone.
        if len(self._taught) < self._tokenizer.max_cache_size:
            for word in set(" ".join(texts).split()) - self._taught:
                self._tokenizer(word)
                self._taught.add(word)
        return list(map(self._tokenizer, texts))

    def _trees(self, docs: list[Doc], vectors: Floats, bounds: list[int]) -> np.ndarray:
        """Each token's `TREE_COLUMNS`, and its label last. A Doc works out its sentences from the arcs."""
        offsets, labels = self._arcs.find(vectors, bounds)
        arcs = np.column_stack([offsets.view(np.uint64), self._labels[labels]])
        crossed = np.logical_or.reduceat(self._crossing[labels], bounds[:-1])
        for doc, (start, end), has_crossings in zip(docs, itertools.pairwise(bounds), crossed, strict=True):
            doc.from_array(["HEAD", "DEP"], arcs[start:end])  # type: ignore[arg-type]
            if has_crossings:
                self._restore_crossings(doc)
        return np.concatenate([doc.to_array([*TREE_COLUMNS, "DEP"]) for doc in docs])
