"""Getting a Dask client: the caller's, one for a running scheduler, or local processes that admit nobody else."""

import concurrent.futures
import json
import logging
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from pathlib import Path

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.comm.core import FatalCommClosedError
from distributed.system import MEMORY_LIMIT
from distributed.utils import silence_logging_cmgr

from dcse_dist.errors import DcseError, InputError
from dcse_dist.runtime.executor.cluster import Cluster
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.locations import storage_errors
from dcse_dist.settings import Settings

_ATTEMPT_SECONDS = 30.0
LOCAL_CONFIG = {
    # Otherwise LocalCluster gives up for good on a worker that is slow to restart.
    "distributed.deploy.lost-worker-timeout": "7d",
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    # Dask's HTTP ports cannot be closed, and ask for no key. So they serve nothing.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


@contextmanager
def dask_executor(
    settings: Settings,
    client: Client | None,
    progress: Progress,
    folder: Folder | None = None,
    default_workers: Callable[[], int] = lambda: workers_that_fit(2),
) -> Iterator[Executor]:
    """An executor on the cluster that the settings name, once its workers are there. They share `folder`."""
    with connect(settings, client, default_workers) as connected:
        cluster = Cluster(connected, settings.timeout, progress.log)
        count = cluster.wait_for_workers(settings.workers or 1)
        progress.log(f"Running{f' in {folder.location}' if folder else ''} with {count} worker{'s' * (count > 1)}.")
        yield Executor(progress, cluster, folder)


@contextmanager
def connect(
    settings: Settings, client: Client | None, default_workers: Callable[[], int] = lambda: workers_that_fit(2)
) -> Iterator[Client]:
    if client is not None:
        yield client
    elif settings.scheduler or settings.scheduler_file:
        # Dask's client logs tracebacks about a lost scheduler, which `Cluster` reports in a line.
        with silence_logging_cmgr(logging.CRITICAL, "distributed.client"):
            client = _reach(settings)
            try:
                yield client
            finally:
                with suppress(OSError):
                    client.close(timeout=2)
    else:
        with (
            _private_folder() as scratch,
            dask.config.set(LOCAL_CONFIG | {"temporary-directory": scratch}),
            _local(settings.workers or default_workers()) as cluster,
            Client(cluster, set_as_default=False, direct_to_workers=True) as client,
        ):
            yield client


def workers_that_fit(gibibytes: int) -> int:
    """One a core, as far as this machine has that much memory for each."""
    return int(max(1, min(CPU_COUNT, MEMORY_LIMIT // (gibibytes * 2**30))))


def _private_folder() -> tempfile.TemporaryDirectory[str]:
    """Dask imports from its scratch folder, which by default lies in one that another user may have made."""
    with storage_errors("write to", "the folder for temporary files ($TMPDIR)"):
        return tempfile.TemporaryDirectory(prefix="dcse-", ignore_cleanup_errors=True)


def _local(workers: int) -> LocalCluster:
    # Ctrl-C reaches the whole process group, and is the coordinator's to answer. The cluster's thread inherits
    # this mask and hands it to every worker, which is then deaf to it from its first instruction.
    resource_tracker.ensure_running()  # or it would start in that thread, and clear the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            security=True,  # a key of this run's own: loopback alone admits every user of the machine
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,  # tasks hold nothing that Dask could spill, and a paused worker would hang the run
            silence_logs=logging.CRITICAL,
        )
    except (OSError, RuntimeError) as error:
        raise DcseError(f"the local workers could not start: {error.__cause__ or error}") from None
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _reach(settings: Settings) -> Client:
    """TLS comes from Dask's own configuration."""
    if settings.scheduler and "@" in settings.scheduler:
        raise InputError("a scheduler's address must not hold credentials; use TLS, through Dask's configuration")
    deadline = time.monotonic() + settings.timeout
    while True:
        # The file is read anew for each attempt: it may still be that of an earlier job's scheduler.
        address = settings.scheduler or _address_in(str(settings.scheduler_file))
        cause = f"no scheduler wrote {settings.scheduler_file}"
        if address:
            try:
                return _attempt(address, deadline)
            except (OSError, RuntimeError, ValueError, TypeError, AssertionError) as error:
                cause = f"cannot reach the scheduler at {address}"
                if not isinstance(error, OSError) or isinstance(error, FatalCommClosedError | FileNotFoundError):
                    raise DcseError(f"{cause}: {error.__cause__ or error}") from None
        if time.monotonic() > deadline:
            raise DcseError(f"{cause} within {settings.timeout:g} s (--timeout)")
        time.sleep(0.2)


def _attempt(address: str, deadline: float) -> Client:
    """In a thread: a frozen scheduler accepts the connection, and Dask's handshake then has no time limit."""
    outcome: concurrent.futures.Future[Client] = concurrent.futures.Future()
    left = max(deadline - time.monotonic(), 1.0)

    def work() -> None:
        # In two steps, so that a client that fails to start can be closed. Left open, it delays the exit by a minute.
        client = Client.__new__(Client)
        try:
            Client.__init__(client, address, timeout=min(left, _ATTEMPT_SECONDS), set_as_default=False)
            outcome.set_result(client)
        except Exception as error:
            with suppress(OSError, AttributeError):
                client.close(timeout=2)
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome.result(left)


def _address_in(scheduler_file: str) -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return str(json.loads(Path(scheduler_file).expanduser().read_bytes())["address"])
    return None
