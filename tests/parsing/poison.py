"""Words that make the parser's process fail, through a sitecustomize module and no hook in the product.

Add `poison_environment(folder)` to the environment of whatever parses, and put one of the words below
into a document. Lower DASK_DCSE__PARSE_TIMEOUT as well for HANG.
"""

import ctypes
import os
import resource
import signal
import sys
import types
from pathlib import Path

CRASH = "poisoncrash"
CRASH_TWICE = "poisontwice"  # is harmless from its third time on
EXHAUST = "poisonmemory"
KILL_WORKER = "poisonworker"  # as the kernel does to all processes of a container that is out of memory
HANG = "poisonhang"  # also writes the process's id to `folder`/hanging


def poison_environment(folder: Path, toy_parser: bool = False) -> dict[str, str]:
    """With `toy_parser`, splitting at spaces stands in for spaCy, which takes seconds to load."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sitecustomize.py").write_text(
        "import runpy, sys\n"
        "if any('dcse_dist.parsing.child' in argument for argument in sys.orig_argv):\n"
        f"    runpy.run_path({__file__!r})['install']({str(folder)!r}, {toy_parser})\n"
    )
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}


def install(folder: str, toy_parser: bool) -> None:
    from dcse_dist.parsing import child

    finish = child.finish

    def poisoned(sentences, has_coreference):
        _react({word for sentence in sentences for word in sentence.words}, Path(folder))
        return finish(sentences, has_coreference)

    child.finish = poisoned
    if toy_parser:
        sys.modules["dcse_dist.parsing.spacy_parser.parser"] = types.SimpleNamespace(SpacyParser=ToyParser)


class ToyParser:
    def __init__(self, model):
        pass

    def parse(self, documents):
        return [[flat_sentence(document.text)] for document in documents]


def flat_sentence(text):
    from dcse_dist.corpus.document import Sentence

    words = text.split()
    n = len(words)
    heads, deprels = [-1] + [0] * (n - 1), ["root"] + ["obj"] * (n - 1)
    return Sentence(words, words, ["NOUN"] * n, ["NN"] * n, heads, deprels, [-1] * n, [True] * n)


def _react(words: set[str], folder: Path) -> None:
    if CRASH_TWICE in words:
        with (folder / "crashes").open("ab") as tally:
            tally.write(b"x")
        if (folder / "crashes").stat().st_size <= 2:
            words.add(CRASH)
    if CRASH in words:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.kill(os.getpid(), signal.SIGSEGV)
    if KILL_WORKER in words:
        os.kill(os.getppid(), signal.SIGKILL)
    if EXHAUST in words:
        raise MemoryError
    if HANG in words:
        (folder / "hanging").write_text(str(os.getpid()))
        ctypes.PyDLL(None).sleep(600)  # holds the GIL, as a runaway regular expression does
