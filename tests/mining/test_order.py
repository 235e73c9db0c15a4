"""That events go together says nothing of their order."""

import numpy as np
import pytest

from tests.mining.stories import attested, chores, mine_stories

COURSE = ["arrest X", "charge X", "try X", "sentence X", "release X"]


def claims(tables):
    """Of an order: in rules, in links, and in scripts."""
    rules = sum(rule["kind"] == "sequence" for rule in tables["rules"])
    links = sum(link["q_value"] <= 0.05 and link["order_q"] <= 0.05 for link in tables["links"])
    return rules, links, len({step["script_id"] for step in tables["scripts"]})


def trials(rng, count=300):
    return [[*chores(rng, 4), *COURSE * (number % 3 == 0), *chores(rng, 4)] for number in range(count)]


@pytest.mark.parametrize("seed", range(3))
def test_verbs_drawn_at_random_within_topics_go_together_once_and_have_no_order(seed):
    rng = np.random.default_rng(seed)
    tables = mine_stories([[f"X topic{n % 12}verb{verb}" for verb in rng.integers(8, size=8)] for n in range(500)])
    rules = attested(tables)
    assert len({frozenset(rule) for rule in rules}) == len(rules) > 300
    assert all(rule["support"] >= rule["n_reversed"] for rule in rules.values() if rule["kind"] != "sequence")
    assert np.all(np.array(claims(tables)) <= [1, 1, 0])


def test_a_course_has_its_order_and_loses_it_when_each_actors_events_are_shuffled():
    rng = np.random.default_rng(0)
    stories = trials(rng)
    rules = attested(tables := mine_stories(stories))
    ordered = {(x, y) for n, x in enumerate(COURSE) for y in COURSE[n + 1 : n + 4]}
    assert {pair: rule["kind"] for pair, rule in rules.items()} == dict.fromkeys(ordered, "sequence")
    assert [step["event"] for step in tables["scripts"]] == COURSE
    shuffled = mine_stories([rng.permutation(story).tolist() for story in stories])
    assert len(attested(shuffled)) >= 5
    assert claims(shuffled) == (0, 0, 0)


def test_where_the_latest_is_told_first_the_cues_give_the_order():
    rng, sequels = np.random.default_rng(0), [(f"X cause{n}", f"X effect{n}") for n in range(8)]
    told = [[cause + ",", effect] if n < 12 else [effect, cause] for cause, effect in sequels for n in range(40)]
    told += [["X late", "X early"]] * 40
    rules = attested(mine_stories([[*chores(rng, 3), *events, *chores(rng, 3)] for events in told]))
    kinds = dict.fromkeys(sequels, "sequence") | {("X late", "X early"): "either order"}
    assert {pair: rule["kind"] for pair, rule in rules.items()} == kinds
    assert [rules[sequels[0]][name] for name in ("n_in_order", "n_against", "n_reversed")] == [12, 0, 28]
