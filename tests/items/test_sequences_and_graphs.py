import json
from itertools import combinations

import networkx as nx
import numba
import numpy as np
import pytest

import dcse_dist
from dcse_dist import DCSE, Graph, InputError, Sequence
from dcse_dist.model.items import graphs, kind_of, sequences
from dcse_dist.model.items.kind import stored_links
from dcse_dist.model.sampler.walk import draw_parts

LABELS = list("abcdefg")
RING_AND_ISLAND = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (5, 6)]
PATH = [(node, node + 1) for node in range(6)]
DRAWS = 20_000


def distance_from_exact(items, item, edges, propose):
    """Total variation between where the walks end and the exact distribution over the connected parts."""
    kind, pull = kind_of(items), np.random.default_rng(0).normal(0, 0.7, len(LABELS) + 1)
    links = stored_links(kind.trees(None, [(kind.clean(item),) * 2])[0], "x")
    subsets = (nodes for size in range(1, 8) for nodes in combinations(range(7), size))
    parts = [np.array(nodes) + 1 for nodes in subsets if nx.is_connected(nx.Graph(edges).subgraph(nodes))]
    weights, masks = np.exp([pull[part].sum() for part in parts]), draw_parts(propose, links, pull, 300, DRAWS)
    counts = np.array([np.sum(masks == 1 + (1 << part).sum()) for part in parts])
    assert counts.sum() == DRAWS
    return np.abs(counts / DRAWS - weights / weights.sum()).sum() / 2


@pytest.mark.parametrize(
    ("items", "item", "edges", "move"),
    [
        ("sequences", Sequence(LABELS), PATH, sequences.move_an_end),
        ("graphs", Graph(LABELS, RING_AND_ISLAND), RING_AND_ISLAND, graphs.toggle_a_node),
    ],
)
def test_the_walk_draws_each_connected_part_as_often_as_it_should(items, item, edges, move):
    right = move()

    @numba.cfunc("Tuple((uint64, float64))(uint64[::1], uint64, uint64)")
    def without_the_factor(links, mask, bits):
        other, factor = right(links, mask, bits)
        return other, factor if factor == 0 or factor == np.inf else 1.0

    assert distance_from_exact(items, item, edges, move) < 0.025
    assert distance_from_exact(items, item, edges, lambda: without_the_factor) > 0.05


def told_by_order(rng, way):
    noise = rng.choice(20, 4).tolist()
    return Sequence([*noise[:2], *"ab"[:: 1 - 2 * way], *noise[2:]])


def told_by_edges(rng, way):
    """The same labels in a path: a is joined to b, or to c."""
    return Graph([*"abcd", int(rng.integers(20))], [*([(0, 1), (1, 3), (3, 2)], [(0, 2), (2, 3), (3, 1)])[way], (3, 4)])


@pytest.mark.parametrize(("make", "answer"), [(told_by_order, Sequence), (told_by_edges, lambda own: Graph(own, []))])
def test_order_and_edges_matter_to_the_score(make, answer):
    rng, ways = np.random.default_rng(0), [0, 1] * 200
    x, y = [make(rng, way) for way in ways], [answer([("up", "down")[way], int(rng.integers(20))]) for way in ways]
    model = DCSE().fit(x[:300], y[:300])
    found, wrong = model.extract(x[300:], y[300:]), model.extract(x[300:], y[300:][::-1])
    assert np.mean(found["score"].to_numpy() > wrong["score"].to_numpy()) > 0.9
    assert sum("up" in kept for kept in found["y_kept"].to_pylist()) > 45
    for item, places, labels in zip(x[300:], found["x_places"].to_pylist(), found["x_kept"].to_pylist(), strict=True):
        edges = item.edges if isinstance(item, Graph) else PATH
        assert [str(item.labels[place]) for place in places] == labels
        assert nx.is_connected(nx.Graph(list(edges)).subgraph(places))


def test_where_one_side_is_mostly_a_copy_of_the_other_the_change_is_kept():
    rng, x, y, places = np.random.default_rng(0), [], [], []
    for number in range(150):
        labels, place = rng.choice(15, 12).tolist(), int(rng.integers(12))
        for side, name in ((x, "old"), (y, "new")):
            side.append(Sequence([*labels[:place], f"{name} {number % 3}", *labels[place:]]))
        places.append(place)
    found = DCSE().fit(x, y).extractions_["x_places"].to_pylist()
    assert np.mean([abs(kept - place) <= 1 for own, place in zip(found, places, strict=True) for kept in own]) > 0.9


@pytest.mark.parametrize(
    ("items", "cell"),
    [("sequences", list), ("graphs", lambda labels: {"labels": labels, "edges": PATH[: len(labels) - 1]})],
)
def test_a_run_counts_a_rule_only_where_its_labels_are_connected(tmp_path, items, cell):
    rng = np.random.default_rng(0)
    x = [[f"n{rng.integers(20)}", *own] for own in (["a", "b", "c"], ["a", "c", "b"], ["d", "e"], ["f", "g"]) * 80]
    rows = ({"x": cell(own), "y": cell([f"after {''.join(own[1:])}"])} for own in x)
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = dcse_dist.run(tmp_path / "pairs.jsonl", tmp_path / "run", items=items, pair_columns=("x", "y"), quiet=True)
    assert run.metrics["auc"]["random"]["dcse"]["value"] > 0.8
    assert run.query("d, e")["y_event"][0].as_py() == "after de"
    kept = run.table("matches")["x_kept"].to_pylist()
    assert {max(places) - min(places) + 1 - len(places) for places in kept if len(places) > 1} == {0}
    scores = run.score([(cell(own), cell(["after abc"])) for own in x[:2]], quiet=True)["score"].to_pylist()
    assert scores[0] > scores[1]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Sequence("abc"), "must be a list, not str"),
        (lambda: Sequence(range(64)), "64 labels, and must have 1 to 63"),
        (lambda: Graph([], []), "0 labels"),
        (lambda: Graph(["a", None], []), "not NoneType"),
        (lambda: Graph(LABELS, [(0, 7)]), r"the edge \(0, 7\) must join two different places from 0 to 6"),
        (lambda: Graph(LABELS, [("a", "b")]), "pairs of whole numbers"),
    ],
)
def test_a_bad_item_is_refused_with_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
