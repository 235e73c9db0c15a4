"""The parent's handle on one parser process: start it, ask it with a time limit, stop it."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Any

from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.parsing.models import ParserOptions

# Not multiprocessing: Dask's workers are daemonic, and it refuses those a child. The child takes the
# parent's module path so that both run the same code.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[4:]; from dcse_dist.parsing.child import serve; serve(*map(int, sys.argv[1:4]))"
)
_ONE_THREAD = {
    "BLIS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
# Hundreds of workers may be reading the model from one file server.
_LOAD_SECONDS = 1800.0


class ParserFailure(Exception):
    """The process raised, died or ran out of time, and has been stopped. The message says which."""


class ParserProcess:
    """A child with its model loaded. On Linux it also ends with the thread that started it."""

    def __init__(self, options: ParserOptions) -> None:
        self.options = options
        self.characters_parsed = 0
        self._in_use = threading.RLock()
        try:
            self._spawn()
        except OSError as error:
            raise ParserFailure(str(error)) from error
        self._ask(options, _LOAD_SECONDS)

    def _spawn(self) -> None:
        child_reads, parent_writes = os.pipe()
        parent_reads, child_writes = os.pipe()
        self._requests = Connection(parent_writes, readable=False)
        self._replies = Connection(parent_reads, writable=False)
        try:
            self._output = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `stop`)
            numbers = map(str, (os.getpid(), child_reads, child_writes))
            self._process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, *numbers, *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=(child_reads, child_writes),
                env=os.environ | _ONE_THREAD,
                process_group=0,  # out of reach of Ctrl-C, which is the parent's to handle
            )
        finally:
            os.close(child_reads)
            os.close(child_writes)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def parse(self, documents: Sequence[Document], seconds: float) -> list[list[Sentence]]:
        self.characters_parsed += sum(len(document.text) for document in documents)
        return self._ask(list(documents), seconds)

    def stop(self) -> None:
        """Safe from any thread. A request in progress ends in a `ParserFailure`."""
        self._process.kill()
        self._process.wait()
        with self._in_use:
            self._requests.close()
            self._replies.close()
            self._output.close()

    def _ask(self, request: object, seconds: float) -> Any:
        late = threading.Event()

        def give_up() -> None:
            late.set()
            self._process.kill()

        # Killing the child ends a blocked write as well as a blocked read.
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), give_up)
        timer.daemon = True
        with self._in_use:
            try:
                timer.start()
                try:
                    self._requests.send(request)
                    reply = self._replies.recv()
                except (EOFError, OSError):
                    reply = f"no answer in {seconds:.0f} s" if late.is_set() else self._cause_of_death()
                if isinstance(reply, str):
                    raise ParserFailure(reply)
                return reply
            except BaseException:
                # After Ctrl-C too: the reply on its way would be taken for the next request's.
                self.stop()
                raise
            finally:
                timer.cancel()

    def _cause_of_death(self) -> str:
        status = self._process.wait()
        if status == -signal.SIGKILL:
            return "killed, perhaps for lack of memory"
        if status < 0:
            return f"crashed ({signal.strsignal(-status)})"
        size = self._output.seek(0, os.SEEK_END)
        self._output.seek(max(0, size - 300))
        lines = self._output.read().decode(errors="replace").strip().splitlines()
        return ": ".join([f"exit status {status}", *lines[-1:]])
