"""The coordinator, the scheduler and each worker on a host of its own. The tables are those of a local run."""

import json
import shutil

import pytest

from dcse_dist.parsing.spacy_models import DEFAULT_MODEL, VERSION, find_model
from tests.corpora import differences, read_table, story, write_corpus
from tests.pipeline import s3
from tests.pipeline.hosts import Network
from tests.pipeline.processes import wait_until

pytestmark = pytest.mark.slow

IMPATIENT = {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "20s", "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "10s"}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Of several shards, so that parts pass between the workers."""
    return write_corpus(tmp_path_factory.mktemp("large"), stories=1100)


def cut_off(host, scheduler, coordinator):
    host.cut()
    wait_until(lambda: f"Remove worker addr: tcp://{host.address}:" in scheduler.log, coordinator)


def test_workers_that_were_given_up_for_dead_write_late_and_spoil_nothing(launcher, dcse, cluster, large, tmp_path):
    options = (
        large.folder,
        "--vectors",
        large.vectors,
        "--objective",
        "hsic",
        "--sampler",
        "parallel",
        "--sweeps",
        "3",
        "--test-pairs",
        "200",
    )
    dcse("run", *options, "-o", tmp_path / "local", "--scheduler", cluster.address)
    launcher.environment |= IMPATIENT
    with Network(launcher) as network:
        head, first, second, third = map(network.host, ("head", "first", "second", "third"))
        scheduler, run = network.host("scheduler").scheduler(), tmp_path / "run"
        first.worker(scheduler), second.worker(scheduler)
        first.trap.hold("write .*/work/masks/.*[12]/y-")
        head.trap.hold("write .*/work/chain/.*3.npz")
        coordinator = head.dcse("run", *options, "-o", run, "--scheduler", scheduler.address, "--workers", "2")
        wait_until(first.trap.held, coordinator)
        cut_off(first, scheduler, coordinator)

        wait_until(head.trap.held, coordinator)  # the other worker has gone on to the last sweep
        stamps = {file: file.stat().st_mtime_ns for file in run.glob("work/masks/*/*")}
        first.restore()
        first.trap.release()
        wait_until(lambda: any(file.stat().st_mtime_ns != stamp for file, stamp in stamps.items()), coordinator)

        third.worker(scheduler)
        second.trap.hold("write .*/extractions/train")
        head.trap.hold("write .*/report.html")
        wait_until(second.trap.held, coordinator)
        cut_off(second, scheduler, coordinator)

        wait_until(head.trap.held, coordinator)
        stamps = {file: file.stat().st_mtime_ns for file in run.glob("extractions/*")}
        second.restore()
        second.trap.release()
        wait_until(lambda: any(file.stat().st_mtime_ns != stamp for file, stamp in stamps.items()), coordinator)
        head.trap.release()
        coordinator.succeed()
        assert any(name.startswith("rules/") for name in third.trap.written(run))
    assert read_table(run, "trace.parquet").num_rows == 4 and len(list(run.glob("extractions/train-*"))) > 2
    assert differences(run, tmp_path / "local") == []


def test_hosts_need_only_an_s3_server_and_a_model_cache_each(
    launcher, dcse, cluster, large, tmp_path, tmp_path_factory, monkeypatch
):
    launcher.environment |= IMPATIENT
    with Network(launcher, hidden=tmp_path_factory.getbasetemp()) as network:
        store, head, *others = map(network.host, ("store", "head", "first", "second", "third"))
        bucket = store.disk / "buckets/bucket"
        shutil.copytree(large.folder, bucket / "corpus")
        texts = (f"The {one} mounted his horse. He rode to the castle, and he slept." for one in ("king", "giant"))
        (bucket / "corpus/texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        (bucket / "new.conllu").write_text(story("new") + story("newer"))
        shutil.copy(large.vectors, head.disk)  # which only the coordinator has
        for host in (head, *others):
            (host.disk / "models").mkdir()
            (host.disk / f"models/{DEFAULT_MODEL}-{VERSION}").symlink_to(find_model(DEFAULT_MODEL))

        options, here = ("--sweeps", "3", "--test-pairs", "200"), ("--scheduler", cluster.address)
        dcse("run", bucket / "corpus", "--vectors", large.vectors, *options, "-o", tmp_path / "local", *here)
        dcse("apply", tmp_path / "local", bucket / "new.conllu", "-o", tmp_path / "applied", *here)

        s3.serve(store.start, "buckets", store.address, launcher, monkeypatch)
        scheduler = network.host("scheduler").scheduler()
        first, second, third = others
        first.worker(scheduler), second.worker(scheduler)
        there = ("--vectors", large.vectors.name, "--scheduler", scheduler.address, "--workers", "2")
        coordinator = head.dcse("run", "s3://bucket/corpus", *options, "-o", "s3://bucket/run", *there)
        wait_until(lambda: list(bucket.glob("run/work/chain/*")), coordinator)
        cut_off(first, scheduler, coordinator)
        third.worker(scheduler)
        first.restore()
        coordinator.succeed()
        head.dcse("apply", "s3://bucket/run", "s3://bucket/new.conllu", "-o", "s3://bucket/applied", *there).succeed()
    assert differences(bucket / "run", tmp_path / "local") == ["documents"]  # by their `source`
    assert differences(bucket / "applied", tmp_path / "applied") == ["documents"]
    assert read_table(bucket / "applied", "matches").num_rows > 0
