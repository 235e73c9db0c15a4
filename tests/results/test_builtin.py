from pathlib import Path

import pytest

from dcse_dist import InputError, open_run

NAMES = ["builtin:fiction", "builtin:general"]
OF_A_CORPUS = {"documents", "parses", "events", "pairs", "extractions", "matches"}


def test_the_built_in_models_are_small_and_hold_no_passage():
    files = [path for name in NAMES for path in Path(open_run(name).location).rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 30_000_000
    assert not {path.parent.name for path in files} & OF_A_CORPUS


@pytest.mark.parametrize("name", NAMES)
def test_its_rules_and_their_orders_have_passed_their_tests(name):
    rules = open_run(name).table("rules").to_pylist()
    assert len(rules) > 4000 and all(rule["strength"] > 0 and rule["q_value"] <= 0.05 for rule in rules)
    ordered = [rule for rule in rules if rule["kind"] == "sequence"]
    assert ordered and all(rule["order_q"] <= 0.05 and rule["n_in_order"] > rule["n_against"] for rule in ordered)


@pytest.mark.parametrize("name", NAMES)
def test_it_gives_a_script(name):
    events = open_run(name).script("he knocked at the door")["event"].to_pylist()
    assert len(events) >= 5
    assert any(event in events[events.index("X knock at door") :] for event in ("X enter", "admit X", "X come in"))


def test_an_unknown_one_gets_the_list():
    with pytest.raises(InputError, match=r"builtin:fiction.*builtin:general"):
        open_run("builtin:news")
