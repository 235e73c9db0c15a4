"""Random extractions and cued pairs beside their sentences, to be read and labelled.

    python -m benchmarks.quality.event_samples RUN... [--each N]

event_labels.tsv has the labels of the samples that docs/events.md reports, by `pair_id`.
"""

import argparse
from collections import Counter
from pathlib import Path

import duckdb

LABELS = Path(__file__).with_name("event_labels.tsv")
_ALL = "SELECT e.*, cue FROM read_parquet($extractions) e JOIN read_parquet($pairs) USING (pair_id)"
_SAMPLES = {"extractions": _ALL, "cues": f"{_ALL} WHERE cue <> 'text'"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN")
    parser.add_argument("--each", type=int, default=50, metavar="N")
    arguments = parser.parse_args()
    known = {
        (sample, pair): label for sample, pair, label in (line.split("\t") for line in LABELS.read_text().splitlines())
    }
    for run in arguments.runs:
        files = {table: f"{run}/{table}/*.parquet" for table in ("extractions", "pairs")}
        for sample, query in _SAMPLES.items():
            found = duckdb.execute(f"{query} ORDER BY pair_id LIMIT {arguments.each}", files)
            rows = found.df().to_dict("records")
            for row in (row for row in rows if (sample, row["pair_id"]) not in known):
                print("{pair_id} {x_event} ({x_status}) -> {y_event} ({y_status}), by {cue}".format(**row))
                print("   ", " | ".join(dict.fromkeys((row["x_text"], row["y_text"]))))
            print(run.name, sample, dict(Counter(known.get((sample, row["pair_id"]), "unlabelled") for row in rows)))


if __name__ == "__main__":
    main()
