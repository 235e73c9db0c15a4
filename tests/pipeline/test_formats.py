"""What earlier releases stored: it opens, scores, resumes and upgrades."""

import json
import shutil
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from dcse_dist import InputError, open_run
from dcse_dist.pipeline.job import load_job
from dcse_dist.runtime.store.folder import DamagedError
from dcse_dist.runtime.store.schemas import TABLES
from tests.corpora import differences, read_table
from tests.pipeline.folders import actions, stamps
from tests.pipeline.processes import wait_until


@pytest.fixture(params=["format1", "format2"])
def old(request, tmp_path):
    for archive in (Path(__file__).parents[1] / "runtime/store" / request.param).glob("*.tar.gz"):
        with tarfile.open(archive) as files:
            files.extractall(tmp_path / request.param, filter="data")
    return tmp_path / request.param


def only(name):
    return pytest.mark.parametrize("old", [name], indirect=True)


@pytest.fixture
def flags(old):
    """Those that the runs were made with."""
    return ["--vectors", old / "vectors.txt", "--sweeps", "3", "--max-gap", "1"]


@pytest.fixture
def again(dcse, flags):
    return lambda *arguments, status=0: dcse("run", *flags, *arguments, status=status)


def words(run):
    return read_table(run, "parses").select(["doc_id", "sentence", "words"]).sort_by("doc_id")


def test_a_finished_run_opens_whole_and_is_not_written_to(old, dcse):
    before, run = stamps(old), open_run(old / "finished")
    names = {path.stem for path in (old / "finished").iterdir()} & TABLES.keys()
    assert len(names) == {"format1": 7, "format2": 15}[old.name]
    for name in names:
        stored, table = read_table(old / "finished", name.replace("trace", "trace.parquet")), run.table(name)
        assert table.column_names == TABLES[name].names and table.select(stored.column_names) == stored
        assert all(table[new].null_count == len(table) for new in {*table.column_names} - {*stored.column_names})
    assert run.metrics == json.loads((old / "finished/metrics.json").read_text())
    for folder in (run, open_run(old / "export")):
        assert {"X bake loaf", "X cook supper"} <= set(folder.table("rules")["y_event"].to_pylist())
        attested = folder.rules().to_pylist()
        assert "X bake loaf" in {rule["y_event"] for rule in attested}
        assert all(rule["q_value"] <= 0.05 for rule in attested)
    assert "report    finished" in dcse("status", old / "finished")
    assert " not finished" in dcse("status", old / "unfinished")
    assert stamps(old) == before


@only("format1")
def test_what_a_release_did_not_store_is_null_or_explained(old):
    run = open_run(old / "finished")
    assert run.table("documents", ["metadata"])["metadata"].to_pylist() == [None] * 48
    with pytest.raises(InputError, match=r"stored no events.*--from"):
        run.table("events")


def test_a_missing_part_is_noticed(old):
    first, *others = sorted((old / "finished/pairs").iterdir())
    first.unlink()
    with pytest.raises(DamagedError, match=f"{len(others)} of its {len(others) + 1} files"):
        open_run(old / "finished").table("pairs")


def assert_scores(old, folder, stored):
    run, expected = open_run(folder, vectors=old / "vectors.txt"), pq.read_table(old / stored)
    scored = run.score(old / "pairs.csv", quiet=True)
    assert scored["status"] == expected["status"]
    for column in ("x_event", "y_event"):  # today's events also keep the words that a verb needs
        for now, then in zip(scored[column].to_pylist(), expected[column].to_pylist(), strict=True):
            assert set(then.split()) <= set(now.split())
    for column in ("score", "whole_score"):
        assert scored[column].to_pylist() == pytest.approx(expected[column].to_pylist(), rel=1e-4)
    # Many pairs tie in so small a corpus, and rounding decides on which side of a tie a score falls.
    assert scored["percentile"].to_pylist() == pytest.approx(expected["percentile"].to_pylist(), abs=1)
    assert run.query("he bought flour")["y_event"][0].as_py() == "X bake loaf"


def test_runs_and_exports_score_and_answer_as_they_did(old):
    exported = open_run(old / "finished", vectors=old / "vectors.txt").export(old.parent / "again")
    before = stamps(old)
    for folder in (old / "finished", old / "export", exported.location):
        assert_scores(old, folder, "scored.parquet")
    assert stamps(old) == before


def test_a_finished_run_is_upgraded_only_when_asked(old, again):
    run = old / "finished"
    rules, known = open_run(run).table("rules"), words(run)
    mine = [shutil.copy(min(run.glob(f"{table}/*")), run / table / "mine.parquet") for table in ("rules", "parses")]
    assert open_run(run).table("rules") == rules
    command, before = (old / "stories", "-o", run), stamps(old)
    plan = again(*command, "--dry-run")
    assert actions(plan)[1:] == ["redo"] * 5
    assert "an upgrade changed the" in plan and "--overwrite" in plan
    assert "stays as it is" in again(*command)
    assert stamps(old) == before

    again(*command, "--overwrite")
    for file in mine:
        file.unlink()
    assert words(run) == known
    topics = {dict(fields)["topic"] for fields in read_table(run, "documents")["metadata"].to_pylist()}
    assert topics == {"farm", "town"}
    assert actions(again(*command, "--dry-run")) == ["keep"] * 6


def test_it_serves_from_without_its_inputs(old, again, tmp_path):
    shutil.rmtree(old / "stories")
    before = stamps(old)
    again("--from", old / "finished", "-o", tmp_path / "new")
    assert words(tmp_path / "new") == words(old / "finished")
    new = open_run(tmp_path / "new")
    assert new.table("documents") == open_run(old / "finished").table("documents")
    assert {*new.table("pairs")["x_event_id"].to_pylist()} < {*new.table("events")["event_id"].to_pylist()}
    again("--from", tmp_path / "new", "-o", tmp_path / "newer", "--until", "pair")
    assert new.table("pairs") == open_run(tmp_path / "newer").table("pairs")
    assert stamps(old) == before


def test_an_unfinished_run_ends_as_a_new_one_does(old, again, tmp_path):
    printed = again(old / "stories", "-o", old / "unfinished")
    assert ("capped" in printed) == (old.name == "format1")
    again(old / "stories", "-o", tmp_path / "fresh")
    assert differences(old / "unfinished", tmp_path / "fresh") == []


@only("format2")
def test_a_capped_model_scores_and_its_job_file_is_migrated(old, dcse):
    assert_scores(old, old / "capped", "scored-capped.parquet")
    assert load_job(str(old / "capped.toml")).chosen.keys() == {"objective", "vectors", "sweeps"}
    before, printed = stamps(old), dcse("run", old / "capped.toml")
    assert "capped.toml: the objective capped" in printed and "without its word_cost, start" in printed
    assert "stays as it is" in printed and stamps(old) == before
    dcse("run", old / "capped.toml", "--overwrite")
    assert json.loads((old / "capped/run.json").read_text())["settings"]["objective"] == "contrastive"


@pytest.mark.slow
@only("format1")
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
    assert differences(old / "finished", whole) == []
