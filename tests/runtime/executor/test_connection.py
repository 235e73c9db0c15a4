"""Local workers admit nobody but their run."""

import asyncio
import http.client
import os
import sys
from pathlib import Path

import pytest
from distributed.comm import connect as dial
from distributed.security import Security

from dcse_dist.runtime.executor.connection import connect
from dcse_dist.settings import Settings


@pytest.fixture(scope="module")
def client():
    with connect(Settings(workers=1), None) as client:
        yield client


def on_both(client, function):
    (answer,) = client.run(lambda dask_worker: function(dask_worker)).values()
    return [function(client.cluster.scheduler), answer]


def test_every_port_of_dask_needs_the_key_of_this_run(client):
    async def call(address, security, timeout):
        comm = await dial(address, timeout=timeout, **security.get_connection_args("client"))
        await comm.close()

    stranger = Security.temporary()
    stranger.tls_ca_file = client.security.tls_ca_file  # a server shows that to anyone
    (nanny,) = client.cluster.workers.values()
    for address in (nanny.address, *on_both(client, lambda server: server.address)):
        assert address.startswith("tls://127.0.0.1:")
        asyncio.run(call(address, client.security, 120))
        for other, security in ((address, stranger), (address.replace("tls", "tcp"), Security())):
            with pytest.raises(OSError):
                asyncio.run(call(other, security, 1))


def test_the_http_ports_serve_nothing(client):
    for host, port in on_both(client, lambda server: (server.http_server.address, server.http_server.port)):
        assert host == "127.0.0.1"
        for route in ("/health", "/metrics", "/json/identity.json", "/info/main/workers.html", "/api/v1/get_workers"):
            connection = http.client.HTTPConnection(host, port, timeout=30)
            connection.request("GET", route)
            assert connection.getresponse().status == 404
            connection.close()


def test_dask_imports_from_no_folder_that_others_can_reach(client):
    for scratch in on_both(client, lambda server: server.local_directory in sys.path and server.local_directory):
        private = Path(scratch.partition("/dask-scratch-space")[0]).stat()
        assert (private.st_uid, private.st_mode & 0o777) == (os.getuid(), 0o700)
