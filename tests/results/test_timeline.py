import csv
import json

import openpyxl
import pyarrow.parquet as pq
import pytest

import dcse_dist
from dcse_dist.cli.main import main

ARTICLES = [
    ("late", "2005-03-01", "Mr Blair resigned. He left London. Mrs Blair smiled."),
    ("undated", "", "Blair wrote a book."),
    ("early", "2004-12-24", "Tony Blair won the vote after he gave a speech. He may visit Paris."),
    ("other", "2005-01-05", "Cherie Blair opened a school."),
]


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    root = tmp_path_factory.mktemp("news")
    with open(root / "articles.csv", "w", newline="") as file:
        csv.writer(file).writerows([("id", "date", "text"), *ARTICLES])
    return dcse_dist.open_run("builtin:fiction").apply(root / "articles.csv", root / "out", quiet=True)


def test_an_actors_events_go_by_date_and_then_by_time_under_all_forms_of_the_name(news):
    table = news.timeline("Tony Blair")
    assert table == news.timeline("Mr Blair") == news.timeline("blair")
    assert [(row["document"], row["step"], row["event"].split()[1], row["status"]) for row in table.to_pylist()] == [
        ("early", 0, "give", "actual"),
        ("early", 1, "win", "actual"),
        ("early", 2, "visit", "possible"),
        ("late", 0, "resign", "actual"),
        ("late", 1, "leave", "actual"),
        ("undated", 0, "write", "actual"),
    ]
    assert table["text"][3].as_py() == "Mr Blair resigned."
    assert news.timeline("Mrs Blair")["document"].to_pylist() == ["other", "late"]
    assert news.timeline("Blair", where="year=2005")["phrase"][0].as_py() == "X resigns"


def test_the_command_prints_it_and_each_file_says_what_made_it(news, tmp_path, capsys):
    command = ["timeline", news.location, "--actor", "Mr Blair"]
    assert main(command) == 0
    assert capsys.readouterr().out.startswith("Tony Blair: 6 events in 3 documents\n\n2004-12-24, early\n")
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == news.timeline("Blair").to_pylist()
    for suffix in ("csv", "xlsx", "parquet"):
        assert main([*command, "-o", str(tmp_path / f"blair.{suffix}")]) == 0
    made = dict(openpyxl.load_workbook(tmp_path / "blair.xlsx")["provenance"].iter_rows(min_row=2, values_only=True))
    assert made["written by"] == f"dcse-dist {dcse_dist.__version__}"
    assert made["command"] == "dcse timeline RUN --actor 'Mr Blair'"
    assert made["inputs"].startswith("articles.csv, files: 1")
    assert json.loads(made["settings"])["unit"] == "clause"
    assert json.loads(pq.read_schema(tmp_path / "blair.parquet").metadata[b"provenance"]) == made
    first = next(csv.DictReader((tmp_path / "blair.csv").read_text("utf-8-sig").splitlines()))
    assert all(text in first["provenance"] for text in made.values())
