"""Getting a Dask client: the caller's, one for a running scheduler, or local processes on loopback."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT

from dcse_dist.errors import DcseError, InputError
from dcse_dist.settings import Settings

_BYTES_A_WORKER = 2 * 2**30  # with its parser
_LOCAL_CONFIG = {
    # Otherwise LocalCluster gives up for good on a worker that is slow to restart.
    "distributed.deploy.lost-worker-timeout": "7d",
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
}


@contextmanager
def connect(settings: Settings, client: Client | None) -> Iterator[Client]:
    if client is not None:
        yield client
    elif settings.scheduler or settings.scheduler_file:
        client = _reach(settings)
        try:
            yield client
        finally:
            with suppress(OSError):
                client.close(timeout=5)
    else:
        with dask.config.set(_LOCAL_CONFIG), _local(settings.workers) as cluster:
            # Local workers are in the same security domain: no certificate is needed on loopback.
            with Client(cluster, set_as_default=False, direct_to_workers=True) as client:
                yield client


def _local(workers: int | None) -> LocalCluster:
    return LocalCluster(
        n_workers=workers or max(1, min(CPU_COUNT, MEMORY_LIMIT // _BYTES_A_WORKER)),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,  # tasks hold nothing that Dask could spill, and a paused worker would hang the run
        silence_logs=logging.CRITICAL,
        preload=["dcse_dist.runtime.worker"],
    )


def _reach(settings: Settings) -> Client:
    """TLS comes from Dask's own configuration."""
    where = settings.scheduler or settings.scheduler_file
    if settings.scheduler and "@" in settings.scheduler:
        raise InputError("a scheduler's address must not hold credentials; use TLS, through Dask's configuration")
    deadline = time.monotonic() + settings.timeout
    while settings.scheduler_file and not os.path.exists(settings.scheduler_file):
        if time.monotonic() > deadline:
            raise DcseError(f"no scheduler wrote {where} within {settings.timeout:g} s (--timeout)")
        time.sleep(0.2)
    try:
        return Client(
            settings.scheduler, scheduler_file=settings.scheduler_file, timeout=settings.timeout, set_as_default=False
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise DcseError(f"cannot reach the scheduler at {where}: {error}") from None
