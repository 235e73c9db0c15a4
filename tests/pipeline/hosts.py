"""Hosts on one machine: network namespaces on a bridge, which lies in a namespace too. No route leads out of them."""

import shutil
import subprocess
import sys
import uuid
from dataclasses import dataclass

import pytest

from tests.pipeline.processes import wait_until
from tests.pipeline.trap import Trap

# $1 takes the place of $2, for this process alone: `ip netns exec` gives it mounts of its own.
_HIDE = 'mount --bind "$1" "$2" && cd "$2" && shift 2 && exec "$@"'


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True, capture_output=True, text=True)


class Network:
    """With `hidden`, each host sees a disk of its own in the place of that folder."""

    def __init__(self, launcher, hidden=None):
        self.launcher, self.hidden, self.switch = launcher, hidden, f"dcse-{uuid.uuid4().hex[:8]}"
        self._namespaces = []

    def __enter__(self):
        if not shutil.which("ip"):
            pytest.skip("needs iproute2, to make network namespaces")
        try:
            self._add(self.switch)
            ip("-n", self.switch, "link", "add", "bridge0", "up", "type", "bridge")
        except subprocess.CalledProcessError as error:
            self.__exit__()
            pytest.skip(f"cannot make network namespaces, which takes root: {error.stderr.strip()}")
        return self

    def __exit__(self, *_):
        self.launcher.__exit__()
        for name in self._namespaces:
            ip("netns", "delete", name)

    def _add(self, namespace):
        ip("netns", "add", namespace)
        self._namespaces.append(namespace)

    def host(self, name):
        host = Host(self, name, f"10.77.0.{len(self._namespaces)}", Trap(self.launcher.folder / f"{name}-trap"))
        self._add(host.namespace)
        ip("-n", self.switch, "link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", host.namespace)
        ip("-n", self.switch, "link", "set", name, "master", "bridge0", "up")
        ip("-n", host.namespace, "address", "add", f"{host.address}/24", "dev", "eth0")
        for link in ("lo", "eth0"):
            ip("-n", host.namespace, "link", "set", link, "up")
        host.disk.mkdir()
        return host


@dataclass(frozen=True)
class Host:
    network: Network
    name: str
    address: str
    trap: Trap  # only where no folder is hidden

    @property
    def namespace(self):
        return f"{self.network.switch}-{self.name}"

    @property
    def disk(self):
        return self.network.launcher.folder / self.name

    def cut(self):
        """At the switch, so that the host's packets vanish and nothing tells it so."""
        ip("-n", self.network.switch, "link", "set", self.name, "nomaster")

    def restore(self):
        ip("-n", self.network.switch, "link", "set", self.name, "master", "bridge0")

    def start(self, *command):
        if hidden := self.network.hidden:
            command, environment = ("sh", "-c", _HIDE, "sh", self.disk, hidden, *command), {"DCSE_CACHE": str(hidden)}
        else:
            environment = self.trap.environment()
        return self.network.launcher.start("ip", "netns", "exec", self.namespace, *command, environment=environment)

    def dcse(self, *arguments):
        return self.start(sys.executable, "-m", "dcse_dist", *arguments)

    def _dask(self, program, ready, *arguments):
        own = ("--host", self.address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        process = self.start(sys.executable, "-m", f"distributed.cli.dask_{program}", *own, *arguments)
        wait_until(lambda: ready in process.log, process)
        return process

    def scheduler(self):
        process = self._dask("scheduler", "Scheduler at", "--port", "8786")
        process.address = f"tcp://{self.address}:8786"
        return process

    def worker(self, scheduler):
        return self._dask(
            "worker", "Registered to", scheduler.address, "--no-nanny", "--nthreads=1", "--memory-limit=0"
        )
