import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster

import dcse_dist
from dcse_dist import InputError, open_run
from tests.corpora import differences

PAIRS = [("He mounted a horse.", "He rode."), ("She baked bread.", "She sailed."), ("He fell ill.", None)]


def test_the_manual_names_the_whole_public_surface_and_nothing_else():
    manual = (Path(__file__).parents[1] / "docs" / "using.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"^\| `(dcse_dist\.\w+|Run\.\w+)", manual, re.MULTILINE))
    methods = {f"Run.{name}" for name in vars(dcse_dist.Run) if not name.startswith("_")}
    assert documented == {f"dcse_dist.{name}" for name in dcse_dist.__all__} | methods


def test_help_and_the_bare_import_load_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "dcse_dist", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "dcse_dist.cli.arguments" in imported
    assert imported.isdisjoint({"numpy", "dask", "distributed", "pyarrow", "spacy", "numba"})


def test_a_run_gives_its_tables_metrics_and_strongest_rules(finished):
    run = open_run(finished.run)
    assert run.metrics["training_pairs"] + run.metrics["test_pairs"] == len(run.table("extractions", ["pair_id"]))
    assert run.rules(5)["strength"].to_pylist() == sorted(run.table("rules")["strength"].to_pylist())[::-1][:5]
    assert run.table("rejected").to_pydict() == {"stage": [], "source": [], "location": [], "reason": []}


@pytest.mark.parametrize("make", [pa.table, pd.DataFrame, pl.DataFrame])
def test_data_frames_are_scored_like_tuples(finished, make):
    run = open_run(finished.run)
    frame = make({"First": [x for x, _ in PAIRS], "Then": [y for _, y in PAIRS]})
    scored, expected = run.score(frame, pair_columns=("first", "then")), run.score(iter(PAIRS))
    assert scored.column_names[:2] == ["First", "Then"]
    assert scored["score"].to_pylist() == expected["score"].to_pylist()
    assert scored["status"].to_pylist() == ["ok", "ok", '"then" is empty']


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.table("rule"), "the tables are documents"),
        (lambda run: run.table("rules", ["weight"]), "no column 'weight'"),
        (lambda run: run.rules(0), "at least 1"),
        (lambda run: run.score(("He fell ill.", "He died.")), "each item must be two sentences"),
        (lambda run: run.score({"a": ["He fell ill."], "b": ["He died."]}), 'no column "x"'),
        (lambda run: open_run(Path(run.location).parent), "is not a run"),
        (lambda run: dcse_dist.run([], run.location, sweep=None), "did you mean 'sweeps'"),
    ],
)
def test_mistakes_raise_an_input_error_that_names_them(finished, call, message):
    with pytest.raises(InputError, match=message):
        call(open_run(finished.run))


@pytest.mark.slow
def test_the_callers_client_does_the_work_and_stays_open(finished, tmp_path):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        options = {"client": client, "vectors": finished.vectors, "quiet": True}
        early = dcse_dist.run([], tmp_path / "run", from_run=finished.run, until="pair", seed=1, **options)
        with pytest.raises(InputError, match="has not finished its fit stage"):
            early.score(PAIRS)
        run = dcse_dist.run(finished.corpus, tmp_path / "run", **options)
        assert differences(tmp_path / "run", finished.run) == []
        assert (tmp_path / "run" / "report.html").read_bytes() == (finished.run / "report.html").read_bytes()

        before = cluster.scheduler.n_tasks
        assert run.score(PAIRS, client=client) == run.score(PAIRS)
        assert cluster.scheduler.n_tasks > before
        with pytest.raises(InputError, match="overwrite"):
            dcse_dist.run(finished.corpus, tmp_path / "run", sweeps=2, **options)
        assert (
            len(dcse_dist.run(finished.corpus, tmp_path / "run", sweeps=2, overwrite=True, **options).table("trace"))
            == 3
        )


@pytest.mark.parametrize(
    "call",
    [
        lambda run: dcse_dist.run([("a", "b")], "out"),
        lambda run: dcse_dist.run(None, "out"),
        lambda run: dcse_dist.run([3], "out"),
        lambda run: dcse_dist.run("in", 3),
        lambda run: dcse_dist.run("in", "out", client="tcp://127.0.0.1:1"),
        lambda run: dcse_dist.run("in", "out", overwrite="no"),
        lambda run: dcse_dist.run([], "out", from_run=3),
        lambda run: dcse_dist.run("in", "out", kernel=["cosine"]),
        lambda run: dcse_dist.open_run(None),
        lambda run: dcse_dist.open_run(run.location, vectors={}),
        lambda run: run.table(["rules"]),
        lambda run: run.table("rules", 3),
        lambda run: run.rules("3"),
        lambda run: run.query(None),
        lambda run: run.query("he slept", top=1.5),
        lambda run: run.query("he slept", min_documents=0),
        lambda run: run.score(3),
        lambda run: run.score([(1, 2)]),
        lambda run: run.score(PAIRS, pair_columns=3),
        lambda run: run.export(None),
    ],
)
def test_a_wrong_type_is_an_input_error(finished, call):
    with pytest.raises(dcse_dist.InputError, match="must"):
        call(dcse_dist.open_run(finished.run))


def test_a_question_does_not_wait_for_dask_to_load():
    code = "import sys, dcse_dist.cli.query, dcse_dist.cli.script; sys.exit('distributed' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
