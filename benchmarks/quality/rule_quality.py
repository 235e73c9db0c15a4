"""How many rules are plausible and informative, beside those of a baseline: the PMI of verbs.

    python -m benchmarks.quality.rule_quality RUN

Four samples are drawn: the top 100 and 100 at random, of RUN's attested rules and of as many of the baseline's.
Their labels are in rule_labels.tsv. Rules that have none yet are printed in a shuffled mix that does not say
whose they are. Add them to that file, each after its letter and a tab, and run this again.
"""

import argparse
import random
from collections import Counter
from pathlib import Path

import duckdb

from dcse_dist.mining.rules import MIN_DOCUMENTS
from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.runtime.store.folder import Folder

LABELS = Path(__file__).with_name("rule_labels.tsv")
MEANINGS = {
    "g": "plausible and informative",  # the first event makes the second likelier, and it is another event
    "t": "trivial",  # one thing said twice, a set phrase, or so general that it tells nothing
    "w": "garbled or misleading",
}
SAMPLE = 100

# As in Chambers and Jurafsky 2008, an event is a verb with a slot, and rare pairs are discounted. The pairs are
# ours, and the baseline also gets our negation, our counting by groups and our ban on a verb with itself.
_BASELINE = """
WITH written AS (
    SELECT group_id, x_verb, y_verb,
        format(if(x_slot = 'subject', 'X {}', '{} X'), if(x_negated, 'not ', '') || x_verb) AS x,
        format(if(y_slot = 'subject', 'X {}', '{} X'), if(y_negated, 'not ', '') || y_verb) AS y
    FROM read_parquet($pairs)
), cells AS (
    SELECT x, y, count(DISTINCT group_id) AS n, any_value(x_verb = y_verb) AS echo FROM written GROUP BY x, y
), margins AS (
    SELECT *, sum(n) OVER (PARTITION BY x) AS nx, sum(n) OVER (PARTITION BY y) AS ny, sum(n) OVER () AS total FROM cells
)
SELECT x || ' -> ' || y AS rule FROM margins WHERE n >= $least AND NOT echo
ORDER BY ln(n * total / nx / ny) * n / (n + 1) * least(nx, ny) / (least(nx, ny) + 1) DESC, rule LIMIT $count
"""


def samples(run: Folder) -> dict[str, list[str]]:
    ours = [f"{rule['x_event']} -> {rule['y_event']}" for rule in strongest_rules(run).to_pylist()]
    values = {"pairs": f"{run.location}/pairs/*.parquet", "least": MIN_DOCUMENTS, "count": len(ours)}
    baseline = [rule for (rule,) in duckdb.execute(_BASELINE, values).fetchall()]
    drawn = {}
    for name, rules in {"attested rules": ours, "PMI of verbs": baseline}.items():
        drawn[f"{name}, the top"] = rules[:SAMPLE]
        drawn[f"{name}, at random"] = sorted(rules, key=lambda rule: random.Random(rule).random())[:SAMPLE]
    return drawn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Folder.at, metavar="RUN")
    drawn = samples(parser.parse_args().run)
    labels = {rule: label for label, rule in (line.split("\t") for line in LABELS.read_text("utf-8").splitlines())}
    if unlabelled := sorted({rule for rules in drawn.values() for rule in rules} - labels.keys()):
        random.Random(0).shuffle(unlabelled)
        print(*unlabelled, sep="\n")
        raise SystemExit(f"These {len(unlabelled)} rules need a label: {MEANINGS}")
    print("| sample | rules | " + " | ".join(MEANINGS.values()) + " |")
    for name, rules in drawn.items():
        counts = Counter(labels[rule] for rule in rules)
        print(f"| {name} | {len(rules)} | " + " | ".join(str(counts[label]) for label in MEANINGS) + " |")


if __name__ == "__main__":
    main()
