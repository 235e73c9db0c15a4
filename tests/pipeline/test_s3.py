"""Against a real S3 server on loopback."""

import shutil
import socket

import pytest

from tests.corpora import differences, read_table
from tests.pipeline.processes import wait_until
from tests.pipeline.s3 import KEY, SECRET, serve

pytestmark = pytest.mark.slow


@pytest.fixture
def bucket(launcher, corpus, tmp_path, monkeypatch):
    """The folder behind s3://bucket."""
    shutil.copytree(corpus.folder, tmp_path / "s3/bucket/corpus")
    serve(launcher.start, tmp_path / "s3", "127.0.0.1", launcher, monkeypatch)
    return tmp_path / "s3/bucket"


def test_a_run_on_s3_resumes_and_is_a_start_for_others(launcher, bucket, model, reference, tmp_path):
    command = ("run", "s3://bucket/corpus", *model, "-o", "s3://bucket/run", "--workers", "2")
    killed = launcher.dcse(*command)
    wait_until(lambda: list(bucket.glob("run/work/receipts/parse/*.json")), killed)
    killed.end()
    receipts = {file: file.stat().st_mtime_ns for file in bucket.glob("run/work/receipts/read/*.json")}
    (resumed := launcher.dcse(*command)).succeed()
    assert {file: file.stat().st_mtime_ns for file in receipts} == receipts
    assert differences(bucket / "run", reference) == ["documents"]
    documents, expected = (read_table(run, "documents") for run in (bucket / "run", reference))
    assert documents.drop_columns("source") == expected.drop_columns("source")
    assert documents["source"][0].as_py().startswith("s3://bucket/corpus/")

    (status := launcher.dcse("status", "s3://bucket/run")).succeed()
    assert "report    finished" in status.log
    (local := launcher.dcse("run", "--from", "s3://bucket/run", *model, "-o", "local", "--workers", "1")).succeed()
    assert differences(launcher.folder / "local", bucket / "run") == []
    launcher.dcse(*command, "--max-documents", "20", "--until", "pair", "--overwrite").succeed()
    assert len(read_table(bucket / "run", "documents")) == 20 and read_table(bucket / "run", "rules") is None

    written = b"".join(file.read_bytes() for file in bucket.rglob("*.json"))
    everything = written.decode() + killed.log + resumed.log + status.log + local.log
    assert KEY not in everything and SECRET not in everything


def test_storage_that_cannot_be_used_is_a_message(launcher, bucket, corpus):
    def complaint(output, **environment):
        coordinator = launcher.dcse("run", corpus.folder, "-o", output, "--until", "read", environment=environment)
        assert coordinator.wait() == 1, coordinator.log
        assert len(coordinator.log.splitlines()) == 1 and output in coordinator.log, coordinator.log
        return coordinator.log

    assert "bucket does not exist" in complaint("s3://absent/run")
    assert "Unable to locate credentials" in complaint(
        "s3://bucket/run", AWS_ACCESS_KEY_ID="", AWS_SECRET_ACCESS_KEY=""
    )
    assert "Forbidden" in complaint("s3://bucket/run", AWS_SECRET_ACCESS_KEY="wrong")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoint = dict.fromkeys(
            ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"), f"http://127.0.0.1:{deaf.getsockname()[1]}"
        )
        assert "Could not connect" in complaint("s3://bucket/run", AWS_MAX_ATTEMPTS="1", **endpoint)
