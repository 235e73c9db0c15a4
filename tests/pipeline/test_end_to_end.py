import shutil
from itertools import product

import pyarrow.compute as pc
import pytest

from tests.corpora import RULES, differences, read_table, story, write_corpus
from tests.pipeline.folders import recorded
from tests.pipeline.processes import wait_until


def test_the_planted_rules_come_out_on_top(reference):
    rules = read_table(reference, "rules").sort_by([("strength", "descending")]).to_pylist()[: len(RULES)]
    found = [({*rule["x_event"].split()}, {*rule["y_event"].split()}) for rule in rules]
    planted = [any(x[0] in left and y[0] in right for x, y in RULES) for left, right in found]
    assert all(planted), rules


def test_every_extraction_is_a_rooted_connected_subtree(reference):
    heads = {(row["doc_id"], row["sentence"]): row["heads"] for row in read_table(reference, "parses").to_pylist()}
    pairs = {row["pair_id"]: row for row in read_table(reference, "pairs").to_pylist()}
    pruned = set()
    for row, side in product(read_table(reference, "extractions").to_pylist(), "xy"):
        pair, kept = pairs[row["pair_id"]], set(row[f"{side}_kept"])
        above = heads[row["doc_id"], row[f"{side}_sentence"]]
        assert {word for word in kept if above[word] not in kept} == {pair[f"{side}_root"]}
        assert kept <= set(pair[f"{side}_indexes"])
        if 1 < len(kept) < len(pair[f"{side}_indexes"]):
            pruned.add(row["split"])
    assert pruned == {"train", "test"}


@pytest.mark.slow
def test_two_local_workers_on_loopback_give_what_one_worker_gives(run, model, launcher, trap, tmp_path):
    corpus = write_corpus(tmp_path, stories=620)
    trap.hold("write .*/pairs/")
    local = launcher.dcse("run", corpus.folder, *model, "-o", tmp_path / "two", "--workers", "2")
    wait_until(lambda: len(trap.held()) == 2, local)
    sockets = [socket for process in local.family() for socket in process.net_connections("inet")]
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
    trap.release()
    run(corpus.folder, "-o", tmp_path / "one")
    local.succeed()
    assert recorded(tmp_path / "two", "fit")["counts"]["shards"] > 1
    assert recorded(tmp_path / "two", "fit")["cpu_seconds"]["tasks"] > 0
    assert differences(tmp_path / "one", tmp_path / "two") == []
    wait_until(lambda: not local.family())


def test_a_run_without_pairs_names_the_filter(run, dcse, tmp_path):
    (tmp_path / "alone.conllu").write_text("".join(story(name).split("\n\n")[0] + "\n\n" for name in "abc"))
    printed = run(tmp_path / "alone.conllu", "-o", tmp_path / "run", status=2)
    assert "3 left out: the protagonist has no second event" in printed
    assert "Stopped by an error: no pairs were found" in dcse("status", tmp_path / "run")


def test_reprints_stay_on_one_side_of_the_split_and_count_once(run, tmp_path):
    names = [f"story-{number}" for number in range(40)]
    (tmp_path / "first.conllu").write_text("".join(story(name, 15) for name in names))
    (tmp_path / "reprints.conllu").write_text("".join(story(name, 16) for name in names))
    run(tmp_path / "first.conllu", tmp_path / "reprints.conllu", "-o", tmp_path / "run", "--test-pairs", "2000")
    documents, extractions = (read_table(tmp_path / "run", name) for name in ("documents", "extractions"))
    assert len(documents) == 80
    stories = extractions.select(["doc_id", "split", "rule_id"]).join(documents.select(["doc_id", "name"]), "doc_id")
    sides = stories.group_by(["name", "split"]).aggregate([])
    assert len(sides) == 40 and set(sides["split"].to_pylist()) == {"train", "test"}
    attested = stories.group_by("rule_id").aggregate([("name", "count_distinct")])
    rules = read_table(tmp_path / "run", "rules").join(attested, "rule_id")
    assert rules["n_documents"] == rules["name_count_distinct"].fill_null(0)
    assert pc.max(rules["n_documents"]).as_py() > 10


def test_exact_duplicates_are_left_out_across_files(run, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.conllu").write_text(story("one") + story("two"))
    (tmp_path / "in/b.conllu").write_text(story("two") + story("three"))
    shutil.copy(tmp_path / "in/a.conllu", tmp_path / "in/copy.conllu")
    run(tmp_path / "in", "-o", tmp_path / "run", "--until", "parse")
    assert sorted(read_table(tmp_path / "run", "documents")["name"].to_pylist()) == ["one", "three", "two"]
    assert len(read_table(tmp_path / "run", "parses")) == 3 * 16
    assert recorded(tmp_path / "run", "read")["counts"]["left out: exact duplicate"] == 3


@pytest.mark.parametrize(("bad", "status", "message"), [(2, 0, "Warning: 2 of 22"), (11, 2, "too many bad records")])
def test_bad_records_are_listed_and_too_many_stop_the_run(run, tmp_path, bad, status, message):
    source = tmp_path / "stories.jsonl"
    source.write_text("".join(f'{{"text": "Story {n}."}}\n' for n in range(20)) + '{"text": "cut\n' * bad)
    assert message in run(source, "-o", tmp_path / "run", "--until", "read", status=status)
    rejected = read_table(tmp_path / "run", "rejected").to_pylist()
    assert [(row["stage"], row["source"]) for row in rejected] == [("read", str(source))] * bad
    assert rejected[0]["location"] == "line 21"
