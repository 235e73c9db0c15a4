"""Schedulers and workers that were started apart from the run, and the ways in which they fail."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import dcse_dist
from tests.corpora import differences
from tests.pipeline.processes import wait_until

pytestmark = pytest.mark.slow

ROOT = Path(dcse_dist.__file__).parents[1]
PARSING = ("write .*/parses/", "receipts/parse/")


def failure(coordinator):
    assert coordinator.wait() == 1, coordinator.log
    assert "Traceback" not in coordinator.log
    return coordinator.log.splitlines()[-1]


def test_relative_paths_are_the_coordinators(dcse, cluster, corpus, reference, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs, file = (os.path.relpath(path) for path in (corpus.folder, cluster.file))
    dcse("run", inputs, "-o", "run", "--scheduler-file", file, "--until", "pair")
    assert not {"documents", "parses", "pairs"} & {*differences(tmp_path / "run", reference)}


def test_workers_may_all_leave_and_others_join(launcher, trap, corpus, model, reference, tmp_path):
    scheduler = launcher.scheduler()
    trap.hold(*PARSING)
    coordinator = launcher.dcse("run", corpus.folder, *model, "-o", tmp_path / "run", "--scheduler", scheduler.address)
    wait_until(lambda: "Waiting for workers" in coordinator.log, coordinator)
    first = launcher.worker(scheduler)
    wait_until(trap.held, coordinator)
    second = launcher.worker(scheduler)
    wait_until(lambda: second.pid in trap.held(), coordinator)
    first.end()
    second.end()
    trap.release()
    launcher.worker(scheduler)
    coordinator.succeed()
    assert differences(tmp_path / "run", reference) == []


@pytest.mark.parametrize(
    ("victim", "number", "message"),
    [
        ("scheduler", signal.SIGKILL, "the scheduler is gone"),
        ("scheduler", signal.SIGSTOP, "the scheduler has not answered for 8 s"),
        ("worker", signal.SIGKILL, "the cluster has had no workers for 8 s"),
    ],
)
def test_a_lost_cluster_is_an_error(run, launcher, trap, corpus, model, reference, tmp_path, victim, number, message):
    scheduler = launcher.scheduler()
    processes = {"scheduler": scheduler, "worker": launcher.worker(scheduler)}
    # The scheduler's first imports must not run against the short timeout.
    run(corpus.folder, "-o", tmp_path / "run", "--until", "read", "--scheduler", scheduler.address)
    trap.hold(*PARSING)
    command = ("run", corpus.folder, *model, "-o", tmp_path / "run", "--scheduler", scheduler.address, "--timeout", 8)
    coordinator = launcher.dcse(*command)
    wait_until(trap.held, coordinator)
    os.kill(processes[victim].pid, number)
    assert message in failure(coordinator)
    run(corpus.folder, "-o", tmp_path / "run")
    assert differences(tmp_path / "run", reference) == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_scheduler_that_is_lost_before_the_start_is_an_error(launcher, corpus, model, tmp_path, number):
    scheduler = launcher.scheduler()
    os.kill(scheduler.pid, number)
    command = ("run", corpus.folder, *model, "-o", tmp_path / "run", "--scheduler-file", scheduler.file, "--timeout", 2)
    assert f"cannot reach the scheduler at {scheduler.address} within 2 s" in failure(launcher.dcse(*command))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_worker_that_is_lost_in_the_checks_is_left_out(launcher, corpus, model, tmp_path, number):
    scheduler = launcher.scheduler(environment={"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "15s"})
    launcher.worker(scheduler)
    doomed = package(tmp_path / "doomed", f"import os\nos.kill(os.getpid(), {int(number)})\n")
    launcher.worker(scheduler, environment=doomed)
    command = ("run", corpus.folder, "-o", tmp_path / "run", "--scheduler", scheduler.address, "--until", "read")
    launcher.dcse(*command).succeed()


def package(folder, code):
    """The environment of a process whose dcse_dist is this `code`."""
    (folder / "dcse_dist").mkdir(parents=True)
    (folder / "dcse_dist/__init__.py").write_text(code)
    (folder / "dcse_dist/version.py").write_text("__version__ = '0.0.1'")
    return {"PYTHONPATH": str(folder)}


def test_a_wrong_setup_is_found_before_any_work(run, launcher, corpus, tmp_path):
    def complaint(scheduler, source=corpus.folder):
        printed = run(source, "-o", tmp_path / "run", "--scheduler", scheduler.address, status=1)
        assert not (tmp_path / "run/parses").exists()
        return printed

    bare = launcher.scheduler(environment=package(tmp_path / "none", "raise ImportError('no dcse_dist here')"))
    launcher.worker(bare)
    assert "the scheduler fails the check of the version of dcse-dist: no dcse_dist here" in complaint(bare)

    scheduler = launcher.scheduler()
    old = launcher.worker(scheduler, environment=package(tmp_path / "old", ""))
    assert f"it has 0.0.1, the coordinator {dcse_dist.__version__}" in complaint(scheduler)
    old.end()

    (tmp_path / "story.txt").write_text("She fell ill. She died.")
    hiding = tmp_path / "hiding"
    hiding.mkdir()
    (hiding / "en_core_web_lg.py").touch()  # in case the model is installed as a package
    launcher.worker(scheduler, environment={"DCSE_CACHE": str(hiding), "PYTHONPATH": f"{hiding}:{ROOT}"})
    assert "Run `dcse fetch model`" in complaint(scheduler, tmp_path / "story.txt")


def test_a_worker_that_cannot_see_the_run_folder_is_found(run, launcher, corpus, tmp_path):
    """To each process, /proc/self/cwd is a folder of its own, as a node's local disk is."""
    if not os.path.exists("/proc/self/cwd"):
        pytest.skip("needs Linux")
    scheduler = launcher.scheduler()
    launcher.worker(scheduler)
    command = ("run", corpus.folder, "-o", "/proc/self/cwd/run", "--scheduler", scheduler.address, "--until", "read")
    command += ("--timeout", 10)  # which also bounds the wait for NFS
    assert "storage that all workers share" in failure(launcher.dcse(*command, cwd=tmp_path))
    assert not (launcher.folder / "run").exists()


def test_tls_comes_from_dasks_configuration(launcher, corpus, model, reference, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl on PATH")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=dask"]
    subprocess.run(["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    roles = {role: {"cert": str(certificate), "key": str(key)} for role in ("scheduler", "worker", "client")}
    comm = {"require-encryption": True, "default-scheme": "tls", "tls": {"ca-file": str(certificate), **roles}}
    (tmp_path / "dask.yaml").write_text(json.dumps({"distributed": {"comm": comm}}))
    tls = {"DASK_CONFIG": str(tmp_path / "dask.yaml")}
    scheduler = launcher.scheduler("--protocol", "tls", environment=tls)
    assert scheduler.address.startswith("tls://")
    launcher.worker(scheduler, environment=tls)
    command = ("run", corpus.folder, *model, "-o", tmp_path / "run", "--scheduler-file", scheduler.file)
    assert "TLS" in failure(launcher.dcse(*command))
    launcher.dcse(*command, environment=tls).succeed()
    assert differences(tmp_path / "run", reference) == []
