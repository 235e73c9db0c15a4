import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dcse_dist
from dcse_dist import DcseError, InputError, open_run
from dcse_dist.cli.main import main
from dcse_dist.model.features.kernel import unit_rows
from dcse_dist.model.fitted import Model
from dcse_dist.model.scorer import score_pairs, whole_scores
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.store.folder import Folder


def stored_model(run):
    return Model.load(lambda name: (run / "model" / name).read_bytes())


def test_an_export_holds_no_sentence_and_no_path(finished, exported):
    files = [path for path in exported.rglob("*") if path.is_file()]
    content = "".join(
        repr(pq.read_table(file).to_pydict()) if file.suffix == ".parquet" else file.read_text("latin-1")
        for file in files
    )
    run = open_run(finished.run)
    secrets = {finished.run.parent.name, "conllu", *run.table("documents")["doc_id"].to_pylist()}
    secrets |= set(run.table("extractions")["x_text"].to_pylist()[:300])
    assert [secret for secret in secrets if secret in content] == []
    assert {path.name for path in exported.iterdir()} == {
        "model",
        "rules",
        "subtrees",
        "scripts",
        "script_events",
        "links",
        "forks",
        "script_edges",
        "label_keys.npz",
        "metrics.json",
        "run.json",
        "trace.parquet",
    }
    with pytest.raises(InputError, match="is an export"):
        open_run(exported).table("extractions")


def test_rules_that_may_be_a_sentence_are_left_out(finished, tmp_path):
    run = shutil.copytree(finished.run, tmp_path / "run")
    rules = pq.read_table(run / "rules" / "00000.parquet")
    rows = rules.to_pylist()
    rows[0]["y_event"] = "X reserve right to change term of service without notice"
    pq.write_table(pa.Table.from_pylist(rows, rules.schema), run / "rules" / "00000.parquet")
    export = open_run(run).export(tmp_path / "shared")
    kept = export.table("rules").to_pylist()
    sure = [row for row in rows[1:] if row["n_documents"] > 1 or row["strength"] or row["background"] == "holds"]
    assert kept == [row for row in sure if row["support"] >= 3]
    assert set(export.table("subtrees")["event"].to_pylist()) == {row[f"{side}_event"] for row in kept for side in "xy"}
    assert len(kept) < len(rows) - 1


def test_the_pivots_whose_words_could_be_recovered_are_gone(finished, exported):
    original, shared = stored_model(finished.run).mapping, stored_model(exported).mapping
    assert np.abs(unit_rows(shared.pivots) @ original.pivots.T).max() < 0.95
    assert np.array_equal(shared.factor, np.eye(original.rank))


def test_the_model_without_pivots_scores_as_the_fitted_one(finished, exported):
    pairs = open_run(finished.run).table("pairs").slice(0, 200)
    vocabulary = SavedModel.open(Folder.at(exported), None, print).vocabulary(pairs)
    fitted, shared = (score_pairs(stored_model(run), vocabulary, pairs) for run in (finished.run, exported))
    for column in ("score", "whole_score"):
        assert shared[column].to_numpy() == pytest.approx(fitted[column].to_numpy(), rel=1e-4, abs=1e-3)
    usable = np.minimum(fitted["x_words_in_all"], fitted["y_words_in_all"]) > 0
    alone = whole_scores(stored_model(exported), vocabulary, pairs)
    assert alone == pytest.approx(fitted["whole_score"].to_numpy() * usable, rel=1e-4, abs=1e-3)


def test_score_and_query_give_the_same_bits_from_a_moved_export(finished, exported, tmp_path):
    run, export = open_run(finished.run), open_run(shutil.copytree(exported, tmp_path / "elsewhere"))
    pairs = [("He boldly drew a heavy sword.", "He fought near the bridge."), ("She cooked.", "She wept.")]
    assert export.score(pairs) == run.score(pairs)
    rules = [each.query("he slept", preceding=True, top=1, min_documents=3) for each in (run, export)]
    assert rules[0].select(["rule_id", "n_happened", "lift"]) == rules[1].select(["rule_id", "n_happened", "lift"])
    assert [one["x_text"].null_count for one in rules] == [0, 1]
    ours, theirs = (each.query("she cooked", min_documents=3) for each in (run, export))
    assert theirs == ours
    assert (export.metrics, export.rules()) == (run.metrics, run.rules())


def test_nothing_is_written_over(finished, exported, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    for target in (tmp_path, tmp_path / "notes.txt", exported, finished.run / "export"):
        assert main(["export", str(finished.run), "-o", str(target)]) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    with pytest.raises(InputError, match="is not a run"):
        dcse_dist.run(finished.corpus, exported, overwrite=True)


def test_a_failed_export_can_be_tried_again(finished, tmp_path):
    run = shutil.copytree(finished.run, tmp_path / "run")
    (run / "trace.parquet").unlink()
    with pytest.raises(DcseError, match="damaged"):
        open_run(run).export(tmp_path / "shared")
    assert main(["export", str(finished.run), "-o", str(tmp_path / "shared")]) == 0
