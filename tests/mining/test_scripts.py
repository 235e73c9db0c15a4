import json
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest

from dcse_dist import InputError, open_run
from dcse_dist.cli.main import main
from dcse_dist.mining.scripts import mining
from dcse_dist.runtime.executor import exchange
from tests.mining.stories import chores, mine_stories
from tests.trials import COURSE

PLANTED = [sorted(f"{verb} X" for verb in step) for step in COURSE]


def course(rows):
    steps = defaultdict(list)
    for row in rows:
        steps[row["step"]].append(row["event"])
    return [sorted(steps[number]) for number in range(len(steps))]


@pytest.fixture(scope="module")
def stories():
    """Washing and dressing come in either order. A guest stays or leaves, and may both eat and drink."""
    rng = np.random.default_rng(0)

    def visit():
        meal = rng.permutation([event for event in ("X eat", "X drink") if rng.random() < 0.5])
        return ["X wake", *rng.permutation(["X wash", "X dress"]), "X visit", *meal, rng.choice(["X stay", "X depart"])]

    return [[*chores(rng, 5), *map(str, visit() * (number % 3 == 0)), *chores(rng, 5)] for number in range(360)]


@pytest.fixture(scope="module")
def tables(stories):
    return mine_stories(stories)


def test_a_link_counts_the_groups_that_have_its_events_within_five_steps(stories, tables):
    leads, names = defaultdict(Counter), [row["event"] for row in tables["script_events"]]
    for group, story in enumerate(stories):
        for (first, x), (second, y) in combinations(enumerate(story), 2):
            if second - first <= 5:
                leads[x, y][group] += 1
                leads[y, x][group] -= 1
    assert len(tables["links"]) > 20
    for link in tables["links"]:
        own = np.array(list(leads[names[link["first"]], names[link["second"]]].values()))
        assert (link["support"], link["forward"], link["backward"]) == (len(own), sum(own > 0), sum(own < 0))


def test_events_without_an_order_share_a_step_and_only_rivals_are_a_fork(tables):
    steps = [["X wake"], ["X dress", "X wash"], ["X visit"], ["X drink", "X eat"], ["X depart", "X stay"]]
    assert course(tables["scripts"]) == steps
    assert {row["event"]: row["fork"] for row in tables["scripts"] if row["fork"] is not None} == dict.fromkeys(
        steps[-1], 0
    )


def test_each_edge_has_the_count_of_its_own_two_events(stories, tables):
    numbers = {row["event"]: row["step"] for row in tables["scripts"]}
    assert len(tables["script_edges"]) == 2 + 2 + 2 + 4
    for edge in tables["script_edges"]:
        x, y = edge["x_event"], edge["y_event"]
        assert (edge["kind"], numbers[y] - numbers[x], edge["n_against"]) == ("sequence", 1, 0)
        assert edge["n_happened"] == edge["n_in_order"] == sum(x in story and y in story for story in stories)


def test_partitions_buckets_and_relays_change_nothing(stories, tables, monkeypatch):
    monkeypatch.setattr(mining, "BUCKET_EVENTS", 1500)
    monkeypatch.setattr(exchange, "MOST_DIRECT_SENDERS", 1)
    assert mine_stories(stories, parts=4) == tables


def test_the_planted_script_is_the_only_main_one(trials):
    rows = open_run(trials.run).table("scripts").to_pylist()
    assert course(rows) == PLANTED
    assert {(row["script_id"], row["basis"]) for row in rows} == {(0, "counts")}


def test_a_script_has_its_order_its_fork_and_real_passages(trials, capsys):
    assert main(["script", str(trials.run), "he was questioned", "--json"]) == 0
    reply = json.loads(capsys.readouterr().out)
    assert (reply["event"], course(reply["steps"]), reply["warning"]) == ("question X", PLANTED, None)
    first = reply["steps"][0]
    assert (first["support"], first["linked_to"], first["n_in_order"], first["n_reversed"]) == (80, "question X", 80, 0)
    documents = {
        row["name"]: " ".join(row["text"].split()) for row in open_run(trials.run).table("documents").to_pylist()
    }
    assert len(reply["examples"]) == 2
    for example in reply["examples"]:
        assert example["text"] in documents[example["document"]]
        assert example["marked"].count("[") == len(COURSE)
    for edge in (edge for step in reply["steps"] for edge in step["edges"]):
        verbs = [f"[{edge[side].split()[0]}" for side in ("x_event", "y_event")]
        assert [0 < one["marked"].find(verbs[0]) < one["marked"].find(verbs[1]) for one in edge["examples"]] == [
            True
        ] * 2
    assert main(["script", str(trials.run), "he was questioned"]) == 0
    assert "\n   or " in capsys.readouterr().out


def test_an_export_gives_the_same_steps_without_passages(trials, tmp_path):
    run = open_run(trials.run)
    ours, theirs = (one.script("she was arrested") for one in (run, run.export(tmp_path / "export")))
    assert theirs.drop_columns(["examples", "edges"]) == ours.drop_columns(["examples", "edges"])
    assert not any(theirs["examples"].to_pylist())
    with pytest.raises(InputError, match="is an export"):
        open_run(tmp_path / "export").script("she was arrested", where={"pronoun": "she"})


def test_too_little_to_go_on_is_said_and_nothing_is_drawn(trials):
    with pytest.warns(UserWarning, match="too little to go on"):
        assert len(open_run(trials.run).script("he telephoned")) == 0
    with pytest.warns(UserWarning, match="160 documents have X knit"):
        assert len(open_run(trials.run).script("she knitted")) == 0


def test_a_broader_seed_is_announced(trials):
    with pytest.warns(UserWarning, match="This one is of arrest X"):
        assert course(open_run(trials.run).script("he was arrested to blank").to_pylist()) == PLANTED


def test_a_selection_is_counted_by_itself(trials):
    steps = open_run(trials.run).script("he was questioned", where={"pronoun": "she", "Region": "NORTH"}).to_pylist()
    assert steps[0]["support"] == 20
    assert all(example["text"].startswith("She") for step in steps for example in step["examples"])
