"""Sparing Python's garbage collector its walks over objects that are all alive."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 200_000


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For code that makes millions of small lists and keeps them: imports, trees, events. Also a decorator.

    By default the collector starts after every few hundred new objects, and takes up to 40% of such code's time.
    """
    usual = gc.get_threshold()
    gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        if usual[0] != _NEW_OBJECTS:  # or another thread was here first, and puts it back
            gc.set_threshold(*usual)
