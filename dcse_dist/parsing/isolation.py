"""Parsing that a bad document cannot bring down.

Parsers are native code that may crash, hang or exhaust memory. Each calling thread therefore keeps its
parser in a child process, and a batch that fails there is retried a document at a time.
"""

import atexit
import contextlib
import functools
import threading
from collections.abc import Sequence
from typing import Any

from dcse_dist.corpus.document import Document, Rejected, Sentence
from dcse_dist.errors import DcseError, InputError
from dcse_dist.parsing.child import describe, finish
from dcse_dist.parsing.labels import to_universal
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.parsing.process import ParserFailure, ParserProcess

# spaCy remembers every word that it has seen, so a parser is replaced after some hours of work.
_LIFETIME_CHARACTERS = 200_000_000

_parsers: dict[threading.Thread, ParserProcess] = {}
_parsers_lock = threading.Lock()


def parse_documents(documents: Sequence[Document], options: ParserOptions) -> list[list[Sentence] | Rejected]:
    """For each document, its Universal Dependencies trees with coreference, or why there are none.

    Documents that come parsed need no model. Raises DcseError if the parser cannot be started.
    """
    raw = iter(_parse_raw([document for document in documents if document.sentences is None], options))
    return [next(raw) if document.sentences is None else _finish_parsed(document) for document in documents]


def parse_short(texts: Sequence[str], options: ParserOptions) -> list[list[Sentence]]:
    """The trees of a few words that a user has typed, where starting the parser is all of the cost.

    Their `entities` are not to be relied on. spaCy's own pipeline runs in this process, which spares a second
    interpreter and the compiled code.
    """
    documents = [Document("text", "", text) for text in texts]
    if options.parser == "stanza":
        return [[] if isinstance(result, Rejected) else result for result in parse_documents(documents, options)]
    return _parser_in_this_process(options.spacy_model).parse(documents)


@functools.cache
def _parser_in_this_process(model: str) -> Any:
    from dcse_dist.parsing.spacy_parser.parser import SpacyParser

    return SpacyParser(model, for_few_words=True)


@atexit.register
def stop_parsers() -> None:
    """End this process's parsers and free their memory. The next parse starts a new one."""
    with _parsers_lock:
        parsers = list(_parsers.values())
        _parsers.clear()
    for parser in parsers:
        parser.stop()


def _finish_parsed(document: Document) -> list[Sentence] | Rejected:
    try:
        return finish([to_universal(sentence) for sentence in document.sentences or ()], document.has_coreference)
    except Exception as error:
        return Rejected(document.location, f"its trees could not be used: {describe(error)}")


def _parse_raw(documents: list[Document], options: ParserOptions) -> Sequence[list[Sentence] | Rejected]:
    if len(documents) > 1:
        with contextlib.suppress(ParserFailure):
            return _attempt(documents, options)
    return [_parse_alone(document, options) for document in documents]


def _parse_alone(document: Document, options: ParserOptions) -> list[Sentence] | Rejected:
    # One failure proves nothing: the child may have been killed for another process's memory.
    with contextlib.suppress(ParserFailure):
        return _attempt([document], options)[0]
    try:
        return _attempt([document], options)[0]
    except ParserFailure as failure:
        return Rejected(document.location, f"the parser failed on it twice: {failure}")


def _attempt(documents: list[Document], options: ParserOptions) -> list[list[Sentence]]:
    characters = sum(len(document.text) for document in documents)
    seconds = _least_seconds() + characters * options.needs.seconds_a_character
    return _own_parser(options).parse(documents, seconds)


def _least_seconds() -> float:
    import dask.config  # not above: a query imports this module, and must not wait for Dask
    from dask.utils import parse_timedelta

    setting = dask.config.get("dcse.parse-timeout", "60s")
    with contextlib.suppress(KeyError, IndexError, TypeError, ValueError):
        if (seconds := parse_timedelta(setting)) >= 0:
            return seconds
    raise InputError(f"Dask's setting dcse.parse-timeout is {setting!r}. Give a duration, such as 90s or 5m.")


def _own_parser(options: ParserOptions) -> ParserProcess:
    thread = threading.current_thread()
    with _parsers_lock:
        parser = _parsers.get(thread)
        if parser and parser.alive and parser.options == options and parser.characters_parsed < _LIFETIME_CHARACTERS:
            return parser
        spent = [_parsers.pop(owner) for owner in list(_parsers) if owner is thread or not owner.is_alive()]
    for parser in spent:
        parser.stop()
    parser = _start(options)
    with _parsers_lock:
        _parsers[thread] = parser
    return parser


def _start(options: ParserOptions) -> ParserProcess:
    with contextlib.suppress(ParserFailure):  # it may have been killed from outside while loading
        return ParserProcess(options)
    try:
        return ParserProcess(options)
    except ParserFailure as failure:
        raise DcseError(f"The {options.parser} parser could not start: {failure}") from failure
