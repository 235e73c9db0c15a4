"""A large function, such as one that holds the model, goes to each worker once and not with each task.

It goes by way of the run folder. Data that Dask scatters dies with its worker, and a file does not. A task that held
it would draw all the tasks of a short step to one worker.
"""

import hashlib
import pickle
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cloudpickle

from dcse_dist.errors import DcseError
from dcse_dist.runtime.store.folder import TEMPORARY, Folder

_MOST_BYTES_IN_A_TASK = 16_384


@contextmanager
def posted(folder: Folder, function: Callable[..., Any]) -> Iterator[Callable[..., Any]]:
    """A function that does the same, and is small."""
    content = cloudpickle.dumps(function)
    if len(content) <= _MOST_BYTES_IN_A_TASK:
        yield function
        return
    name = f"{TEMPORARY}/{uuid.uuid4().hex}.function"
    folder.write_fleeting(name, content)
    try:
        yield _Posted(folder, name, hashlib.sha256(content).digest())
    finally:
        with suppress(DcseError):  # the next coordinator clears it away
            folder.remove(name)


@dataclass(frozen=True)
class _Posted:
    folder: Folder
    name: str
    digest: bytes  # comes through Dask, so that whoever can write to the folder still cannot run code

    def __call__(self, argument: Any) -> Any:
        return _fetch(self)(argument)


@lru_cache(maxsize=1)
def _fetch(post: _Posted) -> Any:
    content = post.folder.read(post.name)
    if hashlib.sha256(content).digest() != post.digest:
        raise post.folder.damaged(post.name, "its checksum is wrong")
    return pickle.loads(content)
