"""Checks of the workers before any work, so that a wrong setup fails in seconds and not after a night."""

import time
import uuid
from collections.abc import Callable, Sequence
from functools import partial

from dcse_dist.errors import DcseError
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.folder import TEMPORARY, DamagedError
from dcse_dist.runtime.store.locations import open_location
from dcse_dist.runtime.store.partitions import Store
from dcse_dist.version import __version__

_NFS_SECONDS = 65.0  # an NFS client remembers that a file was absent for up to `acdirmax`, by default 60 s


class _Unseen(DcseError):
    """A worker does not find a file."""


def check_workers(executor: Executor, store: Store, inputs: Sequence[str]) -> None:
    if not (cluster := executor.cluster):
        return

    def version() -> str:
        """Nested, so that it travels by value, and a worker without this package can say so."""
        import dcse_dist.version

        return dcse_dist.version.__version__

    # The scheduler unpickles the tasks, so it needs the package too.
    _require("the scheduler", cluster.on_scheduler(version), __version__, "the version of dcse-dist")
    require_on_workers(executor, version, __version__, "the version of dcse-dist")
    checks = {f"the run folder {store.folder.location}": partial(_sees_run, store)}
    for path in (*inputs[:1], *inputs[1:][-1:], *([store.donor.location] if store.donor else [])):
        checks[path] = partial(_sees, path)
    deadline = time.monotonic() + min(_NFS_SECONDS, cluster.timeout)
    for what, check in checks.items():
        told = False
        while any(isinstance(answer, _Unseen) for answer in cluster.on_every_worker(check).values()):
            if time.monotonic() > deadline:
                break
            if not told:
                cluster.log(f"A worker cannot see {what} yet. Waiting up to a minute, as NFS may be out of date.")
            told = True
            time.sleep(1)
        require_on_workers(executor, check, True, what)


def require_on_workers(executor: Executor, function: Callable[[], object], expected: object, what: str) -> None:
    for worker, answer in sorted(executor.on_every_worker(function).items()):
        _require(f"the worker {worker}", answer, expected, what)


def _require(who: str, answer: object, expected: object, what: str) -> None:
    if isinstance(answer, Exception):
        raise DcseError(f"{who} fails the check of {what}: {answer}")
    if answer != expected:
        raise DcseError(f"{who} differs in {what}: it has {answer}, the coordinator {expected}")


def _sees_run(store: Store) -> bool:
    """By this invocation's token: another folder at the same path on the worker's own disk does not pass."""
    try:
        same = store.folder.read_json(store.lease.name)["token"] == store.lease.token
    except DamagedError:
        same = False
    if not same:
        raise _Unseen("it cannot see it. It must lie on storage that all workers share, at the same path.")
    probe = f"{TEMPORARY}/{uuid.uuid4().hex}"
    store.folder.write(probe, b"")
    store.folder.remove(probe)
    return True


def _sees(location: str) -> bool:
    filesystem, path = open_location(location)
    if not filesystem.exists(path):
        raise _Unseen("it cannot see it. Inputs must lie on storage that all workers share, at the same path.")
    return True
