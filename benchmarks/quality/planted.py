"""What is planted in noisy pairs of sequences and of graphs, and in a generated log, and how much of it is found.

python -m benchmarks.quality.planted [--seed N] [sequences] [graphs] [log]
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import dcse_dist

TRAINING, TEST = 5000, 500
_RULES, _LABELS, _PLANTED, _NOISE = 20, 200, 3, 7
_ACTIVITIES, _ENDING, _EFFECT = 20, 0.1, 0.4
Planter = Callable[[np.random.Generator, list[int], list[int]], Any]


def in_sequence(rng: np.random.Generator, part: list[int], noise: list[int]) -> dcse_dist.Sequence:
    place = rng.integers(len(noise) + 1)
    return dcse_dist.Sequence([*noise[:place], *part, *noise[place:]])


def in_graph(rng: np.random.Generator, part: list[int], noise: list[int]) -> dcse_dist.Graph:
    """The part is a path. Each other node joins an earlier one, and two more edges close rings."""
    labels = part + noise
    edges = [(node, node - 1 if node < len(part) else rng.integers(node)) for node in range(1, len(labels))]
    edges += [(rng.integers(node), node) for node in rng.integers(len(part), len(labels), 2)]
    order = rng.permutation(len(labels))
    return dcse_dist.Graph([labels[node] for node in order], np.argsort(order)[np.array(edges)])


def recovered(plant: Planter, seed: int) -> np.ndarray:
    """(2, pairs): whether just the planted part is kept of a held-out side. Any label may be noise too."""
    rng = np.random.default_rng(seed)
    rules = rng.permutation(_LABELS)[: 2 * _RULES * _PLANTED].reshape(2, _RULES, _PLANTED)
    parts = rules[:, rng.integers(_RULES, size=TRAINING + TEST)].tolist()
    x, y = ([plant(rng, part, rng.integers(_LABELS, size=_NOISE).tolist()) for part in side] for side in parts)
    found = dcse_dist.DCSE(seed=seed).fit(x[:TRAINING], y[:TRAINING]).extract(x[TRAINING:], y[TRAINING:])
    exact = [
        [sorted(kept) == sorted(part) for kept, part in zip(found[column].to_pylist(), side[TRAINING:], strict=True)]
        for column, side in zip(("x_kept", "y_kept"), parts, strict=True)
    ]
    return np.array(exact)


def generated_log(rows: int, seed: int) -> tuple[pa.Table, set[tuple[str, str]]]:
    """Cases walk among activities. For each activity, one value of an attribute makes one next activity likelier.

    Returns the rows, shuffled, and those rules. Half of them are of a number, and some of a case's own attribute.
    """
    rng, names = np.random.default_rng(seed), np.array([f"step {number}" for number in range(_ACTIVITIES)])
    usual = np.cumsum(rng.dirichlet(np.full(_ACTIVITIES, 0.5), _ACTIVITIES), axis=1)
    targets = (np.arange(_ACTIVITIES) + rng.integers(1, _ACTIVITIES, _ACTIVITIES)) % _ACTIVITIES
    labels = np.array(["(amount=high)", "(channel=web)", "(amount=low)", "(region=north)"])
    cases = np.arange(round(rows * _ENDING))
    regions = rng.choice(["north", "south", "east", "west"], len(cases))
    times = rng.integers(1_700_000_000, 1_730_000_000, len(cases))
    activities, steps = rng.integers(_ACTIVITIES, size=len(cases)), []
    while size := len(cases):
        amounts, channels = rng.random(size), rng.choice(["web", "phone", "mail"], size)
        times[cases] += 1 + rng.exponential(3600, size).astype(int)
        columns = {"case": cases, "activity": names[activities], "timestamp": times[cases].astype("datetime64[s]")}
        columns |= {"amount": np.round(1000 * amounts, 2), "channel": channels, "region": regions[cases]}
        steps.append(pa.table(columns | {"resource": rng.integers(10, size=size)}))
        holds = np.choose(
            activities % 4, [amounts > 2 / 3, channels == "web", amounts < 1 / 3, regions[cases] == "north"]
        )
        drawn = (rng.random((size, 1)) > usual[activities, :-1]).sum(axis=1)
        goes_on = rng.random(size) > _ENDING
        activities = np.where(holds & (rng.random(size) < _EFFECT), targets[activities], drawn)[goes_on]
        cases = cases[goes_on]
    table = pa.concat_tables(steps)
    planted = {(f"{names[one]} {labels[one % 4]}", str(names[targets[one]])) for one in range(_ACTIVITIES)}
    return table.take(rng.permutation(len(table))), planted


def report_log(seed: int) -> None:
    """Where a value favours one activity, its attribute's other values favour the rest. Such rules are true too."""
    table, planted = generated_log(50_000, seed)
    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(table, path := Path(folder) / "log.parquet")
        rules = dcse_dist.run(path, Path(folder) / "run", items="log", workers=1, quiet=True).table("rules")
    found = {(row["x_event"], row["y_event"]) for row in rules.to_pylist() if row["strength"] > 0}
    others = {rule for rule in found - planted if "(" in rule[0] + rule[1]}
    false = {rule for rule in others if rule[0].partition("=")[0] not in {x.partition("=")[0] for x, _ in planted}}
    print(
        f"log of {len(table):,} rows: {len(found & planted)} of {len(planted)} planted rules are attested, "
        f"and {len(others)} others with an attribute, {len(false)} of them with one that does not matter"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=["sequences", "graphs", "log"])
    parser.add_argument("--seed", type=int, default=1, help="0 was used in development")
    arguments = parser.parse_args()
    for kind, plant in (("sequences", in_sequence), ("graphs", in_graph)):
        if kind in arguments.kinds:
            exact = recovered(plant, arguments.seed)
            print(
                f"{kind}: {exact.mean():.1%} of the parts are kept exactly, and both in {exact.all(axis=0).mean():.1%}"
            )
    if "log" in arguments.kinds:
        report_log(arguments.seed)


if __name__ == "__main__":
    main()
