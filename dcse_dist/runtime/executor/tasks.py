"""What runs on a worker. A task gives a list of its one result, as a bag's partition does, or else an error."""

import pickle
import socket
from collections.abc import Callable
from functools import cache, partial
from operator import itemgetter
from typing import Any

import cloudpickle
import pyarrow
from threadpoolctl import threadpool_limits

from dcse_dist.errors import DcseError
from dcse_dist.runtime.executor.sums import add_up
from dcse_dist.version import __version__


class _Result(list[Any]):
    """It travels in one piece: Dask would leave its arrays unaligned, which Arrow forbids."""

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (cloudpickle.dumps(list(self)),)


def call(version: str, function: Callable[[Any], Any], item: Any) -> Any:
    """An error meant for the user comes back as a value, so that Dask logs no traceback for it."""
    if version != __version__:
        return DcseError(f"a worker has dcse-dist {__version__}, and the coordinator {version}. Install the same.")
    _use_one_thread()
    try:
        return _Result([function(item)])
    except DcseError as error:
        return error
    except MemoryError:
        return DcseError(f"a worker on {socket.gethostname()} ran out of memory. Give it more, or run fewer workers.")


def sum_items(function: Callable[[Any], Any], add: Callable[..., Any], end: Callable[[Any], Any], items: Any) -> Any:
    return end(add_up(function, items, add))


def sum_tasks(version: str, add: Callable[..., Any], end: Callable[[Any], Any], *results: Any) -> Any:
    error = next((result for result in results if isinstance(result, DcseError)), None)
    return error or call(version, partial(sum_items, itemgetter(0), add, end), results)


def tick(result: Any) -> Any:
    """Tells the coordinator that a part is done, without sending it the part."""
    return result if isinstance(result, DcseError) else [None]


@cache
def _use_one_thread() -> None:
    """Workers share a machine's cores, and a threaded sum would depend on how many there are."""
    threadpool_limits(1)
    pyarrow.set_cpu_count(1)
