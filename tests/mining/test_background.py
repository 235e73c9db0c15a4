"""A large corpus's rules, tested on a small one; and an analyst's merges."""

import numpy as np
import pyarrow as pa
import pytest

from dcse_dist import open_run
from dcse_dist.cli.main import main
from dcse_dist.mining.rules.background import Background
from dcse_dist.runtime.store.schemas import RULES, SUBTREES
from tests.mining.stories import attested, chores, mine_stories

KINDS = 150


def corpus(seed, planted, count=400):
    rng = np.random.default_rng(seed)
    stories = [chores(rng, 10, KINDS) for _ in range(count)]
    for number, events in enumerate(planted):
        stories[number % count][4:4] = events
    return stories


@pytest.fixture(scope="module")
def background():
    sequels = [[f"X chore{2 * n}", f"X chore{2 * n + 1}"] for n in range(20)]
    tables = mine_stories(corpus(0, [*sequels, ["X knock +loudly", "X enter"]] * 30, 630))
    rules = pa.Table.from_pylist(list(attested(tables).values()), RULES)
    assert len(rules) >= 21
    return Background(rules.select(Background().rules.column_names), pa.Table.from_pylist(tables["subtrees"], SUBTREES))


def verdicts(tables):
    return {(rule["x_event"], rule["y_event"]): rule["background"] for rule in tables["rules"] if rule["background"]}


def test_a_few_cases_show_that_a_rule_holds_and_many_that_it_is_lacking_or_reversed(background):
    planted = [["X chore0", "X chore1"]] * 4 + [["X chore3", "X chore2"]] * 14 + [["X chore4"]] * 100
    planted += [["X wait"]] * 30 + [["X chore5"]] * 100
    tables = mine_stories(corpus(1, planted), background=background)
    found = verdicts(tables)
    assert found["X chore0", "X chore1"] == "holds"
    assert found["X chore2", "X chore3"] == "reverses"
    assert found["X chore4", "X chore5"] == "lacks"
    assert list(found.values()).count("holds") == 1
    assert ("X chore0", "X chore1") not in attested(tables)
    named = {rule[side] for rule in tables["rules"] for side in ("x_event", "y_event")}
    assert sorted(row["event"] for row in tables["subtrees"]) == sorted(named)


@pytest.mark.parametrize("seed", [2, 3])
def test_in_random_text_none_holds_and_none_is_reversed(background, seed):
    assert set(verdicts(mine_stories(corpus(seed, []), background=background)).values()) <= {"lacks"}


def test_merged_labels_count_as_one_and_dropped_ones_not_at_all():
    planted = [[event, "release X"] for event in ("arrest X", "detain X (today)", "hold X +captive")] * 5
    planted += [["X say", "X add"], ["X fall +ill", "X die"]] * 10
    merges = {"detain X": "arrest X", "hold X captive": "arrest X", "X say": "", "X fall ill": "X be unwell"}
    tables = mine_stories(corpus(4, planted, 100), merges=merges)
    supports = {pair: (rule["support"], rule["x_phrase"]) for pair, rule in attested(tables).items()}
    assert supports == {("arrest X", "release X"): (15, "X is arrested"), ("X be unwell", "X die"): (10, "X be unwell")}
    labels = [row["event"] for row in tables["event_types"]]
    assert [labels.count(label) for label in ("arrest X", None, "detain X", "hold X", "X fall")] == [15, 10, 0, 0, 0]
    steps = {row["event"]: row["support"] for row in tables["script_events"]}
    assert (steps["arrest X"], steps.keys() & {"X say", "detain X", "X fall"}) == (15, set())


def test_a_run_takes_a_background_and_merges_and_redoes_only_the_counting(trials, tmp_path, capsys):
    (tmp_path / "merges.csv").write_text("event,as\nacquit X,convict X\nphotograph X,\narest X,arrest X\n")
    options = ["--merge", tmp_path / "merges.csv", "--background", trials.run, "--vectors", trials.vectors]
    options += ["--workers", 1]
    assert main(list(map(str, ["run", "--from", trials.run, "-o", tmp_path / "run", *options]))) == 0
    assert "no event has these labels" in (printed := capsys.readouterr()).err + printed.out
    assert (tmp_path / "run/trace.parquet").samefile(trials.run / "trace.parquet")
    rules = {(rule["x_event"], rule["y_event"]): rule for rule in open_run(tmp_path / "run").rules().to_pylist()}
    assert (rules["sentence X", "convict X"]["support"], rules["sentence X", "convict X"]["background"]) == (
        80,
        "holds",
    )
    assert not {"acquit X", "photograph X"} & {event for pair in rules for event in pair}
