import csv
import io

import networkx as nx
import openpyxl
import pyarrow as pa
import pytest

from dcse_dist import InputError, open_run
from dcse_dist.results.files.graphs import GRAPHS
from dcse_dist.results.files.sheets import SHEETS
from tests.finished import HOSTILE

TEXTS = ["=1+1", "+SUM(A1)", "-2", "@cmd", "{=1}", "http://127.0.0.1/", "007", 'é, "so"', "<r>a & b</r>"]


def test_text_stays_text_in_a_spreadsheet():
    table = pa.table({"event": TEXTS, "z": [-1.5] * len(TEXTS)})
    sheet = openpyxl.load_workbook(io.BytesIO(SHEETS[".xlsx"](table, {}))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]] == [(t, "s", None) for t in TEXTS]
    rows = list(csv.DictReader(SHEETS[".csv"](table, {}).decode("utf-8-sig").splitlines()))
    assert [row["event"] for row in rows] == [*(f"'{text}" for text in TEXTS[:4]), *TEXTS[4:]]
    assert {row["z"] for row in rows} == {"-1.5"}


@pytest.mark.parametrize(("name", "read"), [("rules.GEXF", nx.read_gexf), ("rules.graphml", nx.read_graphml)])
def test_networkx_reads_the_graph_back_whole(finished, tmp_path, name, read):
    run = open_run(finished.run)
    run.export(tmp_path / name)
    edges = {(x, y, data["rule_id"], data["support"]) for x, y, data in read(tmp_path / name).edges(data=True)}
    assert edges == {(r["x_event"], r["y_event"], r["rule_id"], r["support"]) for r in run.rules(10**6).to_pylist()}
    assert any(HOSTILE in x for x, *_ in edges)
    with pytest.raises(InputError, match="--overwrite"):
        run.export(tmp_path / name)


def test_a_control_character_does_not_break_the_graph(finished):
    rules = open_run(finished.run).rules(1)
    rules = rules.set_column(1, "x_event", [["X \x01"]])
    assert "X \\u0001" in nx.read_graphml(io.BytesIO(GRAPHS[".graphml"](rules, {})))


@pytest.mark.parametrize("text", ["a" * 32_767, "ab" * 40_000, "a" + "😀" * 20_000], ids=["full", "long", "wide"])
def test_a_text_too_long_for_a_cell_goes_on_in_the_next(text):
    table = pa.table({"event": [text, "short"], "z": [1, 2]})
    header, long, short = openpyxl.load_workbook(io.BytesIO(SHEETS[".xlsx"](table, {}))).active.values
    assert "".join(long[:-1]) == text
    assert max(len(cell.encode("utf-16-le")) for cell in long[:-1]) <= 2 * 32_767
    assert header == (*("event", "event_2", "event_3")[: len(long) - 1], "z")
    assert (short[0], short[-1], long[-1]) == ("short", 2, 1)
