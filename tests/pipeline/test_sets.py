"""`--items sets`, from a table of lists to rules, a report, scores and an export."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dcse_dist
from dcse_dist.cli.main import main
from tests.baskets import planted_baskets
from tests.results.browser import data_of, quotations


def test_baskets_go_through_every_stage_and_command(tmp_path, monkeypatch):
    monkeypatch.setenv("DCSE_CACHE", str(tmp_path / "cache"))
    x, y, planted = planted_baskets(900, seed=1, rules=4, labels=30, size=4)
    pq.write_table(pa.table({"now": x[:600], "next": y[:600]}), tmp_path / "a.parquet")
    rows = [*zip(x[600:], y[600:], strict=True), *[(x[0], y[0])] * 3, ([], y[0]), ("item 1", y[0])]
    (tmp_path / "b.jsonl").write_text("".join(json.dumps({"now": x, "next": y}) + "\n" for x, y in rows))
    files, folder = [str(tmp_path / name) for name in ("a.parquet", "b.jsonl")], str(tmp_path / "run")
    assert main(["run", *files, "-o", folder, "--pair-columns", "now,next", "--items", "sets"]) == 0

    run = dcse_dist.open_run(folder)
    assert len(run.table("extractions")) == 903  # a repeated row is a pair of its own
    assert run.table("rejected")["reason"].to_pylist() == [
        '"now": the set is empty',
        '"now": a set must be a list of labels, not text',
    ]
    assert {(rule["x_event"], rule["y_event"]) for rule in run.rules(4).to_pylist()} == set(planted)
    assert run.metrics["auc"]["random"]["dcse"]["value"] > 0.8
    assert "pmi" not in run.metrics["auc"]["random"]
    page = data_of((tmp_path / "run" / "report.html").read_text())
    assert all(f"[{rule['x_event']}]" in quotations(page, rule)[0] for rule in page["rules"][:4])

    export, output = run.export(tmp_path / "export").location, str(tmp_path / "scored.parquet")
    assert main(["score", export, files[1], "-o", output, "--pair-columns", "now,next"]) == 0
    scored = pq.read_table(output).to_pydict()
    assert list(zip(scored["x_event"], scored["y_event"], strict=True))[:300] == planted[600:]
    assert scored["status"][-3:] == ["ok", *run.table("rejected")["reason"].to_pylist()]
    assert {path.name for path in (tmp_path / "cache").glob("*")} <= {"compiled"}


def test_sets_need_their_columns(tmp_path):
    (tmp_path / "a.jsonl").write_text("{}")
    with pytest.raises(dcse_dist.InputError, match="--items sets needs --pair-columns"):
        dcse_dist.run(tmp_path / "a.jsonl", tmp_path / "run", items="sets")
