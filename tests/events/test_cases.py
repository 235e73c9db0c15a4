"""Sentences with their right answers, through the real parser and resolver."""

from collections import Counter

import pytest

from dcse_dist.events.actors import describe_actors
from dcse_dist.events.columns import event_columns, nodes, write_subtrees
from dcse_dist.events.pairing import EventOptions, Pair, find_pairs, timelines
from dcse_dist.events.single import single_event
from tests.events.cases import CASES, is_right, parse, read_cases
from tests.events.frames import framed_cases
from tests.events.trees import events_of, sentence

# The parser or the resolver gets these wrong.
MISPARSED = (
    "The engine failed", "The lecture bored", "Cut the hay", "Called the plumber", "Pt fell", "Snowed heavily",
    "Washed the car", "The police chased and arrested",
)  # fmt: skip
READABLE = {
    "He laid down his knife and fork. He rose.": ["X lay down", "X rise"],
    "He rose, laying down his knife and fork. He put his arms round her.": ["X rise", "X lay down", "X put"],
    "He paid no attention. He left.": ["X not pay attention", "X leave"],
    "Once upon a time there lived a king. He died.": ["X live", "X die"],
    "He took it for granted. He was singing.": ["X take", "X sing"],
    "The film took £5m in May. It closed.": ["X take N million", "X close"],
    "She turned trauma into art. She retired.": ["X turn trauma into art", "X retire"],
    "Peter told a lie. He was ashamed.": ["X tell lie", "X be ashamed"],
}
CUES = {
    "He opened the door and left.": ("open", "leave", "and"),
    "She paid. Then she left.": ("pay", "leave", "then"),
    "He was flown to a hospital where he died.": ("fly", "die", "and"),
    "After his arrest, he confessed.": ("arrest", "confess", "after"),
    "She retired in 1920. She founded the bank in 1890.": ("found", "retire", "date"),
    "Acme Corp closed a plant on Monday. It lost a contract in March.": ("lose", "close", "date"),
    "Nora flees the town. She has stolen a ring.": ("steal", "flee", "perfect"),
    "She paid. She left.": ("pay", "leave", "text"),
}
ACTORS = 'Tony Blair arrived on Monday. "I signed the treaty," Mr Blair said. He left.'


@pytest.fixture(scope="module")
def parsed():
    texts = [*(case["text"] for case in read_cases(CASES)), *READABLE, *CUES, ACTORS]
    return dict(zip(texts, parse(texts), strict=True))


def test_every_case_is_right_but_for_the_known_few(parsed):
    wrong = [case["text"] for case in read_cases(CASES) if not is_right(case, parsed[case["text"]])]
    assert [text for text in wrong if not text.startswith(MISPARSED)] == []


@pytest.mark.parametrize("text", READABLE)
def test_the_shortest_form_of_an_event_is_readable(parsed, text):
    own = [event for event in events_of(parsed[text]) if event.slot == "subject"]
    table = event_columns([(Pair(event, event), parsed[text]) for event in own])
    written = write_subtrees(table, "x", nodes(table, "x", "parents").to_numpy() < 0)[0].to_pylist()
    assert len(written) == len(READABLE[text])
    assert all(found.startswith(wanted) for found, wanted in zip(written, READABLE[text], strict=True))


@pytest.mark.parametrize("text", CUES)
def test_a_pair_says_what_gave_its_order(parsed, text):
    pairs = find_pairs(parsed[text], EventOptions(), Counter())
    assert [(pair.x.verb, pair.y.verb, pair.cue) for pair in pairs] == [CUES[text]]


def test_nearly_every_framed_case_is_right():
    cases = list(framed_cases(1))
    right = list(map(is_right, cases, parse([case["text"] for case in cases])))
    assert sum(right) >= 0.97 * len(cases)


def test_a_name_its_short_form_and_its_quotation_are_one_actor(parsed):
    lines = timelines(events_of(parsed[ACTORS]))
    actors = {
        tuple(actor): [e.verb for e in lines[chain]] for chain, actor in describe_actors(parsed[ACTORS], lines).items()
    }
    assert sorted(actors["Tony Blair", "he"]) == ["arrive", "leave", "sign"]


def test_the_papers_preset_keeps_the_order_of_the_text():
    found = sentence("He//PRP/2/nsubj/0 resigned/resign/VBD/0/root after//IN/4/mark losing/lose/VBG/2/advcl")
    for order, verbs in (("time", ["lose", "resign"]), ("text", ["resign", "lose"])):
        assert [event.verb for event in timelines(events_of([found], EventOptions(order=order)))[0]] == verbs


def test_a_relative_pronoun_without_a_chain_stands_for_its_noun():
    found = sentence(
        "The//DT/2/det king//NN/5/nsubj/0 who//WP/4/nsubj died/die/VBD/2/acl:relcl reigned/reign/VBD/0/root"
    )
    assert {(event.verb, event.actor) for event in events_of([found])} == {("die", 0), ("reign", 0)}


@pytest.mark.parametrize(("mood", "status"), [("Ind", "actual"), ("Cnd", "possible")])
def test_another_language_takes_negation_and_mood_from_its_features(mood, status):
    found = sentence(
        "Il//PRP/3/nsubj/0 ne//RB/3/advmod mangea/manger/VBD/0/root pas//RB/3/advmod le//DT/6/det pain//NN/3/obj"
    )
    found.xpos = ["_"] * 6
    found.feats = ["_", "Polarity=Neg", f"Mood={mood}|Tense=Past|VerbForm=Fin", "Polarity=Neg", "_", "_"]
    assert [(event.negated, event.status) for event in events_of([found])] == [(True, status)]


def test_an_order_that_stands_alone_is_done_by_the_protagonist():
    event = single_event([sentence("Open/open/VB/0/root the//DT/3/det door//NN/1/obj")], 0, EventOptions(in_story=True))
    assert (event.slot, event.tree.labels) == ("subject", ["X open", "door"])
