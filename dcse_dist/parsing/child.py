"""The process that holds a parser. `parsing.process` starts it and is the other end of its pipes.

It answers its options with None once the model is loaded, and each list of documents with their
sentences. On an error it sends the message, a string, and exits.
"""

import contextlib
import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from operator import attrgetter
from pathlib import Path

from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.errors import DcseError
from dcse_dist.parsing.coreference import resolve
from dcse_dist.parsing.english.transcripts import take_labels
from dcse_dist.parsing.models import ParserOptions

_PR_SET_PDEATHSIG = 1
_TRIAL = Document(name="trial", location="", text="The girl found a key. She opened the door.")

_Parse = Callable[[Sequence[Document]], list[list[Sentence]]]


def finish(trees: list[Sentence], has_coreference: bool) -> list[Sentence]:
    """A document's trees, which are in Universal Dependencies, with their own chains or else the resolver's."""
    if not has_coreference:
        resolve(trees)
    return trees


def describe(error: Exception) -> str:
    if isinstance(error, DcseError):
        return str(error)
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": ")


def serve(parent: int, requests_fd: int, replies_fd: int) -> None:
    _die_with(parent)
    # When memory runs out, Linux should pick this process and not the worker.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    requests = Connection(requests_fd, writable=False)
    replies = Connection(replies_fd, readable=False)
    try:
        parse = load_parser(requests.recv())
        parse([_TRIAL])  # a model that loads but cannot run must not pass for bad documents
        replies.send(None)
        while True:
            replies.send(parse(requests.recv()))
    except Exception as error:
        replies.send(describe(error))


def load_parser(options: ParserOptions) -> _Parse:
    """A function from documents to their finished trees."""
    neural = options.coreference == "neural"
    if options.parser == "stanza":
        from dcse_dist.parsing.stanza_parser import StanzaParser

        parse = StanzaParser(neural).parse
    else:
        from dcse_dist.parsing.spacy_parser.parser import SpacyParser

        parse = SpacyParser(options.spacy_model).parse
    return partial(_parse_turns, parse, neural)


def _parse_turns(parse: _Parse, has_coreference: bool, documents: Sequence[Document]) -> list[list[Sentence]]:
    """The parser does not see a transcript's labels. Each comes before its turn, as a sentence of its own."""
    taken = [take_labels(document.text) for document in documents]
    parsed = parse([replace(document, text=text) for document, (text, _) in zip(documents, taken, strict=True)])
    return [
        finish(sorted(labels + sentences, key=attrgetter("paragraph")), has_coreference)
        for (_, labels), sentences in zip(taken, parsed, strict=True)
    ]


def _die_with(parent: int) -> None:
    """On Linux the kernel sees to it, even if a parser hangs holding the GIL. Elsewhere a thread does."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    # Needed on Linux too, for a parent that died before the call above.
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
