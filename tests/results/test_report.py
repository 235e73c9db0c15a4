"""What report.html holds, and that the commands say the same."""

import json
import re
import shutil

import numpy as np
import pytest

from dcse_dist import open_run
from dcse_dist.evaluation.auc import auc
from dcse_dist.results.report import actors, events, findings
from dcse_dist.results.report import page as report_page
from dcse_dist.results.report.diagnostics import roc_points
from dcse_dist.results.report.trust import unit_of
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from tests.results.browser import data_of, quotations


def render(run):
    counts = {name: stage.counts for name, stage in load_record(Folder.at(run)).stages.items()}
    return report_page.render_report(Folder.at(run), counts).decode()


def marked(row):
    return [example["marked"] for example in row["examples"]]


@pytest.fixture(scope="module")
def data(trials):
    return data_of((trials.run / "report.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("text", "event"), [("he was sentenced", "sentence X"), ("she knitted", "X knit")])
def test_the_answers_are_those_of_query(trials, data, text, event):
    (held,) = (row for row in data["answers"] if row["event"] == event)
    rules = {rule["rule_id"]: rule for rule in data["rules"]}
    for name, other in (("next", "y_event"), ("before", "x_event")):
        asked = open_run(trials.run).query(text, preceding=name == "before", top=events.TOP, examples=2).to_pylist()
        assert [(row["event"], row["kind"]) for row in held[name]] == [(row[other], row["kind"]) for row in asked] != []
        for own, row in zip(held[name], asked, strict=True):
            assert (own["count"], own["n_cases"]) == (row["count"], row["n_cases"])
            assert own["share_low"] == pytest.approx(row["share_low"], rel=1e-3)
            if row["kind"] == "observed":
                assert quotations(data, own) == marked(row) != []
            else:
                assert rules[row["rule_id"]]["n_happened"] == row["n_happened"]


@pytest.mark.parametrize(("key", "values"), [("pronoun", ["he", "she"]), ("region", None)])
def test_the_comparisons_are_those_of_compare(trials, data, key, values):
    (held,) = (one for one in data["comparisons"] if one["key"] == key)
    (table,) = (table["rows"] for table in held["tables"] if table["values"] == values)
    asked = open_run(trials.run).compare(key, where={key: values} if values else None, top=10, examples=2).to_pylist()
    assert table == [findings.picked(row, " ".join(table[0])) for row in asked]
    passages = {(row["value"], row["event"]): quotations(data, row) for row in held["passages"]}
    assert [passages[row["value"], row["event"]] for row in asked] == list(map(marked, asked))


def test_a_script_is_that_of_the_command(trials, data):
    run, script = open_run(trials.run), data["scripts"][0]
    phrases = {event["event"]: event["phrase"] for event in data["events"]}
    steps = run.script(next(phrases[step["event"]] for step in script["steps"] if step["is_seed"])).to_pylist()
    edges = {(edge["x_event"], edge["y_event"]): edge for step in steps for edge in step["edges"]}
    assert {(edge["x_event"], edge["y_event"]): edge["n_happened"] for edge in script["edges"]} == {
        pair: edge["n_happened"] for pair, edge in edges.items()
    }


def test_a_timeline_is_that_of_the_command_and_is_cut_to_fit(tmp_path, monkeypatch):
    texts = ["Tony Blair won. He gave a speech. He left.", "Mr Blair resigned. He left London. The king smiled."]
    (tmp_path / "news.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    run = open_run("builtin:fiction").apply(tmp_path / "news.jsonl", tmp_path / "out", quiet=True)
    monkeypatch.setattr(actors, "MOST_ROWS", 4)
    (actor,) = actors.actors_shown(Folder.at(tmp_path / "out"), is_text=True)
    rows = run.timeline("Blair").select(["document", "phrase", "text"]).to_pylist()
    assert (actor["spellings"], actor["n_events"]) == (["Mr Blair", "Tony Blair"], len(rows))
    assert [{name: row[name] for name in rows[0]} for row in actor["rows"]] == rows[:4] != rows


def test_the_page_has_the_runs_figures_and_none_of_its_paths(finished):
    page, run = (finished.run / "report.html").read_text(encoding="utf-8"), open_run(finished.run)
    assert f"{len(run.table('pairs')):,} pairs of events" in page
    for aucs in run.metrics["auc"].values():
        for interval in aucs.values():
            assert "{low:.3f} to {high:.3f}".format(**interval) in page
    assert "checksum" in page.partition("What made this page")[2].partition("</dl>")[0]
    assert finished.run.parent.name not in page + json.dumps(data_of(page))
    assert "<img" not in page


def test_a_winning_baseline_and_a_collapse_are_said_in_words(finished, tmp_path):
    run = shutil.copytree(finished.run, tmp_path / "run")
    metrics = json.loads((run / "metrics.json").read_text())
    assert "has collapsed" not in (run / "report.html").read_text(encoding="utf-8")
    metrics["top_share"] = 0.8
    metrics["auc_minus_dcse"]["random"]["cosine"] = {"value": 0.123, "low": 0.1, "high": 0.2}
    (run / "metrics.json").write_text(json.dumps(metrics))
    page = render(run)
    assert re.search(r"Against random negatives, dcse is beaten by [^<]*cosine by 0\.123", page)
    assert "The model has collapsed" in page
    assert re.search("does worse than [^.;]*measuring how alike the words are", page)


def test_a_passage_marks_the_kept_words_and_has_its_neighbours(finished):
    data = data_of((finished.run / "report.html").read_text(encoding="utf-8"))
    (rule,) = (rule for rule in data["rules"] if (rule["x_event"], rule["y_event"]) == ("X not sleep", "X weep"))
    assert quotations(data, rule) == ["He did [not sleep] He [wept]"]
    passage, documents = data["passages"][str(rule["passages"][0])], open_run(finished.run).table("documents")
    (text,) = (row["text"] for row in documents.to_pylist() if row["name"] == passage["document"])
    assert "".join(passage["context"]) in " ".join(text.split())
    assert len("".join(passage["context"])) > len("".join(passage["parts"]))


def test_to_keep_within_its_size_the_page_drops_context_and_then_passages(trials, data, monkeypatch):
    whole = (trials.run / "report.html").read_bytes()
    limit = len(whole) - len(whole.partition(b'id="passages"')[2]) * 2 // 3
    monkeypatch.setattr(report_page, "MOST_BYTES", limit)
    page = render(trials.run)
    shrunk = data_of(page)
    assert len(page.encode()) <= limit
    assert not any(passage["context"] for passage in shrunk["passages"].values())
    assert shrunk["rules"] == data["rules"]
    assert all(str(rule["passages"][0]) in shrunk["passages"] for rule in shrunk["rules"] if rule["n_happened"])


def test_of_a_very_large_run_the_page_has_the_strongest_rules_and_leaves_counting_to_the_commands(trials, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_EVENTS", 4000)
    monkeypatch.setattr(findings, "MOST_RULES", 2)
    data = data_of(render(trials.run))
    assert sum(rule["standing"] == "attested" for rule in data["rules"]) == 2 < data["n_rules"]
    assert (data["answers"], data["actors"], data["comparisons"][0]["stride"]) == ([], [], 2)


@pytest.mark.parametrize(
    ("read", "column", "unit"),
    [({}, None, ("document", 9)), ({"groups": 4}, None, ("story", 4)), ({"groups": 4}, "book", ("group", 4))],
)
def test_what_counts_once_is_called_a_document_only_if_it_is_one(read, column, unit):
    assert unit_of({"group_column": column}, {"read": {"documents": 9} | read, "pair": {}}, "document")[:2] == unit


def test_the_area_under_a_drawn_curve_is_the_auc():
    rng = np.random.default_rng(0)
    positives, negatives = np.maximum(rng.normal(1, 1, 5000), 0), np.maximum(rng.normal(0, 1, 5000), 0)
    x, y = np.array(roc_points(positives, negatives)).T
    assert np.trapezoid(y, x) == pytest.approx(auc(positives, negatives), abs=0.002)


def test_a_word_of_the_corpus_is_not_taken_for_a_claim(trials, monkeypatch):
    language = {"forms": {"examples": ["example"]}}
    monkeypatch.setattr(report_page, "language_of", lambda *_: language)
    assert data_of(render(trials.run))["language"] == language
