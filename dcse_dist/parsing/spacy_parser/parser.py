"""From documents to trees, by any English spaCy pipeline."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

import spacy
from spacy.strings import get_string_id

from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.errors import DcseError
from dcse_dist.parsing.english.capitals import recased
from dcse_dist.parsing.fast_spacy.model import load_pipeline
from dcse_dist.parsing.passages import passages
from dcse_dist.parsing.spacy_models import DEFAULT_MODEL, VERSION, model_folder
from dcse_dist.parsing.spacy_parser.repairs import mended
from dcse_dist.parsing.spacy_parser.sentences import read_sentences
from dcse_dist.parsing.spacy_parser.stand_ins import restore, with_stand_ins

_BATCH_CHARACTERS = 20_000


class Pipeline(Protocol):
    def trees(self, texts: list[str]) -> Iterator[list[Sentence]]:
        """Each passage's sentences, with spaCy's own labels."""

    def rank(self, word: str) -> float:
        """Its place among the model's words, which are listed by frequency."""


class PlainPipeline:
    """spaCy's own `pipe`."""

    def __init__(self, model: str) -> None:
        self._nlp: Any = load_pipeline() if model == DEFAULT_MODEL else _load_checked(model)

    def trees(self, texts: list[str]) -> Iterator[list[Sentence]]:
        # One at a time, since a transformer pads a batch, and a passage's trees could depend on its neighbours.
        return (list(read_sentences(doc)) for doc in self._nlp.pipe(texts, batch_size=1))

    def rank(self, word: str) -> float:
        vectors = self._nlp.vocab.vectors
        if hasattr(vectors, "rank"):
            return vectors.rank(word)
        return self._ranks.get(get_string_id(word), math.inf) if self._ranks else not word.islower()

    @cached_property
    def _ranks(self) -> dict[int, int]:
        return {key: rank for rank, key in enumerate(self._nlp.vocab.vectors.key2row)}


def _load_checked(model: str) -> Any:
    try:
        nlp = spacy.load(model_folder(model), exclude=["ner", "senter"])
    except ValueError as error:
        if "curated_transformer" not in str(error):
            raise
        # Its later versions would replace spaCy's thinc with one that spaCy 3.8 cannot use.
        raise DcseError(f"{model} needs a package: run `pip install 'spacy-curated-transformers<1'`.") from error
    if nlp.lang != "en":
        raise DcseError(f"{model} is not English. Parse other languages elsewhere, and give the CoNLL-U.")
    trial = nlp("She left.")
    if missing := [name for name in ("TAG", "LEMMA", "DEP") if not trial.has_annotation(name)]:
        raise DcseError(f"{model} gives no {' or '.join(missing)}: it needs a tagger, a lemmatizer and a parser.")
    return nlp


class SpacyParser:
    def __init__(self, model: str = DEFAULT_MODEL, for_few_words: bool = False) -> None:
        """With `for_few_words` it starts sooner, and parses more slowly."""
        if model == DEFAULT_MODEL and model_folder(model).name.endswith(VERSION) and not for_few_words:
            from dcse_dist.parsing.fast_spacy.pipeline import FastPipeline  # only now: a query must not wait for numba

            self._pipeline: Pipeline = FastPipeline()
        else:
            self._pipeline = PlainPipeline(model)

    def parse(self, documents: Sequence[Document]) -> list[list[Sentence]]:
        """Each document's sentences, in Universal Dependencies and without coreference."""
        return [list(map(mended, sentences)) for sentences in self.own_trees(documents)]

    def own_trees(self, documents: Sequence[Document]) -> list[list[Sentence]]:
        """The same, as the pipeline labels them."""
        parsed: list[list[Sentence]] = [[] for _ in documents]
        for batch in _batches([recased(document.text, self._pipeline.rank) for document in documents]):
            shown = [with_stand_ins(text) for _, _, text in batch]
            trees = self._pipeline.trees([text for text, _ in shown])
            for (owner, paragraph, _), (_, stand_ins), sentences in zip(batch, shown, trees, strict=True):
                restore(sentences, stand_ins)
                for sentence in sentences:
                    sentence.paragraph = paragraph
                parsed[owner] += sentences
        return parsed


def _batches(texts: Sequence[str]) -> Iterator[list[tuple[int, int, str]]]:
    """Lists of (document, paragraph, passage). spaCy would count passages, but memory goes by length."""
    batch: list[tuple[int, int, str]] = []
    characters = 0
    for owner, whole in enumerate(texts):
        for paragraph, text in passages(whole):
            batch.append((owner, paragraph, text))
            characters += len(text)
            if characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    if batch:
        yield batch
