"""What the first release stored: it opens, scores, resumes and upgrades without a parse."""

import json
import shutil
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from dcse_dist import InputError, open_run
from dcse_dist.runtime.store.folder import DamagedError
from dcse_dist.runtime.store.schemas import TABLES
from tests.corpora import differences, read_table
from tests.pipeline.processes import wait_until
from tests.pipeline.test_changes import actions, stamps

STORED = ("documents", "parses", "pairs", "extractions", "predictions", "rules", "trace")


@pytest.fixture
def old(tmp_path):
    for archive in (Path(__file__).parents[1] / "runtime/store/format1").glob("*.tar.gz"):
        with tarfile.open(archive) as files:
            files.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old"


@pytest.fixture
def flags(old):
    """Those that the runs were made with."""
    return ["--vectors", old / "vectors.txt", "--sweeps", "3", "--max-gap", "1"]


@pytest.fixture
def again(dcse, cluster, flags):
    return lambda *arguments, status=0: dcse("run", *flags, "--scheduler", cluster.address, *arguments, status=status)


def parsed(cluster, run):
    """The partitions for which a parser was called."""
    return {name for name in cluster.trap.written(run) if name.startswith("work/attempts/")}


def trees(run):
    return read_table(run, "parses").select(["doc_id", "sentence", "words", "heads"]).sort_by("doc_id")


def test_a_finished_run_opens_whole_and_is_not_written_to(old, dcse):
    before, run = stamps(old), open_run(old / "finished")
    for name in STORED:
        stored, table = read_table(old / "finished", name.replace("trace", "trace.parquet")), run.table(name)
        assert table.column_names == TABLES[name].names and table.select(stored.column_names) == stored
        assert all(table[new].null_count == len(table) for new in {*table.column_names} - {*stored.column_names})
    assert run.table("documents", ["metadata"])["metadata"].to_pylist() == [None] * 48
    assert run.metrics == json.loads((old / "finished/metrics.json").read_text())
    for folder in (run, open_run(old / "export")):
        assert [rule["y_event"] for rule in folder.rules().to_pylist()] == ["X bake loaf", "X cook supper"]
    assert "report    finished" in dcse("status", old / "finished")
    assert "parse     not finished" in dcse("status", old / "unfinished")
    with pytest.raises(InputError, match=r"stored no events.*--from"):
        run.table("events")
    assert stamps(old) == before


def test_a_missing_part_is_noticed(old):
    min((old / "finished/pairs").iterdir()).unlink()
    with pytest.raises(DamagedError, match="2 of its 3 files"):
        open_run(old / "finished").table("pairs")


def test_runs_and_exports_score_and_answer_as_they_did(old):
    expected = pq.read_table(old / "scored.parquet")
    exported = open_run(old / "finished", vectors=old / "vectors.txt").export(old.parent / "again")
    before = stamps(old)
    for folder in (old / "finished", old / "export", exported.location):
        run = open_run(folder, vectors=old / "vectors.txt")
        scored = run.score(old / "pairs.csv", quiet=True)
        assert scored.select(["x_event", "y_event", "status"]) == expected.select(["x_event", "y_event", "status"])
        for column in ("score", "whole_score", "percentile"):
            assert scored[column].to_pylist() == pytest.approx(expected[column].to_pylist(), rel=1e-4)
        assert run.query("he bought flour")["y_event"][0].as_py() == "X bake loaf"
    assert stamps(old) == before


def test_a_finished_run_is_upgraded_only_when_asked_and_without_a_parse(old, again, cluster):
    command, before, known = (old / "stories", "-o", old / "finished"), stamps(old), trees(old / "finished")
    plan = again(*command, "--dry-run")
    assert actions(plan) == ["redo", "update", "redo", "redo", "redo", "redo"]
    assert "an upgrade changed the resolver" in plan and "the stored trees are kept" in plan and "--overwrite" in plan
    assert "stays as it is" in again(*command)
    assert stamps(old) == before

    again(*command, "--overwrite")
    assert not parsed(cluster, old / "finished") and trees(old / "finished") == known
    topics = {dict(fields)["topic"] for fields in read_table(old / "finished", "documents")["metadata"].to_pylist()}
    assert topics == {"farm", "town"}
    assert actions(again(*command, "--dry-run")) == ["keep"] * 6


def test_it_serves_from_without_its_inputs(old, again, cluster, tmp_path):
    shutil.rmtree(old / "stories")
    before = stamps(old)
    again("--from", old / "finished", "-o", tmp_path / "new")
    assert not parsed(cluster, tmp_path / "new") and trees(tmp_path / "new") == trees(old / "finished")
    new = open_run(tmp_path / "new")
    assert new.table("documents") == open_run(old / "finished").table("documents")
    assert {*new.table("pairs")["x_event_id"].to_pylist()} < {*new.table("events")["event_id"].to_pylist()}
    again("--from", tmp_path / "new", "-o", tmp_path / "newer", "--until", "pair")
    assert new.table("pairs") == open_run(tmp_path / "newer").table("pairs")
    assert stamps(old) == before


def test_an_unfinished_run_resumes_under_its_own_settings(old, again, cluster, tmp_path):
    recorded = json.loads((old / "unfinished/run.json").read_text())["settings"]
    again(old / "stories", "-o", old / "unfinished")
    settings = json.loads((old / "unfinished/run.json").read_text())["settings"]
    assert recorded | {"vectors": settings["vectors"]} == {name: settings[name] for name in recorded}
    assert settings["max_distance"] == "any"
    again(old / "stories", "-o", tmp_path / "fresh", "--objective", "capped", "--max-distance", "any")
    assert differences(old / "unfinished", tmp_path / "fresh") == []


@pytest.mark.slow
def test_a_killed_upgrade_loses_nothing(old, again, flags, launcher, trap, tmp_path):
    whole = shutil.copytree(old / "finished", tmp_path / "whole")
    again(old / "stories", "-o", whole, "--overwrite")
    command = ("run", old / "stories", *flags, "-o", old / "finished", "--overwrite", "--workers", "1")
    for moment in ("run.json", "documents/", "parses/", "receipts/parse/", "receipts/pair/"):
        trap.hold(f"write {old}/finished/.*{moment}")
        coordinator = launcher.dcse(*command)
        wait_until(trap.held, coordinator)
        coordinator.end()
    trap.release()
    launcher.dcse(*command).succeed()
    assert not [name for name in trap.written(old / "finished") if name.startswith("work/attempts/")]
    assert differences(old / "finished", whole) == []
