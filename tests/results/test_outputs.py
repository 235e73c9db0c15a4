"""docs/outputs.md against a real run: its definitions are complete, and its code works."""

import json
import re
from pathlib import Path

import dask.dataframe as dd
import duckdb
import pandas as pd
import polars as pl
import pytest

from dcse_dist import open_run
from dcse_dist.runtime.store.schemas import TABLES

MANUAL = (Path(__file__).parents[2] / "docs" / "outputs.md").read_text(encoding="utf-8")


def defined_under(heading):
    section = re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", MANUAL, re.MULTILINE | re.DOTALL)[1]
    return {
        name for cell in re.findall(r"^\| (`.*?) \|", section, re.MULTILINE) for name in re.findall(r"`(.*?)`", cell)
    }


def code(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


@pytest.mark.parametrize("table", TABLES)
def test_the_manual_defines_exactly_the_columns(table):
    columns = TABLES[table].names
    assert defined_under(table) == {re.sub("^[xy]_", "", name) if table == "pairs" else name for name in columns}


def test_the_manual_defines_exactly_the_keys_and_the_models_files(finished):
    for name in ("metrics.json", "run.json"):
        assert defined_under(name) == set(json.loads((finished.run / name).read_text()))
    assert defined_under("model") == {path.name for path in (finished.run / "model").iterdir()}


@pytest.mark.parametrize("table", sorted(TABLES.keys() - {"rejected"}))
def test_a_table_opens_as_it_is_in_each_tool(finished, table):
    path = finished.run / ("trace.parquet" if table == "trace" else table)
    frames = [
        pd.read_parquet(path),
        pl.read_parquet(path),
        dd.read_parquet(path).compute(scheduler="synchronous"),
        duckdb.read_parquet(str(path / "*.parquet" if path.is_dir() else path)).df(),
    ]
    expected = open_run(finished.run).table(table)
    first = expected.column_names[0]
    for frame in frames:
        assert list(frame.columns) == expected.column_names
        assert sorted(frame[first]) == sorted(expected[first].to_pylist())


def test_the_manuals_code_leads_from_a_rule_to_its_sentences_and_documents(finished, monkeypatch):
    monkeypatch.chdir(finished.run)
    exec(*code("python"), {})
    strongest, sentences, documents, kept = (duckdb.sql(query).df() for query in code("sql"))
    assert 10 <= len(strongest) <= 20
    assert len(sentences) > 0
    assert (sentences.x_text.str.contains("fell ill") & sentences.y_text.str.contains("died")).all()
    assert documents.group_id.nunique() == strongest.n_documents[0]
    assert {Path(source).parent for source in documents.source} == {finished.corpus}
    assert {tuple(words) for words in kept.kept} == {("fell", "ill")}
