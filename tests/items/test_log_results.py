"""What an analyst does with the run of a log."""

import numpy as np
import pytest

import dcse_dist
from dcse_dist.cli.main import main
from tests.items.logs import clinic, write_csv


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    return dcse_dist.run(write_csv(folder / "log.csv", clinic(400)), folder / "run", items="log", quiet=True)


def attested(run):
    return {(row["x_event"], row["y_event"]): row for row in run.table("rules").to_pylist() if row["strength"] > 0}


def test_the_attribute_that_matters_is_in_the_rules_and_no_other(run):
    rules = attested(run)
    high = rules["CRP (high)", "Admission"]
    assert (high["kind"], high["wait"]) == ("sequence", 7200)
    assert {x for x, _ in rules if "(" in x} <= {"CRP (low)", "CRP (medium)", "CRP (high)"}
    assert not any("(" in y for _, y in rules)
    assert not rules.keys() & {("CRP", "X-ray"), ("X-ray", "CRP")}


def test_among_many_idle_attributes_none_is_attested(tmp_path):
    rows, rng = clinic(300, seed=1), np.random.default_rng(1)
    for row in rows:
        own = np.random.default_rng(int(row["case"][1:])).choice(list("abc"), 4)
        row |= {f"of case {n}": value for n, value in enumerate(own)} | {f"of row {n}": rng.random() for n in range(4)}
        del row["CRP"]
    rules = attested(dcse_dist.run(write_csv(tmp_path / "log.csv", rows), tmp_path / "run", items="log", quiet=True))
    assert ("Admission", "Treatment") in rules
    assert [rule for rule in rules if "(" in rule[0]] == []


def test_a_query_counts_what_came_directly_next_and_shows_the_rows(run):
    first, second = run.query("crp (HIGH)").to_pylist()[:2]
    assert [(row["kind"], row["y_event"]) for row in (first, second)] == [
        ("attested", "Admission"),
        ("observed", "Advice"),
    ]
    events = run.table("events")["labels"].to_pylist()
    assert first["count"] + second["count"] == first["n_cases"] == sum("(high)" in labels for labels in events)
    assert "[CRP]; [CRP=2" in first["examples"][0]["marked"]
    assert run.query("CRP")["y_event"][0].as_py() == "Advice"
    assert run.query("Treatment", preceding=True)["x_event"].to_pylist()[:1] == ["Admission"]


def test_the_command_gives_the_wait_and_offers_a_spelling(run, capsys):
    main(["query", run.location, "CRP (high)"])
    assert "attested beyond chance; usually after 2 h" in capsys.readouterr().out
    main(["query", run.location, "Admision"])
    assert "The nearest events that do occur: Admission" in capsys.readouterr().out


def test_a_script_is_the_path_through_an_activity(run):
    steps = run.script("Treatment").to_pylist()
    assert [step["event"] for step in steps][-3:] == ["Admission", "Treatment", "Discharge"]


def test_a_timeline_is_one_case_s_rows_with_their_times(run):
    rows = run.timeline("p1").to_pylist()
    assert [(row["step"], row["date"][:16], row["event"].partition(" (")[0]) for row in rows[:4]] == [
        (0, "2024-01-21T08:00", "Check in"),
        (1, "2024-01-21T09:00", "Triage"),
        (2, "2024-01-21T10:00", "CRP"),
        (2, "2024-01-21T10:00", "X-ray"),
    ]


def test_cases_are_compared_by_their_own_attributes(run):
    rows = run.compare("ward").to_pylist()
    assert not any(row["q_value"] <= 0.05 or "ward" in row["event"] for row in rows)
    wards = [run.query("Triage", where={"ward": ward})["n_cases"][0].as_py() for ward in ("north", "south")]
    assert sum(wards) == 400


def test_an_export_bins_a_new_log_as_its_own_was_binned(run, tmp_path):
    model = run.export(tmp_path / "model")
    assert model.query("CRP (high)")["y_event"][0].as_py() == "Admission"
    rows = [row | {"CRP": "" if row["CRP"] == "" else 1000 + row["CRP"]} for row in clinic(20, seed=2)]
    new = model.apply(write_csv(tmp_path / "new.csv", rows), tmp_path / "new", quiet=True)
    assert {row["event"] for row in new.table("events").to_pylist() if row["activity"] == "CRP"} == {"CRP (high)"}
    assert "CRP (high)" in new.table("matches")["x_event"].to_pylist()
    scores = model.score([("CRP (high)", "Admission"), ("CRP (low)", "Admission")], quiet=True)["score"].to_pylist()
    assert scores[0] > scores[1]
