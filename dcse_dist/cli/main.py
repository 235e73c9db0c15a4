"""The entry point: one module a command, imported only when it runs, and errors as messages."""

import importlib
import os
import signal
import sys
from collections.abc import Sequence

from dcse_dist.cli.arguments import build_parser
from dcse_dist.errors import DcseError, InputError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a batch system's notice is a Ctrl-C
    try:
        importlib.import_module(f"dcse_dist.cli.{arguments.command}").main(arguments)
        sys.stdout.flush()
    except DcseError as error:
        print(f"dcse: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("dcse: stopped. Finished work is kept: run the same command again to resume.", file=sys.stderr)
        return 1
    except BrokenPipeError:  # as in `dcse status RUN | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0
