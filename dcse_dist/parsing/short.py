"""Parsing a few short texts that a user has typed, where starting the parser is all of the cost."""

import functools
from collections.abc import Sequence
from typing import Any

from dcse_dist.corpus.document import Document, Rejected, Sentence
from dcse_dist.parsing.english.capitals import recased
from dcse_dist.parsing.labels import to_universal
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.parsing.passages import passages


def parse_short(texts: Sequence[str], options: ParserOptions) -> list[list[Sentence]]:
    """Each text's trees, as `parse_documents` gives them, except that their `entities` are not to be relied on.

    spaCy's own pipeline runs in this process, which spares a second interpreter and the compiled code.
    """
    if options.parser == "stanza":
        from dcse_dist.parsing.isolation import parse_documents

        results = parse_documents([Document("text", "", text) for text in texts], options)
        return [[] if isinstance(result, Rejected) else result for result in results]

    from dcse_dist.parsing.spacy_parser.sentences import read_sentences

    nlp = _pipeline()
    return [
        [to_universal(tree) for number, part in passages(text) for tree in read_sentences(nlp(part), number)]
        for text in (recased(text, nlp.vocab.vectors.rank) for text in texts)
    ]


@functools.cache
def _pipeline() -> Any:
    from dcse_dist.parsing.spacy_parser.model import load_pipeline

    return load_pipeline()
