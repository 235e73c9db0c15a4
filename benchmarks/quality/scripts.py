"""Scripts for everyday seeds, beside narrative chains from the PMI of verbs (Chambers and Jurafsky 2008).

    python -m benchmarks.quality.scripts FICTION_RUN NEWS_RUN

script_labels.tsv says of each step whether it belongs with its seed, and of each two neighbours that belong whether
their order is right; two with no usual order are not right. What has no label yet is printed in a sorted mix that does
not say whose it is. Add each line to that file after "y" or "n" and a tab, and run this again.
"""

import argparse
import warnings
from collections import defaultdict
from itertools import pairwise, product
from pathlib import Path

import duckdb

from dcse_dist import Run, open_run
from dcse_dist.results.question import Asked
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.store.folder import Folder

LABELS = Path(__file__).with_name("script_labels.tsv")
_CHAIN_STEPS = 6
# Discounted PMI of the seed's verb and slot with each other, in our pairs. The commoner direction gives the order.
_CHAIN = """
WITH written AS (
    SELECT format(if(x_slot = 'subject', 'X {}', '{} X'), x_verb) AS x,
        format(if(y_slot = 'subject', 'X {}', '{} X'), y_verb) AS y
    FROM read_parquet($pairs) WHERE x_verb <> y_verb
), both_ways AS (
    SELECT x AS a, y AS b, 1 AS later FROM written UNION ALL SELECT y, x, 0 FROM written
), cells AS (
    SELECT a, b, count(*) AS n, avg(later) AS later FROM both_ways GROUP BY a, b
), margins AS (
    SELECT *, sum(n) OVER (PARTITION BY a) AS na, sum(n) OVER (PARTITION BY b) AS nb, sum(n) OVER () AS total FROM cells
)
SELECT a, list(
    (later, b) ORDER BY ln(n * total / na / nb) * n / (n + 1) * least(na, nb) / (least(na, nb) + 1) DESC, b
)[:$steps]
FROM margins WHERE n >= 3 AND list_contains($seeds, a) GROUP BY a
"""
Script = tuple[str, list[list[str]]]  # the seed's event, and the steps

# Fixed before any script was seen. The method was developed on other seeds.
SEEDS = {
    "fiction": [
        "she fell ill",
        "he mounted his horse",
        "she wrote a letter",
        "he went to bed",
        "she married",
        "he ate his dinner",
        "he was wounded",
        "he lit his pipe",
        "she fainted",
        "he took the train",
    ],
    "news": [
        "he was arrested",
        "he resigned",
        "he was elected",
        "they went on strike",
        "they acquired the company",
        "they filed for bankruptcy",
        "they sued the company",
        "they signed an agreement",
        "they reported a loss",
        "he was appointed",
    ],
}


def scripts_of(run: Run, seeds: list[str]) -> dict[str, dict[str, Script]]:
    """By method and seed."""
    ours, verbs = {}, {}
    saved = SavedModel.open(Folder.at(run.location), None, print)
    for seed in seeds:
        rows, steps = run.script(seed, examples=0).to_pylist(), defaultdict(list)
        for row in rows:
            steps[row["step"]].append(row["event"])
        asked = Asked.of(saved, seed)
        event = next((row["event"] for row in rows if row["is_seed"]), asked.written)
        ours[seed] = event, list(steps.values())
        verbs[seed] = ("X {verb}" if asked.head["slot"] == "subject" else "{verb} X").format(**asked.head)
    values = {"pairs": f"{run.location}/pairs/*.parquet", "seeds": list(verbs.values()), "steps": _CHAIN_STEPS}
    found = dict(duckdb.execute(_CHAIN, values).fetchall())
    chains = {
        seed: (verb, [[b] for _, b in sorted([*found.get(verb, []), (0.5, verb)])]) for seed, verb in verbs.items()
    }
    return {"scripts": ours, "PMI chains": chains}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs=2, type=open_run, metavar="RUN")
    warnings.simplefilter("ignore")
    labels = {item: label == "y" for label, item in (line.split("\t") for line in LABELS.read_text().splitlines())}
    questions: dict[tuple[str, str], tuple[list[str], list[str]]] = {}
    drawn: dict[tuple[str, str], int] = {}
    for (corpus, seeds), run in zip(SEEDS.items(), parser.parse_args().runs, strict=True):
        for method, scripts in scripts_of(run, seeds).items():
            members, orders = questions[corpus, method] = [], []
            for seed, (own, steps) in scripts.items():
                members += [f"{seed}: {event}" for step in steps for event in step if event != own]
                fitting = [[one for one in step if one == own or labels.get(f"{seed}: {one}")] for step in steps]
                neighbours = (pair for two in pairwise(filter(None, fitting)) for pair in product(*two))
                orders += [f"{seed}: {first} -> {second}" for first, second in neighbours]
            drawn[corpus, method] = sum(len(steps) > 1 for _, steps in scripts.values())
    for kind in (0, 1):
        if unlabelled := sorted({item for both in questions.values() for item in both[kind]} - labels.keys()):
            print(*unlabelled, sep="\n")
            raise SystemExit(f"These {len(unlabelled)} need a label.")
    print(
        "| corpus | method | with an order | steps that belong | neighbours in the right order |\n" + "|---" * 5 + "|"
    )
    for (corpus, method), both in questions.items():
        shares = (f"{sum(map(labels.__getitem__, items)) / max(len(items), 1):.0%} of {len(items)}" for items in both)
        print(f"| {corpus} | {method} | {drawn[corpus, method]} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
