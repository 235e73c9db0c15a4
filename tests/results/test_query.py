import pytest

from dcse_dist import open_run
from dcse_dist.results.question import Asked
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.store.folder import Folder


@pytest.fixture(scope="module")
def saved(finished):
    return SavedModel.open(Folder.at(finished.run), None, print)


@pytest.fixture
def ask(finished):
    return lambda *words, **options: open_run(finished.run).query(*words, **options).to_pylist()


@pytest.mark.parametrize(
    ("event", "spellings"),
    [
        ("X fall ill", ["he fell ill", "X falls ill", "fall ill", "fell ill", "X fall ill", "The king fell ill."]),
        ("X mount horse", ["mount horse", "she mounted her horse", "x mounts a horse"]),
        ("X not sleep", ["he didn’t sleep", "X not sleep", "never slept", "did not sleep"]),
        ("giant fight X", ["the giant fought him", "he was fought by the giant", "the giant fights X"]),
        ("fight X", ["fight X", "he fought X"]),
        ("X weep", ["weep", "she began to weep"]),
    ],
)
def test_ordinary_words_become_the_event_as_rules_write_it(saved, event, spellings):
    understood = {text: Asked.of(saved, text).written for text in spellings}
    assert understood == dict.fromkeys(spellings, event)


def test_attested_rules_come_first_with_their_support_and_an_example(finished, ask):
    answers = ask("he slept", preceding=True, top=40)
    kinds = [answer["kind"] for answer in answers]
    assert kinds == sorted(kinds)
    assert set(kinds) == {"attested", "observed"}
    first = answers[0]
    rows = [
        row for row in open_run(finished.run).table("extractions").to_pylist() if row["rule_id"] == first["rule_id"]
    ]
    assert {"grow", "tired"} & set(first["x_event"].split())
    assert (first["n_pairs"], first["n_documents"]) == (len(rows), len({row["group_id"] for row in rows}))
    assert (first["x_text"], first["y_text"]) in {(row["x_text"], row["y_text"]) for row in rows}
    assert len({answer["x_event"] for answer in answers}) == len(answers)


def test_negation_and_the_protagonists_slot_choose_other_rules(ask):
    def attested(words):
        return {(row["x_event"], row["y_event"]) for row in ask(words, top=50) if row["strength"]}

    assert attested("he did not sleep") == {("X not sleep", "X weep")}
    assert {row["x_event"] for row in ask("he slept")} == {"X sleep"}
    assert {y for _, y in attested("the giants fought him")} == {"X die"}
    assert {row["x_event"] for row in ask("he fought")} == {"X fight"}


def test_an_event_never_seen_is_answered_by_the_kernel_and_marked(ask):
    answers = ask("she cooked")
    assert {(row["kind"], row["x_event"], row["n_documents"], row["x_text"]) for row in answers} == {
        ("predicted", "X cook", None, None)
    }
    assert answers[0]["y_event"] == "X eat"


def test_a_detailed_event_falls_back_on_its_part(ask):
    first = ask("he wearily slept near the golden tower", preceding=True, min_documents=10)[0]
    assert (first["kind"], first["y_event"]) == ("broader", "X sleep")


def test_words_without_vectors_get_no_guess(ask):
    assert ask("he telephoned") == []


def test_the_limits_hold(ask):
    assert len(ask("he slept", top=2)) == 2
    support = ask("he slept", preceding=True)[0]["support"]
    assert [row["kind"] for row in ask("he slept", preceding=True, min_documents=support)].count("attested") == 1
    assert "attested" not in [row["kind"] for row in ask("he slept", preceding=True, min_documents=support + 1)]


def test_a_story_is_answered_from_all_its_events_and_never_with_one_of_them(ask):
    def answers(*story):
        return {row["y_event"]: row["score"] for row in ask(*story, top=2)}

    cup_last, bread_last = answers("he baked bread", "he filled a cup"), answers(["he filled a cup", "he baked bread"])
    assert cup_last.keys() == bread_last.keys() == {"X drink", "X eat"}
    assert cup_last["X drink"] > bread_last["X drink"]
    assert cup_last["X eat"] < bread_last["X eat"]
    assert "X eat" not in answers("he ate", "he baked bread")


def test_examples_are_from_different_documents_with_the_kept_words_marked(ask):
    examples = ask("he fell ill", examples=4)[0]["examples"]
    assert len({example["document"] for example in examples}) == 4
    assert all("[fell ill]" in example["marked"] and "[died]" in example["marked"] for example in examples)


def test_a_verb_is_not_cut_from_the_word_that_gives_it_its_meaning(saved):
    assert Asked.of(saved, "he fell ill").forms == [["X fall ill"]]
    assert Asked.of(saved, "he mounted a horse").forms == [["X mount horse"], ["X mount"]]
