"""Damaged files, full disks and documents that bring a parser down."""

import os
import resource
import shutil
import subprocess

import pytest

from tests.corpora import differences, read_table
from tests.parsing import poison
from tests.pipeline.processes import wait_until


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


def test_a_resume_mends_damage_anywhere(run, corpus, reference, finished):
    for pattern in ("documents/*", "parses/*", "work/fit/shard*", "work/fit/*-table*", "model/*", "work/kept/*"):
        flip_a_bit(min(finished.glob(pattern)))
    for pattern in ("work/read/*-00001.parquet", "work/receipts/pair/*", "work/chain/*", "work/lease/*", "rules/*"):
        os.truncate(max(finished.glob(pattern)), 10)
    for pattern in ("pairs/*", "metrics.json"):
        min(finished.glob(pattern)).unlink()
    run(corpus.folder, "-o", finished)
    assert differences(finished, reference) == []


def test_a_chain_mends_its_subtrees_and_hands_them_on(run, corpus, tmp_path):
    sound, damaged, taken = (tmp_path / name for name in ("sound", "damaged", "taken"))
    run(corpus.folder, "-o", sound, "--objective", "hsic")
    shutil.copytree(sound, damaged)
    for pattern in ("work/fit/subtree-*", "work/masks/*/*", "extractions/train-*"):
        flip_a_bit(max(damaged.glob(pattern)))
    assert "The fit goes on after sweep 3." in run(corpus.folder, "-o", damaged, "--objective", "hsic")
    assert differences(damaged, sound) == []

    shutil.rmtree(damaged / "extractions")
    run("--from", damaged, "-o", taken, "--objective", "hsic")
    assert not list(taken.glob("work/masks/*"))
    assert differences(taken, sound) == []


def test_a_damaged_record_can_be_deleted(run, corpus, reference, finished):
    os.truncate(finished / "run.json", 100)
    assert "Delete it and run the same command again" in run(corpus.folder, "-o", finished, status=2)
    (finished / "run.json").unlink()
    written = {file: file.stat().st_mtime_ns for file in finished.rglob("*.parquet")}
    run(corpus.folder, "-o", finished)
    assert {file: file.stat().st_mtime_ns for file in finished.rglob("*.parquet")} == written
    assert differences(finished, reference) == []


@pytest.mark.slow
def test_damage_during_a_run_is_an_error_that_names_the_file(
    run, launcher, cluster, corpus, model, reference, tmp_path
):
    folder = tmp_path / "run"
    cluster.trap.hold(f"read {folder}/work/fit/shard")
    try:
        coordinator = launcher.dcse("run", corpus.folder, *model, "-o", folder, "--scheduler", cluster.address)
        wait_until(cluster.trap.held, coordinator)
        flip_a_bit(shard := folder / "work/fit/shard-00000.npz")
    finally:
        cluster.trap.release()
    assert coordinator.wait() == 1
    assert f"dcse: {shard} is damaged" in coordinator.log and "Traceback" not in coordinator.log
    run(corpus.folder, "-o", folder)
    assert differences(folder, reference) == []


def test_a_full_disk_is_an_error_and_then_a_resume(run, corpus, reference, tmp_path):
    def mount(options):
        return subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", tmp_path], capture_output=True)

    if not shutil.which("mount") or mount("size=4k").returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        needed = sum(file.stat().st_size for file in reference.rglob("*") if file.is_file())
        for share in (0.001, 0.1, 0.4, 0.9):
            assert not mount(f"remount,size={int(share * needed)}").returncode
            assert "No space left on device" in run(corpus.folder, "-o", tmp_path / "run", status=1)
        assert not mount(f"remount,size={3 * needed}").returncode
        run(corpus.folder, "-o", tmp_path / "run")
        assert differences(tmp_path / "run", reference) == []
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.slow
def test_a_file_size_limit_is_an_error_and_then_a_resume(run, launcher, corpus, model, reference, tmp_path):
    """The full disk of those who may not mount one."""
    largest = max(file.stat().st_size for file in (reference / "pairs").iterdir())
    coordinator = launcher.dcse(
        *("run", corpus.folder, *model, "-o", tmp_path / "run", "--workers", "1"),
        environment={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest - 1, largest - 1)),
    )
    assert coordinator.wait() == 1
    assert "File too large" in coordinator.log and "Traceback" not in coordinator.log
    run(corpus.folder, "-o", tmp_path / "run")
    assert differences(tmp_path / "run", reference) == []


@pytest.mark.slow
def test_documents_that_crash_or_hang_the_parser_are_rejected_alone(launcher, tmp_path):
    texts = [f"Story number {number}" for number in range(30)]
    bad = {7: poison.CRASH, 19: poison.HANG}
    environment = poison.poison_environment(tmp_path / "poison", toy_parser=True) | {"DASK_DCSE__PARSE_TIMEOUT": "5s"}
    for name, lines in {"sound": texts, "poisoned": [*texts[:7], bad[7], *texts[7:18], bad[19], *texts[18:]]}.items():
        source = tmp_path / f"{name}.jsonl"
        source.write_text("".join(f'{{"text": "{line}"}}\n' for line in lines))
        command = ("run", source, "-o", tmp_path / name, "--until", "parse", "--workers", "1")
        (coordinator := launcher.dcse(*command, environment=environment)).succeed()
    assert "2 of 32 records were rejected" in coordinator.log
    rejected = read_table(tmp_path / "poisoned", "rejected").to_pylist()
    assert [(row["stage"], row["location"]) for row in rejected] == [("parse", "line 8"), ("parse", "line 20")]
    assert read_table(tmp_path / "poisoned", "parses") == read_table(tmp_path / "sound", "parses")


@pytest.mark.slow
def test_a_hanging_parser_ends_with_a_killed_coordinator(launcher, tmp_path):
    (tmp_path / "story.txt").write_text(poison.HANG)
    command = ("run", tmp_path / "story.txt", "-o", tmp_path / "run", "--until", "parse", "--workers", "1")
    coordinator = launcher.dcse(*command, environment=poison.poison_environment(tmp_path, toy_parser=True))
    wait_until((tmp_path / "hanging").exists, coordinator)
    coordinator.popen.kill()
    wait_until(lambda: not coordinator.family())
