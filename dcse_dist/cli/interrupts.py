"""Ctrl-C, and a batch system's SIGTERM: an orderly stop if that is quick, else a sudden one.

A sudden one loses nothing more, and workers and parsers end with their parent.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOPPED = "dcse: stopped. Finished work is kept: run the same command again to resume."
_ORDERLY_SECONDS = 15.0


@contextmanager
def interruptible() -> Iterator[None]:
    """After a signal, the block ends in KeyboardInterrupt, whatever a library has made of that meanwhile."""
    # Python drops an exception that is raised in a destructor or in a callback from compiled code.
    deadline = threading.Timer(_ORDERLY_SECONDS, _exit_now)
    deadline.daemon = True
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            deadline.start()
            raise KeyboardInterrupt
        if number == signal.SIGINT:  # SIGTERM often comes twice, from a batch system and from its script
            _exit_now()

    numbers = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) != signal.SIG_IGN]
    before = [signal.signal(number, stop) for number in numbers]
    try:
        yield
    except Exception:
        if not received:
            raise
        raise KeyboardInterrupt from None
    finally:
        if not received:
            for number, handler in zip(numbers, before, strict=True):
                signal.signal(number, handler)


def _exit_now() -> None:
    show_cursor = "\x1b[?25h\n" * sys.stderr.isatty()
    os.write(2, f"{show_cursor}{STOPPED}\n".encode())
    os._exit(1)
