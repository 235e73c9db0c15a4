"""What runs on a worker. A task gives its `Results`, or else an error that is meant for the user."""

import pickle
import socket
import time
import uuid
from collections.abc import Callable, Iterable
from functools import cache, partial
from operator import itemgetter
from typing import Any

import cloudpickle
import pyarrow
from threadpoolctl import threadpool_limits

from dcse_dist.errors import DcseError
from dcse_dist.runtime.executor.sums import add_up
from dcse_dist.version import __version__


class Sealed:
    """Dask names a task by what it holds, so two runs could get each other's results. This it cannot look into."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __dask_tokenize__(self) -> str:
        return uuid.uuid4().hex


class Results(list[Any]):
    """They travel in one piece: Dask would leave their arrays unaligned, which Arrow forbids."""

    cpu_seconds = 0.0  # with those of the tasks that led up to them

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (cloudpickle.dumps(list(self)),), vars(self)


def _unpack(content: bytes) -> Results:
    return Results(pickle.loads(content))


def call(version: str, function: Callable[[Any], Any], items: Iterable[Any], spent: float = 0) -> Results | DcseError:
    """The error comes back as a value, so that Dask logs no traceback for it."""
    if version != __version__:
        return DcseError(f"a worker has dcse-dist {__version__}, and the coordinator {version}. Install the same.")
    _use_one_thread()
    began = time.thread_time()
    try:
        results = Results(map(function, items))
    except DcseError as error:
        return error
    except MemoryError:
        return DcseError(f"a worker on {socket.gethostname()} ran out of memory. Give it more, or run fewer workers.")
    results.cpu_seconds = spent + time.thread_time() - began
    return results


def map_items(items: Iterable[Sealed], version: str, function: Sealed) -> Results | DcseError:
    return call(version, function.value, (item.value for item in items))


def sum_items(function: Callable[[Any], Any], add: Callable[..., Any], end: Callable[[Any], Any], items: Any) -> Any:
    return end(add_up(function, items, add))


def sum_tasks(version: str, add: Callable[..., Any], end: Callable[[Any], Any], *parts: Any) -> Results | DcseError:
    if error := next((part for part in parts if isinstance(part, DcseError)), None):
        return error
    return call(version, partial(sum_items, itemgetter(0), add, end), [parts], sum(part.cpu_seconds for part in parts))


def tick(part: Results | DcseError) -> Results | DcseError:
    """Tells the coordinator that a part is done, without sending it the part."""
    return part if isinstance(part, DcseError) else Results()


@cache
def _use_one_thread() -> None:
    """Workers share a machine's cores, and a threaded sum would depend on how many there are."""
    threadpool_limits(1)
    pyarrow.set_cpu_count(1)
