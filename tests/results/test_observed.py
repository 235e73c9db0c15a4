import json
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pytest

import dcse_dist
from dcse_dist import InputError, open_run
from dcse_dist.cli.main import main
from dcse_dist.results.answers import Answers
from dcse_dist.results.models import Models
from dcse_dist.results.near import REACH, Tally
from dcse_dist.results.observed import Observations
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.store.folder import Folder
from tests.trials import trial


def slowly(run, verb, preceding):
    """The cases of the verb, and for each other verb the cases that have it. Mentions within reach are one case."""
    stories = defaultdict(list)
    for event in run.table("events").sort_by("step").to_pylist():
        stories[event["doc_id"], event["chain"]].append(event["verb"])
    cases = []
    for story in stories.values():
        last = -REACH - 1
        for step in (step for step, own in enumerate(story) if own == verb):
            cases += [set()] * (step - last > REACH)
            cases[-1] |= set(story[max(step - REACH, 0) : step] if preceding else story[step + 1 : step + 1 + REACH])
            last = step
    return len(cases), Counter(other for case in cases for other in case)


def observations(run, *texts):
    folder = Folder.at(run)
    models = Models(folder, None, print)
    return Answers(folder, list(map(models.asked, texts)), Selection(), models.ranking).observations


@pytest.mark.parametrize("preceding", [False, True])
def test_the_counts_are_those_of_a_plain_loop_for_each_of_several_events(trials, preceding):
    found = observations(trials.run, "he was arrested", "he blanked")
    for number, verb in enumerate(["arrest", "blank"]):
        cases, counts = slowly(open_run(trials.run), verb, preceding)
        assert found.occurrence(number).n_cases == cases > 50
        own = found.counts(number, preceding)
        assert {event.replace("X", "").strip(): row["count"] for event, row in own.items()} == counts


def test_the_interval_holds_the_true_share_though_the_cases_of_a_group_go_alike():
    rng, groups, trials = np.random.default_rng(0), np.arange(60, dtype=np.uint64), 200
    sizes, covered = rng.integers(1, 12, len(groups)), 0
    cases = pa.table({"asked": [0] * sizes.sum(), "group": np.repeat(groups, sizes), "is_fact": [True] * sizes.sum()})
    cases = cases.append_column("side", [[-1] * len(cases)])
    for _ in range(trials):
        hits = rng.binomial(sizes, rng.beta(0.3, 0.7, len(groups)))
        fixed = {"asked": 0, "event": "X go", "after": True, "is_fact": True}
        near = pa.table({name: [value] * len(groups) for name, value in fixed.items()} | {"count": hits})
        near = near.append_column("group", [groups]).append_column("document", [groups]).filter(hits > 0)
        row = Observations(None, None, Tally(cases, near, None)).counts(0, False)["X go"]
        covered += row["share_low"] <= 0.3 <= row["share_high"]
    assert 0.9 <= covered / trials < 1


@pytest.fixture(scope="module")
def applied(trials, tmp_path_factory):
    """Three new cases, read with a model in which to be summoned is to be questioned, and photographs do not count."""
    root = tmp_path_factory.mktemp("applied")
    (root / "merge.csv").write_text("\ufeffEvent;As\r\nsummon X;question X\r\nphotograph X;\r\n", encoding="utf-8")
    run = dcse_dist.run([], root / "run", from_run=trials.run, merge=root / "merge.csv", quiet=True)
    stories = [["arrest", "summon", "photograph", "acquit"], ["arrest", "question"], ["blank", "arrest"]]
    (root / "new.conllu").write_text("".join(trial(900 + n, story) for n, story in enumerate(stories)))
    return run, run.export(root / "export").apply(root / "new.conllu", root / "out", quiet=True)


def test_the_output_of_apply_says_what_came_next_with_passages(applied, capsys):
    assert main(["query", applied[1].location, "arrested", "--json"]) == 0
    reply = json.loads(capsys.readouterr().out)
    assert reply["notes"] == ["That happened 3 times, to 3 actors in 3 documents."]
    rows = {row["y_phrase"]: row for row in reply["answers"]}
    assert {name: (row["kind"], row["count"], row["n_cases"]) for name, row in rows.items()} == {
        "X is questioned": ("observed", 2, 3),
        "X is acquitted": ("observed", 1, 3),
    }
    (example,) = rows["X is acquitted"]["examples"]
    assert example["document"] == "case-900"
    assert "[arrested]" in example["marked"].partition("[acquited]")[0]


def test_a_merged_label_is_asked_about_and_listed_as_its_target(applied):
    run, out = applied
    assert run.query("he was summoned") == run.query("he was questioned")
    assert out.timeline("he")["event"].to_pylist()[:3] == ["arrest X", "question X", "acquit X"]
    with pytest.raises(InputError, match="--merge table drops"):
        run.query("he was photographed")


def test_a_dead_end_has_its_reason(trials, applied, capsys):
    main(["query", str(trials.run), "he was kidnapped"])
    text = capsys.readouterr().out
    assert "That is not told as happening in these documents." in text
    assert "The nearest events that do occur: X is arrested" in text
    main(["query", applied[1].location, "he was acquitted"])
    assert "Nothing telling is said of them afterwards. Try the question with --preceding." in capsys.readouterr().out


def test_a_part_of_the_corpus_has_its_own_counts(trials):
    run = open_run(trials.run)
    answers = run.query("he was arrested", where={"pronoun": "she"}, examples=3).to_pylist()
    (first,) = (row for row in answers if row["y_event"] == "question X")
    assert (first["count"], first["n_cases"], first["n_happened"]) == (40, 40, 40)
    assert [example["text"].split()[0] for example in first["examples"]] == ["She"] * 3


def test_nothing_weak_or_unordered_is_given_as_attested_to_follow(trials, capsys):
    run = open_run(trials.run)
    answers = [row for text in ("he blanked", "he was summoned") for row in run.query(text, top=40).to_pylist()]
    attested = [row for row in answers if row["kind"] == "attested"]
    assert 0 < len(attested) < len(answers)
    assert all(row["q_value"] <= 0.05 and row["is_ordered"] == (row["rule_kind"] == "sequence") for row in attested)
    assert "arrest X" not in [row["y_event"] for row in attested]
