"""What runs in a worker process around every task."""

import socket
from collections.abc import Callable
from functools import cache
from typing import Any

from dcse_dist.errors import DcseError
from dcse_dist.version import __version__


def call(version: str, function: Callable[[Any], Any], item: Any) -> Any:
    """An error meant for the user comes back as a value, so that Dask logs no traceback for it."""
    if version != __version__:
        return DcseError(f"a worker has dcse-dist {__version__}, and the coordinator {version}. Install the same.")
    _use_one_thread()
    try:
        return function(item)
    except DcseError as error:
        return error
    except MemoryError:
        return DcseError(f"a worker on {socket.gethostname()} ran out of memory. Give it more, or run fewer workers.")


@cache
def _use_one_thread() -> None:
    """Workers share a machine's cores, and a threaded sum would depend on how many there are."""
    import pyarrow
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    pyarrow.set_cpu_count(1)
