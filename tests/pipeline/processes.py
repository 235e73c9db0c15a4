"""Starting the command and Dask's own as real processes on loopback, and waiting on what they do."""

import json
import os
import signal
import sys
import time
import uuid
from contextlib import suppress
from subprocess import STDOUT, Popen

import psutil

PATIENCE = 240  # seconds: the machine may be loaded, and numba's cache cold
KILL, TERM, CTRL_C = signal.SIGKILL, signal.SIGTERM, signal.SIGINT


def wait_until(condition, *processes):
    """Returns the condition's value. Fails early, with its log, if one of `processes` ends."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        for process in processes:
            assert process.popen.poll() is None or condition(), process.log
        assert time.monotonic() < deadline, "".join(process.log for process in processes)
        time.sleep(0.03)
    return value


def stop(coordinator, number):
    # A terminal sends Ctrl-C to the whole process group.
    (os.killpg if number == CTRL_C else os.kill)(coordinator.pid, number)
    assert coordinator.wait() == (-KILL if number == KILL else 1), coordinator.log
    wait_until(lambda: not coordinator.family())
    if number != KILL:
        assert coordinator.log.splitlines()[-1].startswith("dcse: stopped."), coordinator.log
        assert "Traceback" not in coordinator.log


class Process:
    """In a session of its own, by which its descendants are known even after it has died."""

    def __init__(self, command, folder, environment, **options):
        self._log = folder / f"{uuid.uuid4().hex[:8]}.log"
        options = {"cwd": folder, "env": os.environ | environment, "start_new_session": True} | options
        with self._log.open("w") as log:
            self.popen = Popen(list(map(str, command)), stdout=log, stderr=STDOUT, **options)
        self.pid = self.popen.pid

    @property
    def log(self):
        return self._log.read_text()

    def wait(self):
        return self.popen.wait(PATIENCE)

    def succeed(self):
        assert self.wait() == 0, self.log
        assert "Traceback" not in self.log

    def family(self):
        members = []
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.getsid(process.pid) == self.pid and process.status() != psutil.STATUS_ZOMBIE:
                    members.append(process)
        return members

    def workers(self):
        """Of a local cluster."""
        return [process for process in self.family() if "spawn_main" in " ".join(process.cmdline())]

    def end(self):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.popen.wait()


class Launcher:
    """Everything that it starts has `folder` for its working directory, and ends with the `with` block."""

    def __init__(self, folder, environment):
        self.folder, self.environment, self._started = folder, environment, []
        folder.mkdir(exist_ok=True)
        # In the background of a script Ctrl-C is ignored, and children would inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.end()

    def start(self, *command, environment=None, **options):
        self._started.append(Process(command, self.folder, self.environment | (environment or {}), **options))
        return self._started[-1]

    def dcse(self, *arguments, **options):
        return self.start(sys.executable, "-m", "dcse_dist", *arguments, **options)

    def scheduler(self, *arguments, **options):
        """The process has an `address` and a `file`."""
        file = self.folder / f"scheduler-{len(self._started)}.json"
        arguments = (*_LOOPBACK, "--port", "0", "--scheduler-file", file, *arguments)
        process = self.start(sys.executable, "-m", "distributed.cli.dask_scheduler", *arguments, **options)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), process)
        process.file, process.address = file, json.loads(file.read_text())["address"]
        return process

    def worker(self, scheduler, **options):
        """Without a nanny, so that it stays dead. Returns once it has joined."""
        arguments = (scheduler.address, *_LOOPBACK, "--no-nanny", "--nthreads", "1", "--memory-limit", "0")
        process = self.start(sys.executable, "-m", "distributed.cli.dask_worker", *arguments, **options)
        wait_until(lambda: "Registered to" in process.log, process)
        return process


_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
