"""One coordinator a run folder.

A coordinator holds the highest-numbered file in work/lease, and rewrites it every few seconds with its
progress. To take over from a dead one it creates the next number, which only one contender can do.
File locks would not do: S3 has none, and cluster file systems often switch them off.
"""

import json
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import psutil

from dcse_dist.errors import DcseError, InputError
from dcse_dist.runtime.store.folder import DamagedError, Folder, json_bytes
from dcse_dist.runtime.store.locations import storage_errors

LEASES = "work/lease"
BEAT_SECONDS = 2.0
SILENT_SECONDS = 30.0  # a coordinator on another machine is dead once it has been silent for this long


@dataclass(frozen=True)
class Lease:
    folder: Folder
    number: int
    token: str  # names this invocation

    @property
    def name(self) -> str:
        return f"{LEASES}/{self.number:08}.json"

    def check(self) -> None:
        """Called before anything is committed, so that a task that outlives its coordinator changes nothing."""
        # By a listing: NFS remembers for up to a minute that a name was absent, and that name is the next lease's.
        names = self.folder.names(LEASES)
        if f"{LEASES}/{self.number + 1:08}.json" in names:
            raise DcseError(f"another coordinator has taken over {self.folder.location}")
        # A worker without the shared mount would otherwise make the folder anew, on its own disk.
        if self.folder.is_local and not names:
            raise DcseError(
                f"{socket.gethostname()} cannot see the run folder {self.folder.location}. "
                "It must stay in place, on storage that all workers share, at the same path."
            )


def last_holder(folder: Folder) -> tuple[dict[str, Any] | None, bool]:
    """What the folder's last coordinator said last, and whether it seems to be running. Never waits for it."""
    _, holder = _latest(folder)
    if holder is None or holder["ended"]:
        return holder, False
    if holder["machine"] == _machine():
        return holder, _is_running(holder)
    return holder, time.time() - holder["time"] < SILENT_SECONDS


@contextmanager
def hold(folder: Folder, progress: Callable[[], Any], log: Callable[[str], None]) -> Iterator[Lease]:
    number, holder = _latest(folder)
    if holder is not None and not holder["ended"] and _is_alive(folder, holder, log):
        raise InputError(
            f"{folder.location} is in use by a running coordinator (process {holder['pid']} on {holder['host']}). "
            "See `dcse status`, or choose another run folder."
        )
    lease = Lease(folder, number + 1, uuid.uuid4().hex)
    identity = {"token": lease.token, "host": socket.gethostname(), "machine": _machine(), "pid": os.getpid()}
    identity["started"] = _start_time(psutil.Process())

    def message(ended: bool, error: str | None = None) -> bytes:
        return json_bytes(identity | {"time": time.time(), "ended": ended, "error": error, "progress": progress()})

    def say(content: bytes) -> bool:
        with suppress(DcseError):  # a full disk or a lost lease is reported by the stage that meets it
            lease.check()
            folder.write(lease.name, content)
            return True
        return False

    def beat() -> None:
        while not stopped.wait(BEAT_SECONDS):
            say(message(False))

    _create(lease, message(False))
    stopped, thread, failure = threading.Event(), threading.Thread(target=beat, daemon=True), None
    thread.start()
    try:
        yield lease
    except DcseError as error:
        failure = str(error)
        raise
    finally:
        stopped.set()
        thread.join()
        if not say(message(True, failure)):
            say(b"")  # which fits on a full disk, and holds no one up either


def _create(lease: Lease, content: bytes) -> None:
    folder = lease.folder
    with storage_errors("write to", folder.location):
        if folder.is_local:
            os.makedirs(folder.path(LEASES), exist_ok=True)
        try:
            folder.filesystem.pipe_file(folder.path(lease.name), content, mode="create")
        except FileExistsError:
            raise InputError(f"{folder.location} is in use by a coordinator that has just started") from None


def _latest(folder: Folder) -> tuple[int, dict[str, Any] | None]:
    names = [name for name in folder.names(LEASES) if name[-13:-5].isdigit()]
    if not names:
        return 0, None
    for _ in range(3):
        with suppress(DamagedError, ValueError):
            return int(names[-1][-13:-5]), json.loads(folder.read(names[-1]))
        time.sleep(0.3)  # its creator is still writing it, or died doing so
    return int(names[-1][-13:-5]), None


def _is_alive(folder: Folder, holder: dict[str, Any], log: Callable[[str], None]) -> bool:
    if holder["machine"] == _machine():
        return _is_running(holder)
    # Watching for a beat needs no agreement between two machines' clocks.
    log(f"The last coordinator ran on {holder['host']}. Waiting up to {SILENT_SECONDS:.0f} s for a sign of life.")
    deadline = time.monotonic() + SILENT_SECONDS
    while time.monotonic() < deadline:
        time.sleep(BEAT_SECONDS / 4)
        latest = _latest(folder)[1]
        if latest != holder:
            return latest is not None and not latest["ended"]
    return False


def _machine() -> str:
    """Where process ids mean the same: containers may share a host name and not their processes."""
    namespace = "/proc/self/ns/pid"
    return socket.gethostname() + (os.readlink(namespace) if os.path.exists(namespace) else "")


def _start_time(process: psutil.Process) -> float:
    """Tells a process from a later one with its id. Counted from boot, so a clock step does not move it."""
    return float(process.create_time() - psutil.boot_time())


def _is_running(holder: dict[str, Any]) -> bool:
    try:
        process = psutil.Process(holder["pid"])
        return process.status() != psutil.STATUS_ZOMBIE and abs(_start_time(process) - holder["started"]) < 2
    except psutil.NoSuchProcess:
        return False
