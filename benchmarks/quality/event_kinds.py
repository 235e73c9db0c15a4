"""Whether states and event nouns add rules that hold elsewhere, by plain counts on two halves of a run's groups.

    python -m benchmarks.quality.event_kinds RUN [--show N]

An event is its verb's label. A pair is two of an actor's events that are told as happening, with at most two between
them, and counts once a group. A rule is found in one half at p < 0.001, and holds if it has p < 0.05 in the other.
"""

import argparse
from pathlib import Path

import duckdb
import pandas as pd
from scipy.stats import poisson

from dcse_dist.events.english.verbs import STATES

_EVENTS = """
    CREATE TABLE events AS SELECT group_id, doc_id, chain, step, status IN ('actual', 'general') AS happens,
        labels[list_position(parents, -1)] AS label,
        CASE WHEN upos[root + 1] = 'NOUN' THEN 'noun' WHEN list_contains($states, verb) AND label LIKE '% be %'
            THEN 'state' ELSE 'verb' END AS kind
    FROM read_parquet($events) e JOIN read_parquet($parses) p USING (doc_id, sentence)
"""
_COUNTS = """
    WITH kept AS (
        SELECT *, row_number() OVER (PARTITION BY doc_id, chain ORDER BY step) AS place
        FROM events WHERE list_contains($kinds, kind)
    ), pairs AS (
        SELECT DISTINCT x.group_id, hash(x.group_id) % 2 AS half, x.label AS x, y.label AS y
        FROM kept x CROSS JOIN (VALUES (1), (2), (3)) gaps(gap)
        JOIN kept y ON (x.doc_id, x.chain, x.place + gap) = (y.doc_id, y.chain, y.place)
        WHERE x.happens AND y.happens AND x.label <> y.label
    ), counts AS (SELECT half, x, y, count(*) AS n FROM pairs GROUP BY ALL)
    SELECT *, sum(n) OVER (PARTITION BY half, x) * sum(n) OVER (PARTITION BY half, y) / sum(n) OVER (PARTITION BY half)
        AS expected
    FROM counts
"""


def found_rules(counts: pd.DataFrame) -> pd.DataFrame:
    """A row for each rule of either half, with whether it `holds` in the other."""
    counts = counts.assign(p=poisson.sf(counts["n"] - 1, counts["expected"]))
    found = counts[(counts["n"] >= 3) & (counts["p"] < 0.001)]
    other = counts.assign(half=1 - counts["half"])
    rules = found.merge(other, how="left", on=["half", "x", "y"], suffixes=("", "_other"))
    return rules.assign(holds=rules["p_other"] < 0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("--show", type=int, default=10, metavar="N", help="print so many of the added rules that hold")
    arguments = parser.parse_args()
    files = {table: f"{arguments.run}/{table}/*.parquet" for table in ("events", "parses")}
    duckdb.execute(_EVENTS, files | {"states": sorted(STATES)})
    print(dict(duckdb.execute("SELECT kind, count(*) FROM events GROUP BY kind").fetchall()))
    known: set[tuple[str, str]] = set()
    for kinds in (["verb"], ["verb", "noun"], ["verb", "noun", "state"]):
        rules = found_rules(duckdb.execute(_COUNTS, {"kinds": kinds}).df())
        held = rules[rules["holds"]].sort_values("p_other")
        added = [rule for rule in dict.fromkeys(zip(held["x"], held["y"], strict=True)) if rule not in known]
        print(f"{' + '.join(kinds)}: {len(rules):,} found, {len(held):,} hold")
        print("".join(f"  {x} -> {y}\n" for x, y in added[: arguments.show if known else 0]), end="")
        known.update(added)


if __name__ == "__main__":
    main()
