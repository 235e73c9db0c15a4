import json
import shutil
from collections import Counter, defaultdict
from itertools import permutations, product

import numpy as np
import pyarrow as pa
import pytest

from dcse_dist import InputError, open_run
from dcse_dist.cli.main import main
from dcse_dist.mining.scripts import counting, mining
from dcse_dist.mining.scripts.growth import _in_order
from dcse_dist.mining.scripts.repertoire import MOST_EVENTS
from dcse_dist.runtime.executor import exchange
from dcse_dist.runtime.executor.steps import Steps
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.lease import hold
from dcse_dist.runtime.store.partitions import Store
from tests.corpora import read_table
from tests.trials import COURSE

PLANTED = [sorted(f"{verb} X" for verb in step) for step in COURSE]


def course(rows):
    steps = defaultdict(list)
    for row in rows:
        steps[row["step"]].append(row["event"])
    return [sorted(steps[number]) for number in range(len(steps))]


@pytest.mark.parametrize("slice_size", [7, 1000])
def test_counts_are_those_of_every_two_near_events_of_an_actor(slice_size, monkeypatch):
    rng, rows = np.random.default_rng(0), []
    for actor in range(30):
        for step, sentence in enumerate(np.cumsum(rng.integers(0, 15, rng.integers(1, 12)))):
            labels = {"detailed": int(rng.choice([-1, 5, 6])), "bare": int(rng.integers(-1, 5))}
            rows.append(
                {
                    "group": actor % 7,
                    "actor": actor,
                    "step": step,
                    "sentence": int(sentence),
                    "ahead": rng.random() < 0.2,
                }
                | labels
            )
    leads, met = Counter(), set()
    for a, b in product(rows, rows):
        if a["actor"] == b["actor"] and 0 < b["step"] - a["step"] <= 5 and b["sentence"] - a["sentence"] <= 30:
            x, y = (b, a) if a["ahead"] and not b["ahead"] else (a, b)
            for first, second in product((x["detailed"], x["bare"]), (y["detailed"], y["bare"])):
                if min(first, second) >= 0 and first != second:
                    met.add(key := (min(first, second) * MOST_EVENTS + max(first, second), a["group"]))
                    leads[key] += 1 if first < second else -1
    expected = defaultdict(lambda: np.zeros(3, int))
    for key in met:
        expected[key[0]] += [1, leads[key] > 0, leads[key] < 0]
    monkeypatch.setattr(counting, "_SLICE", slice_size)
    cells, _ = counting.count(pa.Table.from_pylist(rows))
    found = {row.pop("cell"): list(row.values()) for row in cells.to_pylist()}
    assert found == {cell: counts.tolist() for cell, counts in expected.items()}


@pytest.mark.parametrize("seed", range(3))
def test_the_order_is_the_best_of_all(seed):
    leads = np.random.default_rng(seed).normal(size=(6, 6))
    leads -= leads.T
    assert _in_order(leads) == max(permutations(range(6)), key=lambda order: np.triu(leads[np.ix_(order, order)]).sum())


def test_the_planted_script_is_the_only_main_one(trials):
    rows = open_run(trials.run).table("scripts").to_pylist()
    assert course(rows) == PLANTED
    assert {(row["script_id"], row["basis"]) for row in rows} == {(0, "counts")}


def test_buckets_and_relays_change_nothing(trials, tmp_path, monkeypatch):
    folder = Folder.at(shutil.copytree(trials.run, tmp_path / "run"))
    for name in (tables := ("script_events", "links", "scripts")):
        folder.remove(name)
    monkeypatch.setattr(mining, "BUCKET_EVENTS", 1)
    monkeypatch.setattr(exchange, "MOST_DIRECT_SENDERS", 1)
    with hold(folder, dict, print) as lease:
        mining.mine_scripts(folder, folder.names("events"), 7, Steps(Store(lease, None), "report"))
    assert list(tmp_path.glob("run/work/scripts/cells-relayed-*"))
    assert [name for name in tables if read_table(tmp_path / "run", name) != read_table(trials.run, name)] == []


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
    assert main(["script", str(trials.run), "he was questioned"]) == 0
    assert "\n   or " in capsys.readouterr().out


def test_an_export_gives_the_same_steps_without_passages(trials, tmp_path):
    run = open_run(trials.run)
    ours, theirs = (one.script("she was arrested") for one in (run, run.export(tmp_path / "export")))
    assert theirs.drop_columns("examples") == ours.drop_columns("examples")
    assert not any(theirs["examples"].to_pylist())
    with pytest.raises(InputError, match="is an export"):
        open_run(tmp_path / "export").script("she was arrested", where={"pronoun": "she"})


def test_too_little_to_go_on_is_said(trials):
    with pytest.warns(UserWarning, match="too little to go on"):
        assert len(open_run(trials.run).script("he telephoned")) == 1


def test_a_selection_is_counted_by_itself(trials):
    steps = open_run(trials.run).script("he was questioned", where={"pronoun": "she", "Region": "NORTH"}).to_pylist()
    assert steps[0]["support"] == 20
    assert all(example["text"].startswith("She") for step in steps for example in step["examples"])


def test_a_long_sentence_that_other_groups_repeat_counts_for_one_of_them(trials):
    run = open_run(trials.run)
    rows = run.table("events").to_pylist()
    copies = [row for row in rows if row["verb"] == "arrest"][:3]
    background = "He was arrested in the spring of last year after a long hunt through the hills of the north, %s said."
    own = [row | {"text": background % row["doc_id"]} for row in copies] + [
        row | {"text": "He fled."} for row in copies
    ]
    events = pa.Table.from_pylist(own, run.table("events").schema)
    lines = counting.timelines(events, pa.chunked_array([["arrest X"] * 6]), run.table("script_events"))
    assert len(counting.without_copies(lines)) == 1 + 3
