"""What a contrastive fit finds, and what it does not depend on."""

import numpy as np
import pytest

from dcse_dist.model.features.content_trees import ContentTrees
from dcse_dist.model.fitted import Model
from dcse_dist.model.items.trees import Tree
from dcse_dist.model.workspace import Workspace
from tests.model.contrastive.slow import baskets, fit, score, table_of, train
from tests.model.problems import KERNELS


def share_planted(scored):
    found = zip(scored["x_event"].to_pylist(), scored["y_event"].to_pylist(), strict=True)
    return np.mean([x[0] == "a" and y == f"b{x[1:]}" and x[1:].isdigit() for x, y in found])


@pytest.mark.parametrize("kernel", KERNELS)
def test_baskets_are_cut_to_their_planted_labels(kernel):
    table = table_of("sets", baskets(np.random.default_rng(0), 1400, rules=8, noise=40, size=4))
    model = fit(table.slice(0, 1200), kernel=kernel).model
    assert share_planted(score(model, table.slice(1200))) >= 0.9


@pytest.mark.parametrize(("cue_weight", "first"), [(4.0, "a"), (1.0, "b")])
def test_pairs_with_a_cue_count_most_for_the_order(cue_weight, first):
    """Two pairs in five have a cue, and those run against the others."""
    pairs = [[Tree([f"{side}{place % 3}"], [-1]) for side in ("ab" if place % 5 < 2 else "ba")] for place in range(600)]
    table = table_of("trees", pairs, cues=["after" if place % 5 < 2 else "text" for place in range(600)])
    scores = score(fit(table, cue_weight=cue_weight, order_weight=2.0).model, table.take([0, 3]))["score"].to_numpy()
    assert "ab"[scores.argmax()] == first
    assert abs(scores[0] - scores[1]) > 0.2


class Killed(Exception):
    pass


class Mortal(Workspace):
    """Dies after each checkpoint."""

    state = None

    def checkpoint(self, sweep, state):
        self.state = {name: np.array(array) for name, array in state.items()}
        raise Killed

    def resume(self, is_whole):
        return self.state


def test_a_fit_that_is_killed_after_every_sweep_ends_on_the_same_model():
    table, workspace = table_of("sets", baskets(np.random.default_rng(1), 900, 5, 20, size=3)), Mortal.in_memory()
    unbroken = fit(table, shards=3, sweeps=5)
    for _ in unbroken.trace:
        with pytest.raises(Killed):
            fit(table, shards=3, sweeps=5, workspace=workspace)
    resumed = fit(table, shards=3, sweeps=5, workspace=workspace)
    assert dict(resumed.model.files()) == dict(unbroken.model.files())
    assert [row["sweep"] for row in resumed.trace] == [0, 1, 2, 3, 4, 5]


def test_development_pairs_stop_a_fit_that_only_learns_noise():
    rng = np.random.default_rng(2)
    table = table_of("sets", [[rng.choice(60, 3, replace=False) for _ in "xy"] for _ in range(1000)])
    trace = fit(table, sweeps=30, block_penalty=0.005, row_penalty=0.1).trace
    assert len(trace) < 10
    assert trace[-1]["objective"] > trace[0]["objective"]
    assert trace[-1]["development_loss"] == min(row["development_loss"] for row in trace)


def test_only_what_three_groups_have_gets_a_row():
    """The secret's two groups have pairs in both shards."""
    secret, common = Tree(["meet", "spy"], [-1, 0]), Tree(["meet", "friend"], [-1, 0])
    table = table_of("trees", ([(secret, secret)] + [(common, common)] * 2) * 20, groups=[0, 1, 2, 3, 4, 5] * 10)
    nodes, keys = ContentTrees.of(table, train(table).encode(table).forests).row_keys()
    (meet,), (spy, meet_spy), _, (friend, meet_friend) = (keys[nodes == node].tolist() for node in range(4))
    rows = set(fit(table, shards=2).model.scorer.rows.keys.tolist())
    assert rows == {meet, friend, meet_friend}
    assert not rows & {spy, meet_spy}


def test_a_saved_and_shared_model_scores_the_same_and_a_pair_alone_as_among_others():
    table = table_of("sets", baskets(np.random.default_rng(3), 300, 4, 20, size=3))
    model = fit(table, sweeps=3).model
    scores = score(model, table)["score"].to_numpy()
    shared = Model.load(dict(model.on_common_axes().files()).__getitem__)
    assert score(shared, table)["score"].to_numpy() == pytest.approx(scores, abs=1e-4)
    assert score(model, table.slice(7, 1))["score"][0].as_py() == scores[7]


@pytest.mark.parametrize(
    "pairs",
    [
        [(["a"], ["b"]), (["c"], ["d"])],
        [(["a"], ["a"])] * 3,
        [(list(range(63)), list(range(63))), (["a"], list(range(40))), ([1, 2], ["b"])],
    ],
)
def test_the_fewest_and_the_largest_items_get_finite_scores(pairs):
    table = table_of("sets", pairs)
    scored = score(fit(table, sweeps=3).model, table)
    assert np.isfinite([scored["score"].to_numpy(), scored["kept_score"].to_numpy()]).all()
    assert min(scored["x_words_kept"].to_pylist() + scored["y_words_kept"].to_pylist()) >= 1
