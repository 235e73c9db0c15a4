from collections import Counter

import numpy as np
import pytest

from dcse_dist.events.columns import event_columns, nodes, write_subtrees
from dcse_dist.events.pairing import EventOptions, Pair, find_pairs, ready_made_pair
from tests.events.trees import events_of, sentence

PAPER = EventOptions("sentence", 0, "keep")


def written(event, found, keep=None):
    """The event's text when the words in `keep` are chosen (None: all), and its kept indexes."""
    table = event_columns([(Pair(event, event), [found])])
    words = nodes(table, "x", "words").to_pylist()
    chosen = np.array([bool(word) and (keep is None or word in keep) for word in words])
    texts, kept = write_subtrees(table, "x", chosen)
    return texts[0].as_py(), kept[0].as_py()


def events(text, keep=None, options=EventOptions()):  # noqa: B008
    found = sentence(text)
    return [written(event, found, keep)[0] for event in events_of([found], options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He//PRP/2/nsubj/0 mounted/mount/VBD/0/root his//PRP$/4/nmod:poss/0 horse//NN/2/obj and//CC/6/cc "
         "rode/ride/VBD/2/conj away//RB/6/advmod", ["X mount horse", "X ride away"]),
        ("Soon//RB/4/advmod he//PRP/4/nsubj:pass/0 was/be/VBD/4/aux:pass killed/kill/VBN/0/root by//IN/6/case "
         "wolves/wolf/NNS/4/obl:agent", ["wolf kill X soon"]),
        ("There//EX/2/expl lived/live/VBD/0/root a//DT/4/det king//NN/2/obj/0", ["X live"]),
        ("In//IN/2/case caves/cave/NNS/3/obl lay/lie/VBD/0/root gold//NN/3/obj/0", ["X lie in cave"]),
        ("There//RB/3/advmod he//PRP/3/nsubj/0 lived/live/VBD/0/root years/year/NNS/3/obj", ["X live year there"]),
        ("He//PRP/2/nsubj/0 did/do/VBD/0/root nothing//NN/2/obj to//IN/5/case them/they/PRP/2/obl alone//RB/5/advmod",
         ["X not do anything to them alone"]),
        ("He//PRP/2/nsubj/0 saw/see/VBD/0/root rushing/rush/VBG/4/amod water//NN/2/obj", ["X see rushing water"]),
        ("He//PRP/2/nsubj/0 burst//VBD/0/root out//RP/2/compound:prt laughing/laugh/VBG/2/advcl", ["X laugh"]),
        ("It//PRP/2/nsubj/0 looked/look/VBD/0/root cool//JJ/2/xcomp and//CC/5/cc inviting/invite/VBG/2/conj",
         ["X look cool"]),
        ("He//PRP/2/nsubj/0 ran/run/VBD/0/root fast//RB/2/advmod as//IN/6/mark legs//NNS/6/nsubj carry//VB/3/advcl "
         "him//PRP/6/obj/0", ["X run fast"]),
        ("She//PRP/2/nsubj/0 began/begin/VBD/0/root to//TO/4/mark weep//VB/2/xcomp", ["X weep"]),
        ("She//PRP/2/nsubj/0 wanted/want/VBD/0/root to//TO/4/mark marry//VB/2/xcomp", ["X want to marry"]),
        ("He//PRP/4/nsubj/0 did/do/VBD/4/aux not//RB/4/advmod eat//VB/0/root or//CC/6/cc drink//VB/4/conj",
         ["X not eat", "X not drink"]),
        ("He//PRP/2/nsubj/0 found/find/VBD/0/root no//DT/4/det water//NN/2/obj", ["X not find water"]),
        ("He//PRP/2/nsubj/0 threw/throw/VBD/0/root himself//PRP/2/obj/0 into//IN/5/case water//NN/2/obl",
         ["X throw oneself into water"]),
        ("Mara//NNP/2/nsubj/0 said/say/VBD/0/root she//PRP/4/nsubj/0 won/win/VBD/2/ccomp", ["X win"]),
        ("Seeing/see/VBG/5/advcl smoke//NN/1/obj the//DT/4/det king//NN/5/nsubj/0 fled/flee/VBD/0/root",
         ["X see smoke", "X flee"]),
        ("He//PRP/3/nsubj/0 was/be/VBD/3/cop tired//JJ/0/root", ["X be tired"]),
        ("He//PRP/3/nsubj/0 was/be/VBD/3/cop tall//JJ/0/root", []),
        ("He//PRP/2/nsubj/0 learned/learn/VBD/0/root it//PRP/4/nsubj sank/sink/VBD/2/ccomp", ["X learn something"]),
        ("It//PRP/2/nsubj rained/rain/VBD/0/root and//CC/5/cc he//PRP/5/nsubj/0 ran/run/VBD/2/conj and//CC/7/cc "
         "hid/hide/VBD/2/conj", ["X run", "X hide"]),
        ("He//PRP/2/nsubj/0 chased/chase/VBD/0/root him//PRP/2/obj/0", ["X chase someone"]),
        ("Fish//NN/0/root he//PRP/3/nsubj/0 caught/catch/VBD/1/acl:relcl", ["X catch fish"]),
    ],
)  # fmt: skip
def test_clauses_read_as_events(text, expected):
    assert events(text) == expected


def test_pruning_keeps_negation_particle_and_preposition():
    text = (
        "She//PRP/4/nsubj/0 did/do/VBD/4/aux n't/not/RB/4/advmod lie//VB/0/root down//RP/4/compound:prt "
        "on//IN/9/case the//DT/9/det soft//JJ/9/amod bed//NN/4/obl"
    )
    assert events(text, keep=set()) == ["X not lie down"]
    assert events(text, keep={"bed"}) == ["X not lie down on bed"]
    found = sentence(text)
    (event,) = events_of([found])
    assert written(event, found, {"soft"}) == ("X not lie down on soft bed", [2, 3, 4, 5, 7, 8])


def test_the_whole_mention_is_masked_or_kept():
    text = "The//DT/3/det old//JJ/3/amod king//NN/4/nsubj/0 died/die/VBD/0/root .//./4/punct"
    assert events(text) == ["X die"]
    assert events(text, options=PAPER) == ["old king die"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("He//PRP/2/nsubj/0 ran/run/VBD/0/root .//./2/punct", "under 4 or over 30"),
        ("He//PRP/2/nsubj/0 ran/run/VBD/0/root" + " far//RB/2/advmod" * 29, "under 4 or over 30"),
        ("He//PRP/3/nsubj/0 was/be/VBD/3/cop tired//JJ/0/root .//./3/punct", '"be"'),
        ("A//DT/3/det fine//JJ/3/amod day//NN/0/root .//./3/punct", "not a verb"),
        ("He//PRP/3/nsubj:pass/0 was/be/VBD/3/aux:pass hit//VBN/0/root .//./3/punct", "no protagonist"),
    ],
)
def test_the_papers_filters_say_what_they_took(text, reason):
    counts = Counter()
    assert not events_of([sentence(text)], PAPER, counts)
    assert [reason in name for name in counts] == [True]


@pytest.mark.parametrize(("gap", "expected"), [(0, 4), (1, 7), (2, 9), (50, 10)])
def test_max_gap_counts_the_protagonists_own_events(gap, expected):
    story = [sentence(f"he//PRP/2/nsubj/{number % 2 and number} ran/run/VBD/0/root") for number in range(10)]
    pairs = find_pairs(story, EventOptions(max_gap=gap), Counter())
    assert len(pairs) == expected
    assert all(pair.y.sentence - pair.x.sentence == 2 * (pair.gap + 1) for pair in pairs)


def test_a_pair_with_two_protagonists_is_one_pair():
    story = [sentence(f"He//PRP/2/nsubj/0 {verb}//VBD/0/root her//PRP/2/obj/1") for verb in ("met", "married")]
    counts = Counter()
    assert len(find_pairs(story, EventOptions(), counts)) == 1
    assert counts["pairs merged: two protagonists"] == 1


def test_a_long_tree_loses_its_deepest_words():
    nouns = " ".join(f"w{number}//NN/{number}/nmod" for number in range(2, 90))
    (event,) = events_of([sentence("He//PRP/2/nsubj/0 saw/see/VBD/0/root " + nouns)])
    assert event.tree.truncated
    assert event.tree.indexes == list(range(1, 65))


def test_a_ready_made_sentence_is_an_event_whatever_its_verb():
    sides = [
        sentence("Tom//NNP/2/nsubj said/say/VBD/0/root goodbye//NN/2/obj"),
        sentence("The//DT/2/det room//NN/4/nsubj is/be/VBZ/4/cop empty//JJ/0/root", paragraph=1),
    ]
    pair = ready_made_pair(sides, EventOptions())
    texts = write_subtrees(event_columns([(pair, sides)]), "y", np.array([False, True, False, True]))[0]
    assert written(pair.x, sides[0])[0] == "X say goodbye"
    assert texts.to_pylist() == ["room be empty"]
    assert ready_made_pair(sides[:1], EventOptions()) is None
