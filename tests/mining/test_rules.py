import math
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pyarrow as pa
import pytest

from dcse_dist import DCSE, Tree, open_run
from dcse_dist.mining import votes
from dcse_dist.mining.rules import mining, proposals
from dcse_dist.mining.wordings import wording_marks
from dcse_dist.runtime.executor import exchange
from tests.mining.random_trees import flat, mine_rows, prunings, random_event


def by_events(rules):
    return {(rule["x_event"], rule["y_event"]): rule for rule in rules}


def independent(size, per_group=10):
    x, y = np.minimum(np.random.default_rng(0).zipf(1.5, (2, size)), 500).tolist()
    events = {(side, n): flat(f"X {side}{n}") for side in "ab" for n in range(501)}
    return [(events["a", x[n]], events["b", y[n]], n // per_group) for n in range(size)]


def planted(x, y, groups, first=0):
    return [(flat(x), flat(y), group) for group in range(first, first + groups)]


@pytest.fixture(scope="module")
def random_rows():
    rng = np.random.default_rng(1)
    events = [random_event(rng, most=4, nouns=2) for _ in range(600)]
    events = [event | {"chosen": rng.random(len(event["labels"])) < 0.4} for event in events]
    return [(x, y, int(rng.integers(60))) for x, y in zip(events[::2], events[1::2], strict=True)]


def test_support_counts_the_groups_whose_trees_contain_both_subtrees(random_rows):
    groups = defaultdict(set)
    for x, y, group in random_rows:
        for cell in product(prunings(x), prunings(y)):
            groups[cell].add(group)
    rules = by_events(mine_rows(random_rows))
    assert sum(rule["support"] > rule["n_documents"] for rule in rules.values()) > 50
    for (x, y), rule in rules.items():
        assert (rule["support"], rule["n_reversed"]) == (len(groups[x, y]), len(groups[y, x]))


@pytest.mark.parametrize("direct_senders", [16, 1])
def test_partitions_buckets_rounds_and_relays_change_nothing(random_rows, direct_senders, monkeypatch):
    rows = [(x | {"text": f"x{n}"}, y | {"text": f"y{n}"}, group) for n, (x, y, group) in enumerate(random_rows)]
    whole = by_events(mine_rows(rows))
    for name, value in {"BUCKET_PAIRS": 100, "_SLICE_PAIRS": 16}.items():
        monkeypatch.setattr(mining, name, value)
    monkeypatch.setattr(votes, "_MOST_HITS", 200)
    monkeypatch.setattr(exchange, "MOST_DIRECT_SENDERS", direct_senders)
    assert by_events(mine_rows(rows, parts=5)) == whole


def test_beyond_the_catalogues_size_the_rarest_subtrees_keep_only_their_extractions(random_rows, monkeypatch):
    whole = by_events(mine_rows(random_rows))
    monkeypatch.setattr(mining, "BUCKET_PAIRS", 100)
    monkeypatch.setattr(proposals, "MOST_SUBTREES", 3)
    for (x, y), rule in by_events(mine_rows(random_rows)).items():
        verbs_only = len(f"{x} {y}".split()) == 4
        assert rule["support"] == (whole[x, y]["support"] if verbs_only else rule["n_documents"])
        assert verbs_only or rule["q_value"] == 1


def test_pmi_counts_documents_with_an_extraction():
    rows = independent(2000)
    evidence = {(x["labels"][0], y["labels"][0], group) for x, y, group in rows}
    seen = Counter((x, y) for x, y, _ in evidence)
    xs, ys = (Counter(triple[side] for triple in evidence) for side in (0, 1))
    for (x, y), rule in by_events(mine_rows(rows)).items():
        assert rule["n_documents"] == seen[x, y]
        assert rule["pmi"] == pytest.approx(math.log(seen[x, y] * seen.total() / (xs[x] * ys[y])))


def test_the_stored_tree_is_the_kept_part_in_its_commonest_inflection():
    tree = flat("X fall (soon) (in) +love") | {"parents": [-1, 0, 3, 0], "attached": [False, False, True, False]}
    rows = [(tree | {"words": [verb, "soon", "", "love"]}, flat("X wed"), 0) for verb in ("falls", "fell", "fell")]
    stored = {row["event"]: row for row in mine_rows(rows, parts=3, table="subtrees")}["X fall in love"]
    assert (stored["words"], stored["parents"], stored["n_extractions"]) == (["fell", "", "love"], [-1, 2, 0], 3)


@pytest.fixture(scope="module")
def rules():
    background = "software that scrambles information and renders it unreadable without a password or a software key"
    rows = [
        *independent(12_000),
        # Extracted once, and contained in many.
        *planted("X fall +ill", "X die", 1),
        *planted("X fall (ill)", "X die", 11, 1),
        *((flat("X fall"), y, group) for _, y, group in independent(200, 1)),
        *planted("X mount", "X ride", 30),
        *planted("X mount +quickly", "X ride", 10, 30),
        *planted("X ride", "X mount", 1),
        *planted("X spread +wing", "X fly", 25),
        *planted("X open", "X shut", 11),
        *planted("X shut", "X open", 10, 11),
        *planted("X whistle", "X hum", 8),
        *((x | {"status": "question"}, y, group) for x, y, group in planted("X whistle", "X hum", 12, 8)),
        *((x, y | {"status": "possible"}, group) for x, y, group in planted("X steal", "hang X", 40)),
        *planted("X pledge", "X promise", 10),
        *planted("X sleep", "X wake", 20),
        *planted("X doze", "X awake", 10),
        *planted("X not sleep", "X wake", 10),
        *planted("X buy", "X haggle", 10),
        *planted("X sell", "X haggle", 10),
        *planted("X take", "put X", 20),
        *planted("X own", "X own", 20),
        *planted("see X +run", "X run", 25),
        *planted("X reprint", "X recur", 2) * 25,
        *((flat("X scramble"), flat("X render") | {"text": f"{background}, {n} said."}, n) for n in range(5)),
    ]
    return by_events(mine_rows(rows))


def test_planted_rules_are_attested_and_chance_needless_words_echoes_and_copies_are_not(rules):
    attested = {f"{x} -> {y}": rule["kind"] for (x, y), rule in rules.items() if rule["strength"] > 0}
    sequences = ["X fall ill -> X die", "X mount -> X ride", "X spread wing -> X fly"]
    sequences += ["X sleep -> X wake", "X doze -> X awake", "X not sleep -> X wake"]
    sequences += ["X buy -> X haggle", "X sell -> X haggle"]
    others = {"X open -> X shut": "either order", "X whistle -> X hum": "sequence"}
    assert attested == dict.fromkeys(sequences, "sequence") | others | {"X pledge -> X promise": "restatement"}


def test_a_rule_needs_one_extraction_and_replaces_the_fragment_that_it_explains(rules):
    ill, plain = rules["X fall ill", "X die"], rules["X fall", "X die"]
    assert (ill["n_documents"], ill["support"], plain["support"]) == (1, 12, 12)
    assert ill["strength"] > plain["strength"] == 0


def test_only_what_happened_attests_and_both_counts_are_given(rules):
    counts = [
        (rules[pair]["support"], rules[pair]["n_happened"]) for pair in (("X whistle", "X hum"), ("X steal", "hang X"))
    ]
    assert counts == [(20, 8), (40, 0)]
    assert rules["X steal", "hang X"]["q_value"] == 1
    assert all(rule["q_value"] <= 0.05 and rule["lift_low"] > 1 for rule in rules.values() if rule["strength"] > 0)


def test_two_event_types_are_tested_though_dcse_never_extracted_them_together():
    rows = [(flat(f"X buy +ware{n}"), flat(f"X pay +coin{n}"), n) for n in range(12)]
    rule = by_events(mine_rows([*independent(2000), *rows]))["X buy", "X pay"]
    assert (rule["n_pairs"], rule["support"], rule["kind"], rule["y_phrase"]) == (0, 12, "sequence", "X pays")


def test_lift_is_shrunk_and_is_about_1_by_chance(rules):
    assert rules["X a1", "X b1"]["lift"] == pytest.approx(1, abs=0.15)
    assert 1 < rules["X reprint", "X recur"]["lift"] < rules["X sleep", "X wake"]["lift"]


def test_paraphrases_are_one_family_and_opposites_are_not(rules):
    def family(x, y):
        return rules[x, y]["family"]

    assert family("X doze", "X awake") == family("X sleep", "X wake") == rules["X sleep", "X wake"]["rule_id"]
    assert family("X mount quickly", "X ride") == family("X mount", "X ride")
    assert family("X not sleep", "X wake") != family("X sleep", "X wake")
    assert family("X buy", "X haggle") != family("X sell", "X haggle")


def test_a_sentence_that_stories_repeat_is_one_wording(rules):
    rule = rules["X scramble", "X render"]
    assert [rule[name] for name in ("n_documents", "support", "n_wordings", "n_happened", "q_value")] == [5, 5, 1, 1, 1]


def test_in_a_few_long_groups_chance_is_not_attested_and_a_rule_still_is():
    rules = mine_rows([*independent(12_000, per_group=1000), *planted("X knock", "X enter", 8)])
    assert [(rule["x_event"], rule["y_event"]) for rule in rules if rule["strength"] > 0] == [("X knock", "X enter")]


def test_marks_agree_as_often_as_shingles_do_whatever_the_neighbours():
    ours, theirs = (
        [" ".join(f"w{n}-{place}" for place in span) for n in range(500)] for span in (range(20), range(5, 25))
    )
    marks = wording_marks(pa.chunked_array([["", "Go.", *ours], theirs]), 4)
    # Each has 16 shingles, of which 11 are common.
    assert np.mean(marks[:, 2:502] == marks[:, 502:]) == pytest.approx(11 / 21, abs=0.04)
    assert np.array_equal(wording_marks(pa.chunked_array([[ours[7].upper(), "Go."]]), 4), marks[:, [9, 1]])
    assert wording_marks(pa.chunked_array([], pa.string()), 4).shape == (4, 0)


@pytest.mark.parametrize("kind", ["sets", "trees"])
def test_labels_with_a_word_in_common_are_different_labels(kind, tmp_path):
    def item(label):
        return [label] if kind == "sets" else Tree([label], [None])

    names = [f"lot {number}, red, new" for number in range(20)]
    x, y = ([item(names[2 * (number % 10) + side]) for number in range(300)] for side in (0, 1))
    DCSE().fit(x, y).save(tmp_path / "model")
    rules = open_run(tmp_path / "model").rules()
    assert len(rules) == 10
    assert not any(rules["shares_word"].to_pylist())
