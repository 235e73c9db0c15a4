"""Other inputs, other settings, another place: the result is that of a fresh run, for less work."""

import json
import shutil
from pathlib import Path

import pytest

from dcse_dist.runtime.store.folder import Folder
from tests.corpora import differences, read_table, story
from tests.pipeline.folders import actions, stamps
from tests.pipeline.processes import wait_until


def test_a_moved_run_has_nothing_left_to_do(run, corpus, finished, tmp_path):
    moved = finished.rename(tmp_path / "moved [2]")
    before = stamps(moved)
    assert actions(run(corpus.folder, "-o", moved, "--dry-run")) == ["keep"] * 6
    assert stamps(moved) == before
    run(corpus.folder, "-o", moved)
    assert {name for name, _ in before.items() - stamps(moved).items()} == {"run.json"}


def test_an_added_file_is_the_only_one_parsed(run, corpus, reference, tmp_path):
    run(*corpus.files[:2], "-o", tmp_path, "--until", "pair")
    before = stamps(tmp_path, "parses", "pairs")
    assert f"{corpus.files[2]} added" in run(corpus.folder, "-o", tmp_path, "--dry-run")
    run(corpus.folder, "-o", tmp_path)
    assert before.items() < stamps(tmp_path, "parses", "pairs").items()
    assert differences(tmp_path, reference) == []


def test_changed_and_removed_files_leave_no_stale_row(run, corpus, tmp_path):
    inputs, folder = shutil.copytree(corpus.folder, tmp_path / "in"), tmp_path / "run"
    first, second, third = sorted(inputs.iterdir())
    first.write_text(first.read_text() + "1\tbroken\n\n" + story("shared"))
    second.write_text(second.read_text() + story("shared"))
    run(inputs, "-o", folder)
    assert read_table(folder, "rejected")
    first.unlink()  # so the second file's copy of the shared story takes its place
    third.write_text(third.read_text().replace("horse", "ship"))
    assert "--overwrite" in run(inputs, "-o", folder, status=2)
    run(inputs, "-o", folder, "--overwrite")
    run(inputs, "-o", tmp_path / "fresh")
    assert differences(folder, tmp_path / "fresh") == []


def test_moved_inputs_are_only_read_again(run, corpus, finished, tmp_path):
    inputs = shutil.copytree(corpus.folder, tmp_path / "in")
    before = stamps(finished, "parses", "pairs", "model", "extractions", "rules")
    assert actions(run(inputs, "-o", finished, "--dry-run")) == ["update"] + ["keep"] * 5
    run(inputs, "-o", finished)
    assert {Path(path).parent for path in read_table(finished, "documents")["source"].to_pylist()} == {inputs}
    assert stamps(finished, "parses", "pairs", "model", "extractions", "rules") == before


@pytest.mark.parametrize(
    ("change", "expected", "reason"),
    [
        (["--rank", "20"], "keep keep keep redo redo redo", "rank changed from 300 to 20"),
        (["--max-gap", "0"], "keep keep redo redo redo redo", "max_gap changed from 2 to 0"),
        (["--max-documents", "50"], "redo update redo redo redo redo", "max_documents changed from None to 50"),
    ],
)
def test_a_changed_setting_redoes_only_its_stages(run, corpus, finished, tmp_path, change, expected, reason):
    before = stamps(finished)
    plan = run(corpus.folder, "-o", finished, *change, "--dry-run")
    assert actions(plan) == expected.split() and reason in plan and "needs --overwrite" in plan
    assert reason in run(corpus.folder, "-o", finished, *change, status=2)
    assert stamps(finished) == before

    run(corpus.folder, "-o", finished, *change, "--overwrite")
    kept = [
        table for table, step in zip(("documents", "parses", "pairs"), actions(plan), strict=False) if step == "keep"
    ]
    assert all(stamps(finished, table).items() <= before.items() for table in kept)
    assert stamps(finished, "parses").items() & before.items()
    run(corpus.folder, "-o", tmp_path / "fresh", *change)
    assert differences(finished, tmp_path / "fresh") == []


def test_more_sweeps_go_on_from_the_last(run, corpus, reference, tmp_path):
    run(corpus.folder, "-o", tmp_path, "--sweeps", "2", "--until", "fit")
    assert "goes on after sweep 2" in run(corpus.folder, "-o", tmp_path, "--overwrite")
    assert differences(tmp_path, reference) == []


def test_a_stop_while_outdated_results_are_removed_leaves_none_for_good(run, dcse, corpus, finished, monkeypatch):
    remove = Folder.remove_file

    def stop_at_predictions(folder, name):
        if name.startswith("predictions/"):
            raise KeyboardInterrupt
        remove(folder, name)

    command = (corpus.folder, "-o", finished, "--max-gap", "0", "--until", "pair", "--overwrite")
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "remove_file", stop_at_predictions)
        run(*command, status=1)
    assert json.loads(dcse("status", finished, "--json"))["stages"]["evaluate"]["state"] != "finished"
    run(*command)
    left = {"documents", "parses", "events", "actors", "pairs", "run.json", "work"}
    assert {path.name for path in finished.iterdir()} == left


def test_a_cluster_that_is_not_there_costs_no_result(dcse, model, corpus, reference, finished, tmp_path):
    nowhere = ("--scheduler-file", tmp_path / "none.json", "--timeout", "0.1")
    printed = dcse("run", corpus.folder, *model, "-o", finished, "--rank", "5", "--overwrite", *nowhere, status=1)
    assert "no scheduler wrote" in printed
    assert differences(finished, reference) == []


@pytest.mark.slow
def test_jobs_start_from_another_run_at_once_and_leave_it_alone(run, launcher, cluster, model, corpus, finished):
    """They also share a scheduler, where their tasks differ in little but the seed."""
    before, (ours, theirs, fresh) = stamps(finished), (finished.with_name(name) for name in ("ours", "theirs", "fresh"))
    assert actions(run("--from", finished, "-o", ours, "--seed", "1", "--dry-run")) == ["reuse"] * 3 + ["run"] * 3
    cluster.trap.hold(f"write {theirs}/work/fit/shard")
    try:
        other = launcher.dcse(
            "run", "--from", finished, *model, "-o", theirs, "--scheduler", cluster.address, "--seed", 1
        )
        wait_until(cluster.trap.held, other)
        second = launcher.dcse(
            "run", "--from", finished, *model, "-o", ours, "--scheduler", cluster.address, "--seed", 2
        )
        wait_until(lambda: "Running in" in second.log, second)
    finally:
        cluster.trap.release()
    other.succeed()
    second.succeed()
    assert stamps(finished) == before
    assert stamps(ours, "parses", "pairs") == stamps(finished, "parses", "pairs")
    for seed, folder in ((1, theirs), (2, ours)):
        run(corpus.folder, "-o", fresh, "--seed", seed, "--overwrite")
        assert differences(folder, fresh) == []
    assert "extractions" in differences(ours, theirs)


def test_a_run_from_another_needs_no_inputs_and_mends_what_it_takes(run, corpus, reference, tmp_path):
    inputs = shutil.copytree(corpus.folder, tmp_path / "in")
    run(inputs, "-o", tmp_path / "donor", "--until", "pair")
    shutil.rmtree(inputs)
    damaged = min((tmp_path / "donor/parses").iterdir())
    damaged.write_bytes(b"damaged")
    run("--from", tmp_path / "donor", "-o", tmp_path / "new")
    assert differences(tmp_path / "new", reference) == ["documents"]  # whose `source` is another
    assert damaged.read_bytes() == b"damaged"


@pytest.mark.parametrize("name", ["thesis.tex", "run.json", "work/notes.txt"])
def test_a_folder_that_is_not_a_run_is_never_written_over(run, corpus, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    before = stamps(tmp_path)
    assert str(tmp_path) in run(corpus.folder, "-o", tmp_path, "--overwrite", status=2)
    assert stamps(tmp_path) == before


def test_a_newer_format_is_refused(run, dcse, corpus, finished):
    record = json.loads((finished / "run.json").read_text())
    (finished / "run.json").write_text(json.dumps(record | {"format_version": record["format_version"] + 1}))
    assert "Upgrade dcse-dist" in run(corpus.folder, "-o", finished, "--overwrite", status=2)
    assert "Upgrade dcse-dist" in dcse("status", finished, status=2)


def test_a_resume_under_other_libraries_warns(run, corpus, finished):
    record = json.loads((finished / "run.json").read_text())
    record["libraries"]["numpy"] = "1.0"
    (finished / "run.json").write_text(json.dumps(record))
    assert "the work that is kept was done with 1.0" in run(corpus.folder, "-o", finished, "--until", "read")


def test_a_small_corpus_starts_from_a_prior_that_must_suit_it(run, corpus, reference, tmp_path):
    few = [corpus.folder, "--train-pairs", "12", "--until", "evaluate"]
    run(*few, "-o", tmp_path / "alone")
    run(*few, "-o", tmp_path / "helped", "--prior", reference)
    alone, helped = (json.loads((tmp_path / name / "metrics.json").read_text())["auc"] for name in ("alone", "helped"))
    assert helped["random"]["dcse"]["value"] > alone["random"]["dcse"]["value"] + 0.05
    assert "prior" in run(*few, "-o", tmp_path / "alone", "--prior", reference, status=2)
    assert "needs the vectors" in run(*few, "-o", tmp_path / "other", "--prior", "builtin:fiction", status=2)
