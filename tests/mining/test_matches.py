from collections import defaultdict

from dcse_dist import open_run
from tests.mining.random_trees import prunings


def test_a_match_is_an_attested_rule_whose_events_pruning_a_pair_can_give(finished):
    run = open_run(finished.run)
    rules = [rule for rule in run.table("rules").to_pylist() if rule["strength"] > 0 or rule["background"]]
    pairs = run.table("pairs").slice(0, 150).to_pylist()
    expected = set()
    for pair in pairs:
        x, y = (
            prunings({name[2:]: value for name, value in pair.items() if name[:2] == side}) for side in ("x_", "y_")
        )
        expected |= {
            (pair["pair_id"], r["rule_id"], r["x_event"]) for r in rules if r["x_event"] in x and r["y_event"] in y
        }
    matches, ids, groups = run.table("matches").to_pylist(), {pair["pair_id"] for pair in pairs}, defaultdict(set)
    assert {(m["pair_id"], m["rule_id"], m["x_event"]) for m in matches if m["pair_id"] in ids} == expected != set()
    for match in matches:
        groups[match["rule_id"]].add(match["group_id"])
    assert {rule: len(own) for rule, own in groups.items()} == {
        rule["rule_id"]: rule["support"] for rule in rules if rule["support"]
    }


def test_an_event_has_one_label_with_the_word_that_matters(finished):
    run = open_run(finished.run)
    verbs = dict(zip(*run.table("events", ["event_id", "verb"]).to_pydict().values(), strict=True))
    labels = defaultdict(list)
    for row in run.table("event_types").to_pylist():
        labels[verbs.pop(row["event_id"])].append(row["event"])
    assert not verbs
    plain = {"mount": {"X mount horse", "X mount throne"}, "die": {"X die"}, "fall": {"X fall ill"}}
    for verb, wanted in plain.items():
        assert sum(label in wanted for label in labels[verb]) > 0.9 * len(labels[verb])
