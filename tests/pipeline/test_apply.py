import shutil

import numpy as np
import pytest

from dcse_dist import InputError, open_run
from tests.pipeline.folders import stamps
from tests.trials import trial

STORY = ["blank", "arrest", "question", "summon", "acquit", "crock"]


@pytest.fixture
def apply(dcse, cluster, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "a.conllu").write_text(trial(900, STORY) + trial(901, ["arrest", "snump"]), encoding="utf-8")
    return lambda model, *options, out="out", status=0: dcse(
        "apply", model, tmp_path / "new", "-o", tmp_path / out, "--scheduler", cluster.address, *options, status=status
    )


def test_new_documents_get_labels_rules_scripts_and_surprise_from_an_export(apply, trials, tmp_path):
    run = open_run(trials.run)
    apply(run.export(tmp_path / "export").location)
    out = open_run(tmp_path / "out")
    events = out.table("events").to_pylist()
    assert [row["event"] for row in events[:6]] == [
        "X blank",
        "arrest X",
        "question X",
        "summon X",
        "acquit X",
        "X crock",
    ]
    assert out.table("actors")["n_events"].to_pylist() == [6, 2]
    rules = {row["rule_id"]: (row["x_event"], row["y_event"]) for row in run.rules(1000).to_pylist()}
    assert ("arrest X", "question X") in {rules[rule] for rule in out.table("matches")["rule_id"].to_pylist()}
    (followed,) = out.table("script_matches").to_pylist()
    assert (followed["steps"], followed["event_ids"]) == ([0, 1, 2, 4], [row["event_id"] for row in events[1:5]])

    scores = run.score([("He blanked.", "He was questioned."), ("He was arrested.", "He was questioned.")])["score"]
    assert events[2]["surprise"] == pytest.approx(-np.average(scores.to_pylist(), weights=[0.8, 1]), abs=1e-3)
    assert events[0]["surprise"] is events[6]["surprise"] is None
    assert events[7]["surprise"] > events[2]["surprise"]


def test_it_resumes_and_takes_added_files_and_another_model_costs_no_parse(apply, trials, reference, tmp_path):
    apply(trials.run)
    before = stamps(tmp_path / "out", "events", "matches", "parses")
    (tmp_path / "new" / "b.conllu").write_text(trial(902, ["blank"]), encoding="utf-8")
    assert "9 events" in apply(trials.run)
    assert "9 events" in apply(trials.run)
    assert "would replace finished work" in apply(reference, status=2)
    parses = stamps(tmp_path / "out", "parses")
    assert "0 matches of rules" in apply(reference, "--overwrite")
    assert stamps(tmp_path / "out", "parses") == parses != before


def test_a_run_and_an_output_are_never_taken_for_each_other(apply, dcse, trials, tmp_path):
    shutil.copytree(trials.run, tmp_path / "run")
    assert "holds the work of `dcse run`" in apply(trials.run, "--overwrite", out="run", status=2)
    apply(trials.run)
    assert "holds the work of `dcse apply`" in dcse("run", tmp_path / "new", "-o", tmp_path / "out", status=2)
    assert "apply     finished" in dcse("status", tmp_path / "out")
    with pytest.raises(InputError, match="is the output of `dcse apply`"):
        open_run(tmp_path / "out").score([("He ate.", "He slept.")])
