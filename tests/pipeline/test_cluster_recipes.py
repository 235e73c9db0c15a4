"""The files in cluster/."""

import http.client
import importlib.util
import os
import socket
import ssl
import sys
from contextlib import closing, suppress
from pathlib import Path

import dask
import jsonschema
import pytest
import yaml

from tests.corpora import differences
from tests.pipeline.processes import wait_until

RECIPES = Path(__file__).parents[2] / "cluster"

pytestmark = pytest.mark.slow


# Stand-ins for Slurm, which start the job on this machine.
SLURM = {
    "srun": 'while [[ $1 == --* ]]; do shift; done; exec "$@"',
    "sbatch": 'cp "$1" "job-$$.sh"; bash "job-$$.sh" >"job-$$.log" 2>&1 & echo "Submitted batch job $!"',
    "scancel": 'kill $(ps -o pid= --ppid "$1") "$1" || true',
}
STARTS = {
    "one_machine.sh": ["bash", RECIPES / "one_machine.sh", 1],
    "slurm.sbatch": ["bash", RECIPES / "slurm.sbatch", "lo"],
    "slurm_jobqueue.py": [sys.executable, RECIPES / "slurm_jobqueue.py", "--interface", "lo", "--jobs", 1, "--"],
}


def http_status(port):
    """None if the port speaks no HTTP."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    with closing(connection), suppress(ConnectionError, http.client.HTTPException):
        connection.request("GET", "/health")
        return connection.getresponse().status
    return None


def speaks_tls(port):
    context = ssl.create_default_context()
    with socket.create_connection(("127.0.0.1", port), 30) as plain:
        try:
            context.wrap_socket(plain, server_hostname="dask").close()
        except ssl.SSLError as error:
            return isinstance(error, ssl.SSLCertVerificationError)  # it has shown the job's own certificate
    return False


@pytest.mark.parametrize("recipe", STARTS)
def test_a_recipe_runs_and_admits_nobody_else(launcher, trap, corpus, model, reference, tmp_path, recipe):
    for name, code in SLURM.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{code}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "shared-tmp").mkdir()
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    trap.hold("write .*/parses/")
    command = (*STARTS[recipe], corpus.folder, *model, "-o", tmp_path / "run", "--until", "pair")
    script = launcher.start(*command, environment={"PATH": path, "TMPDIR": str(tmp_path / "shared-tmp")})
    wait_until(trap.held, script)
    sockets = [one for process in script.family() for one in process.net_connections("inet") if one.status == "LISTEN"]
    assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}
    assert all(http_status(one.laddr.port) == 404 or speaks_tls(one.laddr.port) for one in sockets)
    assert not list(tmp_path.glob("shared-tmp/dask-scratch-space*"))
    trap.release()
    assert script.wait() == 0, script.log
    assert not {"documents", "parses", "pairs"} & {*differences(tmp_path / "run", reference)}
    wait_until(lambda: not script.family())


def test_every_kubernetes_pod_needs_the_key():
    job = yaml.safe_load((RECIPES / "kubernetes.yaml").read_text())["spec"]
    for pod in (job["job"], job["cluster"]["spec"]["worker"], job["cluster"]["spec"]["scheduler"]):
        (container,) = pod["spec"]["containers"]
        config = dask.config.collect_env({one["name"]: one["value"] for one in container["env"]})
        comm = config["distributed"]["comm"]
        assert dask.config.get("require-encryption", config=comm) is True
        assert {comm["tls"][role]["key"] for role in ("scheduler", "worker", "client")} == {"/key/tls.key"}
        assert config["distributed"]["scheduler"]["http"]["routes"] == ["distributed.http.health"]
        assert "/key" in [mount["mountPath"] for mount in container["volumeMounts"]]


def test_the_kubernetes_job_fits_the_operators_schema():
    if not (package := importlib.util.find_spec("dask_kubernetes")):
        pytest.skip("needs dask-kubernetes, for its schema")
    (file,) = Path(package.origin).parent.glob("**/crds/daskjob.yaml")
    definition, job = (yaml.safe_load(path.read_text()) for path in (file, RECIPES / "kubernetes.yaml"))
    schemas = {f"{definition['spec']['group']}/{v['name']}": v["schema"] for v in definition["spec"]["versions"]}
    assert job["kind"] == definition["spec"]["names"]["kind"]
    validator = jsonschema.Draft4Validator(closed(schemas[job["apiVersion"]]["openAPIV3Schema"]["properties"]["spec"]))
    validator.validate(job["spec"])
    job["spec"]["cluster"]["spec"]["worker"]["spec"]["containers"][0]["volumeMount"] = []
    assert not validator.is_valid(job["spec"])


def closed(schema):
    """Kubernetes drops a misspelt field without a word. Here it is an error."""
    if "properties" in schema:
        properties = {name: closed(inner) for name, inner in schema["properties"].items()}
        return schema | {"properties": properties, "additionalProperties": False}
    return schema | {"items": closed(schema["items"])} if "items" in schema else schema
