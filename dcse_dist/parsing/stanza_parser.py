"""The stanza back end, with its neural coreference if asked. stanza takes a GPU when it sees one."""

import itertools
import os
from collections.abc import Iterator, Sequence
from typing import Any
from unicodedata import category

from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.parsing import stanza_models
from dcse_dist.parsing.labels import to_universal
from dcse_dist.parsing.passages import passages
from dcse_dist.parsing.windows import Span, resolve_in_windows

# stanza's objects take kilobytes a word, so a novel goes through in parts.
_BATCH_PASSAGES = 128
# The coreference model never returns from a sentence that fills its transformer's 512 subwords twice.
_PIECE_CHARACTERS = 1000


class StanzaParser:
    """Make it in a process that has not imported stanza, as it tells the hub's client where to look."""

    def __init__(self, neural_coreference: bool) -> None:
        folder = stanza_models.model_folder(neural_coreference)
        os.environ["HF_HUB_OFFLINE"] = "1"
        if stanza_models.transformer_cache(folder).is_dir():
            os.environ["HF_HUB_CACHE"] = str(stanza_models.transformer_cache(folder))
        import stanza

        self._neural_coreference = neural_coreference
        self._pipeline = stanza.Pipeline(
            "en",
            dir=str(folder),
            processors=stanza_models.processors(neural_coreference),
            download_method=None,
            coref_use_zeros=False,
            logging_level="ERROR",
        )

    def parse(self, documents: Sequence[Document]) -> list[list[Sentence]]:
        """Each document's sentences, with chains if neural coreference is on.

        Documents do not share batches: stanza pads and cuts by a batch's longest item, which could
        make a document's trees depend on its neighbours.
        """
        import torch

        with torch.inference_mode():
            parsed = [list(self._sentences(document)) for document in documents]
            if self._neural_coreference:
                for sentences in parsed:
                    resolve_in_windows(sentences, self._find_chains)
        return parsed

    def _sentences(self, document: Document) -> Iterator[Sentence]:
        remaining = passages(document.text)
        while batch := list(itertools.islice(remaining, _BATCH_PASSAGES)):
            texts = [text for _, text in batch]
            results = self._pipeline.bulk_process(texts, processors=stanza_models.TREE_PROCESSORS)
            for (paragraph, text), result in zip(batch, results, strict=True):
                for sentence in result.sentences:
                    yield to_universal(_read_sentence(sentence, text, paragraph))

    def _find_chains(self, window: Sequence[Sentence]) -> list[list[Span]]:
        import stanza

        pieces = list(_pieces(window))
        rows = [[{"id": i, "text": word} for i, word in enumerate(words, 1)] for _, _, words in pieces]
        result = self._pipeline.process(stanza.Document(rows), processors="coref")

        def locate(mention: Any) -> Span:
            sentence, offset, _ = pieces[mention.sentence]
            return Span(sentence, offset + mention.start_word, offset + mention.end_word)

        return [list(map(locate, chain.mentions)) for chain in result.coref]


def _pieces(window: Sequence[Sentence]) -> Iterator[tuple[int, int, list[str]]]:
    """(sentence, first word, words) for each sentence or part of a long one, as coreference reads them."""
    for index, sentence in enumerate(window):
        words = list(map(_legible, sentence.words))
        start = characters = 0
        for position, word in enumerate(words):
            characters += len(word) + 1
            if characters > _PIECE_CHARACTERS and position > start:
                yield index, start, words[start:position]
                start, characters = position, len(word) + 1
        yield index, start, words[start:]


def _legible(word: str) -> str:
    """The model raises on a word that its tokenizer drops, such as a zero-width space."""
    visible = word.isascii() and word.isprintable()
    return word[:100] if visible or any(category(c)[0] in "LNP" for c in word[:100]) else "_"


def _read_sentence(sentence: Any, passage: str, paragraph: int) -> Sentence:
    words = sentence.words
    return Sentence(
        words=[word.text for word in words],
        lemmas=[word.lemma or word.text for word in words],
        upos=[word.upos or "X" for word in words],
        xpos=[word.xpos or "" for word in words],
        heads=[word.head - 1 for word in words],
        deprels=[word.deprel or "dep" for word in words],
        entities=[-1] * len(words),
        # A token such as "didn't" is several words, with no space between them.
        spaces=[
            word is token.words[-1] and passage.startswith(" ", token.end_char)
            for token in sentence.tokens
            for word in token.words
        ],
        paragraph=paragraph,
        feats=[word.feats or "" for word in words],
    )
