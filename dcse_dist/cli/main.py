"""The entry point: one module a command, imported only when it runs, and errors as messages."""

import atexit
import errno
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from dcse_dist.cli.arguments import build_parser
from dcse_dist.cli.interrupts import STOPPED, interruptible
from dcse_dist.errors import DcseError, InputError

_CANNOT_WRITE = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_BRIEF = ("query", "script")


class _WithoutPandas:
    """pyarrow imports pandas if it can, to ask whether a list is a Series. That is an eighth of a query's wait."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("this command runs without pandas", name=name)


def main(argv: Sequence[str] | None = None) -> int:
    atexit.register(gc.freeze)  # or Python searches all loaded modules for garbage as it ends
    try:
        try:
            _run(argv)
        finally:
            sys.stdout.flush()
    except DcseError as error:
        print(f"dcse: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print(STOPPED, file=sys.stderr)
        return 1
    except OSError as error:
        if error.errno not in _CANNOT_WRITE:
            raise
        if error.errno != errno.EPIPE:  # as in `dcse status RUN | head`, which is no fault
            print(f"dcse: cannot write {error.filename or 'the output'}: {error.strerror}", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it ends
        return 1
    return 0


def _run(argv: Sequence[str] | None) -> None:
    arguments = build_parser().parse_args(argv)
    if argv is None and arguments.command in _BRIEF:
        sys.meta_path.insert(0, _WithoutPandas())
    with interruptible():
        importlib.import_module(f"dcse_dist.cli.{arguments.command}").main(arguments)
